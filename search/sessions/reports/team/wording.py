"""The team report in words and tables. Text, Markdown, HTML and the app all lay these out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grepglass.search.sessions.reports.team.report import FileRow, GroupRow, TeamReport
from grepglass.search.words import counted

ESTIMATE_NOTE = "Tokens are estimates, at four bytes of reply a token."
WEEKS_TITLE = "By week"
SUGGESTIONS_TITLE = "Changes worth making"
NO_SUGGESTIONS = "These sessions show no habit that is worth a change."

_MOST_TOOLS = 10
_MOST_RUNS = 8
_SHORT_ID = 13


class Column(NamedTuple):
    heading: str
    is_number: bool = True
    is_code: bool = False


@dataclass(frozen=True, slots=True)
class ReportTable:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    bars: Sequence[int]
    """For each row, the amount that a chart draws."""
    note: str = ""


def headline(report: TeamReport) -> str:
    """`32 sessions, 2026-03-02 to 2026-04-17`."""
    days = dict.fromkeys(str(day) for day in (report.first_day, report.last_day) if day)
    return ", ".join(filter(None, [counted(report.sessions, "session"), " to ".join(days)]))


def summary_sentences(report: TeamReport) -> list[str]:
    verdict = report.verdict
    sentences = [str(verdict)]
    if verdict.searches_and_reads:
        calls = counted(verdict.searches_and_reads, "search or read", "searches and reads")
        cost = f"{calls} cost about {counted(verdict.tokens, 'token')}"
        lost = f"; wasted calls cost about {verdict.tokens_lost:,}" if verdict.wasted else ""
        sentences.append(f"{cost}{lost}.")
    return [*sentences, *filter(None, [recall_sentence(report)]), *caveats(report)]


def recall_sentence(report: TeamReport) -> str:
    if not (recall := report.recall):
        return ""
    return (
        f"In the {counted(recall.runs, 'run')} with a patch, agents saw {recall.files_seen:,} of"
        f" {counted(recall.files, 'file')} ({share(recall.files_seen, recall.files)}) and"
        f" {recall.lines_seen:,} of {counted(recall.lines, 'line')}"
        f" ({share(recall.lines_seen, recall.lines)}) that the fixes change."
    )


def caveats(report: TeamReport) -> list[str]:
    """What the totals leave unchecked or leave out."""
    sentences = []
    if unverified := report.verdict.searches_and_reads - report.verdict.verified:
        calls = counted(unverified, "call")
        sentences.append(f"{calls} could not be verified, and may have hidden more than is shown.")
    if report.without_tree:
        sessions = counted(report.without_tree, "session")
        sentences.append(f"{sessions} had no tree to replay on, so only the log was judged.")
    if report.unreadable:
        sentences.append(f"{counted(report.unreadable, 'log')} could not be read.")
    return sentences


def report_tables(report: TeamReport) -> list[ReportTable]:
    """The tables that have rows, in reading order."""
    return [table for table in _all_tables(report) if table.rows]


def session_tables(report: TeamReport) -> list[ReportTable]:
    """The tables that say something of a report over a single session."""
    tables = (_tools_table(report), _faults_table(report), _most_read_table(report.most_read))
    return [table for table in tables if table.rows]


def share(part: int, whole: int) -> str:
    """A percentage that is rounded down, so that 100% means all."""
    if not whole:
        return "-"
    return "<1%" if 0 < 100 * part < whole else f"{100 * part // whole}%"


def _all_tables(report: TeamReport) -> Iterator[ReportTable]:
    yield _sessions_table(report)
    yield _recall_table(report)
    yield _group_table("By harness", "harness", report.harnesses)
    yield _tools_table(report)
    yield _faults_table(report)
    yield _most_read_table(report.most_read)
    yield ReportTable(
        "Files that are always cut",
        (_code("file"), *_numbers("cut", "reads", "tokens")),
        [(row.path, *_cells(row.cut, row.reads, row.tokens)) for row in report.always_cut],
        [row.cut for row in report.always_cut],
        "Every read of the whole file was cut short or refused.",
    )
    yield ReportTable(
        "Rules that hid something an agent needed",
        (_text("files"), _code("such as"), *_numbers("calls", "misled")),
        [(row.rule, row.example, *_cells(row.calls, row.misled)) for row in report.rules],
        [row.calls for row in report.rules],
    )
    yield _group_table(WEEKS_TITLE, "week of", [row for row in report.weeks if row.sessions])


def _sessions_table(report: TeamReport) -> ReportTable:
    rows = report.sessions_to_open
    return ReportTable(
        "Sessions to open first",
        (_text("title"), _code("id"), *_numbers("misled", "wasted")),
        [
            (row.title, row.id[:_SHORT_ID], *_cells(row.verdict.misled, row.verdict.wasted))
            for row in rows
        ],
        [row.verdict.misled + row.verdict.wasted for row in rows],
    )


def _recall_table(report: TeamReport) -> ReportTable:
    recalls = [(row.id, row.recall) for row in report.runs_with_patch if row.recall]
    short = [(run, own) for run, own in recalls if own.lines_seen < own.lines][:_MOST_RUNS]
    return ReportTable(
        "Runs that saw the least of their fix",
        (_code("run"), *_numbers("files seen", "lines seen")),
        [
            (run, f"{own.files_seen:,} of {own.files:,}", f"{own.lines_seen:,} of {own.lines:,}")
            for run, own in short
        ],
        [own.lines - own.lines_seen for _, own in short],
    )


def _group_table(title: str, heading: str, rows: Sequence[GroupRow]) -> ReportTable:
    return ReportTable(
        title,
        (_text(heading), *_numbers("sessions", "calls", "tokens", "wasted", "misled", "verified")),
        [
            (
                name,
                *_cells(
                    sessions, total.searches_and_reads, total.tokens, total.wasted, total.misled
                ),
                share(total.verified, total.searches_and_reads),
            )
            for name, sessions, total in rows
        ],
        [row.verdict.tokens for row in rows],
    )


def _tools_table(report: TeamReport) -> ReportTable:
    rows, rest = report.tools[:_MOST_TOOLS], report.tools[_MOST_TOOLS:]
    rest_tokens = counted(sum(row.tokens for row in rest), "token")
    return ReportTable(
        "By tool",
        (_text("tool"), _text("harness"), *_numbers("calls", "tokens", "share", "verified")),
        [
            (
                row.tool if row.kind in row.tool.lower() else f"{row.tool} ({row.kind})",
                row.harness,
                *_cells(row.calls, row.tokens),
                share(row.tokens, report.verdict.tokens),
                share(row.verified, row.calls),
            )
            for row in rows
        ],
        [row.tokens for row in rows],
        f"The other {len(rest):,} cost about {rest_tokens}." if rest else "",
    )


def _faults_table(report: TeamReport) -> ReportTable:
    return ReportTable(
        "Wasted calls, by cause",
        (_text("cause"), *_numbers("calls", "sessions", "tokens")),
        [(row.fault.label, *_cells(row.calls, row.sessions, row.tokens)) for row in report.faults],
        [row.calls for row in report.faults],
    )


def _most_read_table(rows: Sequence[FileRow]) -> ReportTable:
    return ReportTable(
        "Files that are read again and again",
        (_code("file"), *_numbers("reads", "repeats", "sessions", "tokens")),
        [(row.path, *_cells(row.reads, row.repeats, row.sessions, row.tokens)) for row in rows],
        [row.tokens for row in rows],
        "A repeat showed only lines that the same agent had been shown already.",
    )


def _text(heading: str) -> Column:
    return Column(heading, is_number=False)


def _code(heading: str) -> Column:
    return Column(heading, is_number=False, is_code=True)


def _numbers(*headings: str) -> Iterator[Column]:
    return map(Column, headings)


def _cells(*numbers: int) -> Iterator[str]:
    return (f"{number:,}" for number in numbers)
