"""The Timeline view: prompts, the agent's words, and every call. Its cursor is the one in time."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.logs import Attachment, AttachmentKind, Gap, Message, Speaker, Usage
from grepglass.search.pipeline import ToolKind
from grepglass.search.sessions import Audit, AuditedCall, AuditedEvent, Severity
from grepglass.search.words import compact_number, counted
from grepglass.tui.drawing import GOOD, MUTED, WARN, justify, plain, rule
from grepglass.tui.marks import Mark
from grepglass.tui.panes.sessions.event_lines import (
    NUMBER_WIDTH,
    SEVERITY_STYLES,
    event_label,
    outcome_of,
    short_title,
    speaker_of,
)
from grepglass.tui.panes.sessions.outline import BLANK, OutlineLine, fixed, paragraph
from grepglass.tui.panes.sessions.pages.code import wrapped_rows
from grepglass.tui.panes.sessions.pages.events import event_pages, logged_page
from grepglass.tui.panes.sessions.pages.page import MakePages, Page
from grepglass.tui.panes.sessions.progress import Progress
from grepglass.tui.panes.sessions.views.view import Destination, InSearchPane, View

_LINES_AN_ENTRY = 3
_TOKENS_WIDTH, _USUAL_OUTCOME_WIDTH = 6, 11
_COSTLY_TOKENS = 5000
_MARGIN = " " * (NUMBER_WIDTH + 1)


class Spot(NamedTuple):
    """Names an event in a way that holds while the log grows."""

    before: int | None
    """The call itself, or the call that comes next."""
    position: int = 0
    """It is 0 for a call. The events that lead up to one count from 1."""


END = Spot(None)


class _Events:
    def __init__(self, audit: Audit) -> None:
        self.audit = audit

    @cached_property
    def by_spot(self) -> dict[Spot, AuditedEvent]:
        events: dict[Spot, AuditedEvent] = {}
        before, position = 1, 0
        for event in self.audit.events:
            if isinstance(event, AuditedCall):
                events[Spot(before)] = event
                before, position = before + 1, 0
            elif _is_listed(event):
                events[Spot(before, position := position + 1)] = event
        return events


class TimelineView(View):
    TITLE = "Timeline"
    IS_FILTERED = True

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self.shows_logged_text = False
        self._events = _Events(progress.audit)

    @property
    def spot(self) -> Spot | None:
        return self.key if isinstance(self.key, Spot) else None

    @property
    def call(self) -> AuditedCall | None:
        spot, calls = self.spot, self.progress.audit.calls
        is_call = spot and spot.before and not spot.position and spot.before <= len(calls)
        return calls[spot.before - 1] if spot and spot.before and is_call else None

    @property
    def subject(self) -> object:
        newest = len(self.progress.audit.events) if self.key == END else 0
        return self.key, self.shows_logged_text, newest

    def footer(self, width: int) -> Content:
        calls = plain(counted(len(self.progress.audit.calls), "call"), MUTED)
        columns = plain("what it got · tokens", MUTED)
        stretch = "─" * (width - len(calls) - len(columns) - 2)
        return calls + plain(f" {stretch} ", "$border-blurred") + columns

    def lay_out(self) -> None:
        if self._events.audit is not self.progress.audit:
            self._events = _Events(self.progress.audit)
        self.show(partial(_lines, self._events, self.filter_text), self._spot_for_the_time())

    def time_moved(self) -> None:
        if spot := self._spot_for_the_time():
            self.go_to(spot)

    def pages(self) -> MakePages | None:
        return partial(_pages, self._events, self.spot, self.shows_logged_text)

    def destination(self) -> Destination:
        call = self.call
        return InSearchPane(call) if call and call.kind and self.progress.audit.tree else None

    def _spot_for_the_time(self) -> Spot | None:
        """The cursor may stay on a message that leads up to the call."""
        spot, audit = self.spot, self.progress.audit
        is_there = spot and (spot.before or 0) > len(audit.calls) and self.before is None
        return None if is_there or (spot and spot.before == self.before) else Spot(self.before)


def _is_listed(event: AuditedEvent) -> bool:
    """A harness adds notes at nearly every turn. The Context view lists any that cost much."""
    is_note = isinstance(event, Attachment) and event.kind is AttachmentKind.NOTE
    return not (is_note or isinstance(event, Usage))


def _pages(
    events: _Events, spot: Spot | None, as_logged: bool, width: int, cancel: CancelToken
) -> Iterator[Page]:
    newest = next(reversed(events.by_spot.values()), None) if spot == END else None
    if not (event := newest or (spot and events.by_spot.get(spot))):
        yield Page("Nothing to show", lines=list(paragraph("No entry is selected.", width, MUTED)))
    elif as_logged and isinstance(event, AuditedCall):
        yield logged_page(events.audit, event, width)
    else:
        yield from event_pages(events.audit, event, width, cancel)


def _lines(events: _Events, text: str, width: int) -> Iterator[OutlineLine]:
    audit, wanted = events.audit, text.casefold()
    kept = [(spot, event) for spot, event in events.by_spot.items() if _holds(event, wanted)]
    if wanted and not kept:
        yield from paragraph("No call, reply or message holds that text.", width, MUTED)
    for index, (spot, event) in enumerate(kept):
        if isinstance(event, AuditedCall):
            yield from _call_lines(audit, event, spot, width)
            yield from _finding_lines(audit, event)
        elif isinstance(event, Message):
            is_prompt = event.speaker is Speaker.USER and not event.subagent
            yield from [BLANK] if is_prompt and index and not wanted else ()
            # Words that only lead up to a call get fewer lines. The detail box has them all.
            leads_to_call = index + 1 < len(kept) and isinstance(kept[index + 1][1], AuditedCall)
            most_lines = _LINES_AN_ENTRY - (leads_to_call and not is_prompt)
            yield from _message_lines(event, spot, most_lines, width)
        elif isinstance(event, Attachment):
            yield fixed(plain(f"{_MARGIN}{event_label(event)}", MUTED), spot)
        else:
            style = WARN if isinstance(event, Gap) else Mark.FORGOTTEN.style
            label = ("a subagent: " if event.subagent else "") + event_label(event).lower()
            yield OutlineLine(partial(rule, label, style=style), spot, is_stop=True)
    if not wanted:
        yield OutlineLine(partial(_end_line, audit), END)


def _holds(event: AuditedEvent, wanted: str) -> bool:
    if isinstance(event, AuditedCall) and wanted:
        return any(
            wanted in text.casefold() for text in (event.logged.tool, event.typed, event.text)
        )
    return not wanted or (
        isinstance(event, Message | Attachment) and wanted in event.text.casefold()
    )


def _message_lines(
    message: Message, spot: Spot, most_lines: int, width: int
) -> Iterator[OutlineLine]:
    speaker = speaker_of(message)
    label = speaker.pad_left(NUMBER_WIDTH - len(speaker)) + " " + _indent(message.subagent)
    is_prompt = message.speaker is Speaker.USER and not message.subagent
    style = "bold" if is_prompt else f"italic {MUTED}"
    lines = paragraph(message.text, width, style, label=label, most_lines=most_lines, key=spot)
    yield next(lines)._replace(is_stop=is_prompt)
    yield from lines


def _call_lines(audit: Audit, call: AuditedCall, spot: Spot, width: int) -> Iterator[OutlineLine]:
    """A long command or pattern wraps. A path is shortened to fit beside the outcome."""
    label = plain(f"{call.number:>{NUMBER_WIDTH}} ", MUTED) + _indent(call.logged.subagent)
    room = width - len(label) - _TOKENS_WIDTH
    # The outcome of a search that is not yet replayed is slow to find, so it waits to be drawn.
    is_due = call.kind and call.number not in audit.replays
    reserved = _USUAL_OUTCOME_WIDTH if is_due else len(outcome_of(audit, call)) + 1
    is_a_path = call.logged.edited or (call.kind is ToolKind.READ and not call.command)
    title = short_title(call, room - reserved if is_a_path else 2 * room)
    first, *rest = wrapped_rows(title, room, _LINES_AN_ENTRY, reserved)
    is_notable = bool(audit.findings_of(call)) or call.number in audit.failed_places
    yield OutlineLine(partial(_with_outcome, label + first, audit, call), spot, is_stop=is_notable)
    yield from (fixed(" " * len(label) + row) for row in rest)


def _with_outcome(left: Content, audit: Audit, call: AuditedCall, width: int) -> Content:
    tokens = audit.context.cost_of(call).tokens
    style = "bold" if tokens >= _COSTLY_TOKENS else MUTED
    cost = plain(f"{compact_number(tokens)} ".rjust(_TOKENS_WIDTH), style)
    return justify(left, outcome_of(audit, call) + cost, width)


def _finding_lines(audit: Audit, call: AuditedCall) -> Iterator[OutlineLine]:
    for finding in audit.findings_of(call):
        if finding.severity is not Severity.NOTE:
            symbol, style = SEVERITY_STYLES[finding.severity]
            label = finding.fault.label if finding.fault else finding.kind.label
            yield fixed(plain(f"{_MARGIN}{symbol} {finding.severity}: {label}", style))


def _indent(subagent: str | None) -> Content:
    return Mark.SUBAGENT.drawn + " " if subagent else Content()


def _end_line(audit: Audit, width: int) -> Content:
    if audit.session.is_running:
        return rule("● running", width, GOOD)
    return rule("the end of the log", width, MUTED)
