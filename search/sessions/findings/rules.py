"""Applies every rule to a session, and ranks what they find."""

from collections.abc import Iterator, Mapping

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.findings.caps import cap_note, order_note
from grepglass.search.sessions.findings.experiments import Experiments
from grepglass.search.sessions.findings.finding import Finding, FindingKind, Severity
from grepglass.search.sessions.findings.misled import misled_findings
from grepglass.search.sessions.findings.reads import blind_edits, off_by_one, partial_read
from grepglass.search.sessions.findings.timeline import Timeline
from grepglass.search.sessions.findings.wasted import waste_finding
from grepglass.search.sessions.replay.replayer import ReplaySummary

_SEVERITIES = list(Severity)
_KINDS = (
    FindingKind.SILENT_FAILURE,
    FindingKind.FALSE_EMPTY,
    FindingKind.SILENT_CAP,
    FindingKind.CAPPED,
    FindingKind.OUT_OF_SCOPE,
    FindingKind.OFF_BY_ONE,
    FindingKind.PARTIAL_READ,
    FindingKind.BLIND_EDIT,
    FindingKind.ORDER_VARIES,
)
"""The kinds that the agent is least likely to notice come first."""
_NONE = Experiments()


def findings_in(
    timeline: Timeline,
    replays: Mapping[int, ReplaySummary],
    experiments: Mapping[int, Experiments],
    seen: SeenIndex,
) -> tuple[Finding, ...]:
    """The worst come first. A call that misled has no lesser finding."""
    verified = {number: replay for number, replay in replays.items() if replay.verified}
    misled: dict[int, Finding] = {}
    for finding in misled_findings(timeline, verified, experiments):
        misled.setdefault(finding.call, finding)
    found: list[Finding] = []
    noted: set[tuple[FindingKind, str, str | None]] = set()
    for call in timeline.calls:
        replay, own = verified.get(call.number), experiments.get(call.number, _NONE)
        is_misled = call.number in misled
        findings = (
            [misled[call.number]] if is_misled else _lesser(call, replay, own, timeline, seen)
        )
        for finding in filter(None, findings):
            # The same call, made again, is wasted again, but needs only one note.
            key = (finding.kind, call.typed, finding.target)
            if finding.severity is Severity.NOTE and key in noted:
                continue
            noted.add(key)
            found += [finding, order_note(finding, call)] if finding.order_varies else [finding]
    return tuple(sorted(found, key=_rank))


def _rank(finding: Finding) -> tuple[bool, int, int]:
    """Wasted calls stay in call order."""
    kind = 0 if finding.severity is Severity.WASTED else _KINDS.index(finding.kind)
    return finding.may_not_have_existed, _SEVERITIES.index(finding.severity), kind


def _lesser(
    call: AuditedCall,
    replay: ReplaySummary | None,
    experiments: Experiments,
    timeline: Timeline,
    seen: SeenIndex,
) -> Iterator[Finding | None]:
    yield from blind_edits(call, timeline)
    if not call.kind or call.logged.text is None:
        return
    if wasted := waste_finding(call, experiments, timeline):
        yield wasted
    elif call.kind is ToolKind.READ:
        yield off_by_one(call, timeline)
        yield partial_read(call, replay, timeline)
    else:
        yield cap_note(call, replay, experiments, timeline, seen)
