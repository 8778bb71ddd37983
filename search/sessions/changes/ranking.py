"""Counts a change's uses, and orders those that are left by how likely they are to break."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto

from grepglass.search.scope.definitions import Definition
from grepglass.search.scope.file_roles import is_test
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.builds import last_pass_over
from grepglass.search.sessions.changes.change import (
    Change,
    ChangeKind,
    PlaceToCheck,
    ReviewedChange,
    Use,
)
from grepglass.search.sessions.changes.project import Project
from grepglass.search.sessions.changes.uses import UseFinder, callers_of, uses_of
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.states import Seen

_CHANGES_TRACED = 5
"""Tests are traced through their callees for this many of the latest changes."""


class _Risk(IntEnum):
    BROKEN = auto()
    """It names what is gone, or passes a wrong number of arguments."""
    UNBUILT = auto()
    """What it depends on has changed, and no build or test has passed since."""
    STALE = auto()
    """It is a string or a document that names what is gone."""
    TESTED = auto()
    """It is a test of what has changed."""
    OTHER = auto()


@dataclass(frozen=True)
class ChangeReviewer:
    """Reviews changes as the session left things."""

    project: Project
    seen: SeenIndex
    turn_starts: Sequence[int]
    """For each call, the first call of its turn."""
    passes: Sequence[AuditedCall]
    """The calls that ran a build or tests, and passed."""
    _last_passes: dict[str, int] = field(default_factory=dict)

    def review(self, changes: Sequence[Change]) -> tuple[list[ReviewedChange], list[PlaceToCheck]]:
        """Give the changes, and the lines left to check. Both lists have the riskiest first."""
        bodies = sorted(
            (c for c in changes if c.kind is ChangeKind.BODY), key=lambda c: -c.last_call
        )
        traced = [c for c in bodies if not (is_test(c.path) or c.has_new_members)][:_CHANGES_TRACED]
        callers = {change: callers_of(change, self.project, self._end) for change in traced}
        self.project.look_for({each.name for own in callers.values() for each in own})
        reviewed = [self._reviewed(change, callers.get(change, ())) for change in changes]
        # A name that the agent added, or one in a test, is listed only if a use is left to check.
        reviewed = [
            e for e in reviewed if e.untouched or not (e.change.is_new or is_test(e.change.path))
        ]
        return sorted(reviewed, key=self._interest), self._in_order(reviewed)

    @property
    def _end(self) -> int:
        return len(self.turn_starts) + 1

    def _last_pass(self, path: str) -> int:
        if path not in self._last_passes:
            self._last_passes[path] = last_pass_over(path, self.passes)
        return self._last_passes[path]

    def _reviewed(self, change: Change, callers: Sequence[Definition]) -> ReviewedChange:
        finder = UseFinder(change, self.project, self._end)
        left = [use for use in finder.all() if self._is_untouched(use, change)]
        left = [use for use in left if not use.is_ruled_out(change, self._last_pass(use.path))]
        places = [self._place(use, change) for use in left]
        states = [place.seen for place in places]
        states += self._states_of_edited(change, finder, left)
        places += self._tests_through(callers, change, {use.path for use in left})
        if change.is_new:
            places = [place for place in places if self._risk(place) <= _Risk.TESTED]
        seen, unknown = sum(state.was_shown for state in states), states.count(Seen.UNKNOWN)
        return ReviewedChange(change, len(states), seen, unknown, self._sorted(places))

    def _is_untouched(self, use: Use, change: Change) -> bool:
        if change.kind is ChangeKind.REMOVED or use.is_broken_by(change):
            return True
        file = self.project.source(use.path, self._end)
        is_its_own = file and use.path == change.path and change.holds(file, use.line)
        if is_its_own or use.reference.fits_only(change.edits[0].new, change.edits[0].old):
            return False
        if use.path not in self.project.writers:
            return True
        # A call that it wrote earlier in the turn was surely written for the new parameters.
        is_extension = change.kind is ChangeKind.SIGNATURE and not change.may_break_callers
        since = self.turn_starts[change.call - 1] if is_extension else change.call
        then = self.project.source(use.path, since)
        return then is not None and then.has_code(use.text)

    def _place(self, use: Use, change: Change, through: str = "") -> PlaceToCheck:
        state, text = self.seen.of(use.path).at(use.line), use.text.partition("\n")[0].strip()
        is_broken = (
            not through and use.is_broken_by(change) and self.project.knows(use, change, self._end)
        )
        return PlaceToCheck(
            change, use.path, use.line, text, state, use.reference.is_code, is_broken, through
        )

    def _tests_through(
        self, callers: Sequence[Definition], change: Change, listed: set[str]
    ) -> Iterator[PlaceToCheck]:
        """One place in each other test file that calls a changed function's callers."""
        for caller in callers:
            for use in uses_of(change.path, caller, self.project, self._end):
                if is_test(use.path) and use.path not in listed and self._is_untouched(use, change):
                    listed.add(use.path)
                    yield self._place(use, change, caller.name)

    def _risk(self, place: PlaceToCheck) -> _Risk:
        change = place.change
        if place.is_broken:
            return _Risk.BROKEN
        if not place.is_code:
            return _Risk.STALE if change.kind is ChangeKind.REMOVED else _Risk.OTHER
        if change.may_break_callers and change.call > self._last_pass(place.path):
            return _Risk.UNBUILT
        return _Risk.TESTED if is_test(place.path) else _Risk.OTHER

    def _sorted(self, places: Sequence[PlaceToCheck]) -> tuple[PlaceToCheck, ...]:
        """Order places by risk. Ties go to the file with more uses, and then to an unseen use."""
        counts = Counter(place.path for place in places)

        def safety(place: PlaceToCheck) -> tuple[int, ...]:
            is_indirect = bool(place.through) or place.state.written
            own = is_test(place.path), -counts[place.path], place.seen.was_shown
            return self._risk(place), is_indirect, *own

        return tuple(sorted(places, key=safety))

    def _in_order(self, reviewed: Sequence[ReviewedChange]) -> list[PlaceToCheck]:
        """List each place to check once, by risk.

        Within one risk the latest change comes first. Its files alternate with those of earlier
        changes, so that one change cannot fill the list.
        """
        by_line: dict[tuple[str, int], PlaceToCheck] = {}
        latest = sorted(reviewed, key=lambda each: -each.change.last_call)
        for risk in _Risk:
            groups = ([p for p in each.untouched if self._risk(p) is risk] for each in latest)
            ranked = []
            for age, places in enumerate(filter(None, groups)):
                files = {
                    path: rank for rank, path in enumerate(dict.fromkeys(p.path for p in places))
                }
                ranked += [(age + files[place.path], place) for place in places]
            for _, place in sorted(ranked, key=lambda pair: pair[0]):
                by_line.setdefault((place.path, place.line), place)
        return list(by_line.values())

    def _interest(self, reviewed: ReviewedChange) -> tuple[int, ...]:
        risk = min(map(self._risk, reviewed.untouched), default=len(_Risk) + 1)
        unseen = reviewed.uses - reviewed.uses_seen
        return risk > _Risk.BROKEN, not unseen, risk, -unseen, -reviewed.uses

    def _states_of_edited(
        self, change: Change, finder: UseFinder, left: Sequence[Use]
    ) -> Iterator[Seen]:
        """The uses that were there when the turn began, and that the agent has since changed."""
        for path, writers in self.project.writers.items():
            later = [number for number in writers if number >= self.turn_starts[change.call - 1]]
            if not (later and (file := self.project.source(path, later[0]))):
                continue
            kept = Counter(use.text for use in left if use.path == path)
            for use in finder.within(file):
                kept[use.text] -= 1
                if kept[use.text] < 0 and not (
                    path == change.path and change.holds(file, use.line)
                ):
                    yield self._state_when_edited(use, later)

    def _state_when_edited(self, use: Use, writers: Sequence[int]) -> Seen:
        def has_it_after(call: int) -> bool:
            file = self.project.source(use.path, call + 1)
            return file is not None and file.has_code(use.text)

        call = next((number for number in writers if not has_it_after(number)), writers[-1])
        return self.seen.of(use.path, call + 1, as_before=writers[0]).at(use.line).seen
