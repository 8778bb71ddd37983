"""What the agent did around a call that failed or was empty."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grepglass.search.logs.edits import ApplyPatch, ReplaceText
from grepglass.search.model import Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.roots import is_under
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.findings.timeline import Timeline

_SOON = 8
"""A retry comes within this many calls."""
_AT_ONCE = 2
"""If the first try may have been meant as it was, a retry comes within this many searches."""
_REMOVES = re.compile(r"\b(?:rm|mv|sed|perl)\b")


@dataclass(frozen=True)
class Retries:
    """The later calls of the same agent and turn that got what `call` did not."""

    call: AuditedCall
    timeline: Timeline

    @cached_property
    def all(self) -> Sequence[AuditedCall]:
        """The calls that looked for the same thing, and found something."""
        return [later for later in self._fruitful if _is_about_the_same(later, self.call)]

    @property
    def first(self) -> AuditedCall | None:
        return self.all[0] if self.all else None

    @cached_property
    def immediate(self) -> Sequence[AuditedCall]:
        searches = [later for later in self._fruitful if later.kind in SEARCHES]
        return [later for later in searches[:_AT_ONCE] if later in self.all]

    def first_to_show(self, row: Row, *, at_once: bool = False) -> AuditedCall | None:
        calls = self.immediate if at_once else self._fruitful
        return next((later for later in calls if shows(later, row)), None)

    def with_a_similar_path(self) -> AuditedCall | None:
        """A call that reached another file or folder with the same name, less its extension."""
        stems = {stem_of(path) for path in self.call.paths} - {""}
        for later in self._fruitful:
            others = {*later.paths, *later.shown.paths} - set(self.call.paths)
            if not stems.isdisjoint(map(stem_of, others)):
                return later
        return None

    def from_the_root(self) -> AuditedCall | None:
        """A call that reached the same relative path, but from the session's folder."""
        typed = self.call.request.paths if self.call.has_drifted else ()
        for later in self._fruitful if typed else ():
            reached = (*later.paths, *later.shown.paths)
            if any(is_under(path, os.path.normpath(own)) for own in typed for path in reached):
                return later
        return None

    @cached_property
    def was_meant(self) -> bool:
        """Whether the agent took "nothing" for an answer, or was checking its own removal."""
        call = self.call
        conclusions = self.timeline.conclusions_from(call)
        if call.request.line_filters or any(each.after == call.number for each in conclusions):
            return True
        earlier = self.timeline.before(call) if call.kind is ToolKind.GREP else ()
        return any(map(self._is_checked_by_call, earlier))

    @property
    def is_created_next(self) -> bool:
        """Whether the agent went on to write a file that the call found missing."""
        edited = (
            later.name_of(path)
            for later in self.timeline.after(self.call)
            for path in later.logged.edited
        )
        return not set(edited).isdisjoint(self.call.paths)

    def _is_checked_by_call(self, earlier: AuditedCall) -> bool:
        """Whether `earlier` edited a file that the call names, or removed what it looks for."""
        if not set(map(earlier.name_of, earlier.logged.edited)).isdisjoint(self.call.paths):
            return True
        branches = [names for names in self.call.request.alternatives if names]
        return any(
            all(name in old for name in names) and not all(name in new for name in names)
            for old, new in _replacements(earlier)
            for names in branches
        )

    @cached_property
    def _fruitful(self) -> Sequence[AuditedCall]:
        """The next calls that found something, until the agent itself writes what it sought."""
        calls = []
        for later in self.timeline.own_after(self.call, _SOON):
            if later.logged.edited and self._is_written_by(later):
                break
            if later.kind and not later.found_nothing:
                calls.append(later)
        return calls

    def _is_written_by(self, edit: AuditedCall) -> bool:
        paths = map(edit.name_of, edit.logged.edited)
        if self.call.kind is not ToolKind.GREP and not set(paths).isdisjoint(self.call.paths):
            return True
        return any(name in edit.typed for name in self.call.request.names)


def shows(call: AuditedCall, row: Row) -> bool:
    """Whether a call showed the row, its file's name alone, or the folder that a listing missed."""
    if not call.kind:
        return False
    text = row.text.strip()
    if not text and os.path.dirname(row.path) in call.shown.paths:
        return True
    shown = call.shown.rows_in(row.path) if call.may_show(row.path) else ()
    lists_names = call.kind is not ToolKind.READ
    return any(text in own.text or (lists_names and not own.text) for own in shown)


def stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower().strip(".*'\"")


def _is_about_the_same(later: AuditedCall, call: AuditedCall) -> bool:
    if call.kind is ToolKind.READ:
        return not set(later.paths).isdisjoint(call.paths)
    own, other = call.request, later.request
    if own.pattern and own.pattern == other.pattern:
        return True
    # A retry often shortens a name, or lengthens it.
    return any(a.startswith(b) or b.startswith(a) for a in own.terms for b in other.terms)


def _replacements(call: AuditedCall) -> Iterator[tuple[str, str]]:
    """The texts that a call took out of files, each with what it put in their place."""
    for edit in call.logged.edits:
        if isinstance(edit, ReplaceText):
            yield edit.old, edit.new
        elif isinstance(edit, ApplyPatch):
            lines = edit.text.split("\n")
            removed = (line for line in lines if line.startswith(("-", "*** Delete")))
            yield "\n".join(removed), "\n".join(line for line in lines if line.startswith("+"))
    if _REMOVES.search(call.other_work) and not call.logged.edits:
        yield call.other_work, ""
