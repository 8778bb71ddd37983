"""What came before and after an event, drawn faint. It fills the room that a short page leaves."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from grepglass.search.logs import Message
from grepglass.search.sessions import Audit, AuditedCall, AuditedEvent
from grepglass.tui.drawing import FAINT
from grepglass.tui.panes.sessions.event_lines import (
    event_label,
    output_of,
    short_title,
    speaker_of,
)
from grepglass.tui.panes.sessions.outline import BLANK, OutlineLine, heading, paragraph
from grepglass.tui.panes.sessions.pages.code import text_rows
from grepglass.tui.panes.sessions.pages.diffs import logged_changes
from grepglass.tui.panes.sessions.pages.page import Page

_TALLEST_BOX = 80
_ROWS_OF_A_COMMAND, _ROWS_OF_A_REPLY, _ROWS_OF_A_MESSAGE = 3, 5, 12


def with_surroundings(
    pages: Iterable[Page], audit: Audit, event: AuditedEvent, width: int
) -> Iterator[Page]:
    """Only the events of the same agent are shown."""
    index = next(index for index, other in enumerate(audit.events) if other is event)
    for page in pages:
        nearest = partial(_nearest, _agent_of(event), _TALLEST_BOX - len(page.lines), width)
        before, after = nearest(reversed(audit.events[:index])), nearest(audit.events[index + 1 :])
        earlier = [line for lines in reversed(list(before)) for line in (*lines, BLANK)]
        earlier += [heading(_name_of(event).capitalize())] if earlier else []
        later = [line for lines in after for line in (BLANK, *lines)]
        yield replace(page, earlier=earlier, later=later)


def _nearest(
    agent: str | None, rows: int, width: int, events: Iterable[AuditedEvent]
) -> Iterator[list[OutlineLine]]:
    """Draw calls and messages, one after another, until they take this many rows."""
    for event in events:
        if rows <= 0:
            return
        if isinstance(event, AuditedCall | Message) and _agent_of(event) == agent:
            yield (lines := [heading("", _name_of(event)), *_lines_of(event, width)])
            rows -= len(lines) + 1


def _name_of(event: AuditedEvent) -> str:
    if isinstance(event, AuditedCall):
        return f"call {event.number}"
    return speaker_of(event).plain if isinstance(event, Message) else event_label(event)


def _lines_of(event: AuditedCall | Message, width: int) -> Iterator[OutlineLine]:
    if isinstance(event, Message):
        yield from paragraph(event.text, width, FAINT, most_lines=_ROWS_OF_A_MESSAGE)
        return
    command = short_title(event, width).plain
    yield from paragraph(command, width, f"bold {FAINT}", most_lines=_ROWS_OF_A_COMMAND)
    output = output_of(event)[: width * (_ROWS_OF_A_REPLY + 1)].rstrip().lstrip("\n")
    rows = iter(logged_changes(event, width) or (text_rows(output, width, FAINT) if output else ()))
    yield from islice(rows, _ROWS_OF_A_REPLY)
    if next(rows, None):
        yield from paragraph("…", width, FAINT)


def _agent_of(event: AuditedEvent) -> str | None:
    return (event.logged if isinstance(event, AuditedCall) else event).subagent
