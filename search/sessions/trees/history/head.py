"""Finds the commit that was checked out at each call, and says why it is that one.

A session is cut into periods, between which HEAD could have moved. Each commit costs something in
each period: for every file whose reads it does not explain, and for not being the commit that the
log or git names. Moving HEAD costs something too. The cheapest course through the periods wins.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import chain
from typing import NamedTuple

from grepglass.search.sessions.trees.git.blobs import BlobTexts
from grepglass.search.sessions.trees.git.branches import Branches
from grepglass.search.sessions.trees.git.repository import LINK_MODE, Commit, Repository
from grepglass.search.sessions.trees.record.events import (
    ChangedUnseen,
    Copied,
    Edited,
    HeadMoved,
    HeadSeen,
    ListedAsChanged,
    Prompted,
    Removed,
    Seen,
    Written,
)
from grepglass.search.sessions.trees.record.observations import DiffOutput, Observation, SomeLines
from grepglass.search.sessions.trees.record.session_record import RecordEntry, SessionRecord
from grepglass.search.words import counted

_UNEXPLAINED_FILE_COST = 2.0
_NOT_THE_NAMED_COMMIT_COST = 1000.0
_MOVE_BETWEEN_PROMPTS_COST = 2.0
_MOVE_AT_A_COMMIT_COST = 1.0
_BRANCH_TIP_COST = 0.3
_SAME_SUBJECT_COST = 0.6
_CURRENT_BRANCH_COST = 0.9
_EARLIER_COMMIT_COST = 1.0
_REBASED_COMMIT_COST = 2.5
_LATER_COMMIT_COST = 4.5
_TIE_BREAK = 1e-4
_FINALISTS = 12
_FILES_FOR_A_FIRST_ROUND = 8
_MOST_FILES = 80
"""No more files than this are compared across commits."""


class CheckedOut(NamedTuple):
    """The commit that a checkout's files start from, as of a call."""

    first_call: int
    commit: str
    reason: str
    """A clause, such as "the log names it"."""
    is_later: bool = False
    """The commit was made only after the call."""
    older: str | None = None
    """If so, the last of its ancestors that was not."""


class _Guess(NamedTuple):
    """How unlikely a commit is for a period, before its reads are looked at."""

    cost: float
    reason: str
    """It is empty for a commit that only the reads can speak for."""
    may_be_later: bool = False


_Guesses = Mapping[str, _Guess]
"""By commit."""


@dataclass(slots=True)
class _Period:
    """A run of calls during which HEAD did not move."""

    first_call: int
    time: float | None
    branch: str
    move_cost: float
    """For changing to another commit at its start. At 0, HEAD is known to have moved."""
    revision: str = ""
    """What the agent checked out at its start."""
    named: dict[str, str] = field(default_factory=dict)
    """The commit that the user, the log or git names, with the reason to believe it."""
    subjects: set[str] = field(default_factory=set)
    observations: dict[str, list[Observation]] = field(default_factory=dict)
    """Of files that the agent had not changed."""

    def cost_of(self, commit: str, unexplained_files: int) -> float:
        is_against_the_log = self.named and commit not in self.named
        cost = _NOT_THE_NAMED_COMMIT_COST if is_against_the_log else 0
        return cost + _UNEXPLAINED_FILE_COST * unexplained_files


