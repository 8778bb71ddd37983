"""Each simple command of a line: its program, flags and operands, and where they stand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from grepglass.search.model import Span
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.program import Program, powershell_program, program_named
from grepglass.search.shell.syntax.flags import Argument, ParsedFlag, SplitArguments
from grepglass.search.shell.syntax.nodes import (
    NotReplayed,
    Redirect,
    RedirectKind,
    Script,
    SimpleCommand,
    Word,
    body_of,
)
from grepglass.search.shell.syntax.parser import parse

_SYSTEM_FOLDER = re.compile(r"^(/usr(/local)?|/opt/homebrew)?/bin/")
_COUNT = re.compile(r"\d{1,18}", re.ASCII)
_PATTERN_FLAGS = ("--regexp", "--expression")
_TO_A_FILE = (RedirectKind.OUT_TO_FILE, RedirectKind.OUT_APPENDED)


class RedirectedFile(NamedTuple):
    """A file that `>` or `>>` writes a command's output to."""

    path: str
    appends: bool


@dataclass(frozen=True, slots=True)
class ParsedCommand:
    """One command, with its arguments sorted into flags and operands."""

    program: str
    """Such as `rg` or `git grep`."""
    options: tuple[ParsedFlag, ...] = ()
    operands: tuple[Argument, ...] = ()
    name_span: Span = (0, 0)
    """A flag can be inserted at its end."""
    span: Span = (0, 0)
    """The whole command, with its redirections."""
    piped_from: int | None = None
    """Where the stage before it ends, if it reads a pipe. To drop the command, cut from here."""
    is_system: bool = False
    """It is run by `command`, `xargs` or a full path, so no shell function stands in for it."""
    is_given_files: bool = False
    """Another program, such as `xargs`, adds the files to its operands."""
    words: tuple[Word, ...] = ()
    """As typed. This and `redirects` are empty once the words have been expanded."""
    redirects: tuple[Redirect, ...] = ()

    @property
    def record(self) -> Program:
        return program_named(self.program)

    @property
    def kind(self) -> ToolKind | None:
        return self.record.kind(self)

    @property
    def inner(self) -> "ParsedCommand | None":
        """The command that this one runs on files, as `xargs` and `find -exec` do."""
        if not (inner := self.record.inner(self)):
            return None
        return replace(inner, span=self.span, is_system=True, is_given_files=True)

    def has(self, *names: str) -> bool:
        return any(option.name in names for option in self.options)

    def last(self, *names: str) -> ParsedFlag | None:
        """Of flags that override one another, the one that takes effect."""
        return next((option for option in reversed(self.options) if option.name in names), None)

    def chosen(self, *names: str) -> str | None:
        """The name of the `last` of these flags."""
        return option.name if (option := self.last(*names)) else None

    def value(self, name: str, default: str = "") -> str:
        return option.text if (option := self.last(name)) else default

    def values(self, name: str) -> list[str]:
        return [option.text for option in self.options if option.name == name]

    def count(self, name: str) -> int | None:
        """A flag's value as a number. Raises `NotReplayed` if it is not a plain one."""
        if not (option := self.last(name)):
            return None
        if not _COUNT.fullmatch(option.text):
            raise NotReplayed(f"{self.program} {option.typed} {option.text} is not modelled")
        return int(option.text)

    @property
    def patterns(self) -> tuple[Argument, ...]:
        """A search's patterns, or the scripts of a program such as sed."""
        if self._has_pattern_operand:
            return self.operands[:1]
        return tuple(o.value for o in self.options if o.name in _PATTERN_FLAGS and o.value)

    @property
    def path_operands(self) -> tuple[Argument, ...]:
        """The operands that are not a pattern."""
        return self.operands[1:] if self._has_pattern_operand else self.operands

    @property
    def paths(self) -> list[str]:
        return [operand.text for operand in self.path_operands]

    @property
    def may_have_more_paths(self) -> bool:
        """Whether its paths, as typed, are not the ones that the program received."""
        spans = {operand.span for operand in self.path_operands}
        return self.is_given_files or any(w.span in spans and not w.is_literal for w in self.words)

    @property
    def unlisted(self) -> ParsedFlag | None:
        """The first flag that the program's record does not list."""
        return next((option for option in self.options if not option.is_listed), None)

    @property
    def is_literal(self) -> bool:
        """Whether its words and the files that it redirects to need no expansion."""
        files = (r.target for r in self.redirects if r.kind is not RedirectKind.HERE_DOCUMENT)
        return all(word.is_literal for word in (*self.words, *files))

    @property
    def writes(self) -> list[RedirectedFile]:
        """The files that its standard output is redirected to."""
        return [
            RedirectedFile(redirect.target.text, redirect.kind is RedirectKind.OUT_APPENDED)
            for redirect in self.redirects
            if redirect.kind in _TO_A_FILE
        ]

    @property
    def here_document(self) -> str | None:
        """The text of its here-document, if it has one that needs no variable or substitution."""
        documents = [r.target for r in self.redirects if r.kind is RedirectKind.HERE_DOCUMENT]
        return documents[-1].text if documents and documents[-1].is_literal else None

    @property
    def _has_pattern_operand(self) -> bool:
        return self.record.takes_pattern and not self.has(*_PATTERN_FLAGS, "--files")


def commands_in(text: str, dialect: ShellDialect = ShellDialect.BASH) -> list[ParsedCommand]:
    """The commands of any line, in order and as typed: nothing is expanded or checked."""
    return list(commands_of(parse(text, dialect), dialect))


def commands_of(
    script: Script, dialect: ShellDialect = ShellDialect.BASH
) -> Iterator[ParsedCommand]:
    for pipeline in script:
        piped_from = None
        for stage in pipeline.stages:
            if isinstance(stage, SimpleCommand) and stage.words:
                arguments = [Argument(word.text, word.span) for word in stage.words]
                yield replace(
                    read_command(arguments, dialect),
                    span=stage.span,
                    piped_from=piped_from,
                    words=stage.words,
                    redirects=stage.redirects,
                )
            yield from commands_of(body_of(stage), dialect)
            piped_from = stage.span[1]


def read_command(
    arguments: Sequence[Argument], dialect: ShellDialect = ShellDialect.BASH
) -> ParsedCommand:
    """The command that these arguments make. The first of them names the program."""
    name, *rest = arguments
    is_system = False
    while name.text == "command" and rest and not rest[0].text.startswith("-"):
        (name, *rest), is_system = rest, True
    bare_name = _SYSTEM_FOLDER.sub("", name.text)
    record = program_named(bare_name)
    if dialect is ShellDialect.POWERSHELL:
        bare_name = bare_name.removesuffix(".exe")
        record = powershell_program(bare_name) or program_named(bare_name)
    is_system = is_system or record.name != name.text
    options, operands = _split(record, rest)
    if implied := record.aliases.get(bare_name):
        options.insert(0, ParsedFlag(implied, implied, name.span))
    if record.has_subcommands and operands:
        name, *rest = operands
        record = program_named(f"{record.name} {name.text}")
        own_options, operands = _split(record, rest)
        options += own_options
    return ParsedCommand(
        record.name, tuple(options), tuple(operands), name.span, is_system=is_system
    )


def _split(record: Program, arguments: list[Argument]) -> SplitArguments:
    return record.flags.split(arguments) if record.flags else ([], arguments)
