"""BM25 over the postings of several segments."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Protocol

import numpy as np
from rank_bm25 import BM25Plus

from grepglass.search.semantic.postings import (
    Floats,
    Hits,
    Integers,
    Mask,
    Postings,
    joined,
    term_keys,
)

_K1 = 1.5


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
        return self.by_file(self._passages.lookup(terms))

    def by_file(self, hits: Hits) -> Hits:
        """Add up the hits in each file's passages."""
        files = self._owners[hits.units]
        runs = np.flatnonzero(np.diff(files, prepend=-1) | np.diff(hits.terms, prepend=-1))
        return Hits(hits.terms[runs], files[runs], np.add.reduceat(hits.counts, runs))


class Bm25:
    """BM25 for a large index. It visits only the units that hold a term of the query.

    Its scores equal those of rank-bm25's `BM25Okapi`, but for the IDF, which is Lucene's. The
    stock IDF turns negative for a word that is in over half of a small tree's files.
    """

    def __init__(self, field: Field) -> None:
        self.field = field
        self.unit_count = int(field.live.sum())
        self._mean_length = max(int(field.lengths[field.live].sum()), 1) / max(self.unit_count, 1)

    def scores(self, query: Mapping[str, float], b: float = 0.75) -> Floats:
        """Score every unit. `query` has a weight for each of its terms.

        `b`, from 0 to 1, is how much a unit's length counts against it.
        """
        return self.scores_of(self.field.lookup(query), query, b)

    def scores_of(self, hits: Hits, query: Mapping[str, float], b: float = 0.75) -> Floats:
        """As `scores`, for a caller that has looked the query's terms up already."""
        lengths = self.field.lengths
        holders = np.bincount(hits.terms, minlength=len(query))
        worth = np.array(list(query.values())) * idf(holders, self.unit_count)
        damping = _K1 * (1 - b + b * lengths[hits.units] / self._mean_length)
        gains = worth[hits.terms] * hits.counts * (_K1 + 1) / (hits.counts + damping)
        return np.bincount(hits.units, gains, len(lengths)).astype(np.float64, copy=False)


def scores_within_file(hits: Hits, passages: slice) -> Floats:
    """Score one file's `passages` against each other. So few are a job for rank-bm25.

    Passages are all about as long, so each is given as just the query's terms that it has.
    """
    own = hits.where((hits.units >= passages.start) & (hits.units < passages.stop))
    documents: list[list[int]] = [[] for _ in range(passages.start, passages.stop)]
    if not own.terms.size:
        return np.zeros(len(documents))
    terms, indexes = own.terms.tolist(), (own.units - passages.start).tolist()
    for term, index, count in zip(terms, indexes, own.counts.tolist(), strict=True):
        documents[index] += [term] * count
    scores: Floats = BM25Plus(documents, k1=_K1, b=0, delta=0).get_scores(sorted(set(terms)))
    return scores


def idf(holders: Integers, unit_count: int) -> Floats:
    """Weigh terms by rarity. `holders` is how many units have each term."""
    return np.log1p((unit_count - holders + 0.5) / (holders + 0.5))