@dataclass(frozen=True, slots=True)
class HeadFinder:
    """Follows HEAD through the session, for one checkout."""

    repository: Repository
    branches: Branches
    blobs: BlobTexts
    record: SessionRecord
    is_this_checkout: bool
    """The session ran in the very folder that we read, so HEAD's reflog is its own."""

    def follow(
        self, entries: Sequence[RecordEntry], branch: str, named: Mapping[str, str]
    ) -> list[CheckedOut]:
        """`named` gives the starting commit, if it is known, with the reason to believe it."""
        periods = self._periods(entries, branch, named)
        guesses = [self._guesses(period) for period in periods]
        paths = self._most_telling(periods, next(iter(guesses[0])))
        unexplained = self._unexplained(periods, guesses, paths)
        course = _cheapest_course(periods, guesses, unexplained)
        chosen = zip(periods, course, unexplained, strict=True)
        if any(counts[commit] and not period.named for period, commit, counts in chosen):
            guesses = self._with_near_commits(periods, guesses, paths)
            unexplained = self._unexplained(periods, guesses, paths)
            course = _cheapest_course(periods, guesses, unexplained)
        heads: list[CheckedOut] = []
        for period, commit, own, counts in zip(periods, course, guesses, unexplained, strict=True):
            if heads and heads[-1].first_call == period.first_call and heads[-1].commit != commit:
                heads.pop()  # One line moved HEAD twice, so no call ran on the first commit.
            if not heads or heads[-1].commit != commit:
                seen = len(period.observations.keys() & paths)
                reason = own[commit].reason or _by_reads(seen, counts[commit])
                head = CheckedOut(period.first_call, commit, reason)
                heads.append(self._dated(head, period.time) if own[commit].may_be_later else head)
        return heads

    def _dated(self, head: CheckedOut, time: float | None) -> CheckedOut:
        """Add whether the commit was made after `time`."""
        if not time:
            return head
        before = f"--before=@{int(time)}"
        found = self.repository.commits("-1", "--first-parent", before, head.commit)
        if (older := found[0].id if found else None) == head.commit:
            return head
        reason = f"{head.reason}, though it was made later"
        return head._replace(reason=reason, is_later=True, older=older)

    def _periods(
        self, entries: Sequence[RecordEntry], branch: str, named: Mapping[str, str]
    ) -> list[_Period]:
        record = self.record
        printed = self.repository.find(
            e.event.commit for e in entries if isinstance(e.event, HeadSeen)
        )
        # Another checkout is first used some way into the session.
        first = next((entry.call for entry in entries), 1)
        periods = [_Period(1, record.time_of(first), branch, 0, named=dict(named))]
        changed: set[str] = set()

        def begin(call: int, cost: float, branch: str = "", revision: str = "") -> None:
            time = record.time_of(call)
            cost = 0 if self._reflog_shows_a_move(periods[-1].time, time) else cost
            periods.append(_Period(call, time, branch or periods[-1].branch, cost, revision))

        for call, event, _ in entries:
            if isinstance(event, Prompted) and call > first:
                begin(call, _MOVE_BETWEEN_PROMPTS_COST)
            elif isinstance(event, HeadMoved):
                cost = _MOVE_AT_A_COMMIT_COST if event.keeps_files else 0
                begin(call + 1, cost, event.branch, event.revision)
                changed = changed if event.keeps_files else set()
            elif isinstance(event, HeadSeen) and (commit := printed.get(event.commit)):
                if periods[-1].named and commit not in periods[-1].named:
                    begin(max(call + 1, periods[-1].first_call), 0)
                periods[-1].named.setdefault(commit, f"git printed it in call {call}")
            elif isinstance(event, HeadSeen):
                periods[-1].subjects.add(event.subject)
            elif isinstance(
                event, Written | Edited | Removed | Copied | ChangedUnseen | ListedAsChanged
            ):
                changed.add(event.path)
            elif isinstance(event, Seen) and event.path not in changed:
                periods[-1].observations.setdefault(event.path, []).append(event.observation)
        return periods

    def _reflog_shows_a_move(self, earlier: float | None, later: float | None) -> bool:
        then = self.branches.from_reflog
        return self.is_this_checkout and then("HEAD", earlier) != then("HEAD", later)

    def _guesses(self, period: _Period) -> _Guesses:
        """The commits that there is a reason to expect, before any read is looked at."""
        if period.named:
            return {commit: _Guess(0, reason) for commit, reason in period.named.items()}
        branches, time, name = self.branches, period.time, period.revision or period.branch
        tip = branches.tip(name, time) if name and name != "HEAD" else None
        if period.revision and not tip and not name.startswith("HEAD"):
            tip = self.repository.find([name]).get(name)
        trusts_reflog = self.is_this_checkout or not name
        logged = branches.from_reflog("HEAD", time) if trusts_reflog else None
        current = branches.tip("HEAD", time)
        when = " at that time" if time else ""
        expected = (
            (current, _Guess(_CURRENT_BRANCH_COST, f"it was the latest commit{when}")),
            (tip, _Guess(_BRANCH_TIP_COST, f"it was the tip of {name}{when}")),
            (logged, _Guess(0, "the reflog has it checked out at that time")),
        )
        guesses = {commit: guess for commit, guess in expected if commit}
        last_resort = _Guess(_LATER_COMMIT_COST, "it is checked out now", may_be_later=True)
        return guesses or {self.repository.resolve("HEAD"): last_resort}

    def _with_near_commits(
        self, periods: Sequence[_Period], guesses: Sequence[_Guesses], paths: Sequence[str]
    ) -> list[_Guesses]:
        """Add the commits from around the session that do best on a few files of each period."""
        near = self.branches.near_commits
        widened = [
            {**own, **dict(_guesses_among(near, period)), **own}
            for period, own in zip(periods, guesses, strict=True)
        ]
        few = {
            path
            for period in periods
            for path in [p for p in paths if p in period.observations][:_FILES_FOR_A_FIRST_ROUND]
        }
        finalists = {commit for own in guesses for commit in own}
        for own, counts in zip(
            widened, self._unexplained(periods, widened, few, near), strict=True
        ):
            costs = {c: guess.cost + _UNEXPLAINED_FILE_COST * counts[c] for c, guess in own.items()}
            finalists.update(nsmallest(_FINALISTS, costs, key=costs.__getitem__))
        return [{c: guess for c, guess in own.items() if c in finalists} for own in widened]

    def _unexplained(
        self,
        periods: Sequence[_Period],
        guesses: Sequence[_Guesses],
        paths: Collection[str],
        near: Sequence[Commit] = (),
    ) -> list[Counter[str]]:
        """For each period and commit, how many files were seen with another text than it has."""
        parents = {commit.id: commit.parents for commit in near}
        commits = {commit: parents.get(commit, ()) for own in guesses for commit in own}
        holders: dict[str | None, dict[str, list[str]]] = {}
        for commit, blobs in self.repository.blobs_in(commits, paths).items():
            for path, blob in blobs.items():
                holders.setdefault(blob, {}).setdefault(path, []).append(commit)
        counts: list[Counter[str]] = [Counter() for _ in periods]
        for blob, text in chain([(None, None)], self.blobs.each_once(filter(None, holders))):
            for path, holding in holders.get(blob, {}).items():
                for period, own in zip(periods, counts, strict=True):
                    if not _explains(blob, text, period.observations.get(path, ())):
                        own.update(holding)
        return counts

    def _most_telling(self, periods: Sequence[_Period], commit: str) -> list[str]:
        """The files to compare. Those that were read come before those that a search only met."""
        files, is_read = self.repository.files(commit), dict[str, bool]()
        for period in periods:
            for path, observations in period.observations.items():
                if path not in files or files[path].mode != LINK_MODE:
                    reads = (not isinstance(s, SomeLines) or s.are_whole for s in observations)
                    is_read[path] = is_read.get(path, False) or any(reads)
        return sorted(is_read, key=lambda path: not is_read[path])[:_MOST_FILES]


