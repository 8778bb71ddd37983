"""Judges reads and edits: a start one line late, an end never reached, a file never opened."""

import os
import re
from collections.abc import Iterator, Sequence

from grepglass.search.model import Cause, Row
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.coverage import Coverage, merged, ranges_text
from grepglass.search.sessions.findings import Clue, Evidence, Finding, FindingKind
from grepglass.search.sessions.leads import Lead
from grepglass.search.sessions.paths import file_name
from grepglass.search.sessions.ranking import clues_for
from grepglass.search.sessions.replay import Replay
from grepglass.search.sessions.story import MEMORY, Said, Story
from grepglass.search.tools.params import Role
from grepglass.search.tools.tool import Kind

_FIRST_LINE = re.compile(r"(\d{1,9}),(?:\d+|\$)p|\+(\d{1,9})")
_FRESH_IN_MIND = 10
_AROUND_A_HIT = 3


def read_findings(
    call: AuditedCall, replay: Replay | None, story: Story, coverage: Coverage
) -> Iterator[Finding]:
    for finding in (_off_by_one(call, story), _partial_read(call, replay, story, coverage)):
        if finding:
            yield finding


def edit_findings(call: AuditedCall, story: Story) -> Iterator[Finding]:
    for typed in call.logged.edited:
        name = file_name(typed)
        if story.knew_of(name, call):
            continue
        path = call.shown(typed)
        for grep in _greps_before(call, story, name):
            rows = grep.rows_in(path)
            # With context around its hits, a grep does a read's job.
            if rows and sum(row.context for row in rows) < _AROUND_A_HIT:
                lines = merged((row.line, row.line) for row in rows if row.line)
                seen = ranges_text(lines) if lines else "its name"
                sentence = f"{path} was edited unread: call {grep.number} showed only {seen}."
                yield Finding(
                    FindingKind.BLIND_EDIT, call, Evidence.LOG, sentence, path, rows[0].line
                )
            if rows:
                break


def _greps_before(
    call: AuditedCall, story: Story, name: str, most: int = MEMORY
) -> Iterator[AuditedCall]:
    """Nearest first, those that mention a file of this name."""
    for earlier in story.before(call, most):
        if earlier.kind is Kind.GREP and (name in earlier.text or name in earlier.typed):
            yield earlier


def _first_line(call: AuditedCall) -> int:
    """Going by the arguments alone."""
    if not call.command:
        return int(call.values.get(Role.OFFSET, 1))
    found = _FIRST_LINE.search(call.command)
    return int(found[1] or found[2]) if found else 1


def _off_by_one(call: AuditedCall, story: Story) -> Finding | None:
    if (missed := _first_line(call) - 1) < 1:
        return None
    name = file_name(call.values.get(Role.PATH, ""))
    for grep in _greps_before(call, story, name, _FRESH_IN_MIND):
        if not _has_number(grep.text, missed):
            continue
        if not any(row.line == missed for row in grep.reading.rows or ()) or not call.rows:
            continue
        path, first = call.rows[0].path, call.rows[0].line
        rows = grep.rows_in(path)
        lines = {row.line for row in rows}
        # A read that starts on another hit, after context, or where a read ended was meant so.
        if first != missed + 1 or missed not in lines or first in lines:
            continue
        others = (*story.before(call), *story.after(call))
        if any(row.context for row in rows) or any(_reads(c, path, missed) for c in others):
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
    return (
        call.kind is Kind.READ
        and call.may_show(path)
        and any(row.line == line for row in call.rows_in(path))
    )


def _late_start(
    call: AuditedCall, grep: AuditedCall, path: str, line: int, story: Story
) -> Finding:
    sentence = (
        f"The read starts at line {line + 1}, one past call {grep.number}'s match at {path}:{line}"
    )
    clues = clues_for(story, call, story.said_after(call))
    if call.tool and not call.command and call.tool.behaviour.line_base == 0:
        sentence += ", because this tool counts its offset from 0"
        clues += (Clue(10, f"The agent passed the match's own number, {line}, as the offset."),)
    kind = FindingKind.OFF_BY_ONE
    return Finding(kind, call, Evidence.LOG, f"{sentence}.", path, line, Cause.OFFSET, clues=clues)


def _partial_read(
    call: AuditedCall, replay: Replay | None, story: Story, coverage: Coverage
) -> Finding | None:
    past = (replay.hidden or {}).get(Cause.CAP, 0) if replay and not replay.difference else 0
    if not (past or call.may_say_capped):
        return None
    said, is_chosen = story.said_after(call), _is_chosen_range(call)
    if (is_chosen and not said) or not (past or call.says_capped) or not call.rows:
        return None
    path = call.rows[0].path
    lines = merged((r.line, r.line) for r in call.rows if r.line and r.path == path)
    if not lines or any(row.path != path for row in call.rows):
        return None
    lead = _denied_line(replay, said, coverage)
    if not lead and (
        (is_chosen and not (said and said.names_it and lines[0][0] == 1 and not replay))
        or _is_continued(call, path, lines[0][1], story, said)
        or _is_around_a_hit(call, path, story)
    ):
        return None
    total = call.reading.says_total or call.logged.total
    if replay and past:
        total = replay.shown + sum((replay.hidden or {}).values())
    of_total = f" of {total:,}" if total and total > lines[0][1] else ""
    notice = "" if is_chosen or call.says_capped else ", with no notice of the rest"
    rest = f"saw line {lead.row.line}" if lead else "read the rest"
    finding = Finding(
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


def _denied_line(replay: Replay | None, said: Said | None, coverage: Coverage) -> Lead | None:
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


def _is_continued(call: AuditedCall, path: str, last: int, story: Story, said: Said | None) -> bool:
    """By a read of later lines, a search of that file, or a look at the spill file."""
    spill = call.logged.spill and os.path.basename(call.logged.spill.path)
    name = os.path.basename(path)
    for other in (*story.after(call, said), *story.before(call)):
        if spill and spill in other.typed:
            return True
        if other.kind in (Kind.READ, Kind.GREP) and name in other.typed:
            is_search_of_it = other.kind is Kind.GREP and other.number > call.number
            if is_search_of_it or other.rows is None or _reaches_past(other.rows, call, last):
                return True
    return False


def _reaches_past(rows: Sequence[Row], call: AuditedCall, last: int) -> bool:
    own = {(row.path, row.line) for row in call.rows or ()}
    paths = {path for path, _ in own}
    return any(
        row.path in paths and (row.line or 0) > last and (row.path, row.line) not in own
        for row in rows
    )


def _is_around_a_hit(call: AuditedCall, path: str, story: Story) -> bool:
    """It began part way, and showed a hit that the agent had just found."""
    if _first_line(call) == 1:
        return False
    own = {row.line for row in call.rows or ()}
    greps = _greps_before(call, story, os.path.basename(path))
    return any(row.line in own for grep in greps for row in grep.rows_in(path))
