"""BM25 over the postings of several segments."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Protocol

import numpy as np
from rank_bm25 import BM25Okapi

from grepglass.search.semantic.postings import (
    Floats,
    Hits,
    Integers,
    Mask,
    Postings,
    joined,
    term_keys,
)


class Field(Protocol):
    """One kind of text, such as paths, in units of which only the `live` ones still exist."""

    lengths: Integers
    live: Mask

    def lookup(self, terms: Iterable[str]) -> Hits: ...


class SegmentedField:
    """The units of each segment, numbered end to end."""

    def __init__(self, parts: Sequence[Postings], live: Mask) -> None:
        firsts = accumulate((len(part.lengths) for part in parts), initial=0)
        self._parts = list(zip(parts, firsts, strict=False))
        self.lengths: Integers = joined(part.lengths for part in parts)
        self.live = live

    def lookup(self, terms: Iterable[str]) -> Hits:
        keys = term_keys(terms)
        hits = Hits.join([part.lookup(keys, first) for part, first in self._parts])
        return hits.where(self.live[hits.units])


class FileField:
    """A field of passages, seen with each file's passages as one unit."""

    def __init__(self, passages: Field, owners: Integers, live: Mask) -> None:
        self._passages = passages
        self._owners = owners
        self.lengths: Integers = np.bincount(owners, passages.lengths, len(live)).astype(np.int64)
        self.live = live

    def lookup(self, terms: Iterable[str]) -> Hits:
        hits = self._passages.lookup(terms)
        files = self._owners[hits.units]
        runs = np.flatnonzero(np.diff(files, prepend=-1) | np.diff(hits.terms, prepend=-1))
        return Hits(hits.terms[runs], files[runs], np.add.reduceat(hits.counts, runs))


class Bm25(BM25Okapi):  # type: ignore[misc]  # rank-bm25 has no types.
    """rank-bm25's scorer, which here visits only the units that hold a term.

    The IDF is Lucene's: the stock one turns negative for a word in over half of a small tree.
    """

    def __init__(self, field: Field, b: float = 0.75) -> None:
        self.field = field
        self.k1, self.b = 1.5, b
        self.doc_len = field.lengths
        self.corpus_size = int(field.live.sum())
        self.avgdl = max(int(field.lengths[field.live].sum()), 1) / max(self.corpus_size, 1)

    def get_scores(self, query: Sequence[str] | Mapping[str, float]) -> Floats:
        """A score for each unit. `query` is its terms, or a weight for each."""
        weights = Counter(query)
        hits = self.field.lookup(weights)
        holders = np.bincount(hits.terms, minlength=len(weights))
        worth = np.array(list(weights.values())) * idf(holders, self.corpus_size)
        damping = self.k1 * (1 - self.b + self.b * self.doc_len[hits.units] / self.avgdl)
        gains = worth[hits.terms] * hits.counts * (self.k1 + 1) / (hits.counts + damping)
        return np.bincount(hits.units, gains, len(self.doc_len)).astype(np.float64, copy=False)


def idf(holders: Integers, corpus_size: int) -> Floats:
    return np.log1p((corpus_size - holders + 0.5) / (holders + 0.5))
