"""Judges reads and edits: a start one line late, an end never reached, a file never opened."""

import os
import re
from collections.abc import Iterator

from grepglass.search.model import Cause
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.candidate import Candidate, Clue
from grepglass.search.sessions.findings.coverage import Coverage, ranges_text
from grepglass.search.sessions.findings.finding import Evidence, FindingKind
from grepglass.search.sessions.findings.missed_matches import MissedMatch
from grepglass.search.sessions.findings.ranking import clues_for
from grepglass.search.sessions.findings.timeline import MEMORY, AbsenceClaim, Timeline
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.shown import merged
from grepglass.search.sessions.trees.paths import file_name

_FIRST_LINE = re.compile(r"(\d{1,9}),(?:\d+|\$)p|\+(\d{1,9})")
_FRESH_IN_MIND = 10
_AROUND_A_HIT = 3


def read_findings(
    call: AuditedCall, replay: ReplaySummary | None, story: Timeline, coverage: Coverage
) -> Iterator[Candidate]:
    for finding in (_off_by_one(call, story), _partial_read(call, replay, story, coverage)):
        if finding:
            yield finding


def edit_findings(call: AuditedCall, story: Timeline) -> Iterator[Candidate]:
    for typed in call.logged.edited:
        name = file_name(typed)
        if story.knew_of(name, call):
            continue
        path = call.name_of(typed)
        for grep in _greps_before(call, story, name):
            rows = grep.shown.rows_in(path)
            # With context around its hits, a grep does a read's job.
            if rows and sum(row.context for row in rows) < _AROUND_A_HIT:
                lines = grep.shown.lines.get(path)
                seen = ranges_text(lines) if lines else "its name"
                sentence = f"{path} was edited unread: call {grep.number} showed only {seen}."
                yield Candidate(
                    FindingKind.BLIND_EDIT, call, Evidence.LOG, sentence, path, rows[0].line
                )
            if rows:
                break


def _greps_before(
    call: AuditedCall, story: Timeline, name: str, most: int = MEMORY
) -> Iterator[AuditedCall]:
    """Nearest first, those that mention a file of this name."""
    for earlier in story.before(call, most):
        if earlier.kind is ToolKind.GREP and (name in earlier.text or name in earlier.typed):
            yield earlier


def _first_line(call: AuditedCall) -> int:
    """Going by the arguments alone."""
    if not call.command:
        return int(call.values.get(Role.OFFSET, 1))
    found = _FIRST_LINE.search(call.command)
    return int(found[1] or found[2]) if found else 1


def _off_by_one(call: AuditedCall, story: Timeline) -> Candidate | None:
    if (missed := _first_line(call) - 1) < 1:
        return None
    name = file_name(call.values.get(Role.PATH, ""))
    for grep in _greps_before(call, story, name, _FRESH_IN_MIND):
        if not _has_number(grep.text, missed):
            continue
        if not any(grep.shown.has(path, missed) for path in grep.shown.paths):
            continue
        if len(call.shown.lines) != 1:
            return None
        ((path, ((first, _), *_)),) = call.shown.lines.items()
        # A read that starts on another hit, after context, or where a read ended was meant so.
        if first != missed + 1 or not grep.shown.has(path, missed) or grep.shown.has(path, first):
            continue
        others = (*story.before(call), *story.after(call))
        has_context = any(row.context for row in grep.shown.rows_in(path))
        if has_context or any(_reads(c, path, missed) for c in others):
            return None
        return _late_start(call, grep, path, missed, story)
    return None


def _has_number(text: str, number: int) -> bool:
    digits, place = str(number), -1
    while (place := text.find(digits, place + 1)) >= 0:
        end = place + len(digits)
        if not (text[place - 1 : place].isdigit() or text[end : end + 1].isdigit()):
            return True
    return False


def _reads(call: AuditedCall, path: str, line: int) -> bool:
    return call.kind is ToolKind.READ and call.may_show(path) and call.shown.has(path, line)


def _late_start(
    call: AuditedCall, grep: AuditedCall, path: str, line: int, story: Timeline
) -> Candidate:
    sentence = (
        f"The read starts at line {line + 1}, one past call {grep.number}'s match at {path}:{line}"
    )
    clues = clues_for(story, call, story.said_after(call))
    if call.tool and not call.command and call.tool.behaviour.line_base == 0:
        sentence += ", because this tool counts its offset from 0"
        clues += (Clue(10, f"The agent passed the match's own number, {line}, as the offset."),)
    kind = FindingKind.OFF_BY_ONE
    return Candidate(
        kind, call, Evidence.LOG, f"{sentence}.", path, line, Cause.OFFSET, clues=clues
    )


