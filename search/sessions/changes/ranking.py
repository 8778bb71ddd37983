"""Counts a change's uses, and orders those that are left by how likely they are to break."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grepglass.search.scope.definitions import DefinitionKind
from grepglass.search.scope.file_roles import FileRole, role_of
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.change import (
    Change,
    ChangeKind,
    PlaceToCheck,
    ReviewedChange,
    Use,
)
from grepglass.search.sessions.changes.project import Project
from grepglass.search.sessions.changes.uses import UseFinder
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.states import Seen


class _Ranked(NamedTuple):
    safety: tuple[int, ...]
    place: PlaceToCheck


class ChangeReviewer:
    """Reviews changes as the session left things."""

    def __init__(self, project: Project, calls: Sequence[AuditedCall], seen: SeenIndex) -> None:
        self._project, self._calls, self._seen = project, calls, seen
        self._end = len(calls) + 1

    def review(
        self, changes: Sequence[tuple[Change, int]]
    ) -> tuple[list[ReviewedChange], list[PlaceToCheck]]:
        """Each change comes with the first call of its turn. Both lists have the worst first."""
        reviewed: list[tuple[tuple[int, ...], ReviewedChange]] = []
        places: list[_Ranked] = []
        for change, turn_start in changes:
            own, ranked = self._review(change, turn_start)
            if not change.is_new or ranked:
                worst = ranked[0].safety if ranked else (len(ChangeKind) ** 2, -own.uses)
                reviewed.append((worst, own))
                places += ranked
        by_line: dict[tuple[str, int], PlaceToCheck] = {}
        for _, place in sorted(places, key=lambda each: each.safety):
            by_line.setdefault((place.path, place.line), place)
        reviewed.sort(key=lambda pair: pair[0])
        return [change for _, change in reviewed], list(by_line.values())

    def _review(self, change: Change, turn_start: int) -> tuple[ReviewedChange, list[_Ranked]]:
        finder = UseFinder(change, self._project, self._end)
        left = [use for use in finder.all() if self._is_untouched(use, change)]
        ranked = [self._ranked(use, change, len(left)) for use in left]
        # An agent needs no reminder of the uses that it wrote of its own new name.
        if change.is_new:
            ranked = [each for each in ranked if each.place.is_broken or self._is_stale(change)]
        ranked.sort(key=lambda each: each.safety)
        places = tuple(each.place for each in ranked)
        states = [place.seen for place in places]
        states += self._states_of_edited(change, finder, left, turn_start)
        seen = sum(state.was_shown for state in states)
        return ReviewedChange(change, len(states), seen, states.count(Seen.UNKNOWN), places), ranked

    def _is_stale(self, change: Change) -> bool:
        return change.kind is not ChangeKind.BODY

    def _is_untouched(self, use: Use, change: Change) -> bool:
        if change.kind is ChangeKind.REMOVED or _has_wrong_arguments(use, change):
            return True
        if _has_new_arguments(use, change) or self._is_inside(use, change):
            return False
        if use.path not in self._project.writers:
            return True
        then = self._project.source(use.path, change.call)
        return then is not None and then.has_code(use.text)

    def _is_inside(self, use: Use, change: Change) -> bool:
        file = self._project.source(use.path, self._end) if use.path == change.path else None
        around = file.definition_around(use.line) if file else None
        return around is not None and around.name == change.name

    def _ranked(self, use: Use, change: Change, count: int) -> _Ranked:
        state = self._seen.of(use.path).at(use.line)
        is_gone = change.kind is ChangeKind.REMOVED
        is_broken = use.is_code and (is_gone or _has_wrong_arguments(use, change))
        is_broken = is_broken and (use.is_certain or not is_gone)
        is_test = role_of(use.path, b"") is FileRole.TEST
        if is_broken:
            danger = 0
        elif use.is_code and (is_gone or not _is_compatible(change)):
            danger = 1
        elif is_gone:
            danger = 2
        else:
            danger = 3 if use.is_code else 4
        is_behaviour = danger == 3
        recency = -(change.last_call if is_behaviour else change.call)
        safety = (
            danger,
            state.written,
            is_behaviour and not is_test,
            recency,
            state.seen.was_shown,
            is_test,
        )
        text = use.text.partition("\n")[0].strip()
        return _Ranked(
            safety, PlaceToCheck(change, use.path, use.line, text, state.seen, is_broken)
        )

    def _states_of_edited(
        self, change: Change, finder: UseFinder, left: Sequence[Use], turn_start: int
    ) -> Iterator[Seen]:
        """The uses that were there when the turn began, and that the agent has since changed."""
        for path, writers in self._project.writers.items():
            later = [number for number in writers if number >= turn_start]
            if not (later and (file := self._project.source(path, later[0]))):
                continue
            kept = Counter(use.text for use in left if use.path == path)
            for use in finder.within(file):
                kept[use.text] -= 1
                if kept[use.text] < 0:
                    yield self._state_when_edited(use, file.lines, later)

    def _state_when_edited(self, use: Use, lines: Sequence[str], writers: Sequence[int]) -> Seen:
        def has_it_after(call: int) -> bool:
            file = self._project.source(use.path, call + 1)
            return file is not None and file.has_code(use.text)

        call = next((number for number in writers if not has_it_after(number)), writers[-1])
        return self._seen.of(use.path, call + 1, lines=lines).at(use.line).seen


def _fits(use: Use, change: Change, *, is_new: bool) -> bool | None:
    """Whether a call passes as many arguments as the new or the old signature takes, if known."""
    definitions = [each for edit in change.edits for each in (edit.new if is_new else edit.old)]
    arities = [each.arity for each in definitions if each.arity is not None]
    if use.reference.arguments is None or not arities:
        return None
    return any(use.reference.arguments in arity for arity in arities)


def _has_wrong_arguments(use: Use, change: Change) -> bool:
    return _fits(use, change, is_new=True) is False and bool(_fits(use, change, is_new=False))


def _has_new_arguments(use: Use, change: Change) -> bool:
    return _fits(use, change, is_new=False) is False and bool(_fits(use, change, is_new=True))


def _is_compatible(change: Change) -> bool:
    """Whether old callers still fit: only the body changed, or optional parameters were added."""
    if change.kind is ChangeKind.BODY:
        return True
    old, new = change.edits[0].old[0], change.edits[0].new[0]
    if not (old.arity and new.arity) or old.kind is DefinitionKind.VALUE:
        return False
    return new.arity[0] <= old.arity[0] and new.arity[-1] > old.arity[-1]
