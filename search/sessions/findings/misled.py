"""Finds the calls that misled the agent: each hid a line that contradicts what it then said."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from grepglass.search.model import Cause
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.caps import cap_finding
from grepglass.search.sessions.findings.contradictions import ClaimCheck
from grepglass.search.sessions.findings.experiments import Experiments
from grepglass.search.sessions.findings.failures import logged_failure
from grepglass.search.sessions.findings.faults import fault_behind
from grepglass.search.sessions.findings.finding import Evidence, Finding, FindingKind, Severity
from grepglass.search.sessions.findings.missed_matches import MissedMatch, is_noise
from grepglass.search.sessions.findings.timeline import Conclusion, Timeline
from grepglass.search.sessions.replay.replayer import ReplaySummary

_SOON = 10


def misled_findings(
    timeline: Timeline, replays: Mapping[int, ReplaySummary], experiments: Mapping[int, Experiments]
) -> Iterator[Finding]:
    """At most one finding for each claim, on the call that came nearest to the answer."""
    for conclusion in timeline.conclusions:
        refuted = [
            (timeline.calls[number - 1], miss)
            for number in conclusion.calls
            if (own := experiments.get(number)) and (miss := own.contradictions.get(conclusion))
        ]
        if refuted:
            call, miss = min(refuted, key=lambda pair: pair[1].cause is Cause.NO_MATCH)
            finding = _finding(call, miss, replays.get(call.number), experiments[call.number])
            yield replace(finding, claim=conclusion.claim.quote)
        elif logged := _refuted_by_the_log(conclusion, timeline):
            yield replace(logged, claim=conclusion.claim.quote)


def _finding(
    call: AuditedCall, miss: MissedMatch, replay: ReplaySummary | None, experiments: Experiments
) -> Finding:
    finding = Finding(
        kind=FindingKind.FALSE_EMPTY if call.is_empty else FindingKind.OUT_OF_SCOPE,
        severity=Severity.MISLED,
        call=call.number,
        evidence=Evidence.REPLAY,
        fault=fault_behind(call, miss) if call.is_empty else None,
    )
    if failure := logged_failure(call) or experiments.failure:
        finding = replace(finding, kind=FindingKind.SILENT_FAILURE, fault=failure.fault)
        miss = replace(miss, cause=Cause.ERROR, rule=None, condition=failure.message)
    elif call.kind is ToolKind.READ:
        lines = tuple(call.shown.lines.get(miss.row.path, ()))
        total = replay.shown + sum((replay.hidden or {}).values()) if replay else None
        finding = replace(finding, kind=FindingKind.PARTIAL_READ, lines_shown=lines, total=total)
    elif miss.cause is Cause.CAP:
        finding = cap_finding(call, replay)
    severity = Severity.NOTE if miss.is_newer else Severity.MISLED
    return replace(miss.attached_to(finding), severity=severity)


def _refuted_by_the_log(conclusion: Conclusion, timeline: Timeline) -> Finding | None:
    """After an empty grep and the claim, a later reply showed the line, with no edit between."""
    calls = (timeline.calls[number - 1] for number in conclusion.calls)
    call = next((each for each in calls if each.kind is ToolKind.GREP), None)
    if not (call and call.found_nothing and conclusion.names):
        return None
    check = ClaimCheck(conclusion, call, timeline)
    for later in timeline.calls[call.number : conclusion.after + _SOON]:
        if later.other_work:
            return None
        if later.number <= conclusion.after or not later.kind:
            continue
        text = later.text.lower()
        if not any(name.lower() in text for name in conclusion.names):
            continue
        shown = (MissedMatch(row, None) for row in later.rows or () if not is_noise(row.path))
        if miss := check.best_of(shown):
            finding = _finding(call, miss, None, Experiments())
            return replace(finding, evidence=Evidence.LOG, related_call=later.number)
    return None
