"""Finds the lines that an entry showed or wrote, in any version of their file.

Numbered lines are first found in the file as it was at their call, and then followed through the
edits since. So a line keeps its state when it moves, and loses it when its text changes.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from more_itertools import consecutive_groups

from grepglass.search.sessions.context.alignment import TELLING_LENGTH, LineAligner, Run, bare_lines
from grepglass.search.sessions.context.entries import Entry
from grepglass.search.sessions.context.excerpts import Excerpt
from grepglass.search.sessions.context.loose_lines import Division, divided
from grepglass.search.sessions.trees.files import SessionTree
from grepglass.search.sessions.trees.logged_lines import Quoting, is_masked, shows_line

_VERSIONS_KEPT = 2048
_WORD = re.compile(r"\w+")
_COLUMN = re.compile(r"^\d+:\s*")


class Span(NamedTuple):
    """Consecutive lines of a file, from 1."""

    first: int
    last: int
    shown_as: int | None = None
    """The number that the first had in the reply, if the reply gave one."""


class _Caches:
    def __init__(self) -> None:
        self.aligner = lru_cache(_VERSIONS_KEPT)(_aligner_for)
        self.shared = lru_cache(_VERSIONS_KEPT)(LineAligner.shared_with)
        self.divided = lru_cache(_VERSIONS_KEPT)(divided)


class Placer:
    """Places text in the files of one tree. With no tree, it goes by the text alone."""

    def __init__(self, tree: SessionTree | None, earlier: "Placer | None" = None) -> None:
        """The caches go by the files' texts, so those of `earlier` hold for any tree."""
        self._tree = tree
        self._caches: _Caches = earlier._caches if earlier else _Caches()
        self._shared, self.divided = self._caches.shared, self._caches.divided
        self.version = lru_cache(_VERSIONS_KEPT * 8)(self._version)

    def aligner_of(self, lines: Sequence[str]) -> LineAligner:
        return self._caches.aligner("".join(f"{line}\n" for line in lines))

    def _version(self, path: str, before: int | None) -> LineAligner | None:
        text = self._tree.text_of(path, before) if self._tree else None
        return None if text is None else self._caches.aligner(text)

    def shown(
        self, entry: Entry, excerpts: Sequence[Excerpt], path: str, file: LineAligner
    ) -> list[Span]:
        """The lines of `file` that an entry holds. The file was at `path` then."""
        is_numbered = any(excerpt.first for excerpt in excerpts)
        then = self.version(path, entry.call.number) if entry.call and is_numbered else None
        return [span for each in excerpts for span in self._excerpt(each, then, file)]

    def loosely_shown(self, division: Division, path: str, file: LineAligner) -> Iterator[Span]:
        """The lines of `file` among an entry's loose ones. The file was at `path` then."""
        then, runs = division.placed.get(path) or (file, division.rest.runs_in(file))
        return self._followed(runs, then, file, None)

    def written(self, arguments: Entry, path: str, file: LineAligner, source: str) -> list[Span]:
        """The lines of `file` that a call wrote. The file was at `source` before the call.

        Those are the lines that are new after an edit. After a command, each of a new line's words
        must have been typed, or stood in a line that it replaced. So `sed` writes, and `cp` not.
        A command wrote nothing unless that holds for most of the new lines.
        """
        if not ((call := arguments.call) and (after := self.version(path, call.number + 1))):
            return []
        earlier = self.version(source, call.number) or LineAligner([])
        kept = self._shared(earlier, after)
        new = list(_others(len(after.lines), [(run.start, run.size) for run in kept]))
        if not call.logged.edits:
            old = _others(len(earlier.lines), [(run.quoted, run.size) for run in kept])
            words = {index: _WORD.findall(after.lines[index]) for index in new}
            replaced = _WORD.findall("\n".join(earlier.lines[index] for index in old))
            fresh = {word for own in words.values() for word in own}.difference(replaced)
            untyped = {word for word in fresh if word not in arguments.text}
            new = [index for index in new if untyped.isdisjoint(words[index])]
            if sum(bool(words[index]) for index in new) * 2 <= sum(map(bool, words.values())):
                return []
        groups = (list(group) for group in consecutive_groups(new))
        return list(self._followed([Run(0, g[0], len(g)) for g in groups], after, file, None))

    def moved(self, line: int, then: LineAligner, file: LineAligner) -> int | None:
        """Where a line of an earlier version is in `file`, if it is still there."""
        spans = self._followed([Run(0, line - 1, 1)], then, file, None)
        return next((span.first for span in spans), None)

    def _excerpt(
        self, excerpt: Excerpt, then: LineAligner | None, file: LineAligner
    ) -> Iterator[Span]:
        first = excerpt.first
        if first and excerpt.last:
            passage = Run(0, first - 1, min(excerpt.last, len((then or file).lines)) - first + 1)
            return self._followed([passage], then or file, file, first)
        if first and then and (runs := _runs_in_place(excerpt, then)):
            return self._followed(runs, then, file, first)
        if not (first and (runs := _runs_in_place(excerpt, file))):
            texts = excerpt.texts if first else [t for t in excerpt.texts if t in file.places]
            runs = file.runs(texts, (first or 1) - 1, is_sure=excerpt.is_sure)
        return self._followed(runs, file, file, first if excerpt.is_sure else None)

    def _followed(
        self, runs: Sequence[Run], then: LineAligner, file: LineAligner, first: int | None
    ) -> Iterator[Span]:
        """Carry runs of one version over to another. `first` numbers the quotation."""
        shared = [Run(0, 0, len(file.lines))] if then is file else self._shared(then, file)
        for run in runs:
            for kept in shared:
                start = max(run.start, kept.quoted)
                end = min(run.start + run.size, kept.quoted + kept.size)
                if start < end:
                    shift = kept.start - kept.quoted
                    shown_as = first and first + run.quoted + start - run.start
                    yield Span(start + shift + 1, end + shift, shown_as)


def _aligner_for(text: str) -> LineAligner:
    return LineAligner(bare_lines(text) if text else [])


def _runs_in_place(excerpt: Excerpt, file: LineAligner) -> list[Run]:
    """The whole excerpt as one run, if the file has each of its lines at its number."""
    start, texts = (excerpt.first or 1) - 1, excerpt.texts
    lines = file.lines[start : start + len(texts)]
    if lines != texts and (any(texts[len(lines) :]) or not all(map(_shows, texts, lines))):
        return []
    return [Run(0, start, len(lines))] if lines else []


def _shows(text: str, line: str) -> bool:
    quoting = Quoting.PART if len(text) >= TELLING_LENGTH else Quoting.WHOLE
    return shows_line(_COLUMN.sub("", text), line, quoting) or is_masked(text) or text == line


def _others(count: int, taken: Sequence[tuple[int, int]]) -> Iterator[int]:
    """The indexes below `count` that lie in no stretch, given as a start and a size."""
    index = 0
    for start, size in [*sorted(taken), (count, 0)]:
        yield from range(index, start)
        index = start + size
