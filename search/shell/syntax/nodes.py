"""A command line as a small frozen tree. Spans are offsets into the line's text."""

from enum import Enum, auto
from typing import NamedTuple

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Span

_KEPT = 150


class NotReplayed(GrepglassError):
    """The line would write, run another program or leave the roots, or we do not model it."""

    def __init__(self, reason: str) -> None:
        if len(reason) > 2 * _KEPT:  # It may quote a whole line.
            reason = f"{reason[:_KEPT]}…{reason[-_KEPT:]}"
        super().__init__(ErrorKind.NOT_REPLAYED, f"not replayed: {reason}")
        self.reason = reason


class Part(NamedTuple):
    """A run of one word, with its quotes removed."""

    text: str
    quoted: bool = False
    is_variable: bool = False
    """`text` is then the variable's name."""


class Word(NamedTuple):
    parts: tuple[Part, ...]
    span: Span

    @property
    def text(self) -> str:
        """Before any expansion."""
        return "".join("$" * part.is_variable + part.text for part in self.parts)


class Route(Enum):
    """The redirections that write no file."""

    FROM_FILE = auto()
    OUT_TO_NULL = auto()
    ERRORS_TO_NULL = auto()
    ERRORS_TO_OUT = auto()


class Redirect(NamedTuple):
    route: Route
    target: Word
    span: Span


class SimpleCommand(NamedTuple):
    words: tuple[Word, ...]
    span: Span
    redirects: tuple[Redirect, ...] = ()


class Group(NamedTuple):
    body: "Script"
    is_subshell: bool
    span: Span
    redirects: tuple[Redirect, ...] = ()


class Loop(NamedTuple):
    variable: str
    values: tuple[Word, ...]
    body: "Script"
    span: Span
    redirects: tuple[Redirect, ...] = ()


class Branch(NamedTuple):
    test: "Script"
    body: "Script"
    otherwise: "Script"
    span: Span
    redirects: tuple[Redirect, ...] = ()


class Assignment(NamedTuple):
    variable: str
    value: Word
    span: Span
    redirects: tuple[Redirect, ...] = ()


Stage = SimpleCommand | Group | Loop | Branch | Assignment


class Pipeline(NamedTuple):
    stages: tuple[Stage, ...]
    after: str = ";"
    """What joins it to the pipeline before: `;`, `&&` or `||`."""


Script = tuple[Pipeline, ...]
