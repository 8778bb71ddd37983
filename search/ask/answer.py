"""What an investigation takes, reports as it goes, and gives."""

from dataclasses import dataclass
from typing import Any

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Failure, Reply
from grepglass.search.words import place_text

DEFAULT_ITERATIONS, MAX_ITERATIONS = 12, 50
DEFAULT_FILES, MAX_FILES = 50, 200


@dataclass(frozen=True, slots=True)
class Limits:
    """How far an investigation may go."""

    iterations: int = DEFAULT_ITERATIONS
    """Replies asked of the model, the one that answers included."""
    files: int = DEFAULT_FILES
    """Distinct files opened with `read_file`."""

    def __post_init__(self) -> None:
        for name, value, most in (
            ("max iterations", self.iterations, MAX_ITERATIONS),
            ("max files", self.files, MAX_FILES),
        ):
            if not 1 <= value <= most:
                message = f"{name} must be from 1 to {most}, not {value}"
                raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)


@dataclass(frozen=True, slots=True)
class InvestigationStep:
    """One event of an investigation: a tool's reply, the model's words, or our own remark."""

    turn: int | None
    """The model's turn, from 1; None for what grepglass did of its own accord."""
    reply: Reply | None = None
    words: str = ""
    """What the model said beside its calls."""
    remark: str = ""


@dataclass(frozen=True, slots=True)
class Citation:
    """A file that was opened. An excerpt is a contiguous copy of its text, at `line`."""

    path: str
    excerpt: str | None = None
    line: int | None = None
    page: int | None = None

    @property
    def location(self) -> str:
        place = place_text(self.path, self.line)
        return place if self.page is None else f"{place} (page {self.page})"

    def to_json(self) -> dict[str, Any]:
        return {"path": self.path, "excerpt": self.excerpt, "line": self.line, "page": self.page}


@dataclass(frozen=True, slots=True)
class CitedAnswer:
    """The outcome of an investigation, whether or not a model answered."""

    prose: str = ""
    """What the model wrote. Nothing in it is checked; only the citations are."""
    model: str | None = None
    """The model that wrote `prose`, if one did."""
    notes: tuple[str, ...] = ()
    """What grepglass has to add: a limit that ran out, a failure, citations that it dropped."""
    citations: tuple[Citation, ...] = ()
    files_inspected: tuple[str, ...] = ()
    error: Failure | None = None
    session: str | None = None
    is_weak: bool = False
    """Even the best match for the question was weak, so the files may hold no answer."""

    @property
    def byline(self) -> str:
        return f"Model-written ({self.model})." if self.model else "No model wrote an answer."

    @property
    def text(self) -> str:
        """The prose, then who wrote it and the notes, so that no reader gets one without them."""
        remarks = " ".join((self.byline, *self.notes))
        return f"{self.prose}\n\n[{remarks}]" if self.prose else remarks

    def to_json(self) -> dict[str, Any]:
        return {
            "answer": self.text,
            "citations": [citation.to_json() for citation in self.citations],
            "filesInspected": list(self.files_inspected),
            "modelWritten": self.model is not None,
            "error": self.error and {"kind": self.error.kind.value, "message": self.error.message},
            "weak": self.is_weak,
            "session": self.session,
        }
