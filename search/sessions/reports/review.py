"""A session's review: the sentences and rows that text, Markdown, HTML and the app all draw."""

from dataclasses import dataclass

from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.findings.finding import Finding, Severity
from grepglass.search.sessions.reports.wording import describe


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewRow:
    """One line of a review. Its text is the user's own, so mask it before it is shared."""

    text: str
    aside: str = ""
    """A few words for the right of the row, such as "saw 4 of 7"."""
    severity: Severity | None = None
    details: tuple[str, ...] = ()
    """Whole sentences that say more."""
    call: int | None = None
    path: str | None = None
    line: int | None = None
    before: int | None = None
    """`line` counts in the file just before this call. None stands for the session's end."""
    seen: str | None = None
    """Whether the agent had that line, as one of the states of `audit.seen`."""
    finding: Finding | None = None
    children: tuple["ReviewRow", ...] = ()
    is_folded: bool = False
    """The children matter little, so they are shown only on request."""


@dataclass(frozen=True, slots=True)
class ReviewPart:
    title: str
    rows: tuple[ReviewRow, ...]


@dataclass(frozen=True, slots=True)
class Review:
    sentences: tuple[str, ...]
    """What a person would repeat to a colleague."""
    parts: tuple[ReviewPart, ...]
    """The most important comes first, and none is empty."""

    @property
    def summary(self) -> str:
        return " ".join(self.sentences)


def review_of(audit: Audit) -> Review:
    """It reads no file, so any thread may call it."""
    parts = []
    for severity in Severity:
        own = [finding for finding in audit.shown_findings if finding.severity is severity]
        if own:
            parts.append(ReviewPart(severity.capitalize(), tuple(map(_finding_row, own))))
    return Review((str(audit.verdict),), tuple(parts))


def _finding_row(finding: Finding) -> ReviewRow:
    return ReviewRow(
        text=finding.kind.label,
        aside=f"call {finding.call}",
        severity=finding.severity,
        details=(describe(finding),),
        call=finding.call,
        path=finding.path,
        line=finding.line,
        before=finding.call,
        finding=finding,
    )
