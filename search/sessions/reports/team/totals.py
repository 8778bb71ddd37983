"""Adds digests up, one at a time, so that memory does not grow with the logs."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.findings.finding import Fault, Severity
from grepglass.search.sessions.findings.verdict import Verdict
from grepglass.search.sessions.reports.cards import FindingCard
from grepglass.search.sessions.reports.team.digest import FileUse, SessionDigest
from grepglass.search.sessions.reports.team.patches import PatchRecall


class ProjectFile(NamedTuple):
    project: str
    path: str


class HidingRule(NamedTuple):
    project: str
    cause: Cause
    rule: Rule | None


class SessionRow(NamedTuple):
    id: str
    harness: str
    title: str
    started: float | None
    verdict: Verdict
    recall: PatchRecall | None


@dataclass(slots=True)
class SessionTally:
    sessions: int = 0
    verdict: Verdict = field(default_factory=Verdict)

    def add(self, verdict: Verdict) -> None:
        self.sessions += 1
        self.verdict += verdict


@dataclass(slots=True)
class CallTally:
    calls: int = 0
    tokens: int = 0
    verified: int = 0


@dataclass(slots=True)
class FaultTally:
    example: FindingCard
    calls: int = 0
    tokens: int = 0
    sessions: int = 0


@dataclass(slots=True)
class FileTally(FileUse):
    sessions: int = 0
    """The sessions that read the file."""


@dataclass(slots=True)
class RuleTally:
    files: Counter[str] = field(default_factory=Counter)
    """For each file that the rule hid, the calls that needed it."""
    misled: int = 0
    sessions: int = 0


class TeamTotals:
    """The running sums over all the digests that were added."""

    def __init__(self) -> None:
        self.overall = SessionTally()
        self.without_tree = 0
        self.projects: set[str] = set()
        self.sessions: list[SessionRow] = []
        self.harnesses: dict[str, SessionTally] = defaultdict(SessionTally)
        self.weeks: dict[date, SessionTally] = defaultdict(SessionTally)
        """By each week's Monday, in UTC. A session with no time is in no week."""
        self.tools: dict[tuple[str, str, ToolKind], CallTally] = defaultdict(CallTally)
        self.faults: dict[Fault, FaultTally] = {}
        self.files: dict[ProjectFile, FileTally] = defaultdict(FileTally)
        self.rules: dict[HidingRule, RuleTally] = defaultdict(RuleTally)
        self.misled: list[tuple[SessionRow, FindingCard]] = []

    def add(self, digest: SessionDigest) -> None:
        row = SessionRow(
            digest.id, digest.harness, digest.title, digest.started, digest.verdict, digest.recall
        )
        self.sessions.append(row)
        self.projects.add(digest.project)
        self.overall.add(digest.verdict)
        self.harnesses[digest.harness].add(digest.verdict)
        if not digest.has_tree:
            self.without_tree += 1
        if digest.started is not None:
            self.weeks[_monday_of(digest.started)].add(digest.verdict)
        self.misled += [(row, card) for card in digest.misled]
        self._add_calls(digest)
        self._add_files(digest)
        self._add_rules(digest)

    def _add_calls(self, digest: SessionDigest) -> None:
        for use in digest.tools:
            tool = self.tools[digest.harness, use.tool, use.kind]
            tool.calls += use.calls
            tool.tokens += use.tokens
            tool.verified += use.verified
        for wasted in digest.wasted:
            fault = self.faults.setdefault(wasted.fault, FaultTally(wasted.example))
            fault.calls += wasted.calls
            fault.tokens += wasted.tokens
            fault.sessions += 1

    def _add_files(self, digest: SessionDigest) -> None:
        for path, use in digest.files.items():
            tally = self.files[ProjectFile(digest.project, path)]
            for count in fields(FileUse):
                setattr(tally, count.name, getattr(tally, count.name) + getattr(use, count.name))
            if use.reads:
                tally.sessions += 1

    def _add_rules(self, digest: SessionDigest) -> None:
        rules = [HidingRule(digest.project, each.cause, each.rule) for each in digest.needed]
        for rule, needed in zip(rules, digest.needed, strict=True):
            self.rules[rule].files[needed.path] += 1
            if needed.severity is Severity.MISLED:
                self.rules[rule].misled += 1
        for rule in set(rules):
            self.rules[rule].sessions += 1


def _monday_of(time: float) -> date:
    day = datetime.fromtimestamp(time, UTC).date()
    return day - timedelta(days=day.weekday())
