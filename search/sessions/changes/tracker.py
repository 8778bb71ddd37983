"""Follows a session's changes as its log grows."""

from collections.abc import Iterator, Sequence

from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.builds import failed_places, has_passed, is_a_run
from grepglass.search.sessions.changes.change import (
    DefinitionEdit,
    FailedPlace,
    SessionChanges,
    StrandedUse,
)
from grepglass.search.sessions.changes.edits import changes_from, edits_by
from grepglass.search.sessions.changes.project import Project
from grepglass.search.sessions.changes.ranking import ChangeReviewer
from grepglass.search.sessions.changes.stranded import FailedBuild, left_by_turn
from grepglass.search.sessions.changes.turns import Turn
from grepglass.search.sessions.context.seen import SeenIndex


class ChangeTracker:
    """Keeps what it has learned of each call and each turn, so that a new call costs little."""

    def __init__(self, *, reviews: bool) -> None:
        self._reviews = reviews
        self._edits: dict[AuditedCall, Sequence[DefinitionEdit]] = {}
        self._places: dict[AuditedCall, Sequence[FailedPlace]] = {}
        self._failed_on: dict[AuditedCall, Sequence[StrandedUse]] = {}
        self._left_after: dict[AuditedCall, Sequence[StrandedUse]] = {}
        """By the last call of a finished turn."""

    def follow(self, turns: Sequence[Turn], project: Project, seen: SeenIndex) -> SessionChanges:
        calls = [call for turn in turns for call in turn.calls]
        for call in (call for call in calls if call not in self._places):
            self._edits[call] = edits_by(call, project)
            self._places[call] = failed_places(call, project)
        edits = [edit for call in calls for edit in self._edits[call]]
        if self._reviews:
            project.look_for({edit.definition.name for edit in edits if edit.old})
        starts = [turn.start for turn in turns for _ in turn.calls]
        reviewer = ChangeReviewer(project, seen, starts, list(filter(has_passed, calls)))
        net_changes = changes_from(edits, project, len(calls) + 1) if self._reviews else []
        names, to_check = reviewer.review(net_changes)
        stranded: dict[tuple[str, str], StrandedUse] = {}
        for use in self._stranded(turns, edits, project):
            key = use.change.name, use.path
            if key not in stranded or use.is_harmful > stranded[key].is_harmful:
                stranded[key] = use
        return SessionChanges(
            is_reviewed=self._reviews,
            names=names,
            to_check=to_check,
            stranded=list(stranded.values()),
            added=[edit for edit in edits if not edit.old],
            failed_places={call.number: own for call in calls if (own := self._places[call])},
        )

    def _stranded(
        self, turns: Sequence[Turn], edits: Sequence[DefinitionEdit], project: Project
    ) -> Iterator[StrandedUse]:
        runs: dict[int, Sequence[FailedPlace]] = {}
        for turn in turns:
            for call in (call for call in turn.calls if self._places[call] or is_a_run(call)):
                runs[call.number] = self._places[call]
                if self._places[call] and call not in self._failed_on:
                    changes = changes_from(edits, project, call.number)
                    build = FailedBuild(call.number, turn.start, changes, runs, project)
                    self._failed_on[call] = list(build.stranded())
                yield from self._failed_on.get(call, ())
            if turn.is_finished and any(not e.new for c in turn.calls for e in self._edits[c]):
                if (last := turn.calls[-1]) not in self._left_after:
                    changes = changes_from(edits, project, turn.stop)
                    self._left_after[last] = list(left_by_turn(turn, changes, project))
                yield from self._left_after[last]
