"""The tables of the team report, which text, Markdown, HTML and the app all lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from grepglass.search.masking import cut
from grepglass.search.sessions.findings.finding import Severity
from grepglass.search.sessions.reports.team.heat_map import HeatRow
from grepglass.search.sessions.reports.team.rates import RATES, Split
from grepglass.search.sessions.reports.team.report import SessionGroup, TeamReport
from grepglass.search.sessions.reports.team.wording import (
    share,
    split_note,
    what_if_note,
    what_if_sentence,
)
from grepglass.search.words import compact_number, counted, one_line

_MOST_ROWS = 8
_SHORT_ID = 13
_TITLE_WIDTH = 50
_NAME_WIDTH = 30
_STRIP_WIDTH = 20


class Topic(StrEnum):
    """The parts of a report, in reading order."""

    ASKED = "What you asked"
    COST = "Where the tokens went"
    MAP = "The repository"
    MISSED = "What was missed"
    TREND = "Rates"


class ReportColumn(NamedTuple):
    heading: str
    is_number: bool = True
    is_code: bool = False


@dataclass(frozen=True, slots=True)
class ReportTable:
    """One with no rows says all in its note."""

    topic: Topic
    title: str
    columns: Sequence[ReportColumn]
    rows: Sequence[Sequence[str]]
    bars: Sequence[float] = ()
    """For each row, the amount that a chart draws. It is empty if there is nothing to draw."""
    note: str = ""
    sentence: str = ""
    """A format for the cells of a lone row. With none, a table of one row is left out."""


def report_tables(report: TeamReport) -> list[ReportTable]:
    """In reading order. One row makes no table."""
    tables = []
    for table in _all_tables(report):
        if len(table.rows) > 1 or table.topic is Topic.ASKED:
            tables.append(table)
        elif table.rows and table.sentence:
            note = table.sentence.format(*table.rows[0])
            tables.append(ReportTable(table.topic, table.title, (), (), note=note))
    return tables


def rate_text(rate: float | None) -> str:
    if rate is None:
        return "-"
    return compact_number(round(rate)) if rate >= 100 else f"{rate:.1f}"


def _all_tables(report: TeamReport) -> Iterator[ReportTable]:
    if report.split:
        yield _split_table(report.split)
    if report.what_ifs:
        yield _what_if_table(report)
    yield from _cost_tables(report)
    for project, rows in report.heat_maps:
        yield _heat_table(project if len(report.heat_maps) > 1 else "", rows)
    yield from _missed_tables(report)
    yield _rates_table("By week", "week of", [week for week in report.weeks if week.sessions])
    yield _rates_table("By harness", "harness", report.harnesses)


def _split_table(split: Split) -> ReportTable:
    sides = (split.before, split.after)
    rows = [
        (rate.label, *(rate_text(s.rates[rate.key]) for s in sides), split.directions[rate.key])
        for rate in RATES
    ]
    return ReportTable(
        Topic.ASKED,
        f"Before and after {datetime.fromtimestamp(split.time).date()}",
        (_text(""), *_numbers("before", "after"), _text("change")),
        [("sessions", *_counts(*(side.sessions for side in sides)), ""), *rows],
        note=split_note(split),
    )


def _what_if_table(report: TeamReport) -> ReportTable:
    note = what_if_note(report)
    if len(report.what_ifs) == 1:
        sentence = what_if_sentence(*report.what_ifs[0], report)
        return ReportTable(Topic.ASKED, "What if", (), (), note=f"{sentence} {note}")
    return ReportTable(
        Topic.ASKED,
        "What if",
        (
            _code("profile"),
            *_numbers("calls changed", "tokens saved", "carried", "needed lines lost"),
        ),
        [
            (
                one_line(name),
                *_counts(each.calls_changed),
                *_tokens(each.tokens_saved, each.carried_saved),
                *_counts(each.needed_lines_lost),
            )
            for name, each in report.what_ifs
        ],
        [max(each.carried_saved, 0) for _, each in report.what_ifs],
        note,
    )


def _cost_tables(report: TeamReport) -> Iterator[ReportTable]:
    def cost(carried: int) -> tuple[str, str]:
        return compact_number(carried), share(carried, report.input)

    yield ReportTable(
        Topic.COST,
        "Costs, by cause",
        (_text("cause"), *_numbers("calls", "carried", "of input")),
        [(row.cause.label, *_counts(row.calls), *cost(row.carried)) for row in report.drains],
        [row.carried for row in report.drains],
        "A read can count under two causes.",
        "Only one stands out: {0}, at {2} tokens carried, or {3} of the input.",
    )
    yield ReportTable(
        Topic.COST,
        "Files that cost most",
        (_code("file"), *_numbers("reads", "repeats", "sessions", "carried", "of input")),
        [
            (path, *_counts(use.reads, use.repeats, use.sessions), *cost(use.carried))
            for path, use in report.most_read
        ],
        [use.carried for _, use in report.most_read],
        "A repeat returned text that the same agent's earlier reads had returned.",
        "Only {0} was read. It carried {4} tokens, {5} of the input.",
    )
    tools, rest = report.tools[:_MOST_ROWS], report.tools[_MOST_ROWS:]
    has_many = len(report.harnesses) > 1
    yield ReportTable(
        Topic.COST,
        "By tool",
        (_text("tool"), *_numbers("calls", "tokens", "carried", "of input")),
        [
            (
                f"{row.harness} " * has_many
                + (row.tool if row.kind in row.tool.lower() else f"{row.tool} ({row.kind})"),
                *_counts(row.calls),
                *_tokens(row.tokens),
                *cost(row.carried),
            )
            for row in tools
        ],
        [row.carried for row in tools],
        f"The other {len(rest)} carried {compact_number(sum(r.carried for r in rest))}."
        if rest
        else "",
    )
    faults, others = report.faults[:_MOST_ROWS], report.faults[_MOST_ROWS:]
    yield ReportTable(
        Topic.COST,
        "Wasted calls, by cause",
        (_text("cause"), *_numbers("calls", "sessions", "input")),
        [
            (
                row.fault.label if row.fault else "no known cause",
                *_counts(row.calls, row.sessions),
                *_tokens(row.tokens),
            )
            for row in faults
        ],
        [row.tokens for row in faults],
        "Each costs the request that brought its reply."
        + f" Other causes wasted {counted(sum(r.calls for r in others), 'call')}." * bool(others),
    )


def _heat_table(project: str, rows: Sequence[HeatRow]) -> ReportTable:
    return ReportTable(
        Topic.MAP,
        "What agents open" + f" in {project}" * bool(project),
        (_code("folder"), _code(""), *_numbers("edited", "read", "unopened", "carried")),
        [
            (
                row.folder,
                _strip(row),
                *_counts(row.edited, row.only_read),
                "?" if row.never_opened is None else f"{row.never_opened:,}",
                *_tokens(row.carried),
            )
            for row in rows
        ],
        [row.carried for row in rows],
        "█ edited   ▒ only read   · never opened. A folder's row leaves out those listed under it.",
    )


def _strip(row: HeatRow) -> str:
    """Any file that was opened gets a mark, however large its folder is."""
    files = len(row.opened) + (row.never_opened or 0)
    edited, opened = (-(-_STRIP_WIDTH * count // files) for count in (row.edited, len(row.opened)))
    return ("█" * edited).ljust(opened, "▒").ljust(_STRIP_WIDTH, "·")


def _missed_tables(report: TeamReport) -> Iterator[ReportTable]:
    yield ReportTable(
        Topic.MISSED,
        "Places that changes left behind",
        (_code("place"), _code("name"), _text("severity"), _code("session")),
        [
            (
                left.place,
                cut(left.name, _NAME_WIDTH),
                Severity.MISLED if left.misled else Severity.NOTE,
                session.id[:_SHORT_ID],
            )
            for session, left in report.left_behind
        ],
        sentence="Session {3} changed {1}, and left {0} behind.",
    )
    yield ReportTable(
        Topic.MISSED,
        "Rules and caps that hid something needed",
        (_code("such as"), _text("hidden"), *_numbers("calls", "misled")),
        [(row.example, row.rule, *_counts(row.calls, row.misled)) for row in report.rules],
        [row.calls for row in report.rules],
        sentence="An agent needed {0}, but it was hidden: {1}.",
    )
    yield ReportTable(
        Topic.MISSED,
        "Files that are always cut",
        (_code("file"), *_numbers("whole reads cut or refused")),
        [(path, *_counts(use.cut)) for path, use in report.always_cut],
        [use.cut for _, use in report.always_cut],
        sentence="All {1} whole reads of {0} were cut short or refused.",
    )
    recalls = [(row.id, row.recall) for row in report.runs_with_patch if row.recall]
    short = [(run, own) for run, own in recalls if own.lines_seen < own.lines][:_MOST_ROWS]
    yield ReportTable(
        Topic.MISSED,
        "Runs that saw the least of their fix",
        (_code("run"), *_numbers("files seen", "lines seen")),
        [
            (run, f"{own.files_seen:,} of {own.files:,}", f"{own.lines_seen:,} of {own.lines:,}")
            for run, own in short
        ],
        [own.lines - own.lines_seen for _, own in short],
        sentence="Run {0} saw {2} lines of its fix, in {1} files.",
    )
    yield ReportTable(
        Topic.MISSED,
        "Sessions to open first",
        (_code("id"), _text("title"), *_numbers("misled", "wasted")),
        [
            (
                row.id[:_SHORT_ID],
                cut(row.title, _TITLE_WIDTH),
                *_counts(row.verdict.misled, row.verdict.wasted),
            )
            for row in report.sessions_to_open
        ],
        sentence="Open {0}, “{1}”, with {2} misled and {3} wasted.",
    )


def _rates_table(title: str, heading: str, groups: Sequence[SessionGroup]) -> ReportTable:
    shown = ("input_per_session", "input_per_request", "tokens_per_call", "wasted_per_100_calls")
    return ReportTable(
        Topic.TREND,
        title,
        (
            _text(heading),
            *_numbers("sessions", "input/session", "input/request", "tokens/call", "wasted/100"),
        ),
        [
            (group.name, *_counts(group.sessions), *(rate_text(group.rates[key]) for key in shown))
            for group in groups
        ],
        [group.rates["input_per_session"] or 0 for group in groups],
    )


def _text(heading: str) -> ReportColumn:
    return ReportColumn(heading, is_number=False)


def _code(heading: str) -> ReportColumn:
    return ReportColumn(heading, is_number=False, is_code=True)


def _numbers(*headings: str) -> Iterator[ReportColumn]:
    return map(ReportColumn, headings)


def _counts(*numbers: int) -> Iterator[str]:
    return (f"{number:,}" for number in numbers)


def _tokens(*numbers: int) -> Iterator[str]:
    return map(compact_number, numbers)
