"""The indexed files at one moment: segments, less the versions that are gone."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from grepglass.search.scope.file_roles import FileRole
from grepglass.search.semantic.bm25 import Bm25, FileField, SegmentedField
from grepglass.search.semantic.mentions import Mentions
from grepglass.search.semantic.postings import Floats, Integers, Mask
from grepglass.search.semantic.priors import Priors
from grepglass.search.semantic.relations import FileRelations
from grepglass.search.semantic.segment import Segment, Stamp


class Corpus:
    """Numbers the files and passages of all segments, so that a query's scores are arrays."""

    def __init__(self, segments: Sequence[Segment], stamps: Mapping[str, Stamp]) -> None:
        self.segments = segments
        self.entries = [entry for segment in segments for entry in segment.entries]
        self.numbers = {
            entry.path: number
            for number, entry in enumerate(self.entries)
            if stamps.get(entry.path) == entry.stamp
        }
        """The current version of each file, whether it was indexed or skipped."""
        sizes = np.array([entry.passages for entry in self.entries], dtype=np.int64)
        self.live: Mask = np.zeros(len(sizes), dtype=bool)
        self.live[list(self.numbers.values())] = True
        self.live &= sizes > 0
        self.file_count = int(self.live.sum())
        self.is_test: Mask = np.array([e.role == FileRole.TEST for e in self.entries], dtype=bool)
        self.firsts: Integers = np.concatenate([[0], np.cumsum(sizes)])
        self.owners: Integers = np.repeat(np.arange(len(sizes)), sizes)

        text = SegmentedField([segment.text for segment in segments], self.live[self.owners])
        names = SegmentedField([segment.names for segment in segments], text.live)
        self.passage_text = Bm25(text)
        self.passage_names = Bm25(names)
        self.text_by_file = FileField(text, self.owners, self.live)
        self.file_text = Bm25(self.text_by_file)
        self.file_names = FileField(names, self.owners, self.live)
        self.paths = Bm25(SegmentedField([segment.paths for segment in segments], self.live))
        self.titles = SegmentedField([segment.titles for segment in segments], self.live)

    @cached_property
    def priors(self) -> Priors:
        return Priors(self.entries, self.live, self.file_names.lengths)

    @cached_property
    def relations(self) -> FileRelations:
        return FileRelations([entry.name for entry in self.entries], self.live, self.is_test)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions({int(file): self.entries[file].name for file in np.flatnonzero(self.live)})

    @cached_property
    def alphabetical(self) -> Integers:
        """The files in order of path, which settles ties the same way after any edits."""
        paths = [entry.path for entry in self.entries]
        return np.array(sorted(range(len(paths)), key=paths.__getitem__), dtype=np.int64)

    def passages_of(self, file: int) -> slice:
        return slice(self.firsts[file], self.firsts[file + 1])

    def best_of_each_file(self, passage_scores: Floats) -> Floats:
        """Each file's best score. It is NaN only where all of the file's are."""
        best = np.zeros(len(self.entries), dtype=passage_scores.dtype)
        filled = np.flatnonzero(np.diff(self.firsts))
        best[filled] = np.fmax.reduceat(passage_scores, self.firsts[filled])
        return best
