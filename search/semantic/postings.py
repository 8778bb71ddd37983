"""Inverted lists in numpy arrays: for each term, the passages or files that hold it."""

import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_KEY = np.dtype("<u8")
_TERM_ID = struct.Struct("<I")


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
    """A unit is a passage or a file. Terms are kept as sorted 64-bit hashes."""

    keys: Integers
    starts: Integers
    units: Integers
    counts: Integers
    lengths: Integers
    """How many terms each unit has."""

    def lookup(self, keys: Integers, first_unit: int) -> Hits:
        low = self.starts[np.searchsorted(self.keys, keys, "left")].astype(np.int64)
        sizes = self.starts[np.searchsorted(self.keys, keys, "right")].astype(np.int64) - low
        places = _ranges(low, sizes)
        terms = np.repeat(np.arange(len(keys)), sizes)
        return Hits(terms, self.units[places].astype(np.int64) + first_unit, self.counts[places])


class PostingsBuilder:
    """Takes each unit's words. A word is analysed into terms once, however often it occurs."""

    def __init__(self, analyse: Callable[[bytes], Iterable[str]]) -> None:
        self._vocabulary = _Vocabulary(analyse)
        self._term_ids: list[bytes] = []

    @property
    def distinct_words(self) -> int:
        return len(self._vocabulary)

    def add(self, words: Iterable[bytes]) -> None:
        self._term_ids.append(b"".join(map(self._vocabulary.__getitem__, words)))

    def finish(self) -> Postings:
        unit_count = len(self._term_ids)
        lengths = np.fromiter(map(len, self._term_ids), np.int64, unit_count) // _TERM_ID.size
        keys, places = np.unique(
            np.frombuffer(self._vocabulary.keys_by_id, _KEY), return_inverse=True
        )
        terms = places[np.frombuffer(b"".join(self._term_ids), _TERM_ID.format)]
        units = np.repeat(np.arange(unit_count), lengths)
        pairs, counts = np.unique(terms * unit_count + units, return_counts=True)
        starts = np.searchsorted(pairs, np.arange(len(keys) + 1) * unit_count)
        return Postings(keys, *map(_narrow, (starts, pairs % max(unit_count, 1), counts, lengths)))


class _Vocabulary(dict[bytes, bytes]):
    """Each word's term ids, packed, so that a known word costs no Python call."""

    def __init__(self, analyse: Callable[[bytes], Iterable[str]]) -> None:
        self._analyse = analyse
        self._ids: dict[str, bytes] = {}
        self.keys_by_id = bytearray()

    def __missing__(self, word: bytes) -> bytes:
        packed = b""
        for term in self._analyse(word):
            if term not in self._ids:
                self._ids[term] = _TERM_ID.pack(len(self._ids))
                self.keys_by_id += _key(term)
            packed += self._ids[term]
        self[word] = packed
        return packed


def term_keys(terms: Iterable[str]) -> Integers:
    return np.frombuffer(b"".join(map(_key, terms)), _KEY)


def joined(arrays: Iterable[Integers]) -> Integers:
    """`np.concatenate`, which also takes no arrays at all."""
    return np.concatenate([np.empty(0, np.int64), *arrays], dtype=np.int64)


def _key(term: str) -> bytes:
    return blake2b(term.encode(), digest_size=_KEY.itemsize).digest()


def _ranges(starts: Integers, sizes: Integers) -> Integers:
    """Every `range(start, start + size)`, end to end."""
    shifts = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    shifts += np.arange(len(shifts))
    return shifts


def _narrow(numbers: Integers) -> Integers:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
