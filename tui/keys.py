"""Which key runs each command, after the user's settings, and how keys are written on screen."""

import os
import re
import sys
from collections.abc import Mapping
from itertools import chain, combinations

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import REPLACED_KEYS, key_to_character
from textual.widgets import Input

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.settings import settings_file
from grepglass.tui.commands import ANYWHERE, BY_PLACE, IN_A_SESSION, IN_THE_VIEWER, MENU, Command

COMMANDS = {command.name: command for command in chain(ANYWHERE, *BY_PLACE.values())}

_SHORT_NAMES = {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn"}
_FUNCTION_KEY = re.compile(r"f\d\d?")
_MODIFIERS = re.compile(r"((ctrl|alt|shift|super)\+)*")
_NAMED_KEY = re.compile(
    "up|down|left|right|home|end|pageup|pagedown|insert|delete|backspace|tab|enter|escape"
)
_TAKEN_BY_VS_CODE = frozenset({"ctrl+e", "ctrl+f", "ctrl+g", "ctrl+k", "ctrl+p", "ctrl+q"})
_TAKEN_BY_TEXT_FIELDS = frozenset(binding.key for binding in Binding.make_bindings(Input.BINDINGS))


class KeyMap:
    """Making one raises `GrepglassError` if one of the user's keys could not work."""

    def __init__(self, user_keys: Mapping[str, str]) -> None:
        self.user_keys = {name: keys.replace(" ", "") for name, keys in user_keys.items()}
        self._is_vs_code = os.environ.get("TERM_PROGRAM") == "vscode"
        self._has_function_keys = not self._is_vs_code and not _is_mac()
        for name in self.user_keys:
            self._check_keys_of(name)
        if self.user_keys:
            self._check_for_clashes()

    def keys_of(self, command: Command) -> list[str]:
        keys = self.user_keys.get(command.name, command.keys)
        return keys.split(",") if keys else []

    def label(self, command: Command) -> str:
        """Name one way to run a command, preferring one that this terminal passes on."""
        keys = self.keys_of(command)
        if keys and (command.name in self.user_keys or self._is_passed_on(keys[0])):
            return key_name(keys[0])
        return self.menu_label(command) or key_name(keys[0])

    def menu_label(self, command: Command) -> str:
        """Name the way to run a command through the menu, such as `^X w`, if it has one."""
        return f"{key_name(self.keys_of(MENU)[0])} {command.letter}" if command.letter else ""

    def _is_passed_on(self, key: str) -> bool:
        if _FUNCTION_KEY.fullmatch(key):
            return self._has_function_keys
        return not (self._is_vs_code and key in _TAKEN_BY_VS_CODE)

    def _check_keys_of(self, name: str) -> None:
        if not (command := COMMANDS.get(name)):
            raise _settings_error(f"unknown key 'keys.{name}'; the help screen names each command")
        for key in self.user_keys[name].split(","):
            if not _is_key(key):
                raise _settings_error(f"'keys.{name}': {key!r} is not a key such as ctrl+t or f5")
            is_typed = printed_character(key) is not None
            is_for_editing = key in _TAKEN_BY_TEXT_FIELDS and not command.priority
            is_its_own = key in command.keys.split(",")
            works_in_fields = command not in (*IN_THE_VIEWER, *IN_A_SESSION)
            if (is_typed or is_for_editing) and works_in_fields and not is_its_own:
                raise _settings_error(f"'keys.{name}': the text fields already use {key}")

    def _check_for_clashes(self) -> None:
        """Refuse a key that the user has given to one command while another still has it."""
        for own_commands in BY_PLACE.values():
            for one, other in combinations((*own_commands, *ANYWHERE), 2):
                shared = set(self.keys_of(one)) & set(self.keys_of(other))
                if shared and self.user_keys.keys() & {one.name, other.name}:
                    message = f"{min(shared)} is the key of both {one.name} and {other.name}"
                    raise _settings_error(f"{message}; give one of them another key")


def key_label(node: DOMNode, command: Command) -> str:
    """Name a command's key as the app that holds `node` has it."""
    return node.app.get_key_display(command.binding)


def key_name(key: str) -> str:
    """Write a key as `F1`, `^P`, `Esc` or `/`."""
    if key.startswith("ctrl+") and key.count("+") == 1:
        return "^" + key_name(key.removeprefix("ctrl+")).upper()
    return _SHORT_NAMES.get(key) or printed_character(key) or key.capitalize()


def printed_character(key: str) -> str | None:
    """Return the character that a key types, such as `/` for `slash`."""
    character = key_to_character(REPLACED_KEYS.get(key, key))
    return character if character and character.isprintable() else None


def _is_key(key: str) -> bool:
    base = _MODIFIERS.sub("", key, count=1)
    return bool(
        _NAMED_KEY.fullmatch(base) or _FUNCTION_KEY.fullmatch(base) or printed_character(base)
    )


def _is_mac() -> bool:
    return sys.platform == "darwin"


def _settings_error(message: str) -> GrepglassError:
    return GrepglassError(ErrorKind.SETTINGS, f"{settings_file()}: {message}")
