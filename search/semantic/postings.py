"""Inverted lists in numpy arrays: for each term, the passages or files that hold it."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_TERM_ID = np.dtype("I")
_UNIT_BITS = 32
_HASH_BASE = 0x9E3779B97F4A7C15  # It is odd, so its powers never wrap round to zero.


@dataclass(frozen=True, slots=True)
class Hits:
    """Parallel arrays: the query's term `terms[i]` occurs `counts[i]` times in `units[i]`."""

    terms: Integers
    units: Integers
    counts: Integers

    @classmethod
    def join(cls, parts: Sequence["Hits"]) -> "Hits":
        return cls(
            joined(part.terms for part in parts),
            joined(part.units for part in parts),
            joined(part.counts for part in parts),
        )

    def where(self, keep: Mask) -> "Hits":
        return Hits(self.terms[keep], self.units[keep], self.counts[keep])


@dataclass(frozen=True, slots=True)
class Postings:
    """For each term, the units (passages or files) that hold it. Terms are sorted hashes."""

    keys: Integers
    starts: Integers
    units: Integers
    counts: Integers
    lengths: Integers
    """How many terms each unit has."""

    def lookup(self, keys: Integers, first_unit: int) -> Hits:
        low = self.starts[np.searchsorted(self.keys, keys, "left")].astype(np.int64)
        sizes = self.starts[np.searchsorted(self.keys, keys, "right")].astype(np.int64) - low
        places, terms = _ranges(low, sizes), _owners(sizes)
        return Hits(terms, self.units[places].astype(np.int64) + first_unit, self.counts[places])


class PostingsBuilder:
    """Builds `Postings` from each unit's words. Each distinct word is analysed only once."""

    def __init__(self, analyse: Callable[[bytes], Iterable[str]]) -> None:
        self._vocabulary = _Vocabulary(analyse)
        self._term_ids: list[bytes] = []

    @property
    def distinct_words(self) -> int:
        return len(self._vocabulary)

    def add(self, words: Iterable[bytes]) -> None:
        self._term_ids.append(b"".join(map(self._vocabulary.__getitem__, words)))

    def finish(self) -> Postings:
        sizes = np.fromiter(map(len, self._term_ids), np.int64, len(self._term_ids))
        lengths = sizes // _TERM_ID.itemsize
        keys, places = np.unique(term_keys(self._vocabulary.terms), return_inverse=True)
        # A term and its unit share one integer, so that one sort groups and counts them.
        pairs = (places << _UNIT_BITS)[np.frombuffer(b"".join(self._term_ids), _TERM_ID)]
        pairs |= _owners(lengths)
        pairs, counts = np.unique(pairs, return_counts=True)
        starts = np.searchsorted(pairs, np.arange(len(keys) + 1) << _UNIT_BITS)
        units = pairs & ((1 << _UNIT_BITS) - 1)
        return Postings(keys, *map(_narrow, (starts, units, counts, lengths)))


class _Vocabulary(dict[bytes, bytes]):
    """Maps a word to its packed indexes in `terms`, so that a known word costs no Python call."""

    def __init__(self, analyse: Callable[[bytes], Iterable[str]]) -> None:
        self._analyse = analyse
        self.terms: list[str] = []

    def __missing__(self, word: bytes) -> bytes:
        first = len(self.terms)
        self.terms += self._analyse(word)
        packed = self[word] = array(_TERM_ID.char, range(first, len(self.terms))).tobytes()
        return packed


def term_keys(terms: Iterable[str]) -> Integers:
    """A polynomial hash of each term, all in one pass."""
    data = np.frombuffer("\n".join([*terms, ""]).encode(), np.uint8)
    sizes = np.diff(np.flatnonzero(data == ord("\n")), prepend=-1)
    powers = np.cumprod(np.full(sizes.max(initial=0), _HASH_BASE, np.uint64))
    addends = data * powers[_ranges(np.zeros_like(sizes), sizes)]
    return np.add.reduceat(addends, np.cumsum(sizes) - sizes)


def joined(arrays: Iterable[Integers]) -> Integers:
    """`np.concatenate`, which also takes no arrays at all."""
    return np.concatenate([np.empty(0, np.int64), *arrays], dtype=np.int64)


def _owners(sizes: Integers) -> Integers:
    """Each index, as many times as its size. `np.repeat` would keep other threads waiting."""
    ends = np.cumsum(sizes, dtype=np.int64)
    return np.cumsum(np.bincount(ends)[:-1])


def _ranges(starts: Integers, sizes: Integers) -> Integers:
    """Every `range(start, start + size)`, end to end."""
    shifts = (starts - (np.cumsum(sizes) - sizes))[_owners(sizes)]
    shifts += np.arange(len(shifts))
    return shifts


def _narrow(numbers: Integers) -> Integers:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
