"""The sources that search an area: for matching lines, and for files."""

import math
import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse, groupby, islice, repeat

from grepglass.search.backends.matcher import (
    MatchCounts,
    MatchedLine,
    Matcher,
    Pattern,
    PatternError,
)
from grepglass.search.backends.narrowing import NarrowingSearch
from grepglass.search.backends.runner import Runner
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Backend, Cause, Failure, Row, Rule, Span, Unit
from grepglass.search.pipeline.order import path_key
from grepglass.search.pipeline.source import Drop, Hit, Slice, Source, ranges_by_file, without
from grepglass.search.scope.area import Exclusion, Links
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.text import file_status, line_text
from grepglass.search.scope.walk import LINK_OUTSIDE_ROOTS, UNREADABLE

_UNEXPLAINED = Exclusion(Cause.ERROR, Rule("the backend skipped it; no rule that we know says why"))
_CHANGED = Rule("the file changed or vanished during the search")
_FILES_A_FETCH = 400
_MOST_LINES_SHARED = 1000
_FILES_QUICK_TO_SORT = 5000


class AreaSearch(Source):
    """Runs a backend over an area, and counts what it found there and what it skipped.

    `status` and `stderr` are the program's own, for harnesses that pass them on.
    """

    def __init__(
        self, matcher: Matcher, backend: Backend, inventory: FileInventory, runner: Runner
    ) -> None:
        super().__init__(inventory.roots, backend)
        self.matcher, self.inventory, self._runner = matcher, inventory, runner
        self.status, self.stderr = 0, ""
        self.counts: Mapping[str, int] = {}
        """Every file that the backend reached; for a grep, with its matching lines."""
        self._find_unread: Callable[[], Sequence[str]] | None = None
        self._check_paths()
        try:
            found = self._search()
        except PatternError as error:
            self.status, self.stderr, self.countable = error.status, error.stderr, False
            self.failure = Failure(error.kind, error.message)
            return
        self.counts, self.stderr, self._find_unread = found.counts, found.stderr, found.unread
        self.reached = found.nonzero
        if found.status > 1 or self.failure:
            self.status = 2
        elif not self.reached:
            self.status = 1
        self.skipped = inventory.skipped

    @property
    def total_is_exact(self) -> bool:
        follows_links = self.inventory.area.scope.links is not Links.NONE
        return super().total_is_exact and not (follows_links and self.skipped[LINK_OUTSIDE_ROOTS])

    def row(self, hit: Hit) -> Row:
        if self.unit is Unit.LINE:
            return super().row(hit)
        shown, is_folder = self.roots.display(hit.path), hit.path in self.inventory.folders
        try:
            status = os.lstat(hit.path)
            if stat.S_ISLNK(status.st_mode) and self.roots.contains(hit.path):
                status = os.stat(hit.path)
        except OSError:
            return Row(shown, folder=is_folder)
        size = None if is_folder else status.st_size
        return Row(shown, folder=is_folder, size=size, modified=status.st_mtime)

    def fetch(self, slices: Sequence[Slice], cancel: CancelToken) -> Iterator[Hit]:
        return (Hit(self, path) for path, _, _ in slices)

    def counted_as(self, path: str) -> str:
        entry = self.inventory.counted_as(path)
        # A listing is about names, so a link with another name is not the same result.
        is_renamed = os.path.basename(entry) != os.path.basename(path)
        return path if is_renamed and not isinstance(self, LineSearch) else entry

    def _search(self) -> MatchCounts:
        return self.matcher.list_files(self.inventory, self._runner)

    def _unread(self) -> Sequence[str]:
        """The entries that the call asks about, but that the backend did not reach."""
        if self._find_unread:
            return self._find_unread()
        return list(filterfalse(self.counts.__contains__, self.inventory.entries))

    def out_of_scope(self) -> Iterable[Drop]:
        return self._drops_by_exclusion(dict.fromkeys(self._unread(), 1))

    def _drops_by_exclusion(self, counts: Mapping[str, int]) -> Iterator[Drop]:
        groups: dict[Exclusion, list[Slice]] = {}
        for exclusion, paths in self.inventory.by_exclusion(self.in_path_order(counts)):
            if exclusion:
                slices = zip(paths, repeat(0), map(counts.__getitem__, paths))
                groups.setdefault(exclusion, []).extend(slices)
                continue
            for path in self.inventory.cancellable(paths):
                groups.setdefault(self._backend_exclusion(path), []).append((path, 0, counts[path]))
        return (Drop(cause, rule, slices) for (cause, rule), slices in groups.items())

    def _backend_exclusion(self, path: str) -> Exclusion:
        """Why the backend skipped a file that our rules put in scope."""
        return _UNEXPLAINED

    def _check_paths(self) -> None:
        """Record a missing path as the failure. Refuse a FIFO, which would hang the program."""
        found = 0
        for typed, top in self.inventory.tops.items():
            try:
                file_status(top, typed)
                if not os.access(top, os.R_OK):
                    raise GrepglassError(ErrorKind.UNREADABLE, f"{typed}: permission denied")
                found += 1
            except GrepglassError as error:
                if error.kind is ErrorKind.NOT_A_FILE:
                    raise
                self.failure = self.failure or Failure(error.kind, error.message)
        self.countable = found > 0

    def in_path_order(self, paths: Collection[str]) -> list[str]:
        """Sort these files. If they are many, they are picked from a sorted list that is kept."""
        inventory = self.inventory
        if len(paths) > _FILES_QUICK_TO_SORT and inventory.is_unchanged_since_last_call:
            everything = inventory.cached("sorted", lambda: sorted(inventory.entries, key=path_key))
            picked = list(filter(paths.__contains__, everything))
            if len(picked) == len(paths):
                return picked
        return sorted(paths, key=path_key)

    def in_walk_order(self) -> list[str]:
        """The files with results, as the system lists them. Any that our walk left out are last."""
        walked = filter(self.reached.__contains__, self.inventory.entries)
        return list(dict.fromkeys([*walked, *self.reached]))


