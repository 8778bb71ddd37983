"""Finds the commit that was checked out at each call, and says why it is that one.

A session is cut into periods, between which HEAD could have moved. A commit that the user, the log
or git names is taken. Otherwise the reflog, the branch and the time each suggest one, and the one
that explains the most of the period's reads is taken. HEAD stays put unless another does better.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from grepglass.search.sessions.trees.git.repository import LINK_MODE, Blob
from grepglass.search.sessions.trees.history.evidence import FileEvidence
from grepglass.search.sessions.trees.record.events import (
    ChangedUnseen,
    Copied,
    Edited,
    HeadMoved,
    HeadSeen,
    ListedAsChanged,
    Observed,
    Prompted,
    Removed,
    Written,
)
from grepglass.search.sessions.trees.record.observations import DiffOutput, Observation, SomeLines
from grepglass.search.sessions.trees.record.session_record import RecordEntry

_MOST_FILES = 80
"""No more files than this are compared across commits."""
_LAST_RESORT = "it is checked out now, though it was made later"


class CheckedOut(NamedTuple):
    """The commit that a checkout's files start from, as of a call."""

    first_call: int
    commit: str
    reason: str
    """A clause, such as "the log names it"."""
    fits_the_reads: bool = True
    """False if several files, and most of those that were seen, had other texts."""

    @property
    def is_later(self) -> bool:
        """Whether the repository has no commit as old as the call, as in a shallow clone."""
        return self.reason == _LAST_RESORT


@dataclass(slots=True)
class _Period:
    """A run of calls during which HEAD did not move."""

    first_call: int
    time: float | None
    branch: str
    has_moved: bool
    """HEAD is known to have moved at its start."""
    revision: str = ""
    """What the agent checked out at its start."""
    named: dict[str, str] = field(default_factory=dict)
    """The commit that the user, the log or git names, with the reason to believe it."""
    observations: dict[str, list[Observation]] = field(default_factory=dict)
    """Of files that the agent had not changed."""
    unexplained: Counter[str] = field(default_factory=Counter)
    """For each commit, how many of those files were seen with another text than it has."""


