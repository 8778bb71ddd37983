"""The team report as plain data, ready to share. Every form is made from it and adds nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple, TypeVar

from more_itertools import map_reduce

from grepglass.search.errors import GrepglassError
from grepglass.search.masking import masked_fields
from grepglass.search.model import Cause, cause_label
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.findings.finding import Fault
from grepglass.search.sessions.findings.verdict import Verdict
from grepglass.search.sessions.reports.cards import FindingCard
from grepglass.search.sessions.reports.team.digest import LeftBehind, SessionDigest
from grepglass.search.sessions.reports.team.expenses import Drain, Expense, FileTally
from grepglass.search.sessions.reports.team.heat_map import HeatRow, files_in, heat_map
from grepglass.search.sessions.reports.team.patches import PatchRecall
from grepglass.search.sessions.reports.team.rates import Split, rates_of, split_at
from grepglass.search.sessions.reports.team.suggestions import Suggestion, suggestions_from
from grepglass.search.sessions.reports.team.totals import ProjectTotals, totals_by_project
from grepglass.search.sessions.reports.team.what_if import WhatIf

CostRow = TypeVar("CostRow", "DrainRow", "ToolRow")

_MOST_ROWS = 8
_MOST_MAPS = 3
_MOST_WEEKS_FILLED = 26


class SessionGroup(NamedTuple):
    """The sessions of one harness, or of the week that starts on one day."""

    name: str
    sessions: int
    verdict: Verdict
    rates: dict[str, float | None]


class ToolRow(NamedTuple):
    harness: str
    tool: str
    kind: ToolKind
    calls: int
    tokens: int
    carried: int
    verified: int


class FaultRow(NamedTuple):
    fault: Fault | None
    calls: int
    tokens: int
    """With the requests that brought their replies."""
    sessions: int


class DrainRow(NamedTuple):
    cause: Drain
    calls: int
    tokens: int
    carried: int
    example: str = ""
    """The file or command that cost most."""


class RuleRow(NamedTuple):
    cause: Cause
    rule: str
    calls: int
    misled: int
    example: str


class SessionRow(NamedTuple):
    id: str
    harness: str
    title: str
    verdict: Verdict
    input: int
    recall: PatchRecall | None


@dataclass(frozen=True, slots=True, kw_only=True)
class TeamReport:
    """The lists of files, rules and sessions hold the top few."""

    sessions: int
    verdict: Verdict
    input: int
    requests: int
    first_day: date | None
    last_day: date | None
    without_tree: int
    without_usage: int
    """The sessions whose logs state no token counts, so that their input is an estimate."""
    unreadable: int
    """The logs that could not be audited, and are in no total."""
    copied_calls: int
    """The calls that a log repeats from another, and that are counted once."""
    suggestions: Sequence[Suggestion]
    drains: Sequence[DrainRow]
    harnesses: Sequence[SessionGroup]
    weeks: Sequence[SessionGroup]
    tools: Sequence[ToolRow]
    faults: Sequence[FaultRow]
    split: Split | None
    what_ifs: Sequence[tuple[str, WhatIf]]
    recall: PatchRecall | None
    """The sum over the runs that had a patch; None if none had."""
    is_totals_only: bool = True
    runs_with_patch: Sequence[SessionRow] = ()
    """All of them, with those that saw the least of their fix first."""
    most_read: Sequence[tuple[str, FileTally]] = ()
    always_cut: Sequence[tuple[str, FileTally]] = ()
    heat_maps: Sequence[tuple[str, Sequence[HeatRow]]] = ()
    """By project."""
    left_behind: Sequence[tuple[SessionRow, LeftBehind]] = ()
    rules: Sequence[RuleRow] = ()
    sessions_to_open: Sequence[SessionRow] = ()
    misled: Sequence[tuple[SessionRow, FindingCard]] = ()
    fault_examples: Sequence[FindingCard] = ()

    @property
    def carried(self) -> int:
        """The part of the input that was the replies to searches and reads."""
        return sum(row.carried for row in self.tools)


def team_report(
    digests: Sequence[SessionDigest],
    *,
    unreadable: int = 0,
    copied_calls: int = 0,
    split: float | None = None,
    what_ifs: Sequence[str] = (),
    totals_only: bool = False,
) -> TeamReport:
    """With `totals_only` it holds no prompt, path or code. Otherwise it lists each checkout.

    `split` is the moment to compare across, and `what_ifs` name the digests' own, in order.
    """
    projects = totals_by_project(digests)
    days = [_day_of(each.started) for each in digests if each.started is not None]
    recalls = [each.recall for each in digests if each.recall]
    harnesses = map_reduce(digests, lambda each: each.harness).items()
    report = TeamReport(
        sessions=len(digests),
        verdict=sum((each.verdict for each in digests), Verdict()),
        input=sum(each.input for each in digests),
        requests=sum(each.requests for each in digests),
        first_day=min(days, default=None),
        last_day=max(days, default=None),
        without_tree=sum(not each.has_tree for each in digests),
        without_usage=sum(each.peak is None for each in digests),
        unreadable=unreadable,
        copied_calls=copied_calls,
        suggestions=suggestions_from(projects, totals_only=totals_only),
        drains=_by_cost(_drains(projects, totals_only)),
        harnesses=sorted((_group(*each) for each in harnesses), key=lambda g: -g.verdict.tokens),
        weeks=_weeks(digests),
        tools=_by_cost(_tools(digests)),
        faults=sorted(_faults(digests), key=lambda row: -row.tokens),
        split=None if split is None else split_at(split, digests),
        what_ifs=[
            (name, sum((each.what_ifs[index] for each in digests), WhatIf()))
            for index, name in enumerate(what_ifs)
        ],
        recall=sum(recalls, PatchRecall()) if recalls else None,
    )
    return report if totals_only else _with_details(report, digests, projects)


def _with_details(
    report: TeamReport, digests: Sequence[SessionDigest], projects: Sequence[ProjectTotals]
) -> TeamReport:
    files = [
        (_named(path, p, projects), tally) for p in projects for path, tally in p.files.items()
    ]
    files.sort(key=lambda file: (-file[1].carried, -file[1].tokens, file[0]))
    always_cut = [file for file in files if 1 < file[1].cut == file[1].whole_reads]
    troubled = [_row(each) for each in digests if each.verdict.misled or each.verdict.wasted]
    troubled.sort(key=lambda row: (-row.verdict.misled, -row.verdict.wasted))
    left_behind = [(_row(each), place) for each in digests for place in each.left_behind]
    examples = {wasted.fault: wasted.example for each in digests for wasted in each.wasted}
    return replace(
        report,
        is_totals_only=False,
        runs_with_patch=sorted((_row(d) for d in digests if d.recall), key=_share_of_fix_seen),
        most_read=[file for file in files if file[1].reads][:_MOST_ROWS],
        always_cut=sorted(always_cut, key=lambda file: -file[1].cut)[:_MOST_ROWS],
        heat_maps=[(p.name, _heat_map(p)) for p in projects[:_MOST_MAPS] if p.files],
        left_behind=sorted(left_behind, key=lambda each: not each[1].misled)[:_MOST_ROWS],
        rules=sorted(_rules(projects), key=lambda row: (-row.misled, -row.calls))[:_MOST_ROWS],
        sessions_to_open=troubled[:_MOST_ROWS],
        misled=[(_row(each), card) for each in digests for card in each.misled][:_MOST_ROWS],
        fault_examples=[examples[row.fault] for row in report.faults[:_MOST_ROWS]],
    )


def _heat_map(project: ProjectTotals) -> list[HeatRow]:
    try:
        listing = files_in(project.root) if project.root else None
    except GrepglassError:
        listing = None
    return masked_fields(heat_map(project.files, listing))


def _drains(projects: Sequence[ProjectTotals], totals_only: bool) -> Iterator[DrainRow]:
    for drain in Drain:
        if expenses := [each for p in projects for each in p.expenses_of(drain).items()]:
            total = sum((expense for _, expense in expenses), Expense())
            costliest, _ = max(expenses, key=lambda each: each[1].carried)
            example = "" if totals_only or drain is Drain.WASTED else costliest
            yield DrainRow(drain, total.calls, total.tokens, total.carried, example)


def _tools(digests: Sequence[SessionDigest]) -> Iterator[ToolRow]:
    uses = [ToolRow(each.harness, *use) for each in digests for use in each.tools]
    for key, own in map_reduce(uses, lambda use: use[:3]).items():
        yield ToolRow(*key, *map(sum, zip(*(use[3:] for use in own), strict=True)))


def _faults(digests: Sequence[SessionDigest]) -> Iterator[FaultRow]:
    wasted = (calls for each in digests for calls in each.wasted)
    for fault, own in map_reduce(wasted, lambda calls: calls.fault).items():
        yield FaultRow(fault, sum(w.calls for w in own), sum(w.tokens for w in own), len(own))


def _rules(projects: Sequence[ProjectTotals]) -> Iterator[RuleRow]:
    for project in projects:
        for (cause, rule), needed in project.rules.items():
            misled, example = (
                sum(n.misled for n in needed),
                _named(needed[0].path, project, projects),
            )
            yield RuleRow(cause, cause_label(cause, rule), len(needed), misled, example)


def _weeks(digests: Sequence[SessionDigest]) -> list[SessionGroup]:
    """Every week that has a session, and over a short span the empty ones between them too."""
    dated = [each for each in digests if each.started is not None]
    weeks = map_reduce(dated, lambda each: _monday_of(each.started or 0))
    mondays = sorted(weeks)
    if mondays and (span := (mondays[-1] - mondays[0]).days // 7) < _MOST_WEEKS_FILLED:
        mondays = [mondays[0] + timedelta(weeks=count) for count in range(span + 1)]
    return [_group(str(monday), weeks.get(monday, ())) for monday in mondays]


def _group(name: str, digests: Sequence[SessionDigest]) -> SessionGroup:
    verdict = sum((each.verdict for each in digests), Verdict())
    return SessionGroup(name, len(digests), verdict, rates_of(digests))


def _by_cost(rows: Iterable[CostRow]) -> list[CostRow]:
    return sorted(rows, key=lambda row: (-row.carried, -row.tokens))


def _row(digest: SessionDigest) -> SessionRow:
    return SessionRow(
        digest.id, digest.harness, digest.title, digest.verdict, digest.input, digest.recall
    )


def _named(path: str, project: ProjectTotals, projects: Sequence[ProjectTotals]) -> str:
    return f"{project.name}: {path}" if len(projects) > 1 and project.name else path


def _share_of_fix_seen(row: SessionRow) -> float:
    return row.recall.lines_seen / row.recall.lines if row.recall and row.recall.lines else 1


def _day_of(time: float) -> date:
    return datetime.fromtimestamp(time, UTC).date()


def _monday_of(time: float) -> date:
    return _day_of(time) - timedelta(days=_day_of(time).weekday())