def _partial_read(
    call: AuditedCall, replay: ReplaySummary | None, story: Timeline, coverage: Coverage
) -> Candidate | None:
    past = (replay.hidden or {}).get(Cause.CAP, 0) if replay and not replay.difference else 0
    if not (past or call.may_say_capped):
        return None
    said, is_chosen = story.said_after(call), _is_chosen_range(call)
    if (is_chosen and not said) or not (past or call.says_capped) or len(call.shown.lines) != 1:
        return None
    ((path, lines),) = call.shown.lines.items()
    lead = _denied_line(replay, said, coverage)
    if not lead and (
        (is_chosen and not (said and said.names_it and lines[0][0] == 1 and not replay))
        or _is_continued(call, path, lines[0][1] + 1, story, said)
        or _is_around_a_hit(call, path, story)
    ):
        return None
    total = call.reading.says_total or call.logged.total
    if replay and past:
        total = replay.shown + sum((replay.hidden or {}).values())
    of_total = f" of {total:,}" if total and total > lines[0][1] else ""
    notice = "" if is_chosen or call.says_capped else ", with no notice of the rest"
    rest = f"saw line {lead.row.line}" if lead else "read the rest"
    finding = Candidate(
        FindingKind.PARTIAL_READ,
        call,
        Evidence.LOG if call.says_capped and not (lead and is_chosen) else Evidence.REPLAY,
        f"The agent got {ranges_text(lines)}{of_total} in {path}{notice}, and never {rest}.",
        path,
        lines[0][1] + 1,
        Cause.CAP,
        clues=clues_for(story, call, said, lead),
    )
    return finding.pointing_at(lead) if lead else finding


def _is_chosen_range(call: AuditedCall) -> bool:
    """Whether the agent got all the lines that it asked for, short of the whole file."""
    if call.command:
        return not call.says_capped and call.request.is_limited
    if not (limit := call.values.get(Role.LIMIT)):
        return False
    return bool(call.text.count("\n") + 1 >= limit or len(call.reading.rows or ()) >= limit)


def _denied_line(
    replay: ReplaySummary | None, said: AbsenceClaim | None, coverage: Coverage
) -> MissedMatch | None:
    """A line past the read that holds what the agent denied, if it saw no such line."""
    if not (replay and said):
        return None
    leads = [
        lead
        for lead in replay.leads
        if lead.is_named and lead.cause is Cause.CAP and not lead.is_newer
    ]
    for lead in leads[:1]:
        showing = coverage.calls_showing(lead.row.path, lead.row.line)
        if all(call.number > said.after for call in showing):
            return lead if lead.is_definition or said.names_it else None
    return None


def _is_continued(
    call: AuditedCall, path: str, gap: int, story: Timeline, said: AbsenceClaim | None
) -> bool:
    """By a read of later lines, a search of that file, or a look at the spill file."""
    spill = call.logged.spill and os.path.basename(call.logged.spill.path)
    name = os.path.basename(path)
    for other in (*story.after(call, said), *story.before(call)):
        if spill and spill in other.typed:
            return True
        if other.kind in (ToolKind.READ, ToolKind.GREP) and name in other.typed:
            is_search_of_it = other.kind is ToolKind.GREP and other.number > call.number
            if is_search_of_it or other.reading.rows is None or _adds(other, call, path, gap):
                return True
    return False


def _adds(other: AuditedCall, call: AuditedCall, path: str, gap: int) -> bool:
    """Whether `other` showed a line, from `gap` on, that `call` did not."""
    own = call.shown.lines[path]
    later = [
        (max(first, gap), last) for first, last in other.shown.lines.get(path, ()) if last >= gap
    ]
    return merged([*own, *later]) != own


def _is_around_a_hit(call: AuditedCall, path: str, story: Timeline) -> bool:
    """It began part way, and showed a hit that the agent had just found."""
    if _first_line(call) == 1:
        return False
    greps = _greps_before(call, story, os.path.basename(path))
    return any(call.shown.has(path, hit) for g in greps for hit, _ in g.shown.lines.get(path, ()))
