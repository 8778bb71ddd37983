"""Finds the uses that were left behind: a build failed on them, or a turn ended with them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from grepglass.search.scope.definitions import DefinitionKind, ReferenceForm, SourceFile
from grepglass.search.scope.file_roles import is_prose, is_test
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.builds import has_passed, last_pass_over
from grepglass.search.sessions.changes.change import (
    Change,
    ChangeKind,
    FailedPlace,
    StrandedUse,
    Use,
)
from grepglass.search.sessions.changes.project import Project
from grepglass.search.sessions.changes.turns import Turn
from grepglass.search.sessions.changes.uses import UseFinder, callers_of, uses_of, word_for

_SCRIPT = re.compile(r"\b(?:sed|perl|python3?|node|ruby|awk)\s")
_OPENS_A_TEST = re.compile(r"""\s*(?:it|test|specify)\b[\w.]*[ (]["'`]""")
"""In JavaScript and Ruby, a test is a call and not a definition."""


def left_by_turn(turn: Turn, changes: Sequence[Change], project: Project) -> Iterator[StrandedUse]:
    """Yield the lines that still use a name which a finished turn removed.

    Only certain uses count, and only on lines whose text at that time is known.
    """
    passes = list(filter(has_passed, turn.calls))
    for change in changes:
        is_gone = change.kind is ChangeKind.REMOVED and change.call >= turn.start
        if not is_gone or any(_may_rewrite(call, change) for call in turn.calls):
            continue
        uses = [use for use in UseFinder(change, project, turn.stop).all() if use.is_certain]
        for use in sorted(uses, key=lambda each: not each.reference.is_code):
            last_pass = last_pass_over(use.path, passes)
            is_remark = use.reference.form is ReferenceForm.COMMENT
            if (is_remark and not is_prose(use.path)) or use.is_ruled_out(change, last_pass):
                continue
            if project.knows(use, change, turn.stop):
                yield StrandedUse(change, use.path, use.line, turn.stop, False, not is_remark)


@dataclass(frozen=True)
class FailedBuild:
    """Ties each place at which one call failed to the change that the place depends on."""

    call: int
    turn_start: int
    changes: Sequence[Change]
    runs: Mapping[int, Sequence[FailedPlace]]
    """Where each command so far has failed, this one included. For most, that is nowhere."""
    project: Project

    def stranded(self) -> Iterator[StrandedUse]:
        for index, place in enumerate(self.runs[self.call]):
            if file := self.project.source(place.path, self.call):
                found = self._on_the_line(place, file) or self._in_the_function(index, file)
                if found and not self._failed_before(found, file):
                    yield found

    @property
    def _latest_first(self) -> list[Change]:
        return sorted(self.changes, key=lambda change: -change.last_call)

    def _on_the_line(self, place: FailedPlace, file: SourceFile) -> StrandedUse | None:
        """Blame a change whose name is on the failing line, if that line predates the change."""
        line, scored = file.lines[place.line - 1], []
        for change in self._latest_first:
            is_named = _has_word(place.message, change)
            is_type = change.definition.kind is DefinitionKind.TYPE
            if change.kind is ChangeKind.BODY and not (is_type and is_named):
                continue
            # A compiler reports a missing branch at the start of its statement, far from the name.
            is_lacking = is_named and any(_has(place.message, e) for e in change.new_members)
            is_concerned = is_lacking or _has_word(line, change, file)
            if not (is_concerned and self._was_there(file, line, change.call)):
                continue
            uses = self._uses(change, file, place.line, place.line)
            is_broken = any(use.is_broken_by(change) for use in uses)
            is_broken = is_broken or self._is_stale_string(change, file, place.line)
            is_named = is_named and place.path != change.moved_to
            if is_broken or (place.is_diagnostic and (is_named or uses)):
                scored.append(((is_broken, is_named, bool(uses)), change))
        if not scored:
            return None
        _, change = max(scored, key=lambda pair: pair[0])
        return StrandedUse(change, place.path, place.line, self.call, True, True)

    def _in_the_function(self, index: int, file: SourceFile) -> StrandedUse | None:
        """Blame a changed function that the failing test reached.

        A compiler's error also counts, if it follows a call of a function whose result has changed.
        """
        place = self.runs[self.call][index]
        first, title = _function_around(file, place.line)
        code = "\n".join(file.lines[first - 1 : place.line])
        is_a_test = not place.is_diagnostic and (is_test(place.path) or "test" in title.lower())
        for change in self._latest_first:
            is_fitting = is_a_test or (place.is_diagnostic and change.has_new_result)
            if change.last_call < self.turn_start or not is_fitting or is_test(change.path):
                continue
            is_used = _has_word(code, change, file) and self._uses(change, file, first, place.line)
            route = f"in {title}, which uses it" if is_used else ""
            if is_a_test and not route:
                route = self._route_to(change, index, range(first, place.line + 1), title)
            # A test that was written for the change is not one that the change left behind.
            if route and self._was_there(file, code, self._run_before(change.last_call)):
                return StrandedUse(change, place.path, place.line, self.call, True, False, route)
        return None

    def _route_to(self, change: Change, index: int, lines: range, title: str) -> str:
        """How a test that does not use a changed name reached it. It is empty if it did not."""
        if self._is_in_the_trace(change, index):
            return "with it in the stack trace"
        path = self.runs[self.call][index].path
        file = self.project.source(path, self.call)
        for caller in callers_of(change, self.project, self.call) if file else ():
            is_named = file and any(each.line in lines for each in file.references(caller.name))
            uses = uses_of(change.path, caller, self.project, self.call) if is_named else ()
            if any(use.path == path and use.line in lines for use in uses):
                return f"in {title}, which reaches it through {caller.name}"
        return ""

    def _is_in_the_trace(self, change: Change, index: int) -> bool:
        """Whether the failing test's stack trace passes through the changed definition.

        Test runners print the test's own frame either first or last, so both sides of it are read.
        """
        places = self.runs[self.call]
        for side in (places[index + 1 :], places[:index][::-1]):
            for frame in takewhile(lambda each: not is_test(each.path), side):
                file = self.project.source(frame.path, self.call)
                if file and frame.path == change.path and change.holds(file, frame.line):
                    return True
        return False

    def _failed_before(self, use: StrandedUse, file: SourceFile) -> bool:
        """Whether this place was already failing at the last run before the change."""
        run = self._run_before(use.change.call if use.is_harmful else use.change.last_call)
        then, title = self.project.source(use.path, run), _function_around(file, use.line)[1]
        lines = (place.line for place in self.runs.get(run, ()) if place.path == use.path)
        if then and use.is_harmful:
            return any(then.lines[line - 1] == file.lines[use.line - 1] for line in lines)
        return any(_function_around(then, line)[1] == title for line in lines if then)

    def _run_before(self, call: int) -> int:
        return max(
            (run for run in self.runs if self.turn_start <= run < call), default=self.turn_start
        )

    def _is_stale_string(self, change: Change, file: SourceFile, line: int) -> bool:
        """As when a test patches a function by its dotted name."""
        uses = UseFinder(change, self.project, self.call).within(file)
        strings = (use for use in uses if use.reference.form is ReferenceForm.STRING)
        return any(use.line == line and use.is_certain for use in strings)

    def _was_there(self, file: SourceFile, code: str, before: int) -> bool:
        then = self.project.source(file.path, before)
        return then is not None and then.has_code(code)

    def _uses(self, change: Change, file: SourceFile, first: int, last: int) -> list[Use]:
        uses = UseFinder(change, self.project, self.call).within(file)
        return [use for use in uses if use.reference.is_code and first <= use.line <= last]


def _may_rewrite(call: AuditedCall, change: Change) -> bool:
    """Whether the call ran a script on the name, whose edits we may not be able to follow."""
    return bool(_SCRIPT.search(call.other_work)) and _has_word(call.command, change)


def _function_around(file: SourceFile, line: int) -> tuple[int, str]:
    """Its first line and its name. A line that is in no function stands for itself."""
    around = file.definition_around(line)
    if around and around.kind is DefinitionKind.FUNCTION:
        return around.line, around.name
    openings = (n for n in range(line, 0, -1) if _OPENS_A_TEST.match(file.lines[n - 1]))
    first = next(openings, None)
    return (first, f"the test at line {first}") if first else (line, "that line")


def _has_word(text: str, change: Change, file: SourceFile | None = None) -> bool:
    """Whether text has a changed name, or an alias by which `file` imports it."""
    word = word_for(change)
    return any(_has(text, each) for each in (word, *(file.aliases(word) if file else ())))


def _has(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))
