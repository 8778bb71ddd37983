"""One simple command: its program's name, its flags and operands, and where they stand."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from grepglass.search.model import Span
from grepglass.search.shell.syntax.flags import Argument, ParsedFlag
from grepglass.search.shell.syntax.nodes import NotReplayed, Redirect, RedirectKind, Word

_COUNT = re.compile(r"\d{1,18}", re.ASCII)
_PATTERN_FLAGS = ("--regexp", "--expression")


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
    """The span of the program's name. A flag can be inserted after it."""
    span: Span = (0, 0)
    """The whole command, with its redirections."""
    takes_pattern: bool = False
    """Its program's first operand is a pattern or a script, unless a flag gives one."""
    piped_from: int | None = None
    """Where the stage before it ends, if it reads a pipe. To drop the command, cut from here."""
    is_system: bool = False
    """It is run by a wrapper, `xargs` or a full path, so no shell function stands in for it."""
    wrappers: tuple[str, ...] = ()
    """The programs that only start it, such as `timeout` and `env`."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """The variables that are set for this command alone."""
    is_given_files: bool = False
    """Another program, such as `xargs`, adds the files to its operands."""
    words: tuple[Word, ...] = ()
    """As typed, from the program's name on. This and `redirects` are empty once expanded."""
    redirects: tuple[Redirect, ...] = ()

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
    def is_in_c_locale(self) -> bool:
        """Whether it is told to take text as bytes, and not as UTF-8."""
        return self.environment.get("LC_ALL") in ("C", "POSIX")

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
            if redirect.kind.saves_output
        ]

    @property
    def here_document(self) -> str | None:
        """The text of its here-document, if it has one that needs no variable or substitution."""
        documents = [r.target for r in self.redirects if r.kind is RedirectKind.HERE_DOCUMENT]
        return documents[-1].text if documents and documents[-1].is_literal else None

    @property
    def _has_pattern_operand(self) -> bool:
        return self.takes_pattern and not self.has(*_PATTERN_FLAGS, "--files")
