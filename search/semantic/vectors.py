"""The vectors that exist so far, kept by content and model, and their cosines with a query."""

import threading
from collections.abc import Mapping
from enum import StrEnum

import numpy as np

from grepglass.search.scope.file_roles import FileRole, is_prose
from grepglass.search.semantic.corpus import Corpus
from grepglass.search.semantic.postings import Floats, Integers, joined
from grepglass.search.semantic.segment import IndexedFile, digest_of
from grepglass.search.semantic.signals import Cosines
from grepglass.search.semantic.store import Store
from grepglass.search.semantic.terms import utf8

_STORED_AS = np.dtype("<f2")
_MOST_DATA_PASSAGES = 50


class Stage(StrEnum):
    """The stages of the index, in the order in which they are built."""

    KEYWORDS = "keywords"
    CARDS = "cards"
    CHUNKS = "chunks"


def vector_key(entry: IndexedFile, stage: Stage) -> str | None:
    """Return the key of a file's vectors at this stage, or None if it gets none."""
    if stage is Stage.CARDS:
        return f"card {entry.digest} {digest_of(utf8(entry.name))}"
    bulk_data = entry.role == FileRole.DATA and entry.passages > _MOST_DATA_PASSAGES
    if bulk_data or entry.role in (FileRole.TRANSLATION, FileRole.GENERATED):
        return None
    return f"{'prose' if is_prose(entry.name) else 'code'} {entry.digest} {entry.passages}"


def pack(vectors: list[Floats]) -> bytes:
    """Turn one file's vectors into the bytes that are stored."""
    return np.stack(vectors).astype(_STORED_AS).tobytes()


def unpack(data: bytes) -> Floats:
    """The numbers in stored bytes, as one row."""
    return np.frombuffer(data, _STORED_AS).astype(np.float32)


class Vectors:
    """One model's vectors. Threads may share it."""

    def __init__(self, store: Store, model: str) -> None:
        self._store = store
        self._kind = f"vectors {model}"
        self._packed: dict[str, bytes] = {}
        self._lock = threading.Lock()
        self._corpus: Corpus | None = None
        self._stages: dict[Stage, _StageVectors] = {}

    def read_saved(self) -> None:
        with self._lock:
            self._store.read_new(self._kind, self._packed.__setitem__)

    def add(self, packed: Mapping[str, bytes]) -> None:
        with self._lock:
            self._packed |= packed
        self._store.save(self._kind, packed)

    def missing(self, corpus: Corpus, stage: Stage) -> dict[str, IndexedFile]:
        """What is still to be embedded, by key."""
        with self._lock:
            waiting = self._stages_of(corpus)[stage].waiting
            return {key: corpus.entries[files[0]] for key, files in waiting.items()}

    def share(self, corpus: Corpus, stage: Stage) -> float:
        """The share of files that are through this stage."""
        with self._lock:
            return self._stages_of(corpus)[stage].share

    def latest_stage(self, corpus: Corpus) -> tuple[Stage, float]:
        """The last stage that has begun, and its share."""
        with self._lock:
            stages = self._stages_of(corpus) if self._packed else {}
            begun = [(stage, vectors.share) for stage, vectors in stages.items() if vectors.blocks]
            return begun[-1] if begun else (Stage.KEYWORDS, 0.0)

    def cosines(self, corpus: Corpus, query: Floats, near: float | None) -> Cosines:
        with self._lock:
            cards, passages = (
                vectors.cosines(query) for vectors in self._stages_of(corpus).values()
            )
        return Cosines(cards, passages, near)

    def prune(self, corpus: Corpus) -> None:
        """Delete unused vectors once they are the majority.

        Until then they are kept, since checking out another branch may bring their files back.
        """
        with self._lock:
            used = [vectors.keys for vectors in self._stages_of(corpus).values()]
            unused = set(self._packed).difference(*used)
            if 2 * len(unused) <= len(self._packed):
                return
            for key in unused:
                del self._packed[key]
        self._store.delete(self._kind, unused)

    def _stages_of(self, corpus: Corpus) -> dict[Stage, "_StageVectors"]:
        if corpus is not self._corpus:
            self._corpus = corpus
            self._stages = {
                stage: _StageVectors(corpus, stage) for stage in (Stage.CARDS, Stage.CHUNKS)
            }
        for vectors in self._stages.values():
            vectors.add_arrived(self._packed)
        return self._stages


class _StageVectors:
    """One stage's vectors for one corpus, in matrices that grow as more arrive."""

    def __init__(self, corpus: Corpus, stage: Stage) -> None:
        by_file = stage is Stage.CARDS
        self._firsts = np.arange(len(corpus.entries) + 1) if by_file else corpus.firsts
        self.waiting: dict[str, list[int]] = {}
        for file in np.flatnonzero(corpus.live).tolist():
            if key := vector_key(corpus.entries[file], stage):
                self.waiting.setdefault(key, []).append(file)
        self._files = max(corpus.file_count, 1)
        self.keys = set(self.waiting)
        self.blocks: list[tuple[Integers, Floats]] = []

    @property
    def share(self) -> float:
        return 1 - sum(map(len, self.waiting.values())) / self._files

    def add_arrived(self, packed: Mapping[str, bytes]) -> None:
        arrived = [key for key in self.waiting if key in packed]
        if files := [(file, key) for key in arrived for file in self.waiting.pop(key)]:
            units = joined(np.arange(*self._firsts[file : file + 2]) for file, _ in files)
            numbers = unpack(b"".join(packed[key] for _, key in files))
            self.blocks.append((units, numbers.reshape(len(units), -1)))

    def cosines(self, query: Floats) -> Floats:
        cosines = np.full(self._firsts[-1], np.nan)
        for units, matrix in self.blocks:
            # `@` would use BLAS's threads, which are many times slower when a core is busy.
            cosines[units] = np.vecdot(matrix, query)
        return cosines
