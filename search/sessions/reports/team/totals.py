"""Adds up what the sessions of one project did with its files."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from grepglass.search.model import Cause, Rule
from grepglass.search.sessions.reports.team.digest import NeededFile, SessionDigest
from grepglass.search.sessions.reports.team.expenses import Drain, Expense, FileTally


class HidingRule(NamedTuple):
    cause: Cause
    rule: Rule | None


class ProjectTotals:
    """The sums over the sessions that ran in folders of one name."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.root: str | None = None
        """A local checkout, if any session was replayed."""
        self.input = self.requests = 0
        self.harnesses: dict[Drain | HidingRule, set[str]] = defaultdict(set)
        """The harnesses whose sessions met each cause."""
        self.files: dict[str, FileTally] = defaultdict(FileTally)
        self.rules: dict[HidingRule, list[NeededFile]] = defaultdict(list)
        self._expenses: dict[Drain, dict[str, Expense]] = defaultdict(lambda: defaultdict(Expense))

    def add(self, digest: SessionDigest) -> None:
        self.root = digest.root or self.root
        self.input += digest.input
        self.requests += digest.requests
        for path, tally in digest.files.items():
            self.files[path] += tally
        for drain, expenses in digest.expenses.items():
            self.harnesses[drain].add(digest.harness)
            for subject, expense in expenses.items():
                self._expenses[drain][subject] += expense
        for needed in digest.needed:
            rule = HidingRule(needed.cause, needed.rule)
            self.rules[rule].append(needed)
            self.harnesses[rule].add(digest.harness)

    def expenses_of(self, drain: Drain) -> dict[str, Expense]:
        """By file, command or fault, costliest first."""
        return dict(sorted(self._expenses[drain].items(), key=lambda item: -item[1].carried))


def totals_by_project(digests: Iterable[SessionDigest]) -> list[ProjectTotals]:
    """The project that took the most input comes first."""
    projects: dict[str, ProjectTotals] = {}
    for digest in digests:
        projects.setdefault(digest.project, ProjectTotals(digest.project)).add(digest)
    return sorted(projects.values(), key=lambda project: -project.input)
