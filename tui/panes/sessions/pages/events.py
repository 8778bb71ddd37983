"""Chooses the page for each kind of event in a session."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.logs import Attachment, Gap, Message, Speaker
from grepglass.search.pipeline import ToolKind
from grepglass.search.sessions import Audit, AuditedCall, AuditedEvent
from grepglass.search.words import ESCAPE_CODES, compact_number, counted
from grepglass.tui.drawing import BRAND, multiline, plain
from grepglass.tui.panes.sessions.event_lines import (
    SEVERITY_STYLES,
    event_label,
    outcome_of,
    output_of,
    short_title,
    without_project_folder,
)
from grepglass.tui.panes.sessions.outline import OutlineLine, fixed, heading, paragraph
from grepglass.tui.panes.sessions.pages.code import text_rows
from grepglass.tui.panes.sessions.pages.diffs import call_diff_pages, changed_paths
from grepglass.tui.panes.sessions.pages.files import file_pages
from grepglass.tui.panes.sessions.pages.page import Page, Place
from grepglass.tui.panes.sessions.pages.replies import reply_pages, rows_of
from grepglass.tui.panes.sessions.pages.surroundings import with_surroundings

_LINES_OF_A_COMMAND = 8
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
        pages = _call_pages(audit, event, note, width, cancel)
    else:
        pages = iter([_page_of(audit, event, width)])
    return with_surroundings(pages, audit, event, width)


def logged_page(audit: Audit, call: AuditedCall, width: int) -> Page:
    """Show the call as the agent wrote it, and the reply as it was sent."""
    return _text_page(audit, call, ESCAPE_CODES.sub("", call.text), width)


def _text_page(audit: Audit, call: AuditedCall, reply: str, width: int) -> Page:
    logged, reply = call.logged, reply if reply.strip() else "[There was no output.]"
    lines = [
        *text_rows(_as_typed(call), width, BRAND),
        heading("It was told"),
        *text_rows("[The log has no reply.]" if logged.text is None else reply, width),
    ]
    if logged.notice:
        lines += [heading("Beside the reply"), *text_rows(logged.notice, width)]
    return replace(_head_of(audit, call), lines=lines)


def _page_of(audit: Audit, event: AuditedEvent, width: int) -> Page:
    if isinstance(event, Message):
        title = "The prompt" if event.speaker is Speaker.USER else "What the agent said"
        return Page(title, lines=list(_prose(event.text, width)))
    if isinstance(event, Attachment):
        return Page(event_label(event), lines=list(text_rows(event.text, width)))
    if isinstance(event, Gap):
        words = f"{event.reason} From here on, a line that the log does not hold is “not known”."
        return Page(event_label(event), lines=list(paragraph(words, width)))
    return _loss_page(audit, event, width)


def _call_pages(
    audit: Audit, call: AuditedCall, note: Sequence[OutlineLine], width: int, cancel: CancelToken
) -> Iterator[Page]:
    command = without_project_folder(call.title, call)
    typed = list(paragraph(command, width, BRAND, most_lines=_LINES_OF_A_COMMAND))
    if call.kind is ToolKind.READ and not call.command:
        typed = [fixed(" " + short_title(call, width - 2))]
    note = note or [
        line
        for finding in audit.findings_of(call)
        for line in paragraph(finding.sentence, width, SEVERITY_STYLES[finding.severity][1])
    ]
    rows = rows_of(audit, call) if call.kind else None
    if places := audit.failed_places.get(call.number):
        failed = places[0]
        error = paragraph(failed.message or "It failed here.", width, "$error")
        place = Place(failed.path, failed.line, call.number)
        yield from file_pages(audit, place, [*typed, *error, *note], width, cancel)
    elif rows or (rows is not None and not call.parsed.failed):
        head = replace(_head_of(audit, call), note=[*note, *typed])
        yield from reply_pages(audit, call, head, width, cancel)
    elif changed_paths(audit, call):
        note = [*note, *typed] if call.command else note
        for page in call_diff_pages(audit, call, note, width, cancel):
            yield page if page.lines else logged_page(audit, call, width)
    else:
        yield replace(_text_page(audit, call, output_of(call), width), note=note)


def _head_of(audit: Audit, call: AuditedCall) -> Page:
    cost, subagent = audit.context.cost_of(call), call.logged.subagent
    tokens = f"{'~' * cost.is_estimate}{compact_number(cost.tokens)} tokens"
    footer = f"{tokens} · {compact_number(cost.carried)} carried in all" if cost.carried else tokens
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


def _prose(text: str, width: int) -> Iterator[OutlineLine]:
    for raw in text.strip().split("\n"):
        line = multiline(raw).highlight_regex(_EMPHASIS, style="bold")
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
    return Page(event_label(event), lines=lines, note=list(paragraph(words, width)))
