"""The team report as plain data, ready to share. Every form is made from it and adds nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import NamedTuple

from grepglass.search.masking import shortened
from grepglass.search.model import Cause, cause_label
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.findings.finding import Fault
from grepglass.search.sessions.findings.verdict import Verdict
from grepglass.search.sessions.reports.cards import FindingCard
from grepglass.search.sessions.reports.team.patches import PatchRecall
from grepglass.search.sessions.reports.team.suggestions import (
    Suggestion,
    ranked_rules,
    suggestions_from,
)
from grepglass.search.sessions.reports.team.totals import (
    FileTally,
    ProjectFile,
    SessionRow,
    SessionTally,
    TeamTotals,
)

_MOST_ROWS = 8
_MOST_WEEKS = 26
_WIDTH = 400
_TITLE_WIDTH = 60


class GroupRow(NamedTuple):
    """The sessions of one harness, or of the week that starts on one day."""

    name: str
    sessions: int
    verdict: Verdict


class ToolRow(NamedTuple):
    harness: str
    tool: str
    kind: ToolKind
    calls: int
    tokens: int
    verified: int


class FaultRow(NamedTuple):
    fault: Fault
    calls: int
    tokens: int
    sessions: int


class FileRow(NamedTuple):
    path: str
    reads: int
    sessions: int
    tokens: int
    repeats: int
    cut: int
    whole_reads: int


class RuleRow(NamedTuple):
    cause: Cause
    rule: str
    calls: int
    misled: int
    example: str


class SessionFinding(NamedTuple):
    session: SessionRow
    card: FindingCard


@dataclass(frozen=True, slots=True, kw_only=True)
class TeamReport:
    """All token counts are estimates. The lists of files, rules and sessions hold the top few."""

    sessions: int
    verdict: Verdict
    first_day: date | None
    last_day: date | None
    without_tree: int
    """The sessions that had no tree to be replayed on."""
    unreadable: int
    """The logs that could not be audited, and are in no total."""
    harnesses: Sequence[GroupRow]
    weeks: Sequence[GroupRow]
    tools: Sequence[ToolRow]
    faults: Sequence[FaultRow]
    suggestions: Sequence[Suggestion]
    recall: PatchRecall | None
    """The sum over the runs that had a patch; None if none had."""
    runs_with_patch: Sequence[SessionRow] = ()
    """All of them, with those that saw the least of their fix first."""
    most_read: Sequence[FileRow] = ()
    always_cut: Sequence[FileRow] = ()
    rules: Sequence[RuleRow] = ()
    sessions_to_open: Sequence[SessionRow] = ()
    misled: Sequence[SessionFinding] = ()
    fault_examples: Sequence[FindingCard] = ()
    is_totals_only: bool = True


def team_report(
    totals: TeamTotals, *, unreadable: int = 0, totals_only: bool = False, reveal: bool = False
) -> TeamReport:
    """With `totals_only` it holds no prompt, path or code."""
    short, suggestions = partial(shortened, reveal=True), suggestions_from(totals)
    days = [_day_of(row.started) for row in totals.sessions if row.started is not None]
    faults = sorted(totals.faults.items(), key=lambda item: -item[1].calls)
    tools = (
        ToolRow(*key, use.calls, use.tokens, use.verified) for key, use in totals.tools.items()
    )
    harnesses = (_group(name, tally) for name, tally in totals.harnesses.items())
    recalls = [row.recall for row in totals.sessions if row.recall]
    report = TeamReport(
        recall=sum(recalls, PatchRecall()) if recalls else None,
        sessions=totals.overall.sessions,
        verdict=totals.overall.verdict,
        first_day=min(days, default=None),
        last_day=max(days, default=None),
        without_tree=totals.without_tree,
        unreadable=unreadable,
        harnesses=sorted(harnesses, key=lambda row: -row.verdict.tokens),
        weeks=_weeks(totals),
        tools=sorted(tools, key=lambda row: -row.tokens),
        faults=[FaultRow(fault, each.calls, each.tokens, each.sessions) for fault, each in faults],
        suggestions=[each for each in suggestions if not each.names_paths],
    )
    if totals_only:
        return report

    def shared(row: SessionRow) -> SessionRow:
        return row._replace(title=short(row.title, _TITLE_WIDTH))

    troubled = [row for row in totals.sessions if row.verdict.misled or row.verdict.wasted]
    troubled.sort(key=lambda row: (-row.verdict.misled, -row.verdict.wasted))
    return replace(
        report,
        is_totals_only=False,
        runs_with_patch=sorted(
            (shared(row) for row in totals.sessions if row.recall), key=_share_of_fix_seen
        ),
        suggestions=[_shared_suggestion(each, short) for each in suggestions],
        most_read=_file_rows(totals, short, _is_read_often, lambda tally: tally.tokens),
        always_cut=_file_rows(totals, short, _is_always_cut, lambda tally: tally.cut),
        rules=_rule_rows(totals, short),
        sessions_to_open=[shared(row) for row in troubled[:_MOST_ROWS]],
        misled=[SessionFinding(shared(row), card) for row, card in totals.misled[:_MOST_ROWS]],
        fault_examples=[each.example for _, each in faults[:_MOST_ROWS]],
    )


def _share_of_fix_seen(row: SessionRow) -> float:
    return row.recall.lines_seen / row.recall.lines if row.recall and row.recall.lines else 1


def _day_of(time: float) -> date:
    return datetime.fromtimestamp(time, UTC).date()


def _group(name: str, tally: SessionTally) -> GroupRow:
    return GroupRow(name, tally.sessions, tally.verdict)


def _weeks(totals: TeamTotals) -> list[GroupRow]:
    """The latest weeks, with the empty ones between them, so that a chart's axis is even."""
    if not totals.weeks:
        return []
    first, last = min(totals.weeks), max(totals.weeks)
    count = min(_MOST_WEEKS, (last - first).days // 7 + 1)
    mondays = (last - timedelta(weeks=back) for back in reversed(range(count)))
    return [_group(str(day), totals.weeks.get(day, SessionTally())) for day in mondays]


def _is_read_often(tally: FileTally) -> bool:
    return tally.reads > 2


def _is_always_cut(tally: FileTally) -> bool:
    return tally.cut > 1 and tally.cut == tally.whole_reads


def _file_rows(
    totals: TeamTotals,
    short: Callable[[str, int], str],
    is_wanted: Callable[[FileTally], bool],
    weight: Callable[[FileTally], int],
) -> list[FileRow]:
    wanted = [item for item in totals.files.items() if is_wanted(item[1])]
    wanted.sort(key=lambda item: (-weight(item[1]), item[0]))
    return [
        FileRow(
            short(_path_of(file, totals), _WIDTH),
            *(use.reads, use.sessions, use.tokens, use.repeats, use.cut, use.whole_reads),
        )
        for file, use in wanted[:_MOST_ROWS]
    ]


def _rule_rows(totals: TeamTotals, short: Callable[[str, int], str]) -> list[RuleRow]:
    rows = []
    for (project, cause, rule), tally in ranked_rules(totals)[:_MOST_ROWS]:
        example = _path_of(ProjectFile(project, tally.files.most_common(1)[0][0]), totals)
        label, calls = short(cause_label(cause, rule), _WIDTH), tally.files.total()
        rows.append(RuleRow(cause, label, calls, tally.misled, short(example, _WIDTH)))
    return rows


def _path_of(file: ProjectFile, totals: TeamTotals) -> str:
    is_ambiguous = len(totals.projects) > 1 and file.project
    return f"{file.project}: {file.path}" if is_ambiguous else file.path


def _shared_suggestion(suggestion: Suggestion, short: Callable[[str, int], str]) -> Suggestion:
    return replace(
        suggestion,
        action=short(suggestion.action, _WIDTH),
        line=short(suggestion.line, _WIDTH),
        evidence=short(suggestion.evidence, _WIDTH),
    )
