"""Notes a search that was cut, unless the agent went on to see the rest."""

from dataclasses import replace

from grepglass.search.model import Cause, Row, Unit
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Role
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.findings.experiments import MOST_KEPT, Experiments
from grepglass.search.sessions.findings.finding import Evidence, Finding, FindingKind, Severity
from grepglass.search.sessions.findings.missed_matches import is_noise
from grepglass.search.sessions.findings.timeline import Timeline
from grepglass.search.sessions.replay.replayer import ReplaySummary


def cap_note(
    call: AuditedCall,
    replay: ReplaySummary | None,
    experiments: Experiments,
    timeline: Timeline,
    seen: SeenIndex,
) -> Finding | None:
    """`replay` is given only if it agrees with the log."""
    if not _was_cut(call, replay) or _is_own_limit(call) or timeline.is_followed_up(call):
        return None
    cut = [miss for miss in experiments.misses if miss.cause is Cause.CAP and not miss.is_newer]
    unseen = next((miss for miss in cut if not _has_seen(miss.row, call, seen)), None)
    if cut and not unseen and _count_past_cap(replay) <= MOST_KEPT:
        return None
    if unseen and is_noise(unseen.row.path) and not all(map(is_noise, call.shown.paths)):
        return None
    finding = cap_finding(call, replay)
    return unseen.attached_to(finding) if unseen else finding


def cap_finding(call: AuditedCall, replay: ReplaySummary | None) -> Finding:
    parsed, is_own_limit = call.parsed, _is_own_limit(call)
    shown = replay.shown if replay else call.shown.count
    has_lines = any(row.line or row.text for row in parsed.rows or ())
    return Finding(
        kind=FindingKind.CAPPED if parsed.says_capped or is_own_limit else FindingKind.SILENT_CAP,
        severity=Severity.NOTE,
        call=call.number,
        evidence=Evidence.LOG if parsed.says_capped or parsed.fills_cap else Evidence.REPLAY,
        cause=Cause.CAP,
        shown=shown,
        total=_total(call, shown, _count_past_cap(replay)),
        unit=replay.unit if replay else Unit.LINE if has_lines else Unit.FILE,
        is_own_limit=is_own_limit,
        order_varies=replay.order_varies if replay else _is_threaded(call),
    )


def order_note(cap: Finding, call: AuditedCall) -> Finding:
    """Thread order as a finding of its own, for `--json` and `--fail-on`."""
    evidence = Evidence.LOG if _is_threaded(call) else Evidence.REPLAY
    kind = FindingKind.ORDER_VARIES
    return replace(cap, kind=kind, severity=Severity.NOTE, evidence=evidence, claim="")


def _was_cut(call: AuditedCall, replay: ReplaySummary | None) -> bool:
    if replay and replay.hidden is not None and not replay.difference:
        return _count_past_cap(replay) > 0
    if call.says_capped or _count_past_cap(replay):
        return True
    has_silent_cap = call.tool is not None and call.tool.behaviour.says_cap is False
    return has_silent_cap and call.parsed.fills_cap


def _count_past_cap(replay: ReplaySummary | None) -> int:
    return (replay.hidden or {}).get(Cause.CAP, 0) if replay else 0


def _total(call: AuditedCall, shown: int, past_cap: int) -> int | None:
    if past_cap:
        return shown + past_cap
    # The harness's own count is of output lines, so it holds only if none of them is context.
    has_no_context = len(call.parsed.rows or ()) == shown
    totals = (call.parsed.says_total, call.logged.total if has_no_context else None)
    return next((total for total in totals if total and total > shown), None)


def _is_own_limit(call: AuditedCall) -> bool:
    """Whether it was the agent's limit that cut the reply, and not the harness's."""
    if not call.request.is_limited or call.logged.spill:
        return False
    if call.command:
        return not call.parsed.says_capped
    length = max(len(call.parsed.rows or ()), call.text.count("\n"))
    return length >= int(call.values[Role.LIMIT])


def _is_threaded(call: AuditedCall) -> bool:
    by_tool = call.tool is not None and call.tool.behaviour.order is Order.THREADS
    return (call.request.is_threaded or by_tool) and len(call.shown.paths) > 1


def _has_seen(row: Row, call: AuditedCall, seen: SeenIndex) -> bool:
    return seen.of_row(row, None, as_before=call.number).seen.was_shown
