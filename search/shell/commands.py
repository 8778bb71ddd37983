"""Each simple command of a line: its program, flags and operands, and where they stand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grepglass.search.model import Span
from grepglass.search.shell import allowed
from grepglass.search.shell.flags import Argument, ParsedFlag, split_expression
from grepglass.search.shell.syntax.nodes import (
    Assignment,
    Branch,
    NotReplayed,
    Script,
    SimpleCommand,
)
from grepglass.search.shell.syntax.parser import parse

SEARCHERS = ("rg", "grep", "git grep")

_SYSTEM_FOLDER = re.compile(r"^(/usr(/local)?|/opt/homebrew)?/bin/")
_ALIASES = {"egrep": ("grep", "--extended-regexp"), "fgrep": ("grep", "--fixed-strings")}
_SHELLS = ("bash", "sh")
_COUNT = re.compile(r"\d{1,18}", re.ASCII)


@dataclass(frozen=True, slots=True)
class ParsedCommand:
    program: str
    """Such as `rg` or `git grep`."""
    options: tuple[ParsedFlag, ...]
    operands: tuple[Argument, ...]
    name_span: Span
    """A flag can be put in at its end."""
    span: Span = (0, 0)
    """With its redirections."""
    piped_from: int | None = None
    """Where the stage before it ends, if it reads a pipe. To drop it, cut from here."""
    is_system: bool = False
    """Run by `command`, `xargs` or a full path, so that no shell function stands in for it."""

    def has(self, *names: str) -> bool:
        return any(option.name in names for option in self.options)

    def last(self, *names: str) -> ParsedFlag | None:
        """Of flags that override one another, the one that holds."""
        return next((option for option in reversed(self.options) if option.name in names), None)

    def chosen(self, *names: str) -> str | None:
        return option.name if (option := self.last(*names)) else None

    def value(self, name: str, default: str = "") -> str:
        return option.text if (option := self.last(name)) else default

    def values(self, name: str) -> list[str]:
        return [option.text for option in self.options if option.name == name]

    def count(self, name: str) -> int | None:
        if not (option := self.last(name)):
            return None
        if not _COUNT.fullmatch(option.text):
            raise NotReplayed(f"{self.program} {option.typed} {option.text} is not modelled")
        return int(option.text)

    @property
    def patterns(self) -> tuple[Argument, ...]:
        """A search's patterns, or sed's scripts."""
        given = (o.value for o in self.options if o.name in ("--regexp", "--expression"))
        return tuple(filter(None, given)) or self.operands[: self._leading_patterns]

    @property
    def paths(self) -> list[str]:
        return [operand.text for operand in self.operands[self._leading_patterns :]]

    @property
    def inner(self) -> "ParsedCommand | None":
        """The command that `xargs` runs."""
        if self.program != "xargs" or not self.operands:
            return None
        return replace(read_command(self.operands), span=self.span, is_system=True)

    @property
    def unlisted(self) -> ParsedFlag | None:
        return next((option for option in self.options if not option.is_listed), None)

    @property
    def _leading_patterns(self) -> int:
        takes_one = self.program in (*SEARCHERS, "sed")
        return int(takes_one and not self.has("--regexp", "--expression", "--files"))


def commands_in(text: str) -> list[ParsedCommand]:
    """The commands of a line in their order, as typed: no glob or brace is expanded.

    Raises `NotReplayed` if the line cannot be parsed, but not for its programs or flags.
    """
    return list(commands_of(parse(text)))


def commands_of(script: Script) -> Iterator[ParsedCommand]:
    for pipeline in script:
        piped_from = None
        for stage in pipeline.stages:
            if isinstance(stage, SimpleCommand):
                command = read_command([Argument(word.text, word.span) for word in stage.words])
                yield replace(command, span=stage.span, piped_from=piped_from)
            elif isinstance(stage, Branch):
                yield from commands_of((*stage.test, *stage.body, *stage.otherwise))
            elif not isinstance(stage, Assignment):
                yield from commands_of(stage.body)
            piped_from = stage.span[1]


def read_command(arguments: Sequence[Argument]) -> ParsedCommand:
    name, *rest = arguments
    is_system = False
    while name.text == "command" and rest and not rest[0].text.startswith("-"):
        (name, *rest), is_system = rest, True
    program = _SYSTEM_FOLDER.sub("", name.text)
    is_system = is_system or program != name.text or program in _ALIASES
    leading: list[ParsedFlag] = []
    if program in _ALIASES:
        program, syntax = _ALIASES[program]
        leading = [ParsedFlag(syntax, syntax, name.span)]
    elif program in _SHELLS:
        program = "bash"
    elif program == "git":
        leading, rest = allowed.GIT.split(rest)
        if rest:
            name, *rest = rest
            program = f"git {name.text}"
    options, operands = _split(program, rest)
    return ParsedCommand(
        program, (*leading, *options), tuple(operands), name.span, is_system=is_system
    )


def _split(program: str, arguments: list[Argument]) -> tuple[list[ParsedFlag], list[Argument]]:
    if program == "find":
        return split_expression(arguments, allowed.FIND_PRIMARIES)
    grammar = allowed.GRAMMARS.get(program)
    return grammar.split(arguments) if grammar else ([], arguments)
