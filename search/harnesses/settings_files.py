"""Reads a harness's own settings files, as data, for those that change what a search returns.

Each harness describes its files in one `SettingsFormat`. `Profile.under_settings` applies it.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from grepglass.search.decoding import open_text
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.ledger import OUTPUT_CUT
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.git import repository_of
from grepglass.search.scope.roots import Roots
from grepglass.search.words import with_tilde

_STRING = r'("(?:\\.|[^"\\])*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")
_TYPE_NAMES = {int: "a whole number", bool: "true or false", str: "a string", list: "a list"}
_MOST_CHARACTERS = 4_000_000


class SessionPlace(NamedTuple):
    """Where a logged session's log is, and the folder that the session ran in."""

    log: str
    cwd: str | None


class Setting(NamedTuple):
    """One value, with the file and line that set it."""

    value: Any
    rule: Rule


@dataclass(frozen=True, slots=True)
class UnappliedSetting(Rule):
    """A file or a value that could not be applied. Its `pattern` says why."""


class ToolChange(NamedTuple):
    """What some settings do to the tools of certain kinds."""

    rules: tuple[Rule, ...]
    kinds: tuple[ToolKind, ...] = ()
    edit: Callable[[Tool], Tool] = lambda tool: tool
    field: str = ""
    """The field of `Behaviour` that it sets. It is skipped if the profile has pinned that field."""


class SettingsFile(NamedTuple):
    """One parsed file. `name` is the path that people are shown."""

    name: str
    text: str
    table: Mapping[str, Any]
    belongs_to_user: bool

    def value_at(self, *keys: str) -> Any:
        value: Any = self.table
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def line_of(self, *words: str) -> int:
        """Find each of the keys or strings after the one before, and give the last one's line."""
        start = 0
        for word in words:
            quoted = re.escape(json.dumps(word, ensure_ascii=False))
            spellings = re.compile(rf"{quoted}|^{re.escape(word)}\b", re.MULTILINE)
            if found := spellings.search(self.text, start):
                start = found.end()
        return self.text.count("\n", 0, start) + 1


@dataclass(frozen=True, slots=True)
class SettingsFiles:
    """The files that apply to one folder, weakest first."""

    files: tuple[SettingsFile, ...]
    roots: Roots
    session: SessionPlace | None
    unapplied: list[UnappliedSetting]
    """Grows as the files' values are asked for."""

    @property
    def agent_folder(self) -> str:
        """The working folder as the agent knew it. A rebuilt tree lies somewhere else."""
        return (self.session and self.session.cwd) or self.roots.cwd

    @property
    def agent_home(self) -> str:
        from grepglass.search.logs.folders import home_above

        return (self.session and home_above(self.agent_folder)) or os.path.expanduser("~")

    def name_in_project(self, path: str) -> str | None:
        """The relative name of a file that a setting gives, or None if it leaves the roots."""
        name = os.path.relpath(os.path.join(self.agent_folder, path), self.agent_folder)
        with suppress(GrepglassError):
            return name if self.roots.contains(self.roots.resolve(name)) else None
        return None

    def get(self, kind: type | tuple[type, ...], *keys: str) -> Setting | None:
        """The strongest file's value at these keys, among the values of this type."""
        kinds = kind if isinstance(kind, tuple) else (kind,)
        for file in reversed(self.files):
            if type(value := file.value_at(*keys)) in kinds:
                words = f"{keys[-1]}={value if isinstance(value, str) else json.dumps(value)}"
                return Setting(value, Rule(file.name, file.line_of(*keys), words))
            if value is not None:
                note = f"{keys[-1]} is not {_TYPE_NAMES[kinds[0]]}, so it was not applied"
                self.unapplied.append(UnappliedSetting(file.name, file.line_of(*keys), note))
        return None


@dataclass(frozen=True, slots=True)
class SettingsFormat:
    """Where one harness keeps its settings, and what they change. Files are weakest first."""

    project_files: tuple[str, ...]
    user_files: tuple[str, ...]
    user_folder: str
    """A regex for the start of a log's path. Its group is the folder that holds `user_files`."""
    parse: Callable[[str], Any]
    """Raises `ValueError`, with the cause, for a file that the harness would not use."""
    changes: Callable[[SettingsFiles], Iterable[ToolChange]]
    repository_files: tuple[str, ...] = ()
    """The files that also apply from the repository's top, when the agent works below it."""

    def changes_for(self, roots: Roots, session: SessionPlace | None) -> Iterator[ToolChange]:
        """Yield what the settings files change.

        The user's own files apply only to a logged session, and are looked for beside its log.
        """
        files, unapplied = [], []
        for path, name, belongs_to_user in self._paths(roots.cwd, session):
            try:
                if os.path.isfile(path) and (text := _text_of(path)).strip():
                    files.append(SettingsFile(name, text, self._table_in(text), belongs_to_user))
            except (OSError, ValueError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                unapplied.append(UnappliedSetting(name, None, f"was not applied: {cause}"))
        if files:
            yield from self.changes(SettingsFiles(tuple(files), roots, session, unapplied))
        yield ToolChange(tuple(unapplied))

    def _table_in(self, text: str) -> Mapping[str, Any]:
        try:
            table = self.parse(text)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {error.lineno} is not valid JSON ({error.msg})") from None
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if not isinstance(table, Mapping):
            raise ValueError("it is not an object")
        return table

    def _paths(self, cwd: str, session: SessionPlace | None) -> Iterator[tuple[str, str, bool]]:
        if session and (folder := re.match(self.user_folder, session.log)):
            for name in self.user_files:
                path = os.path.join(folder[1], name)
                yield path, with_tilde(path), True
        if self.repository_files and (top := repository_of(cwd)) and top != cwd:
            for name in self.repository_files:
                path = os.path.join(top, name)
                yield path, os.path.relpath(path, cwd), False
        for name in self.project_files:
            yield os.path.join(cwd, name), name, False


def _text_of(path: str) -> str:
    with open(path, "rb") as stream, open_text(stream) as file:
        if len(text := file.read(_MOST_CHARACTERS + 1)) > _MOST_CHARACTERS:
            raise ValueError(f"it has over {_MOST_CHARACTERS:,} characters")
    return text


def parse_json_with_comments(text: str) -> Any:
    for unwanted in (_COMMENT, _TRAILING_COMMA):
        # A comment leaves its newlines behind, so that an error names the right line.
        text = unwanted.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return json.loads(text)


def attributed(tool: Tool, cause: Cause, built_in: Rule | None, setting: Rule) -> Tool:
    """Make the tool blame `setting` for whatever it hides by the `built_in` rule."""
    return tool.with_behaviour(set_by=(*tool.behaviour.set_by, (cause, built_in, setting)))


def shell_cap(rule: Rule, size: int | None, field: str = "output_limit") -> ToolChange:
    """The change for a setting that moves the cut of a command's output."""

    def edit(tool: Tool) -> Tool:
        return attributed(tool.with_behaviour(**{field: size}), Cause.CAP, OUTPUT_CUT, rule)

    return ToolChange((rule,), (ToolKind.SHELL,), edit, field)