def _explains(blob: str | None, text: str | None, observations: Iterable[Observation]) -> bool:
    """A diff shows the commit's side of a file, and any other observation the working folder's."""
    return all(
        (blob or "").startswith(seen.base_blob) if isinstance(seen, DiffOutput) else seen.fits(text)
        for seen in observations
    )


def _guesses_among(commits: Sequence[Commit], period: _Period) -> Iterator[tuple[str, _Guess]]:
    """A commit from after the period may hold changes that were not yet committed in it."""
    time = period.time or max((commit.time for commit in commits), default=0)
    by_distance = sorted(commits, key=lambda commit: abs(commit.author_time - time))
    for rank, commit in enumerate(by_distance):
        if commit.subject in period.subjects:
            cost = _SAME_SUBJECT_COST
        elif commit.time <= time:
            cost = _EARLIER_COMMIT_COST
        else:
            cost = _REBASED_COMMIT_COST if commit.author_time <= time else _LATER_COMMIT_COST
        yield commit.id, _Guess(cost + _TIE_BREAK * rank, "", may_be_later=True)


def _cheapest_course(
    periods: Sequence[_Period],
    guesses: Sequence[_Guesses],
    unexplained: Sequence[Mapping[str, int]],
) -> list[str]:
    """The commit for each period, by Viterbi's algorithm."""
    totals = {"": 0.0}
    came_from: list[dict[str, str]] = []
    for period, own, counts in zip(periods, guesses, unexplained, strict=True):
        cheapest = min(totals, key=totals.__getitem__)
        moving = totals[cheapest] + period.move_cost
        options = {commit: (moving + guess.cost, cheapest) for commit, guess in own.items()}
        # Where HEAD is known to have moved, staying is only as good as any earlier commit.
        staying = 0 if period.move_cost else _EARLIER_COMMIT_COST
        for commit in filter(None, totals):
            if commit not in options or totals[commit] + staying <= options[commit][0]:
                options[commit] = totals[commit] + staying, commit
        came_from.append({commit: previous for commit, (_, previous) in options.items()})
        totals = {
            commit: total + period.cost_of(commit, counts[commit])
            for commit, (total, _) in options.items()
        }
    course = [min(totals, key=totals.__getitem__)]
    for previous_of in reversed(came_from[1:]):
        course.append(previous_of[course[-1]])
    return course[::-1]


def _by_reads(seen: int, unexplained: int) -> str:
    if seen == unexplained:
        return "it best explains the later reads"
    return f"it best explains the reads, {seen - unexplained} of {counted(seen, 'file')}"
