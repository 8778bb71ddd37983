"""A command line as a small frozen tree. Spans are offsets into the line's text.

The tree holds any line. A node that cannot be replayed says why in its `refusal`.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Span

_KEPT_AT_EACH_END = 150
_EXPANDS = re.compile(r"^~|[*?]|\[.+\]|\{.*(?:,|\.\.).*\}")


class NotReplayed(GrepglassError):
    """The line would write, run another program or leave the roots, or we do not model it."""

    def __init__(self, reason: str) -> None:
        if len(reason) > 2 * _KEPT_AT_EACH_END:  # The reason may quote a whole line.
            reason = f"{reason[:_KEPT_AT_EACH_END]}…{reason[-_KEPT_AT_EACH_END:]}"
        super().__init__(ErrorKind.NOT_REPLAYED, f"not replayed: {reason}")
        self.reason = reason


class WordPart(NamedTuple):
    """A stretch of one word, with its quotes removed."""

    text: str
    quoted: bool = False
    is_variable: bool = False
    """If so, `text` is the variable's name."""


class Word(NamedTuple):
    parts: tuple[WordPart, ...]
    span: Span
    refusal: str = ""
    """Why the word cannot be replayed. Its only part is then its text as typed."""

    @property
    def text(self) -> str:
        """The word before any expansion."""
        return "".join(f"${part.text}" if part.is_variable else part.text for part in self.parts)

    @property
    def is_literal(self) -> bool:
        """Whether the program receives `text` itself, whatever the files and variables are."""
        if self.refusal or any(part.is_variable for part in self.parts):
            return False
        return not _EXPANDS.search("".join("_" if p.quoted else p.text for p in self.parts))


class RedirectKind(Enum):
    FROM_FILE = auto()
    OUT_TO_NULL = auto()
    ERRORS_TO_NULL = auto()
    ERRORS_TO_OUT = auto()
    OUT_TO_ERRORS = auto()
    OUT_TO_FILE = auto()
    OUT_APPENDED = auto()
    ERRORS_TO_FILE = auto()
    HERE_DOCUMENT = auto()
    """The redirection's target is the document's text."""
    OTHER = auto()

    @property
    def saves_output(self) -> bool:
        return self in (RedirectKind.OUT_TO_FILE, RedirectKind.OUT_APPENDED)


class Redirect(NamedTuple):
    kind: RedirectKind
    target: Word
    span: Span
    refusal: str = ""


class SimpleCommand(NamedTuple):
    words: tuple[Word, ...]
    span: Span
    redirects: tuple[Redirect, ...] = ()
    refusal: str = ""
    assignments: tuple[Word, ...] = ()
    """Each `NAME=value` that comes before `words`."""


class CommandGroup(NamedTuple):
    """`( )` or `{ }`. With a refusal, it is any other compound command, such as `while`."""

    body: "Script"
    is_subshell: bool
    span: Span
    redirects: tuple[Redirect, ...] = ()
    refusal: str = ""


class ForLoop(NamedTuple):
    variable: str
    values: tuple[Word, ...]
    body: "Script"
    span: Span
    redirects: tuple[Redirect, ...] = ()
    refusal: str = ""


class IfStatement(NamedTuple):
    test: "Script"
    body: "Script"
    otherwise: "Script"
    span: Span
    redirects: tuple[Redirect, ...] = ()
    refusal: str = ""


class Assignment(NamedTuple):
    variable: str
    value: Word
    span: Span
    redirects: tuple[Redirect, ...] = ()
    refusal: str = ""


Stage = SimpleCommand | CommandGroup | ForLoop | IfStatement | Assignment


class Pipeline(NamedTuple):
    stages: tuple[Stage, ...]
    after: str = ";"
    """What joins it to the pipeline before: `;`, `&&` or `||`."""

    @property
    def span(self) -> Span:
        return self.stages[0].span[0], self.stages[-1].span[1]


Script = tuple[Pipeline, ...]


def body_of(stage: Stage) -> Script:
    """The pipelines that are nested directly in a stage."""
    if isinstance(stage, IfStatement):
        return (*stage.test, *stage.body, *stage.otherwise)
    return stage.body if isinstance(stage, CommandGroup | ForLoop) else ()


def stages_in(script: Script) -> Iterator[Stage]:
    """Every stage of a script, nested ones included, in the order written."""
    for pipeline in script:
        for stage in pipeline.stages:
            yield stage
            yield from stages_in(body_of(stage))


def words_of(stage: Stage) -> tuple[Word, ...]:
    """A stage's own words, without those of its body or its redirections."""
    if isinstance(stage, SimpleCommand):
        return (*stage.assignments, *stage.words)
    if isinstance(stage, ForLoop):
        return stage.values
    return (stage.value,) if isinstance(stage, Assignment) else ()
