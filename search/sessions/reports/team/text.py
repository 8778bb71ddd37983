"""The team report as plain text for a terminal, and as Markdown to share."""

import textwrap
from collections.abc import Iterator, Sequence

from more_itertools import partition

from grepglass.search.sessions.reports.markdown import code_span, escaped
from grepglass.search.sessions.reports.team.report import TeamReport
from grepglass.search.sessions.reports.team.tables import (
    ReportColumn,
    ReportTable,
    Topic,
    report_tables,
)
from grepglass.search.sessions.reports.team.wording import (
    NO_SUGGESTIONS,
    SUGGESTIONS_TITLE,
    footnotes,
    headline,
    saving_text,
    summary_sentences,
)
from grepglass.search.words import one_line

_WIDTH = 100


def team_report_text(report: TeamReport) -> str:
    """What was asked for with an option comes first, and then the advice."""
    advice = [SUGGESTIONS_TITLE]
    for number, suggestion in enumerate(report.suggestions, 1):
        advice.append(f"  {number}. {suggestion.action} {saving_text(suggestion, report)}")
        advice += [f"       {suggestion.line}"] if suggestion.line else []
        advice += _wrapped(suggestion.evidence, 5)
    advice += [] if report.suggestions else [f"  {NO_SUGGESTIONS}"]
    asked, others = _tables(report)
    blocks = [
        [headline(report), *summary_sentences(report)],
        *map(_text_table, asked),
        advice,
        *map(_text_table, others),
        _wrapped(" ".join(footnotes(report)), 0),
    ]
    return "\n\n".join(map("\n".join, blocks))


def team_report_markdown(report: TeamReport) -> str:
    asked, others = _tables(report)
    blocks = [f"# Search report: {headline(report)}", escaped(" ".join(summary_sentences(report)))]
    blocks += [*map(_markdown_section, asked), f"## {SUGGESTIONS_TITLE}"]
    for number, suggestion in enumerate(report.suggestions, 1):
        parts = [
            f"**{escaped(suggestion.action)}** {escaped(saving_text(suggestion, report))}",
            code_span(suggestion.line) if suggestion.line else "",
            escaped(suggestion.evidence),
        ]
        blocks.append(f"{number}. " + "\n\n   ".join(filter(None, parts)))
    blocks += [] if report.suggestions else [NO_SUGGESTIONS]
    blocks += [*map(_markdown_section, others), escaped(" ".join(footnotes(report)))]
    return "\n\n".join(blocks)


def _tables(report: TeamReport) -> tuple[Iterator[ReportTable], Iterator[ReportTable]]:
    return partition(lambda table: table.topic is not Topic.ASKED, report_tables(report))


def _wrapped(text: str, indent: int) -> list[str]:
    margin = " " * indent
    return textwrap.wrap(
        one_line(text),
        _WIDTH,
        initial_indent=margin,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _text_table(table: ReportTable) -> Iterator[str]:
    headings = [column.heading for column in table.columns]
    rows = [headings, *([one_line(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    yield table.title
    for row in rows if table.rows else ():
        cells = (
            cell.rjust(width) if column.is_number else cell.ljust(width)
            for cell, width, column in zip(row, widths, table.columns, strict=True)
        )
        yield f"  {'  '.join(cells)}".rstrip()
    yield from _wrapped(table.note, 2)


def _markdown_section(table: ReportTable) -> str:
    rows = "\n".join(_markdown_table(table)) if table.rows else ""
    return "\n\n".join(filter(None, [f"## {escaped(table.title)}", rows, escaped(table.note)]))


def _markdown_table(table: ReportTable) -> Iterator[str]:
    yield _markdown_row([column.heading for column in table.columns])
    yield _markdown_row(["--:" if column.is_number else "---" for column in table.columns])
    for row in table.rows:
        yield _markdown_row(list(map(_markdown_cell, row, table.columns)))


def _markdown_cell(cell: str, column: ReportColumn) -> str:
    # A bar ends a cell even inside a code span.
    cell = one_line(cell)
    return code_span(cell).replace("|", r"\|") if column.is_code and cell else escaped(cell)


def _markdown_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
