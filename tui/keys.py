"""Which key runs each command, after the user's settings, and how keys are written on screen."""

import os
import re
import sys
from collections.abc import Mapping
from itertools import chain, combinations

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import REPLACED_KEYS, key_to_character

from grepglass.search.settings import settings_error
from grepglass.tui.commands import ANYWHERE, BY_PLACE, MENU, Command

COMMANDS = {command.name: command for command in chain(ANYWHERE, *BY_PLACE.values())}

_EARLIER_NAMES = {
    "copy": ("copy_path", "copy_finding"),
    "details": ("replay_details",),
    "go_to_line": ("go_to",),
    "leave": ("go_home",),
    "next": ("next_group", "next_match", "next_page", "next_finding", "next_citation"),
    "previous": ("previous_match", "previous_page", "previous_finding"),
    "reply_text": ("flip_view", "logged_text"),
    "rerun": ("reload", "ask"),
    "search": ("search_file", "search_timeline"),
    "show_compare": ("compare",),
    "why": ("ever_seen",),
}
"""Each command's former names. A key that stored settings give to one goes to the command."""
_RETIRED = (
    *("palette", "pick_shell", "copy_reply", "copy_call", "grow_viewer", "shrink_viewer"),
    *("next_ranking", "pin", "next_kind", "cancel", "back", "overview", "switch_part"),
    *("only_problems", "choose_commit", "read_file", "follow"),
)
"""Stored settings may also name these commands, which are gone."""

_SHORT_NAMES = {
    "escape": "Esc",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "space": "Space",
    **dict(zip(("left", "right", "up", "down"), "←→↑↓", strict=True)),
}
_FUNCTION_KEY = re.compile(r"f\d\d?")
_MODIFIERS = re.compile(r"((ctrl|alt|shift|super)\+)*")
_EDITING_KEY = re.compile("left|right|home|end|delete|backspace|enter")
_NAMED_KEY = re.compile(f"{_EDITING_KEY.pattern}|up|down|pageup|pagedown|insert|tab|escape")
_TAKEN_BY_VS_CODE = frozenset({"ctrl+e", "ctrl+f", "ctrl+g", "ctrl+k", "ctrl+p", "ctrl+q"})


class KeyMap:
    """A key that the user gives to one command is taken from any that has it by default.

    Making one raises `GrepglassError` if one of the user's keys could not work.
    """

    def __init__(self, user_keys: Mapping[str, str]) -> None:
        given = {name: keys.replace(" ", "").split(",") for name, keys in user_keys.items()}
        _check(given)
        self._is_vs_code = os.environ.get("TERM_PROGRAM") == "vscode"
        self._has_function_keys = not self._is_vs_code and not _is_mac()
        self._replaced = given.keys()
        own = {name: _keys_given_to(name, given) for name in COMMANDS}
        taken = {"", *(key for command in ANYWHERE for key in own[command.name])}
        self._keys = {}
        for name, command in COMMANDS.items():
            defaults = [] if name in given else command.keys.split(",")
            kept = (key for key in defaults if key not in taken and key not in own[name])
            self._keys[name] = [*kept, *own[name]]

    def keys_of(self, command: Command) -> list[str]:
        return self._keys[command.name]

    def label(self, command: Command) -> str:
        """Name one way to run a command, preferring one that this terminal passes on."""
        keys = self.keys_of(command)
        if keys and (command.name in self._replaced or self._is_passed_on(keys[0])):
            return key_name(keys[0])
        return self.menu_label(command) or " ".join(map(key_name, keys[:1]))

    def menu_label(self, command: Command) -> str:
        """Name the way to run a command through the menu, such as `^X w`, if it has one."""
        return f"{key_name(self.keys_of(MENU)[0])} {command.letter}" if command.letter else ""

    def _is_passed_on(self, key: str) -> bool:
        if _FUNCTION_KEY.fullmatch(key):
            return self._has_function_keys
        return not (self._is_vs_code and key in _TAKEN_BY_VS_CODE)


def _keys_given_to(name: str, given: Mapping[str, list[str]]) -> list[str]:
    names = (name, *_EARLIER_NAMES.get(name, ()))
    return [key for each in names for key in given.get(each, ())]


def _check(given: Mapping[str, list[str]]) -> None:
    known = {*COMMANDS, *_RETIRED, *chain(*_EARLIER_NAMES.values())}
    for name, keys in given.items():
        if name not in known:
            raise settings_error(f"unknown key 'keys.{name}'; the help screen names each command")
        for key in keys:
            if not _is_key(key):
                raise settings_error(f"'keys.{name}': {key!r} is not a key such as ctrl+t or f5")
            if is_for_typing(key) and _must_work_in_text_fields(COMMANDS.get(name)):
                raise settings_error(f"'keys.{name}': the text fields already use {key}")
    chosen = {MENU.name: [MENU.keys], **given}
    for one, other in combinations(chosen, 2):
        shared = set(chosen[one]) & set(chosen[other])
        if shared and COMMANDS.get(one) in ANYWHERE and COMMANDS.get(other) in ANYWHERE:
            message = f"{min(shared)} is the key of both {one} and {other}"
            raise settings_error(f"{message}; give one of them another key")


def _must_work_in_text_fields(command: Command | None) -> bool:
    if command is None or command not in ANYWHERE:
        return False
    return not any(map(is_for_typing, command.keys.split(",")))


def is_for_typing(key: str) -> bool:
    """Tell whether a text field with the focus must get this key, whichever command has it."""
    return bool(key and (printed_character(key) or _EDITING_KEY.fullmatch(key)))


def key_label(node: DOMNode, command: Command) -> str:
    """Name a command's key as the app that holds `node` has it."""
    return node.app.get_key_display(Binding("", "", id=command.name))


def key_name(key: str) -> str:
    """Write a key as `F1`, `^P`, `Esc` or `/`."""
    if key.startswith("ctrl+") and key.count("+") == 1:
        return "^" + key_name(key.removeprefix("ctrl+")).upper()
    if key.startswith("shift+"):
        return "⇧" + key_name(key.removeprefix("shift+"))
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
