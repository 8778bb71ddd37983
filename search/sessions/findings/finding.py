"""The ways in which a session's searches and reads misled its agent."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from grepglass.search.model import Cause, Rule
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.missed_matches import MissedMatch


class FindingKind(StrEnum):
    CAPPED = "capped"
    SILENT_CAP = "silent-cap"
    FALSE_EMPTY = "false-empty"
    SILENT_FAILURE = "silent-failure"
    OFF_BY_ONE = "off-by-one"
    PARTIAL_READ = "partial-read"
    BLIND_EDIT = "blind-edit"
    ORDER_VARIES = "order-varies"
    OUT_OF_SCOPE = "out-of-scope"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    FindingKind.CAPPED: "capped and never continued",
    FindingKind.SILENT_CAP: "capped with no notice",
    FindingKind.FALSE_EMPTY: "empty although matches exist",
    FindingKind.SILENT_FAILURE: "a failure that read as empty",
    FindingKind.OFF_BY_ONE: "a read that starts one line past the match",
    FindingKind.PARTIAL_READ: "a partial read never continued",
    FindingKind.BLIND_EDIT: "a file edited after only a grep hit",
    FindingKind.ORDER_VARIES: "survivors that depend on thread order",
    FindingKind.OUT_OF_SCOPE: "what was denied is out of the search's scope",
}


class Evidence(StrEnum):
    LOG = "log"
    """The log alone shows it. Replay may have added counts and a target."""
    REPLAY = "replay"


@dataclass(frozen=True, slots=True)
class Clue:
    """Something that makes a finding more, or less, likely to be the culprit."""

    weight: int
    sentence: str


@dataclass(frozen=True, slots=True)
class Finding:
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

    def pointing_at(self, lead: MissedMatch) -> "Finding":
        return replace(
            self,
            path=lead.row.path,
            line=lead.row.line,
            cause=lead.cause,
            rule=lead.rule,
            may_not_have_existed=lead.is_newer,
            excerpt=lead.row.text,
        )
