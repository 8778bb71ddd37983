"""A finding before it is ranked."""

from dataclasses import dataclass, field, replace

from grepglass.search.model import Cause, Rule
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.finding import Evidence, Finding, FindingKind, Severity
from grepglass.search.sessions.findings.missed_matches import MissedMatch


@dataclass(frozen=True, slots=True)
class Clue:
    """Something that makes a finding more, or less, likely to be the culprit."""

    weight: int
    sentence: str
    claim: str = ""


@dataclass(frozen=True, slots=True)
class Candidate:
    kind: FindingKind
    call: AuditedCall
    evidence: Evidence
    sentence: str
    path: str | None = None
    """With `line`, the best place to open."""
    line: int | None = None
    cause: Cause | None = None
    rule: Rule | None = None
    clues: tuple[Clue, ...] = ()
    may_not_have_existed: bool = False
    """It rests on files that were modified after the call."""
    excerpt: str = field(default="", repr=False)
    """The target's text. It is a hidden file's content, so no sentence holds it."""

    @property
    def target(self) -> str | None:
        """`path[:line]`, as `why` takes it."""
        return f"{self.path}:{self.line}" if self.path and self.line else self.path

    def pointing_at(self, lead: MissedMatch) -> "Candidate":
        return replace(
            self,
            path=lead.row.path,
            line=lead.row.line,
            cause=lead.cause,
            rule=lead.rule,
            may_not_have_existed=lead.is_newer,
            excerpt=lead.row.text,
        )

    def as_finding(self) -> Finding:
        claim = next((clue.claim for clue in self.clues if clue.claim), "")
        is_misled = claim and self.path and self.kind is not FindingKind.ORDER_VARIES
        return Finding(
            kind=self.kind,
            severity=Severity.MISLED if is_misled else Severity.NOTE,
            call=self.call.number,
            evidence=self.evidence,
            cause=self.cause,
            rule=self.rule,
            detail=self.sentence,
            path=self.path,
            line=self.line,
            excerpt=self.excerpt,
            claim=claim,
            may_not_have_existed=self.may_not_have_existed,
        )