@dataclass(frozen=True, slots=True)
class HeadFinder:
    """Follows HEAD through the session, for one checkout."""

    evidence: FileEvidence

    def follow(
        self, entries: Sequence[RecordEntry], branch: str, named: Mapping[str, str]
    ) -> list[CheckedOut]:
        """`named` gives the starting commit, if it is known, with the reason to believe it."""
        periods = self._periods(entries, branch, named)
        guesses = [self._guesses(period) for period in periods]
        paths = self._count_unexplained(periods, [commit for own in guesses for commit in own])
        heads: list[CheckedOut] = []
        for place, (period, reasons) in enumerate(zip(periods, guesses, strict=True)):
            run = [period, *takewhile(lambda later: not later.has_moved, periods[place + 1 :])]
            commit = _likeliest(run, list(reasons), heads[-1].commit if heads else None)
            if heads and heads[-1].first_call == period.first_call and heads[-1].commit != commit:
                replaced = heads.pop()  # One line moved HEAD twice, so no call ran on this.
                reasons = {replaced.commit: replaced.reason, **reasons}
            if not heads or heads[-1].commit != commit:
                seen = len(period.observations.keys() & paths)
                fits = period.unexplained[commit] <= max(1, seen / 2)
                heads.append(CheckedOut(period.first_call, commit, reasons[commit], fits))
        return heads

    def _periods(
        self, entries: Sequence[RecordEntry], branch: str, named: Mapping[str, str]
    ) -> list[_Period]:
        record = self.evidence.record
        printed = self.evidence.repository.find(
            entry.event.commit for entry in entries if isinstance(entry.event, HeadSeen)
        )
        # Another checkout is first used some way into the session.
        first = next((entry.call for entry in entries), 1)
        periods = [_Period(1, record.time_of(first), branch, True, named=dict(named))]
        changed: set[str] = set()

        def begin(call: int, has_moved: bool, branch: str = "", revision: str = "") -> None:
            time = record.time_of(call)
            has_moved = has_moved or self._reflog_shows_a_move(periods[-1].time, time)
            periods.append(_Period(call, time, branch or periods[-1].branch, has_moved, revision))

        for call, event, _ in entries:
            if isinstance(event, Prompted) and call > first:
                begin(call, False)
            elif isinstance(event, HeadMoved):
                begin(call + 1, not event.keeps_files, event.branch, event.revision)
                changed = changed if event.keeps_files else set()
            elif isinstance(event, HeadSeen) and (commit := printed.get(event.commit)):
                if periods[-1].named and commit not in periods[-1].named:
                    begin(max(call + 1, periods[-1].first_call), True)
                periods[-1].named.setdefault(commit, f"git printed it in call {call}")
            elif isinstance(
                event, Written | Edited | Removed | Copied | ChangedUnseen | ListedAsChanged
            ):
                changed.add(event.path)
            elif isinstance(event, Observed) and event.path not in changed:
                periods[-1].observations.setdefault(event.path, []).append(event.observation)
        return periods

    def _reflog_shows_a_move(self, earlier: float | None, later: float | None) -> bool:
        then = self.evidence.branches.from_reflog
        return self.evidence.is_this_checkout and then("HEAD", earlier) != then("HEAD", later)

    def _guesses(self, period: _Period) -> dict[str, str]:
        """The commits that there is a reason to expect, likeliest first, each with the reason."""
        if period.named:
            return period.named
        repository, branches = self.evidence.repository, self.evidence.branches
        time, name = period.time, period.revision or period.branch
        tip = branches.tip(name, time) if name and name != "HEAD" else None
        if period.revision and not tip and not name.startswith("HEAD"):
            tip = repository.find([name]).get(name)
        trusts_reflog = self.evidence.is_this_checkout or not name
        logged = branches.from_reflog("HEAD", time) if trusts_reflog else None
        when = " at that time" if time else ""
        guesses: dict[str, str] = {}
        for commit, reason in (
            (logged, "the reflog has it checked out at that time"),
            (tip, f"it was the tip of {name}{when}"),
            (branches.tip("HEAD", time), f"it was the latest commit{when}"),
        ):
            if commit:
                guesses.setdefault(commit, reason)
        return guesses or {repository.resolve("HEAD"): _LAST_RESORT}

    def _count_unexplained(self, periods: Sequence[_Period], commits: Sequence[str]) -> set[str]:
        """Fills in each period's `unexplained`, and gives the files that were compared."""
        repository, blobs = self.evidence.repository, self.evidence.blobs
        paths = _most_telling(periods, repository.files(commits[0]))
        by_commit = repository.blobs_in(list(dict.fromkeys(commits)), paths)
        blobs.load(Blob(blob) for own in by_commit.values() for blob in own.values() if blob)
        for period in periods:
            for path in period.observations.keys() & paths:
                for commit, own in by_commit.items():
                    text = blobs.text(Blob(blob)) if (blob := own[path]) else None
                    period.unexplained[commit] += not _explains(
                        blob, text, period.observations[path]
                    )
        return set(paths)


def _likeliest(run: Sequence[_Period], guesses: list[str], current: str | None) -> str:
    """The commit for the first period. HEAD is not known to move during the rest of the run."""
    period = run[0]
    if period.named:
        return guesses[0]

    def unlikeliness(commit: str) -> tuple[int, bool, int]:
        is_needless_move = not period.has_moved and commit != current
        later = sum(each.unexplained[commit] for each in run)
        return period.unexplained[commit], is_needless_move, later

    return min([*guesses, current] if current else guesses, key=unlikeliness)


def _most_telling(periods: Sequence[_Period], files: Mapping[str, Blob]) -> list[str]:
    """The files to compare. Those that were read come before those that a search only met."""
    is_read: dict[str, bool] = {}
    for period in periods:
        for path, observations in period.observations.items():
            if path not in files or files[path].mode != LINK_MODE:
                reads = (not isinstance(o, SomeLines) or o.are_whole for o in observations)
                is_read[path] = is_read.get(path, False) or any(reads)
    return sorted(is_read, key=lambda path: not is_read[path])[:_MOST_FILES]


def _explains(blob: str | None, text: str | None, observations: Iterable[Observation]) -> bool:
    """A diff shows the commit's side of a file, and any other observation the working folder's."""
    return all(
        (blob or "").startswith(seen.base_blob) if isinstance(seen, DiffOutput) else seen.fits(text)
        for seen in observations
    )
