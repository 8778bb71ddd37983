"""Keeps the keyword index in step with the files."""

import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from grepglass.search.cancel import CancelToken
from grepglass.search.scope.roots import Roots, is_under
from grepglass.search.semantic.corpus import Corpus
from grepglass.search.semantic.segment import Segment, SegmentBuilder
from grepglass.search.semantic.sources import Scan, add_file, scan
from grepglass.search.semantic.store import Store

Progress = Callable[[int, int], object]

_KIND = "segment"
_WALK_EVERY_SECONDS = 60
_BURST_SECONDS = 1
_SMALL_SEGMENT_PASSAGES = 1000
_MOST_SMALL_SEGMENTS = 8
_LOCK_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Snapshot:
    scan: Scan
    corpus: Corpus

    @cached_property
    def not_indexed(self) -> dict[str, str]:
        """The cause for each file that cannot be ranked."""
        entries = (self.corpus.entries[number] for number in self.corpus.numbers.values())
        causes = {path: verdict.cause.value for path, verdict in self.scan.left_out.items()}
        return causes | {entry.path: entry.skipped for entry in entries if entry.skipped}

    @cached_property
    def skipped(self) -> Counter[str]:
        return Counter(self.not_indexed.values()) + self.scan.unlisted

    def skipped_under(self, folder: str) -> Counter[str]:
        return Counter(cause for path, cause in self.not_indexed.items() if is_under(path, folder))


class Catalogue:
    """Changed files go into a new segment, and old versions are masked. Threads may share it."""

    def __init__(self, roots: Roots, store: Store) -> None:
        self._roots, self._store = roots, store
        self._lock = threading.Lock()
        self._segments: dict[str, Segment] = {}
        self._walked_at = self._trusted_until = 0.0
        self.snapshot: Snapshot | None = None

    def recent(self) -> Snapshot | None:
        """The last snapshot of a large tree, if so new that a burst of queries can share it."""
        return self.snapshot if time.monotonic() < self._trusted_until else None

    def refresh(
        self, cancel: CancelToken, progress: Progress | None = None, redo: Collection[str] = ()
    ) -> Snapshot:
        """Index what is new or changed, and the files to `redo` whatever their stamps say."""
        with self._exclusive(cancel):
            found = self._scanned(cancel)
            if redo or self.snapshot is None or found.stamps != self.snapshot.scan.stamps:
                self.snapshot = Snapshot(found, self._caught_up(found, redo, cancel, progress))
            elif found is not self.snapshot.scan:
                self.snapshot = Snapshot(found, self.snapshot.corpus)
            self._trusted_until = time.monotonic() + (_BURST_SECONDS if found.is_large else 0)
            return self.snapshot

    def _scanned(self, cancel: CancelToken) -> Scan:
        last = self.snapshot and self.snapshot.scan
        is_young = time.monotonic() - self._walked_at < _WALK_EVERY_SECONDS
        if last and last.is_large and is_young and last.still_holds(cancel):
            return last
        found = scan(self._roots, cancel)
        self._walked_at = time.monotonic()
        return found

    def _caught_up(
        self, found: Scan, redo: Collection[str], cancel: CancelToken, progress: Progress | None
    ) -> Corpus:
        self._store.read_new(_KIND, self._adopt)
        holders = self._holders(found)
        worn = self._worn_out(Counter(holders.values()))
        due = sorted(p for p in found.stamps if p not in holders or holders[p] in worn or p in redo)
        builder = SegmentBuilder()
        for done, path in enumerate(due, start=1):
            cancel.check()
            add_file(builder, self._roots, path, found.stamps[path])
            if builder.full or done == len(due):
                self._keep(builder.finish())
                builder = SegmentBuilder()
            if progress:
                progress(done, len(due))
        self._store.delete(_KIND, worn)
        self._segments = {key: self._segments[key] for key in sorted(self._segments.keys() - worn)}
        return Corpus(list(self._segments.values()), found.stamps)

    def _holders(self, found: Scan) -> dict[str, str]:
        """The newest segment with the current version of each file."""
        return {
            entry.path: key
            for key in sorted(self._segments)
            for entry in self._segments[key].entries
            if found.stamps.get(entry.path) == entry.stamp
        }

    def _worn_out(self, files_held: Counter[str]) -> set[str]:
        """Segments whose files should be indexed afresh: the half dead, and the many small."""
        segments = self._segments.items()
        worn = {key for key, segment in segments if 2 * files_held[key] < len(segment.entries)}
        small = {key for key, each in segments if len(each.text.lengths) < _SMALL_SEGMENT_PASSAGES}
        return worn | small if len(small) > _MOST_SMALL_SEGMENTS else worn

    def _adopt(self, key: str, data: bytes) -> None:
        if key not in self._segments:
            self._segments[key] = Segment.from_bytes(data)

    def _keep(self, segment: Segment) -> None:
        # Keys sort by age, so that all processes agree on which of two copies is the spare.
        key = f"{time.time_ns():020}-{os.urandom(4).hex()}"
        self._segments[key] = segment
        self._store.save(_KIND, {key: segment.to_bytes()})

    @contextmanager
    def _exclusive(self, cancel: CancelToken) -> Iterator[None]:
        while not self._lock.acquire(timeout=_LOCK_POLL_SECONDS):
            cancel.check()
        try:
            yield
        finally:
            self._lock.release()
