"""A session as lines: the prompts, the agent's words, its searches and reads, and the findings."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from textual.content import Content

from grepglass.search.logs import Message, Speaker
from grepglass.search.sessions import Audit, AuditedCall, Finding, FindingKind, ReplaySummary
from grepglass.search.words import counted
from grepglass.tui.drawing import BAD, LINE, MUTED, WARN, compact_number, justify, plain
from grepglass.tui.panes.sessions.outline import GAP, Line, paragraph

_MARGIN = 6
_LINES_A_MESSAGE = 3
_LONGEST_TITLE = 400
_VOICES = {
    Speaker.USER: (plain("you".rjust(_MARGIN) + " ", "bold $primary"), "bold"),
    Speaker.AGENT: (plain("agent".rjust(_MARGIN) + " ", "$secondary"), ""),
}
_TASK = plain("task".rjust(_MARGIN) + " ", "$secondary")
_CELL = 7
_COLUMNS = plain(f"shown{'hidden':>{_CELL}}{'tokens':>{_CELL}} ", MUTED)
_UNKNOWN, _FAILED = plain("?", MUTED), plain("failed", BAD)


class Spot(NamedTuple):
    """A place in the timeline that holds from one audit to the next."""

    event: int | None = None
    """None for the line about the whole session."""
    finding: FindingKind | None = None


ABOUT = Spot()
Aim = Callable[[Audit], Spot]


def spot_of(audit: Audit, call: AuditedCall, kind: FindingKind | None = None) -> Spot:
    return Spot(next(at for at, event in enumerate(audit.timeline) if event is call), kind)


def top_finding(audit: Audit) -> Spot:
    return spot_of(audit, audit.call_of(top), top.kind) if (top := audit.top) else ABOUT


def first_of(kind: FindingKind | None, audit: Audit) -> Spot:
    found = next((finding for finding in audit.findings if finding.kind is kind), None)
    return spot_of(audit, audit.call_of(found), kind) if found else ABOUT


def newest(audit: Audit) -> Spot:
    places = reversed(range(len(audit.timeline)))
    return Spot(next((at for at in places if _is_listed(audit.timeline[at])), None))


def lay_out(audit: Audit, width: int) -> Iterator[Line]:
    yield Line(lambda width: justify(plain(" about this session", MUTED), _COLUMNS, width), ABOUT)
    ranks = {id(finding): rank for rank, finding in enumerate(audit.shown_findings, 1)}
    subagent = None
    for is_listed, events in groupby(enumerate(audit.timeline), lambda pair: _is_listed(pair[1])):
        if not is_listed:
            yield _aside(counted(sum(1 for _ in events), "other call"))
            continue
        for place, event in events:
            own = event.subagent if isinstance(event, Message) else event.logged.subagent
            if own != subagent:
                subagent = own
                yield _aside(f"↳ subagent {own}" if own else "↲ the main agent again")
            if isinstance(event, Message):
                yield from _message_lines(event, Spot(place), width)
                continue
            replay = audit.replays.get(event.number)
            yield Line(partial(_call_line, event, replay), Spot(place))
            for finding in audit.findings_of(event):
                draw = partial(_finding_line, finding, ranks[id(finding)])
                yield Line(draw, Spot(place, finding.kind))


def call_title(call: AuditedCall) -> Content:
    number = plain(f"{call.number:>{_MARGIN}} ", MUTED)
    if edited := call.logged.edited:
        return number + plain(f"{call.logged.tool} {', '.join(map(call.name_of, edited))}", MUTED)
    tool, _, arguments = call.title[:_LONGEST_TITLE].partition(" ")
    return number + plain(tool, "$primary") + plain(f" {arguments}")


def _is_listed(event: Message | AuditedCall) -> bool:
    return isinstance(event, Message) or bool(event.kind or event.logged.edited)


def _aside(words: str) -> Line:
    return Line(lambda width: plain(f"{'':{_MARGIN}} {words}", MUTED))


def _message_lines(message: Message, spot: Spot, width: int) -> Iterator[Line]:
    lead, style = _VOICES[message.speaker]
    if message.speaker is Speaker.USER and message.subagent:
        lead, style = _TASK, ""
    elif message.speaker is Speaker.USER and spot.event:
        yield GAP
    yield from paragraph(lead, message.text, style, width, _LINES_A_MESSAGE, spot)


def _call_line(call: AuditedCall, replay: ReplaySummary | None, width: int) -> Content:
    if not call.kind:
        return call_title(call)
    shown, hidden = _outcome(call, replay)
    cost = plain(f"~{compact_number(call.tokens)}", MUTED)
    cells = (cell.pad_left(max(1, _CELL - cell.cell_length)) for cell in (hidden, cost))
    return justify(call_title(call), Content.assemble(" ", shown, *cells, " "), width)


def _outcome(call: AuditedCall, replay: ReplaySummary | None) -> tuple[Content, Content]:
    """What the agent got, and what it did not. `?` is what only replay could tell."""
    if call.logged.text is None:
        return plain("no reply", MUTED), _UNKNOWN
    if not replay or replay.refusal:
        if call.reading.failed:
            return _FAILED, _UNKNOWN
        return (_UNKNOWN if call.reading.rows is None else plain(f"{call.shown.count:,}")), _UNKNOWN
    if replay.error and not replay.shown and not replay.difference:
        return _FAILED, _UNKNOWN
    shown = plain("≠ " * bool(replay.difference), WARN) + plain(f"{replay.shown:,}")
    if replay.hidden is None:
        return shown, _UNKNOWN
    hidden = sum(replay.hidden.values())
    return shown, plain(f"{hidden:,}", LINE if hidden else MUTED)


def _finding_line(finding: Finding, rank: int, width: int) -> Content:
    style = WARN if finding.may_not_have_existed else f"bold {LINE}"
    words = plain(f"{'':{_MARGIN}} ▲ {finding.kind.label}", style)
    return words + plain(f"  #{rank}", MUTED)
