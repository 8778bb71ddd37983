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
    """The files at one moment, and the index of them."""

    scan: Scan
    corpus: Corpus

    @cached_property
    def not_indexed(self) -> dict[str, str]:
        """The cause for each file that cannot be ranked."""
        entries = (self.corpus.entries[number] for number in self.corpus.numbers.values())
        causes = {path: exclusion.cause.value for path, exclusion in self.scan.left_out.items()}
        return causes | {entry.path: entry.skipped for entry in entries if entry.skipped}

    @cached_property
    def skipped(self) -> Counter[str]:
        return Counter(self.not_indexed.values()) + self.scan.unlisted

    def skipped_under(self, folder: str) -> Counter[str]:
        return Counter(cause for path, cause in self.not_indexed.items() if is_under(path, folder))


class KeywordIndex:
    """The keyword index of some roots. Threads may share it.

    Changed files go into a new segment, and their old versions are masked.
    """

    def __init__(self, roots: Roots, store: Store) -> None:
        self._roots, self._store = roots, store
        self._lock = threading.Lock()
        self._segments: dict[str, Segment] = {}
        self._walked_at = self._reusable_until = 0.0
        self.snapshot: Snapshot | None = None

    def recent(self) -> Snapshot | None:
        """Return the last snapshot of a large tree, if it is under a second old."""
        return self.snapshot if time.monotonic() < self._reusable_until else None

    def refresh(
        self, cancel: CancelToken, progress: Progress | None = None, reindex: Collection[str] = ()
    ) -> Snapshot:
        """Index the new and changed files, and those in `reindex` even if they look unchanged."""
        with self._locked(cancel):
            found = self._scan(cancel)
            if reindex or self.snapshot is None or found.stamps != self.snapshot.scan.stamps:
                self.snapshot = Snapshot(found, self._update(found, reindex, cancel, progress))
            elif found is not self.snapshot.scan:
                self.snapshot = Snapshot(found, self.snapshot.corpus)
            self._reusable_until = time.monotonic() + (_BURST_SECONDS if found.is_large else 0)
            return self.snapshot

    def _scan(self, cancel: CancelToken) -> Scan:
        last = self.snapshot and self.snapshot.scan
        is_recent = time.monotonic() - self._walked_at < _WALK_EVERY_SECONDS
        if last and last.is_large and is_recent and last.is_unchanged(cancel):
            return last
        found = scan(self._roots, cancel)
        self._walked_at = time.monotonic()
        return found

    def _update(
        self, found: Scan, reindex: Collection[str], cancel: CancelToken, progress: Progress | None
    ) -> Corpus:
        self._store.read_new(_KIND, self._load_segment)
        segment_of = self._current_segments(found)
        stale = self._stale_segments(Counter(segment_of.values()))
        pending = sorted(
            p for p in found.stamps if p not in segment_of or segment_of[p] in stale or p in reindex
        )
        builder = SegmentBuilder()
        for done, path in enumerate(pending, start=1):
            cancel.check()
            add_file(builder, self._roots, path, found.stamps[path])
            if builder.full or done == len(pending):
                self._save_segment(builder.finish())
                builder = SegmentBuilder()
            if progress:
                progress(done, len(pending))
        self._store.delete(_KIND, stale)
        self._segments = {key: self._segments[key] for key in sorted(self._segments.keys() - stale)}
        return Corpus(list(self._segments.values()), found.stamps)

    def _current_segments(self, found: Scan) -> dict[str, str]:
        """Map each file to the newest segment that has its current version."""
        return {
            entry.path: key
            for key in sorted(self._segments)
            for entry in self._segments[key].entries
            if found.stamps.get(entry.path) == entry.stamp
        }

    def _stale_segments(self, files_held: Counter[str]) -> set[str]:
        """Choose the segments to rebuild.

        A segment is rebuilt when over half of its files have changed. The small segments are
        merged once there are many of them.
        """
        segments = self._segments.items()
        stale = {key for key, segment in segments if 2 * files_held[key] < len(segment.entries)}
        small = {key for key, each in segments if len(each.text.lengths) < _SMALL_SEGMENT_PASSAGES}
        return stale | small if len(small) > _MOST_SMALL_SEGMENTS else stale

    def _load_segment(self, key: str, data: bytes) -> None:
        if key not in self._segments:
            self._segments[key] = Segment.from_bytes(data)

    def _save_segment(self, segment: Segment) -> None:
        # Keys sort by age, so that all processes agree on which of two copies is newer.
        key = f"{time.time_ns():020}-{os.urandom(4).hex()}"
        self._segments[key] = segment
        self._store.save(_KIND, {key: segment.to_bytes()})

    @contextmanager
    def _locked(self, cancel: CancelToken) -> Iterator[None]:
        while not self._lock.acquire(timeout=_LOCK_POLL_SECONDS):
            cancel.check()
        try:
            yield
        finally:
            self._lock.release()
