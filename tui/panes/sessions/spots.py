"""Names the lines of a session's outline in a way that holds from one audit to the next."""

from collections.abc import Callable
from typing import NamedTuple

from grepglass.search.logs import Message
from grepglass.search.sessions import (
    Audit,
    AuditedCall,
    Fault,
    Finding,
    FindingKind,
    Severity,
    waste_by_fault,
)


class EventSpot(NamedTuple):
    """A message or a call, by its position in the timeline."""

    position: int


class FindingSpot(NamedTuple):
    """A finding is listed twice: in the summary, and under its call in the timeline."""

    call: int
    kind: FindingKind
    is_in_summary: bool


Fold = Fault | Severity
"""A line of the summary that opens to list one fault's wasted calls, or the notes."""
Spot = EventSpot | FindingSpot | Fold
SpotChooser = Callable[[Audit], Spot | None]


def spot_of(finding: Finding, *, in_summary: bool) -> FindingSpot:
    return FindingSpot(finding.call, finding.kind, in_summary)


def fold_of(finding: Finding) -> Fold | None:
    """Return the fold that holds a finding. A misled finding is never folded away."""
    if finding.severity is Severity.WASTED:
        return finding.fault
    return Severity.NOTE if finding.severity is Severity.NOTE else None


def subject_of(audit: Audit, spot: object) -> tuple[Message | AuditedCall | None, Finding | None]:
    """Return what a line is about. A fold stands for its first finding."""
    if isinstance(spot, EventSpot):
        return (
            audit.timeline[spot.position] if spot.position < len(audit.timeline) else None
        ), None
    for finding in audit.shown_findings:
        is_named = isinstance(spot, FindingSpot) and spot[:2] == (finding.call, finding.kind)
        if is_named or (spot is not None and fold_of(finding) is spot):
            return audit.call_of(finding), finding
    return None, None


def is_listed(event: Message | AuditedCall) -> bool:
    """The timeline lists messages, searches, reads and edits, and only counts other calls."""
    return isinstance(event, Message) or bool(event.kind or event.logged.edited)


def most_important(audit: Audit) -> Spot | None:
    """Choose the first line of the summary, or with only notes, the start of the timeline."""
    for finding in audit.shown_findings:
        if finding.severity is Severity.MISLED:
            return spot_of(finding, in_summary=True)
    wasted = waste_by_fault(audit.findings)
    return wasted[0].fault if wasted else first_event(audit)


def first_event(audit: Audit) -> Spot | None:
    listed = (EventSpot(index) for index, event in enumerate(audit.timeline) if is_listed(event))
    return next(listed, None)


def newest_event(audit: Audit) -> Spot | None:
    indexes = reversed(range(len(audit.timeline)))
    return next((EventSpot(index) for index in indexes if is_listed(audit.timeline[index])), None)


def first_finding_of(kind: FindingKind, audit: Audit) -> Spot | None:
    findings = (finding for finding in audit.shown_findings if finding.kind is kind)
    return next((spot_of(finding, in_summary=False) for finding in findings), None)
