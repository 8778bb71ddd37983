"""Chooses the page for each kind of event in a session."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.logs import Attachment, Gap, Message, Speaker
from grepglass.search.sessions import Audit, AuditedCall, AuditedEvent
from grepglass.search.words import ESCAPE_CODES, compact_number, counted
from grepglass.tui.drawing import BRAND, FAINT, MUTED, multiline, plain
from grepglass.tui.panes.sessions.event_lines import (
    SEVERITY_STYLES,
    event_label,
    outcome_of,
    speaker_of,
    without_project_folder,
)
from grepglass.tui.panes.sessions.outline import BLANK, OutlineLine, fixed, heading, paragraph
from grepglass.tui.panes.sessions.pages.code import text_rows
from grepglass.tui.panes.sessions.pages.diffs import call_diff_pages, changed_paths
from grepglass.tui.panes.sessions.pages.files import file_pages
from grepglass.tui.panes.sessions.pages.page import Page, Place
from grepglass.tui.panes.sessions.pages.replies import reply_pages, rows_of

_MESSAGES_AROUND = 5
_LONGEST_NEIGHBOUR = 3000
_LINES_OF_A_COMMAND = 3
_CODE_SPAN = re.compile(r"`[^`]+`")
_EMPHASIS = re.compile(r"\*\*[^*]+\*\*|^#+ .*")


def event_pages(
    audit: Audit,
    event: AuditedEvent,
    width: int,
    cancel: CancelToken,
    note: Sequence[OutlineLine] = (),
) -> Iterator[Page]:
    """A `note` goes above a call, in place of what its findings say."""
    if isinstance(event, AuditedCall):
        yield from _call_pages(audit, event, note, width, cancel)
    elif isinstance(event, Message):
        yield _conversation_page(audit, event, width)
    elif isinstance(event, Attachment):
        yield Page(event_label(event), lines=list(text_rows(event.text, width)))
    elif isinstance(event, Gap):
        words = f"{event.reason} From here on, a line that the log does not hold is “not known”."
        yield Page(event_label(event), lines=list(paragraph(words, width)))
    else:
        yield _loss_page(audit, event, width)


def logged_page(audit: Audit, call: AuditedCall, width: int) -> Page:
    """The call as the agent wrote it, and the reply as it was sent."""
    logged = call.logged
    reply = ESCAPE_CODES.sub("", call.text) if call.text.strip() else "[The reply was empty.]"
    lines = [
        *text_rows(_as_typed(call), width, BRAND),
        heading("It was told"),
        *text_rows("[The log has no reply.]" if logged.text is None else reply, width),
    ]
    if logged.notice:
        lines += [heading("Beside the reply"), *text_rows(logged.notice, width)]
    return replace(_head_of(audit, call), lines=lines)


def _next_words(audit: Audit, call: AuditedCall, width: int) -> Iterator[OutlineLine]:
    """Show what the agent made of a reply: the first thing that it said after it."""
    for event in audit.events[audit.events.index(call) :]:
        if isinstance(event, Message) and event.subagent == call.logged.subagent:
            if event.speaker is Speaker.AGENT:
                yield from (BLANK, heading("Its next words"), *_prose(event.text, width, FAINT))
            return


def _call_pages(
    audit: Audit, call: AuditedCall, note: Sequence[OutlineLine], width: int, cancel: CancelToken
) -> Iterator[Page]:
    command = without_project_folder(call.title, call)
    typed = list(paragraph(command, width, BRAND, most_lines=_LINES_OF_A_COMMAND))
    note = note or [
        line
        for finding in audit.findings_of(call)
        for line in paragraph(finding.sentence, width, SEVERITY_STYLES[finding.severity][1])
    ]
    if places := audit.failed_places.get(call.number):
        failed = places[0]
        error = paragraph(failed.message or "It failed here.", width, "$error", most_lines=3)
        place = Place(failed.path, failed.line, call.number)
        yield from file_pages(audit, place, [*typed, *error, *note, BLANK], width, cancel)
    elif call.kind and rows_of(audit, call) is not None and not call.parsed.failed:
        head = replace(_head_of(audit, call), note=[*typed, *note, BLANK])
        for page in reply_pages(audit, call, head, width, cancel):
            yield replace(page, lines=[*page.lines, *_next_words(audit, call, width)])
    elif changed_paths(audit, call):
        note = [*typed, *note] if call.command else note
        for page in call_diff_pages(audit, call, [*note, BLANK] if note else (), width, cancel):
            yield page if page.lines else logged_page(audit, call, width)
    else:
        page = logged_page(audit, call, width)
        lines = [*page.lines, *_next_words(audit, call, width)]
        yield replace(page, lines=lines, note=[*note, BLANK] if note else ())


def _head_of(audit: Audit, call: AuditedCall) -> Page:
    cost, subagent = audit.context.cost_of(call), call.logged.subagent
    tokens = f"{'~' * cost.is_estimate}{compact_number(cost.tokens)} tokens"
    footer = f"{tokens} · {compact_number(cost.carried)} carried" if cost.carried else tokens
    title = f"Call {call.number}" + (", by a subagent" if subagent else "")
    return Page(title, outcome_of(audit, call), footer=footer)


def _as_typed(call: AuditedCall) -> str:
    args = call.logged.args
    if call.command:
        return f"$ {call.command}"
    if isinstance(args, str):
        return f"{call.logged.tool} {args}"
    shown = (
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in args.items()
    )
    return "\n".join([call.logged.tool, *shown])


def _conversation_page(audit: Audit, message: Message, width: int) -> Page:
    """A message is shown among its neighbours, since most are short."""
    said = [e for e in audit.events if isinstance(e, Message) and e.subagent == message.subagent]
    index = said.index(message)
    lines: list[OutlineLine] = []
    focus = 0
    for other in said[max(0, index - _MESSAGES_AROUND) : index + _MESSAGES_AROUND + 1]:
        if other is said[index]:
            focus = len(lines)
            lines += [fixed(" " + speaker_of(other)), *_prose(other.text, width, ""), BLANK]
        else:
            text = other.text[:_LONGEST_NEIGHBOUR] + "…" * (len(other.text) > _LONGEST_NEIGHBOUR)
            label = plain(f" {speaker_of(other).plain}", MUTED)
            lines += [fixed(label), *_prose(text, width, FAINT), BLANK]
    title = "The prompt" if message.speaker is Speaker.USER else "What the agent said"
    return Page(title, f"message {index + 1:,} of {len(said):,}", lines, focus=focus)


def _prose(text: str, width: int, style: str) -> Iterator[OutlineLine]:
    for raw in text.strip().split("\n"):
        line = multiline(raw, style)
        if not style:
            line = line.highlight_regex(_EMPHASIS, style="bold")
            line = line.highlight_regex(_CODE_SPAN, style=BRAND)
        rows = line.wrap(width - 2) if line.cell_length > width - 2 else [line]
        yield from (fixed(Content(" ") + row) for row in rows)


def _loss_page(audit: Audit, event: AuditedEvent, width: int) -> Page:
    """List the files that a compaction or a clearing took out of the context."""
    index = next(index for index, other in enumerate(audit.events) if other is event)
    before = sum(isinstance(other, AuditedCall) for other in audit.events[:index]) + 1
    states = (audit.seen.of(path, before) for path in audit.seen.paths(before))
    lost = [file.path for file in states if any(s.forgotten_at == before for s in set(file.lines))]
    words = f"The agent lost lines of {counted(len(lost), 'file')} here."
    lines = [fixed(plain(f" {path}"), Place(path, None, before)) for path in lost]
    return Page(event_label(event), lines=lines, note=[*paragraph(words, width), BLANK])
