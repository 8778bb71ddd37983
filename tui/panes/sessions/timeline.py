"""Lists a session's prompts, the agent's words, its searches, reads and edits, and its findings."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from textual.content import Content

from grepglass.search.logs import Message, Speaker
from grepglass.search.model import Cause
from grepglass.search.pipeline import ToolKind
from grepglass.search.sessions import Audit, AuditedCall, Finding, ReplaySummary, Severity
from grepglass.search.words import counted
from grepglass.tui.drawing import BAD, LINE, MUTED, WARN, compact_number, justify, plain, rule
from grepglass.tui.panes.sessions.call_titles import NUMBER_WIDTH, numbered_title
from grepglass.tui.panes.sessions.outline import BLANK, OutlineLine, fixed, paragraph
from grepglass.tui.panes.sessions.spots import EventSpot, is_listed, spot_of

COSTLY_TOKENS = 5000
_LINES_A_MESSAGE = 3
_CELL = 7
_MARGIN = " " * (NUMBER_WIDTH + 1)
_COLUMNS = plain(f" shown{'hidden':>{_CELL}}{'tokens':>{_CELL}} ", MUTED)
_UNKNOWN, _FAILED = plain("?", MUTED), plain("failed", BAD)
_FINDING_MARKS = {
    Severity.MISLED: ("▲ misled:", f"bold {LINE}"),
    Severity.WASTED: ("△ wasted:", WARN),
    Severity.NOTE: ("· note:", MUTED),
}


class TimelineFilter(NamedTuple):
    text: str = ""
    """Keep the entries that hold this text, in the call, its reply or the message."""
    only_problems: bool = False
    """Keep the calls that were empty, failed, capped or costly."""

    def __bool__(self) -> bool:
        return bool(self.text or self.only_problems)

    def keeps(self, audit: Audit, event: Message | AuditedCall) -> bool:
        if self.only_problems and not (
            isinstance(event, AuditedCall) and _is_problem(audit, event)
        ):
            return False
        texts = (event.text,) if isinstance(event, Message) else (event.typed, event.text)
        return not self.text or any(self.text.casefold() in text.casefold() for text in texts)


def timeline_lines(audit: Audit, shows_notes: bool, width: int) -> Iterator[OutlineLine]:
    yield _heading("timeline")
    subagent = None
    for are_listed, events in groupby(enumerate(audit.timeline), lambda pair: is_listed(pair[1])):
        if not are_listed:
            yield _aside(counted(len(list(events)), "other call"))
            continue
        for index, event in events:
            speaker = event.subagent if isinstance(event, Message) else event.logged.subagent
            if speaker != subagent:
                subagent = speaker
                yield _aside(f"↳ subagent {speaker}" if speaker else "↲ the main agent again")
            if (
                isinstance(event, Message)
                and event.speaker is Speaker.USER
                and index
                and not speaker
            ):
                yield BLANK
            yield from _event_lines(audit, index, shows_notes, width)


def filtered_lines(audit: Audit, keep: TimelineFilter, width: int) -> Iterator[OutlineLine]:
    kept = [
        index
        for index, event in enumerate(audit.timeline)
        if is_listed(event) and keep.keeps(audit, event)
    ]
    if keep.only_problems:
        yield _heading(f"{len(kept):,} empty, failed, capped or costly")
    else:
        yield _heading(counted(len(kept), "match", "matches"))
    for index in kept:
        yield from _event_lines(audit, index, True, width)


def _is_problem(audit: Audit, call: AuditedCall) -> bool:
    if not call.kind:
        return False
    replay = audit.replays.get(call.number)
    is_capped = any(finding.cause is Cause.CAP for finding in audit.findings_of(call))
    if call.says_capped and not _reads_chosen_range(call):
        is_capped = True
    has_failed = bool(replay and replay.verified and replay.error)
    return call.found_nothing or has_failed or is_capped or call.tokens >= COSTLY_TOKENS


def _reads_chosen_range(call: AuditedCall) -> bool:
    """Such a read leaves the rest of its file out, but the agent knew that."""
    return call.kind is ToolKind.READ and call.request.is_limited


def _heading(title: str) -> OutlineLine:
    def draw(width: int) -> Content:
        return rule(title, width - _COLUMNS.cell_length, MUTED) + _COLUMNS

    return OutlineLine(draw, is_sticky=True)


def _aside(text: str) -> OutlineLine:
    return fixed(plain(_MARGIN + text, MUTED))


def _event_lines(audit: Audit, index: int, shows_notes: bool, width: int) -> Iterator[OutlineLine]:
    event = audit.timeline[index]
    if isinstance(event, Message):
        label, style = _speaker_label(event)
        yield from paragraph(label, event.text, style, width, _LINES_A_MESSAGE, EventSpot(index))
        return
    yield OutlineLine(partial(_call_line, event, audit.replays.get(event.number)), EventSpot(index))
    for finding in audit.findings_of(event):
        if shows_notes or finding.severity is not Severity.NOTE:
            yield fixed(_finding_line(finding), spot_of(finding, in_summary=False))


def _speaker_label(message: Message) -> tuple[Content, str]:
    """Return the label of a message, and the style of its text."""
    if message.speaker is Speaker.AGENT:
        return plain("agent ", "$secondary"), ""
    if message.subagent:
        return plain(" task ", "$secondary"), ""
    return plain("  you ", "bold $primary"), "bold"


def _call_line(call: AuditedCall, replay: ReplaySummary | None, width: int) -> Content:
    if not call.kind:
        return numbered_title(call, width)
    shown, hidden = _counts(call, replay)
    cost = plain(f"~{compact_number(call.tokens)}", WARN if call.tokens >= COSTLY_TOKENS else MUTED)
    cells = (cell.pad_left(max(1, _CELL - cell.cell_length)) for cell in (hidden, cost))
    right = Content.assemble(" ", shown, *cells, " ")
    return justify(numbered_title(call, width - right.cell_length), right, width)


def _counts(call: AuditedCall, replay: ReplaySummary | None) -> tuple[Content, Content]:
    """Return how many results the agent got, and how many it did not. Only replay knows both."""
    if call.logged.text is None:
        return plain("no reply", MUTED), _UNKNOWN
    if not replay or not replay.verified:
        if call.parsed.failed:
            return _FAILED, _UNKNOWN
        shown = _UNKNOWN if call.parsed.rows is None else plain(f"{call.shown.count:,}")
        differs = bool(replay and replay.difference)
        return shown, plain("≠", MUTED) if differs else _UNKNOWN
    if replay.error and not replay.shown:
        return _FAILED, _UNKNOWN
    shown = plain(f"{replay.shown:,}", "" if replay.shown else WARN)
    if replay.hidden is None:
        return shown, _UNKNOWN
    hidden = sum(replay.hidden.values())
    return shown, plain(f"{hidden:,}", LINE if hidden and not _reads_chosen_range(call) else MUTED)


def _finding_line(finding: Finding) -> Content:
    mark, style = _FINDING_MARKS[finding.severity]
    is_wasted = finding.severity is Severity.WASTED
    label = finding.fault.label if is_wasted and finding.fault else finding.kind.label
    return plain(f"{_MARGIN}{mark} {label}", style)
