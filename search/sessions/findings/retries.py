"""What the agent did around a call that failed or was empty."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from grepglass.search.model import Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.file_roles import is_by_product
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.changes.turns import Turn

_SOON = 8
"""A retry comes within this many calls."""
_PROMPTLY = 2
"""If the first try may have been meant, its retry is among this many fruitful searches."""


@dataclass(frozen=True)
class Retries:
    """The calls around a fruitless one. Equal values give the same diagnosis."""

    call: AuditedCall
    later: tuple[AuditedCall, ...]
    """The next calls of the same agent and turn."""
    earlier: tuple[AuditedCall, ...]

    @classmethod
    def of(cls, call: AuditedCall, turn: Turn) -> Self:
        own = [each for each in turn.calls if each.logged.subagent == call.logged.subagent]
        index = own.index(call)
        return cls(call, tuple(own[index + 1 : index + 1 + _SOON]), tuple(own[:index]))

    @cached_property
    def results(self) -> Sequence[tuple[AuditedCall, Row]]:
        """Each later call that showed something which this one was after, with the best of it."""
        return [(later, row) for later in self._fruitful for row in self._best_of(later)]

    def is_prompt(self, retry: AuditedCall) -> bool:
        searches = [each for each in self._fruitful if each.kind in SEARCHES]
        return sum(each.number < retry.number for each in searches) < _PROMPTLY

    @cached_property
    def is_a_check(self) -> bool:
        """Whether the agent hoped to find nothing: it filtered lines, or had just edited them."""
        request = self.call.request
        for edit in (each for each in self.earlier if each.logged.edited):
            if not _edited_by(edit).isdisjoint(self.call.paths):
                return True
        return bool(request.line_filters)

    @property
    def creates_it(self) -> bool:
        return any(not _edited_by(later).isdisjoint(self.call.paths) for later in self.later)

    @cached_property
    def _fruitful(self) -> Sequence[AuditedCall]:
        """The next calls that found something, until the agent itself writes what it sought."""
        calls = []
        for later in self.later:
            is_named = any(name in later.other_work for name in self.call.request.names)
            if later.logged.edited and (is_named or _edited_by(later) & set(self.call.paths)):
                break
            if later.kind and not later.found_nothing:
                calls.append(later)
        return calls

    def _best_of(self, later: AuditedCall) -> Iterator[Row]:
        whole = [Row(path, text=later.text) for path in later.paths]
        is_one_file = later.kind is ToolKind.READ and not later.command and len(whole) == 1
        # A file's lines are parsed only if a grep was after some of them.
        if is_one_file and not (
            self.call.kind is ToolKind.GREP and self._is_after(whole[0], later)
        ):
            rows: Sequence[Row] = whole
        else:
            rows = later.rows if later.rows is not None else [Row(path) for path in later.paths]
        wanted = [row for row in rows if not row.context and self._is_after(row, later)]
        request = self.call.request
        if wanted := [row for row in wanted if not request.leaves_out(row)]:
            best = min(wanted, key=lambda r: (not request.may_match(r.text), is_by_product(r.path)))
            yield best if self.call.kind is ToolKind.GREP else Row(best.path)

    def _is_after(self, row: Row, later: AuditedCall) -> bool:
        request = self.call.request
        if self.call.kind is not ToolKind.GREP:
            is_named = _stem(request.pattern) or (self.call.is_empty and not request.pattern)
            typed = [request.pattern] if is_named else self.call.paths
            # A pattern may be part of a name, but a path stands for a whole one.
            names = list(map(_stem, row.path.split("/")))
            stems = filter(None, map(_stem, typed))
            if is_named:
                return any(stem in name for stem in stems for name in names)
            return any(
                stem in (names[-1:] if self.call.kind is ToolKind.READ else names) for stem in stems
            )
        if later.kind is not ToolKind.GREP and not (
            self.call.covers(row.path) or self.call.has_drifted
        ):
            return False
        if later.kind is ToolKind.GREP and later.request.pattern == request.pattern:
            return True
        # A search that lists only files vouches for its own pattern.
        text = (row.text or (later.request.pattern if later.kind is ToolKind.GREP else "")).lower()
        is_loosened = later.kind is ToolKind.GREP and later.request.terms <= request.terms
        branches = [later.request.terms] if is_loosened else request.alternatives
        return any(names and all(n.lower() in text for n in names) for names in branches)


def _edited_by(call: AuditedCall) -> set[str]:
    return set(map(call.name_of, call.logged.edited))


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower().strip(".*'\"")
