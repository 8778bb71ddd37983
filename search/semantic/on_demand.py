"""Embeds a query's best candidates when it is asked, so that no answer waits for the index."""

import threading
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from grepglass.search.cancel import CancelToken
from grepglass.search.scope.file_roles import is_prose
from grepglass.search.semantic.corpus import Corpus
from grepglass.search.semantic.embedder import Embedder, usable_cores
from grepglass.search.semantic.model_input import card_text, passage_text
from grepglass.search.semantic.passages import cut_passages
from grepglass.search.semantic.postings import Floats
from grepglass.search.semantic.ranking import Ranker
from grepglass.search.semantic.segment import digest_of
from grepglass.search.semantic.signals import Cosines
from grepglass.search.semantic.sources import current_text
from grepglass.search.semantic.store import Store
from grepglass.search.semantic.terms import utf8
from grepglass.search.semantic.vectors import Stage, pack, unpack, vector_key

_CANDIDATES = 20
_PASSAGES_A_FILE = 10


class _MissingCosine(NamedTuple):
    """A place in one of the arrays of `Cosines`, and the text whose cosine belongs there."""

    cosines: Floats
    place: int
    text: str


class CandidateVectors:
    """The vectors of single cards and passages, kept by their text. Threads may share it.

    A query uses only those that it would have asked for, so earlier queries never change its order.
    """

    def __init__(self, store: Store, embedder: Embedder) -> None:
        self._store, self._embedder = store, embedder
        self._kind = f"candidates {embedder.identity}"
        self._packed: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def fill_in(
        self, cosines: Cosines, corpus: Corpus, ranker: Ranker, query: Floats, cancel: CancelToken
    ) -> None:
        """Add the cosines that the ranker's best files lack."""
        files = ranker.best_files(_CANDIDATES)
        missing = [each for file in files for each in _missing_for(file, cosines, corpus, ranker)]
        vectors = self._vectors_of({each.text for each in missing}, cancel)
        for array, place, text in missing:
            array[place] = np.vecdot(vectors[text], query)

    def clear(self) -> None:
        """Delete them all, once the whole index has made them needless."""
        with self._lock:
            self._store.read_new(self._kind, self._packed.__setitem__)
            keys, self._packed = list(self._packed), {}
        self._store.delete(self._kind, keys)

    def _vectors_of(self, texts: Collection[str], cancel: CancelToken) -> dict[str, Floats]:
        keys = {text: digest_of(utf8(text)) for text in texts}
        with self._lock:
            self._store.read_new(self._kind, self._packed.__setitem__)
            packed = {key: self._packed[key] for key in keys.values() if key in self._packed}
        new: dict[str, bytes] = {}

        def embed(text: str) -> None:
            cancel.check()
            new[keys[text]] = pack([self._embedder.embed(text)])

        pool = ThreadPoolExecutor(usable_cores(), "embed")
        try:
            list(pool.map(embed, [text for text, key in keys.items() if key not in packed]))
        finally:  # The next key press cancels a query, but wants most of the same vectors.
            pool.shutdown(cancel_futures=True)
            self._store.save(self._kind, new)
            with self._lock:
                self._packed |= new
        packed |= new
        return {text: unpack(packed[key]) for text, key in keys.items()}


def _missing_for(
    file: int, cosines: Cosines, corpus: Corpus, ranker: Ranker
) -> Iterator[_MissingCosine]:
    entry, first = corpus.entries[file], int(corpus.firsts[file])
    lacks_card = np.isnan(cosines.cards[file])
    lacks_passages = np.isnan(cosines.passages[first]) and vector_key(entry, Stage.CHUNKS)
    if not (lacks_card or lacks_passages) or (text := current_text(entry)) is None:
        return
    if lacks_card:
        yield _MissingCosine(cosines.cards, file, card_text(entry.name, text))
    if lacks_passages:
        spans, prose = list(cut_passages(text, entry.page_starts)), is_prose(entry.name)
        for index in ranker.best_passages(file, _PASSAGES_A_FILE):
            words = passage_text(text[slice(*spans[index])], prose=prose)
            yield _MissingCosine(cosines.passages, first + index, words)