class FileList(AreaSearch):
    """A listing, in which each file is one result."""

    unit = Unit.FILE


class LineSearch(AreaSearch):
    """A grep. Where its unit is the file, `counts` still has each file's matching lines."""

    def __init__(
        self,
        matcher: Matcher,
        backend: Backend,
        inventory: FileInventory,
        runner: Runner,
        pattern: Pattern,
        unit: Unit,
    ) -> None:
        self.pattern, self.unit = pattern, unit
        self.cut_short: frozenset[str] = frozenset()
        """The files that turned out binary after the backend had printed a match."""
        self._counter = NarrowingSearch(matcher, pattern, inventory, runner)
        super().__init__(matcher, backend, inventory, runner)
        held = matcher.withheld_files(pattern, self.reached, inventory, runner)
        for path, (cause, start, stop) in held:
            self.drop(cause, None, [(path, start, stop)])
        if unit is Unit.FILE:
            self.reached = dict.fromkeys(self.reached, 1)
            self.drops = [
                drop._replace(slices=[(path, 0, 1) for path, _, _ in drop.slices])
                for drop in self.drops
            ]
        elif self.reached:
            unprinted = matcher.withheld_lines(pattern, self.reached, inventory.area.scope, runner)
            for path, (cause, start, stop) in unprinted:
                self.drop(cause, None, [(path, start, stop)])

    def _search(self) -> MatchCounts:
        found = self._counter.count_area()
        self.cut_short = frozenset(path for path, rest in found.partial.items() if rest.start)
        for path, (cause, start, stop) in found.partial.items():
            if start < stop and (self.unit is Unit.LINE or not start):
                self.drop(cause, None, [(path, start, stop)])
        return found

    def out_of_scope(self) -> Iterable[Drop]:
        counts, unreadable = self._counter.count_unread(self._unread())
        if unreadable:
            self.skipped[UNREADABLE] += unreadable
        return self._drops_by_exclusion(
            dict.fromkeys(counts, 1) if self.unit is Unit.FILE else counts
        )

    def _backend_exclusion(self, path: str) -> Exclusion:
        cause = self.matcher.skip_cause(path, self.inventory.area.scope)
        return Exclusion(cause) if cause else _UNEXPLAINED

    def fetch(self, slices: Sequence[Slice], cancel: CancelToken) -> Iterator[Hit]:
        """Search again for these lines. Any that are gone are recorded in the ledger as errors."""
        if self.unit is Unit.FILE:
            yield from super().fetch(slices, cancel)
            return
        runner = self._runner if cancel is self._runner.cancel else self._runner.unlogged(cancel)
        for start in range(0, len(slices), _FILES_A_FETCH):
            batch, delivered = slices[start : start + _FILES_A_FETCH], []
            for hit in self._hits(ranges_by_file(batch), runner):
                delivered.append(hit.slice)
                if len(delivered) > _FILES_A_FETCH * 4:
                    merged = ranges_by_file(delivered).items()
                    delivered = [(path, *span) for path, spans in merged for span in spans]
                yield hit
            self.drop(Cause.ERROR, _CHANGED, without(batch, ranges_by_file(delivered)))

    def index_of(self, path: str, line: int, cancel: CancelToken) -> int | None:
        lines = self.matcher.lines(self.pattern, [path], self._runner.unlogged(cancel))
        for index, found in enumerate(lines):
            if found.number == line:
                return index if self.unit is Unit.LINE else 0
            if found.number > line:
                break
        return None

    def _hits(self, wanted: Mapping[str, Sequence[Span]], runner: Runner) -> Iterator[Hit]:
        paths = list(wanted)
        skip = min(wanted[paths[0]])[0]
        last = (paths[-1], max(wanted[paths[-1]])[1] - 1)
        for path, own in groupby(self._lines(paths, runner, skip), lambda line: line.path):
            ranges = wanted.get(path, ())
            for index, line in enumerate(own, skip if path == paths[0] else 0):
                for start, stop in ranges:
                    if start <= index < stop:
                        yield Hit(self, path, index, line.number, line.raw, spans_in_text(line))
                        break
                if (path, index) == last:
                    return

    def _lines(self, paths: list[str], runner: Runner, skip: int) -> Iterator[MatchedLine]:
        """The files' matching lines. Calls with one memo share them, if they are few."""
        counts = (self.reached.get(path, math.inf) for path in paths)
        if runner.memo is None or sum(counts) > _MOST_LINES_SHARED:
            return self.matcher.lines(self.pattern, paths, runner, skip)
        known: dict[str, list[MatchedLine]]
        known = runner.remembered(("lines", self.matcher, self.pattern), dict)
        if new := [path for path in paths if path not in known]:
            lines = groupby(self.matcher.lines(self.pattern, new, runner), lambda line: line.path)
            known |= {path: list(own) for path, own in lines}
        return islice((line for path in paths for line in known.get(path, ())), skip, None)


def spans_in_text(line: MatchedLine) -> tuple[Span, ...]:
    """A backend's byte offsets, as offsets into the decoded line."""
    raw, spans, is_ascii = line.raw, line.spans, line.raw.isascii()
    if is_ascii and spans and spans[-1][1] < len(raw) - 1:
        return tuple(spans)  # No match reaches the line's ending, and a byte is a character.
    width = len(line_text(raw))

    def in_characters(offset: int) -> int:
        return min(width, offset if is_ascii else len(raw[:offset].decode("utf-8", "replace")))

    return tuple((in_characters(start), in_characters(stop)) for start, stop in spans)
