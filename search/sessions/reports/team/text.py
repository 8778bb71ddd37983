"""The team report as plain text for a terminal, and as Markdown to share."""

from collections.abc import Iterator, Sequence

from grepglass.search.sessions.reports.markdown import code_span, escaped
from grepglass.search.sessions.reports.team.report import TeamReport
from grepglass.search.sessions.reports.team.wording import (
    ESTIMATE_NOTE,
    NO_SUGGESTIONS,
    SUGGESTIONS_TITLE,
    Column,
    ReportTable,
    headline,
    report_tables,
    summary_sentences,
)
from grepglass.search.words import one_line


def team_report_text(report: TeamReport) -> str:
    blocks = ["\n".join([headline(report), *summary_sentences(report), ESTIMATE_NOTE])]
    blocks += ["\n".join(_text_table(table)) for table in report_tables(report)]
    lines = [SUGGESTIONS_TITLE]
    for number, suggestion in enumerate(report.suggestions, 1):
        lines.append(f"  {number}. {suggestion.action}")
        if suggestion.line:
            lines.append(f"       {suggestion.line}")
        lines.append(f"     {suggestion.evidence}")
    if not report.suggestions:
        lines.append(f"  {NO_SUGGESTIONS}")
    return "\n\n".join([*blocks, "\n".join(lines)])


def team_report_markdown(report: TeamReport) -> str:
    blocks = [f"# Search report: {headline(report)}"]
    blocks.append(escaped(" ".join([*summary_sentences(report), ESTIMATE_NOTE])))
    for table in report_tables(report):
        blocks += [f"## {table.title}", "\n".join(_markdown_table(table)), table.note]
    blocks.append(f"## {SUGGESTIONS_TITLE}")
    for number, suggestion in enumerate(report.suggestions, 1):
        line = code_span(suggestion.line) if suggestion.line else ""
        parts = [f"**{escaped(suggestion.action)}**", line, escaped(suggestion.evidence)]
        blocks.append(f"{number}. " + "\n\n   ".join(filter(None, parts)))
    if not report.suggestions:
        blocks.append(NO_SUGGESTIONS)
    return "\n\n".join(filter(None, blocks))


def _text_table(table: ReportTable) -> Iterator[str]:
    headings = [column.heading for column in table.columns]
    rows = [headings, *([one_line(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    yield table.title
    for row in rows:
        cells = (
            cell.rjust(width) if column.is_number else cell.ljust(width)
            for cell, width, column in zip(row, widths, table.columns, strict=True)
        )
        yield "  " + "  ".join(cells)
    if table.note:
        yield f"  {table.note}"


def _markdown_table(table: ReportTable) -> Iterator[str]:
    yield _markdown_row([column.heading for column in table.columns])
    yield _markdown_row(["--:" if column.is_number else "---" for column in table.columns])
    for row in table.rows:
        yield _markdown_row(list(map(_markdown_cell, row, table.columns)))


def _markdown_cell(cell: str, column: Column) -> str:
    # A bar ends a cell even inside a code span.
    cell = one_line(cell)
    return code_span(cell).replace("|", r"\|") if column.is_code else escaped(cell)


def _markdown_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
