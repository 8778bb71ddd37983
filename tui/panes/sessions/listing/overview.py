"""Draws the team report, which is the overview of the listed sessions."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.sessions import (
    NO_SUGGESTIONS,
    SUGGESTIONS_TITLE,
    ReportTable,
    SessionDigester,
    TeamReport,
    footnotes,
    headline,
    report_tables,
    saving_text,
    summary_sentences,
)
from grepglass.tui.drawing import BRAND, GOOD, MISLED, MUTED, WARN, plain
from grepglass.tui.panes.sessions.charts import meter
from grepglass.tui.panes.sessions.listing.feed import ListedSession
from grepglass.tui.panes.sessions.outline import (
    BLANK,
    LayOut,
    OutlineLine,
    fixed,
    heading,
    paragraph,
)
from grepglass.tui.panes.sessions.paths import short_path

_MARGIN = Content(" ")
_INDENT = Content("    ")
_COLUMN_GAP = 2
_WIDEST_BAR, _NARROWEST_BAR = 24, 8
_NARROWEST_TEXT = 8


def make_overview(
    sessions: Sequence[ListedSession], digester: SessionDigester, cancel: CancelToken
) -> LayOut:
    """It may list the project's files and audit a resumed session, so it belongs in a worker."""
    digested = [(session.summary, session.digest) for session in sessions if session.digest]
    unreadable = sum(bool(session.error) for session in sessions)
    report = digester.report(digested, unreadable=unreadable, cancel=cancel)
    pending = sum(not (session.digest or session.error) for session in sessions)
    return partial(_report_lines, report, pending)


def _report_lines(report: TeamReport, pending: int, width: int) -> Iterator[OutlineLine]:
    title = plain(f" {headline(report)}", "bold")
    if pending:
        title += plain(f"  so far; {pending:,} more to audit…", WARN)
    yield fixed(title)
    if not report.sessions:
        return
    for sentence in summary_sentences(report):
        is_bad = report.verdict.misled and sentence == str(report.verdict)
        yield from paragraph(sentence, width, MISLED if is_bad else "")
    yield from _suggestion_lines(report, width)
    for table in report_tables(report):
        yield from (BLANK, heading(table.title))
        if table.rows:
            yield from _table_lines(table, width)
        if table.note:
            yield from paragraph(table.note, width, MUTED)
    yield from (BLANK, *paragraph(" ".join(footnotes(report)), width, MUTED))


def _suggestion_lines(report: TeamReport, width: int) -> Iterator[OutlineLine]:
    yield from (BLANK, heading(SUGGESTIONS_TITLE))
    if not report.suggestions:
        yield from paragraph(NO_SUGGESTIONS, width, MUTED)
    for number, suggestion in enumerate(report.suggestions, 1):
        label = plain(f" {number}. ", f"bold {BRAND}")
        action = f"{suggestion.action} {saving_text(suggestion, report)}"
        yield from paragraph(action, width, "bold", label=label)
        if suggestion.line:
            yield from paragraph(suggestion.line, width, GOOD, label=_INDENT)
        yield from paragraph(suggestion.evidence, width, MUTED, label=_INDENT)


def _table_lines(table: ReportTable, width: int) -> Iterator[OutlineLine]:
    headings = [column.heading for column in table.columns]
    widths = _column_widths(table, width - 1 - _NARROWEST_BAR)
    bar_width = min(_WIDEST_BAR, width - 2 - sum(widths) - _COLUMN_GAP * len(widths))
    longest = max(table.bars, default=0) or 1
    yield fixed(_table_row(table, headings, widths).stylize(MUTED))
    for row, amount in zip_longest(table.rows, table.bars):
        bar = meter((amount or 0) / longest, bar_width, BRAND)
        yield fixed(_table_row(table, row, widths) + bar)


def _column_widths(table: ReportTable, room: int) -> list[int]:
    """Give each column its longest cell, and then narrow the widest until the table fits."""
    headings = [column.heading for column in table.columns]
    widths = [max(map(len, cells)) for cells in zip(headings, *table.rows, strict=True)]
    texts = [index for index, column in enumerate(table.columns) if not column.is_number]
    for _ in range(sum(widths) + _COLUMN_GAP * len(widths) - room):
        widest = max(texts, key=lambda index: widths[index])
        if widths[widest] > _NARROWEST_TEXT:
            widths[widest] -= 1
    return widths


def _table_row(table: ReportTable, cells: Sequence[str], widths: Sequence[int]) -> Content:
    line = _MARGIN
    for column, text, width in zip(table.columns, cells, widths, strict=True):
        if column.is_number:
            text = text.rjust(width)
        elif column.is_code:
            text = short_path(text, width)
        line += plain(text).truncate(width, ellipsis=True, pad=True) + " " * _COLUMN_GAP
    return line
