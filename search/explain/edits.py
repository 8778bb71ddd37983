"""Small changes to a call, in its harness's own terms."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from grepglass.search.backends.matcher import Pattern
from grepglass.search.explain.interpretations import as_regex, swap_syntax, without_stray_quote
from grepglass.search.harnesses.profile import Profile
from grepglass.search.harnesses.translation import values_of
from grepglass.search.model import Call, Cause
from grepglass.search.pipeline.params import Role, Switch
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.globs import either_case


class ArgumentMistake(NamedTuple):
    """A likely mistake in a call's arguments."""

    call: Call | None
    """The call without the mistake."""
    effect: str
    """What the mistake did, as a clause for a sentence."""
    cause: Cause = Cause.ARGUMENTS
    control: Call | None = None
    """A call that keeps the mistake. If it shows the target too, the mistake explains nothing."""
    is_whole_reason: bool = False
    """Whether `effect` is the whole explanation. The cause's usual sentence is then left out."""


class CallEditor(ABC):
    """Changes one call. Each method gives a new call, or None if the tool has no such option."""

    def __init__(self, profile: Profile, tool: Tool, call: Call, root: str) -> None:
        self.profile, self.tool, self.call, self.root = profile, tool, call, root
        self.values = values_of(tool, call)

    @property
    @abstractmethod
    def glob(self) -> str | None:
        """A grep's file filter, or a find's pattern."""

    @property
    @abstractmethod
    def pattern(self) -> Pattern | None:
        """What the call looks for in files, as typed, even if it failed before searching."""

    @property
    def shell_globs(self) -> list[str]:
        """The paths with a `*` that the shell expands before the search starts, made absolute."""
        return []

    @abstractmethod
    def with_pattern(self, text: str) -> Call | None: ...

    @abstractmethod
    def with_glob(self, glob: str | None) -> Call | None: ...

    @abstractmethod
    def with_path(self, path: str) -> Call | None:
        """Search the absolute `path` instead, spelt as an agent would spell it."""

    @abstractmethod
    def with_switch(self, switch: Switch) -> Call | None: ...

    @abstractmethod
    def past_the_cap(self, index: int | None, line: int | None) -> Iterator[Call | None]:
        """Calls that get past a cap: to the result at `index`, from 0, or to a read's `line`."""

    def with_absolute_path(self, path: str) -> Call | None:
        """As `with_path`, for an agent whose working folder has moved away from the root."""
        return None

    def with_encoding(self, name: str) -> Call | None:
        return None

    def mistakes(self) -> Iterator[ArgumentMistake]:
        """What may be wrong with the arguments. Each is a guess until its call is tried."""
        return iter(())

    def file_listing(self) -> Call | None:
        """The part of the call that picks the files for the rest, as before `| xargs`."""
        return None

    def with_arguments(self, changes: dict[Role, Any]) -> Call | None:
        """Set arguments by their roles. A value of None removes the argument."""
        args = dict(self.call.args)
        for role, value in changes.items():
            if param := self.tool.param(role):
                args[param.name] = value
            elif value is not None:
                return None
        return Call(self.call.tool, {name: v for name, v in args.items() if v is not None})


def calls_with_pattern(
    editor: CallEditor, typed: Pattern, wanted: Pattern
) -> Iterator[Call | None]:
    """Calls that turn the `typed` pattern into the `wanted` one, or a step of the way."""
    if wanted.text != typed.text:
        yield editor.with_pattern(wanted.text)
    elif wanted.literal and not typed.literal:
        yield editor.with_switch(Switch.LITERAL)
        yield editor.with_pattern(as_regex(typed.text, basic=typed.basic))
    elif wanted.basic != typed.basic:
        yield editor.with_switch(Switch.EXTENDED)
        yield editor.with_pattern(swap_syntax(typed.text))
    elif wanted.multiline != typed.multiline:
        yield editor.with_switch(Switch.MULTILINE)
    elif wanted.ignore_case != typed.ignore_case:
        yield editor.with_switch(Switch.IGNORE_CASE)
        yield editor.with_pattern("(?i)" + typed.text)
        yield editor.with_pattern(either_case(typed.text))


