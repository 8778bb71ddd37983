"""Finds the uses that were left behind: a build failed on them, or a turn ended with them."""

import re
from collections.abc import Iterator, Sequence

from grepglass.search.scope.definitions import (
    Definition,
    DefinitionKind,
    ReferenceForm,
    SourceFile,
)
from grepglass.search.scope.file_roles import FileRole, role_of
from grepglass.search.sessions.changes.change import Change, ChangeKind, FailedPlace, StrandedUse
from grepglass.search.sessions.changes.project import Project
from grepglass.search.sessions.changes.turns import Turn
from grepglass.search.sessions.changes.uses import UseFinder, word_for

_FURTHEST_IN_A_SCRIPT = 30
"""A test that is no named function is taken to start at most this many lines before its failure."""


def left_by_turn(turn: Turn, changes: Sequence[Change], project: Project) -> Iterator[StrandedUse]:
    """The certain uses, in files that we know, of the names that a finished turn removed."""
    for change in changes:
        if change.kind is not ChangeKind.REMOVED or change.call < turn.start:
            continue
        if project.tree.doubt_about(change.path, turn.stop):
            continue
        uses = UseFinder(change, project, turn.stop).all()
        for use in sorted(uses, key=lambda each: not each.is_code):
            line = use.text.partition("\n")[0]
            if use.is_certain and not project.tree.doubt_about(use.path, turn.stop, line):
                is_harmful = use.reference.form is not ReferenceForm.COMMENT
                yield StrandedUse(change, use.path, use.line, turn.stop, False, is_harmful)


def failed_on(
    call: int,
    places: Sequence[FailedPlace],
    changes: Sequence[Change],
    earlier: Sequence[tuple[int, FailedPlace]],
    project: Project,
) -> Iterator[StrandedUse]:
    """Ties each failed place to the change that it depends on. `earlier` has older failures."""
    build = _FailedBuild(call, places, changes, project)
    for place in places:
        file = project.source(place.path, call)
        found = file and (build.by_name(place, file) or build.by_function(place, file))
        if not found:
            continue
        # What was failing before the change was not broken by it.
        same = (number for number, each in earlier if each[:2] == place[:2])
        if not any(number < found.change.call for number in same):
            yield found


class _FailedBuild:
    def __init__(
        self, call: int, places: Sequence[FailedPlace], changes: Sequence[Change], project: Project
    ) -> None:
        self._call, self._places, self._project = call, places, project
        self._changes = sorted(changes, key=lambda change: -change.last_call)

    def by_name(self, place: FailedPlace, file: SourceFile) -> StrandedUse | None:
        """The line uses a name that is gone or has a new signature, and is not the agent's fix."""
        line = file.lines[place.line - 1]
        suspects = [
            change
            for change in self._changes
            if change.kind is not ChangeKind.BODY or change.definition.kind is DefinitionKind.TYPE
            if _has_word(line, change) and self._is_older(place, file, change.call)
        ]
        named = [change for change in suspects if _has_word(place.message, change)]
        used = (c for c in suspects if self._lines_using(c, file, place.line, place.line))
        change = next(iter(sorted(named, key=lambda c: c.kind is ChangeKind.BODY) or used), None)
        if not change or (change.kind is ChangeKind.BODY and not named):
            return None
        return StrandedUse(change, place.path, place.line, self._call, True, True)

    def by_function(self, place: FailedPlace, file: SourceFile) -> StrandedUse | None:
        """The function around the line uses the name. A changed body can only fail a test."""
        around = file.definition_around(place.line)
        around = around if around and around.kind is DefinitionKind.FUNCTION else None
        first = around.line if around else max(1, place.line - _FURTHEST_IN_A_SCRIPT)
        is_test = role_of(place.path, b"") is FileRole.TEST or (around and "test" in around.name)
        code = "\n".join(file.lines[first - 1 : place.line])
        for change in self._changes:
            is_body = change.kind is ChangeKind.BODY
            if is_body and not is_test:
                continue
            is_traced = is_body and self._is_traced(change)
            is_used = _has_word(code, change) and self._lines_using(change, file, first, place.line)
            since = change.last_call if is_body else change.call
            if (is_traced or is_used) and self._is_older(place, file, since, first):
                within = "" if is_traced and not is_used else around.name if around else "the code"
                return StrandedUse(change, place.path, place.line, self._call, True, False, within)
        return None

    def _is_older(self, place: FailedPlace, file: SourceFile, call: int, first: int = 0) -> bool:
        """Whether the lines from `first` to the place were already so before a call."""
        then = self._project.source(place.path, call)
        code = "\n".join(file.lines[(first or place.line) - 1 : place.line])
        return then is not None and then.has_code(code)

    def _lines_using(self, change: Change, file: SourceFile, first: int, last: int) -> bool:
        uses = UseFinder(change, self._project, self._call).within(file)
        return any(first <= use.line <= last for use in uses if use.is_code)

    def _is_traced(self, change: Change) -> bool:
        """Whether a stack trace passes through the changed function."""
        lines = [place.line for place in self._places if place.path == change.path]
        file = self._project.source(change.path, self._call) if lines else None
        return any(_is_same(file.definition_around(n), change) for n in lines if file)


def _is_same(definition: Definition | None, change: Change) -> bool:
    old = change.definition
    return definition is not None and (definition.owner, definition.name) == (old.owner, old.name)


def _has_word(text: str, change: Change) -> bool:
    word = word_for(change)
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))
