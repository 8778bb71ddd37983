"""Findings on reads and edits: a start one line late, an end never reached, a file never opened."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from grepglass.search.model import Cause, Row
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.claim_phrases import ClaimKind
from grepglass.search.sessions.findings.finding import Evidence, Finding, FindingKind, Severity
from grepglass.search.sessions.findings.timeline import MEMORY, Timeline, opens_spill_of
from grepglass.search.sessions.log_paths import file_name
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.shown import merged

_FIRST_LINE = re.compile(r"(\d{1,9}),(?:\d+|\$)p|\+(\d{1,9})")
_RECENT = 10
_ENOUGH_CONTEXT = 3


def blind_edits(call: AuditedCall, timeline: Timeline) -> Iterator[Finding]:
    """Notes each file that the call edited, although the agent had seen only grep hits in it."""
    for typed in call.logged.edited:
        name, path = file_name(typed), call.name_of(typed)
        if timeline.knew_of(name, call):
            continue
        greps = list(_greps_before(call, timeline, name))
        if any(each.rows is None for each in greps):
            continue  # A reply that we cannot parse may have shown any part of the file.
        showing = (each for each in greps if each.shown.rows_in(path))
        if not (grep := max(showing, key=lambda each: _lines_in(each, path), default=None)):
            continue
        rows = grep.shown.rows_in(path)
        # With context around its hits, a grep does a read's job.
        if sum(row.context for row in rows) < _ENOUGH_CONTEXT:
            yield Finding(
                kind=FindingKind.BLIND_EDIT,
                severity=Severity.NOTE,
                call=call.number,
                evidence=Evidence.LOG,
                path=path,
                line=rows[0].line,
                related_call=grep.number,
                lines_shown=tuple(grep.shown.lines.get(path, ())),
            )


def off_by_one(call: AuditedCall, timeline: Timeline) -> Finding | None:
    """Finds a read that starts on the line after a match which the agent had just found."""
    if not (found := _match_just_missed(call, timeline)):
        return None
    grep, match = found
    finding = Finding(
        kind=FindingKind.OFF_BY_ONE,
        severity=Severity.NOTE,
        call=call.number,
        evidence=Evidence.LOG,
        cause=Cause.OFFSET,
        path=match.path,
        line=match.line,
        excerpt=match.text,
        related_call=grep.number,
    )
    if call.tool and not call.command and call.tool.behaviour.line_base == 0:
        finding = replace(finding, detail="this tool counts its offset from 0")
    for conclusion in timeline.conclusions_from(call):
        claim = conclusion.claim
        is_of_the_match = not claim.words and all(name in match.text for name in claim.names)
        if claim.kind is ClaimKind.ABSENT and is_of_the_match:
            return replace(finding, severity=Severity.MISLED, claim=claim.quote)
    return finding


def partial_read(
    call: AuditedCall, replay: ReplaySummary | None, timeline: Timeline
) -> Finding | None:
    """Notes a read that the tool cut, unless the agent read on."""
    hidden = (replay.hidden or {}) if replay else {}
    is_cut = Cause.CAP in hidden or call.says_capped
    if not is_cut or _is_chosen_range(call) or len(call.shown.lines) != 1:
        return None
    ((path, lines),) = call.shown.lines.items()
    first_unread = lines[0][1] + 1
    if _is_continued(call, path, first_unread, timeline) or _is_around_a_hit(call, path, timeline):
        return None
    total = call.parsed.says_total or call.logged.total
    if replay and Cause.CAP in hidden:
        total = replay.shown + sum(hidden.values())
    return Finding(
        kind=FindingKind.PARTIAL_READ,
        severity=Severity.NOTE,
        call=call.number,
        evidence=Evidence.LOG if call.says_capped else Evidence.REPLAY,
        cause=Cause.CAP,
        path=path,
        line=first_unread,
        lines_shown=tuple(lines),
        total=total if total and total >= first_unread else None,
    )


def _greps_before(
    call: AuditedCall, timeline: Timeline, name: str, most: int = MEMORY
) -> Iterator[AuditedCall]:
    """The greps that mention a file of this name, nearest first."""
    for earlier in timeline.before(call, most):
        if earlier.kind is ToolKind.GREP and (name in earlier.text or name in earlier.typed):
            yield earlier


def _lines_in(grep: AuditedCall, path: str) -> int:
    return sum(row.line is not None for row in grep.shown.rows_in(path))


def _first_line(call: AuditedCall) -> int:
    """The line that a read asks to start at."""
    if not call.command:
        return int(call.values.get(Role.OFFSET, 1))
    found = _FIRST_LINE.search(call.command)
    return int(found[1] or found[2]) if found else 1


def _match_just_missed(call: AuditedCall, timeline: Timeline) -> tuple[AuditedCall, Row] | None:
    if (missed := _first_line(call) - 1) < 1:
        return None
    name, number = file_name(call.values.get(Role.PATH, "")), re.compile(rf"\b{missed}\b")
    for grep in _greps_before(call, timeline, name, _RECENT):
        # Looking for the number first spares parsing most replies.
        if not number.search(grep.text) or len(call.shown.lines) != 1:
            continue
        ((path, ranges),) = call.shown.lines.items()
        first = ranges[0][0]
        # A read that starts on another hit, after context, or where a read ended was meant so.
        if first != missed + 1 or not grep.shown.has(path, missed) or grep.shown.has(path, first):
            continue
        rows, others = grep.shown.rows_in(path), (*timeline.before(call), *timeline.after(call))
        if any(row.context for row in rows) or any(_reads(each, path, missed) for each in others):
            return None
        return grep, next(row for row in rows if row.line == missed)
    return None


def _reads(call: AuditedCall, path: str, line: int) -> bool:
    return call.kind is ToolKind.READ and call.may_show(path) and call.shown.has(path, line)


def _is_chosen_range(call: AuditedCall) -> bool:
    """Whether the agent got all the lines that it asked for, short of the whole file."""
    if call.command:
        return not call.says_capped and call.request.is_limited
    if not (limit := call.values.get(Role.LIMIT)):
        return False
    return bool(call.text.count("\n") + 1 >= limit or len(call.parsed.rows or ()) >= limit)


def _is_continued(call: AuditedCall, path: str, first_unread: int, timeline: Timeline) -> bool:
    """Whether the agent read later lines, searched that file, or opened the spill file."""
    name = os.path.basename(path)
    for other in (*timeline.after(call), *timeline.before(call)):
        if opens_spill_of(other, call):
            return True
        if other.kind in (ToolKind.READ, ToolKind.GREP) and name in other.typed:
            is_search_of_it = other.kind is ToolKind.GREP and other.number > call.number
            if is_search_of_it or other.rows is None or _adds(other, call, path, first_unread):
                return True
    return False


def _adds(other: AuditedCall, call: AuditedCall, path: str, start: int) -> bool:
    """Whether `other` showed a line, from `start` on, that `call` did not."""
    own, ranges = call.shown.lines[path], other.shown.lines.get(path, ())
    later = [(max(first, start), last) for first, last in ranges if last >= start]
    return merged([*own, *later]) != own


def _is_around_a_hit(call: AuditedCall, path: str, timeline: Timeline) -> bool:
    """Whether the read began part way, and showed a hit that the agent had just found."""
    if _first_line(call) == 1:
        return False
    greps = _greps_before(call, timeline, os.path.basename(path))
    hits = (first for grep in greps for first, _ in grep.shown.lines.get(path, ()))
    return any(call.shown.has(path, hit) for hit in hits)