_ROLES = {
    Switch.IGNORE_CASE: Role.IGNORE_CASE,
    Switch.LITERAL: Role.LITERAL,
    Switch.MULTILINE: Role.MULTILINE,
    Switch.IGNORED: Role.INCLUDE_IGNORED,
}
_LARGEST_LIMIT_OFFERED = 2000


class ToolCallEditor(CallEditor):
    """Changes a call to a tool that has named arguments, rather than a command line."""

    @property
    def glob(self) -> str | None:
        glob: str | None = self.values.get(self._glob_role)
        return glob

    @property
    def pattern(self) -> Pattern | None:
        text = self.values.get(Role.PATTERN)
        if not text or self.tool.kind is not ToolKind.GREP:
            return None
        return Pattern(text, Role.IGNORE_CASE in self.values, Role.LITERAL in self.values)

    def with_pattern(self, text: str) -> Call | None:
        return self.with_arguments({Role.PATTERN: text})

    def with_glob(self, glob: str | None) -> Call | None:
        if self.tool.kind is ToolKind.FIND and not glob:
            return None
        return self.with_arguments({self._glob_role: glob, Role.FILE_TYPE: None})

    def with_path(self, path: str) -> Call | None:
        param, relative = self.tool.param(Role.PATH), os.path.relpath(path, self.root)
        must_be_absolute = (param and param.absolute) or relative.startswith("..")
        return self._with_spelt_path(path if must_be_absolute else relative)

    def with_absolute_path(self, path: str) -> Call | None:
        return self._with_spelt_path(path)

    def _with_spelt_path(self, path: str) -> Call | None:
        changes = {Role.PATH: path, Role.FILES: None, Role.OFFSET: None}
        if self.glob and "/" in self.glob:  # The glob started at the old path.
            changes[self._glob_role] = self.glob.rstrip("/").rpartition("/")[2]
        return self.with_arguments(changes)

    def with_switch(self, switch: Switch) -> Call | None:
        return self.with_arguments({_ROLES[switch]: True}) if switch in _ROLES else None

    def past_the_cap(self, index: int | None, line: int | None) -> Iterator[Call | None]:
        if self.tool.kind is ToolKind.READ:
            yield from self._reads_from(line or 1)
            return
        size = self.values.get(Role.LIMIT) or self.tool.behaviour.limit or 1
        if index is not None:
            yield self.with_arguments({Role.OFFSET: index // size * size or None})
            yield self.with_arguments({Role.OFFSET: index or None})
            if size <= index < _LARGEST_LIMIT_OFFERED:
                yield self.with_arguments({Role.LIMIT: index + 1})
        yield self.with_arguments({Role.LIMIT: _LARGEST_LIMIT_OFFERED, Role.OFFSET: None})

    def mistakes(self) -> Iterator[ArgumentMistake]:
        if Role.LITERAL in self.values:
            call = self.with_arguments({Role.LITERAL: None})
            yield ArgumentMistake(call, "the literal switch turns the regex into plain text")
        for role in (Role.PATTERN, Role.GLOB, Role.PATH):
            typed = self.values.get(role, "")
            if (mended := without_stray_quote(typed)) != typed:
                call = self.with_arguments({role: mended})
                yield ArgumentMistake(call, f"its {role} has a stray quote, {typed}")

    def _reads_from(self, line: int) -> Iterator[Call | None]:
        offset = self.tool.behaviour.offset_of(line)
        yield self.with_arguments({Role.OFFSET: offset, Role.PAGE: None})
        yield self.with_arguments({Role.OFFSET: offset, Role.LIMIT: 1, Role.PAGE: None})
        yield self.with_arguments({Role.RANGE: [line, line]})

    @property
    def _glob_role(self) -> Role:
        return Role.PATTERN if self.tool.kind is ToolKind.FIND else Role.GLOB
