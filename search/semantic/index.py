"""The semantic index of some roots: built in stages, and searchable from the first."""

import os
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Ranking
from grepglass.search.scope.roots import Roots, is_under
from grepglass.search.scope.text import file_status
from grepglass.search.semantic.corpus import Corpus
from grepglass.search.semantic.embedder import NO_FASTEMBED, Embedder, can_embed, usable_cores
from grepglass.search.semantic.embedding import embed_files
from grepglass.search.semantic.keyword_index import KeywordIndex, Snapshot
from grepglass.search.semantic.on_demand import CandidateVectors
from grepglass.search.semantic.postings import Floats, Mask
from grepglass.search.semantic.query import ParsedQuery, parse_query
from grepglass.search.semantic.ranking import Ranker, RankingMode
from grepglass.search.semantic.results import FileRank, RankedResults
from grepglass.search.semantic.store import Store, index_file
from grepglass.search.semantic.vectors import Stage, Vectors
from grepglass.search.settings import load_settings

HUGE_FILES = 20_000
HUGE_PASSAGES = 150_000
_BEST_FILES = 3
"""An answer is weak if this many of its first files all are."""
_REPORT_EVERY_SECONDS = 0.1
_TOO_LARGE = "this tree is too large to embed whole in the background; `grepglass index` does that"


@dataclass(frozen=True, slots=True)
class IndexStatus:
    """How far the index has been built."""

    stage: Stage = Stage.KEYWORDS
    """The stage that is being built. When the index is idle, this is the last one begun."""
    model: str | None = None
    done: int = 0
    total: int = 0
    """The stage's files or chunks. It is 0 during the walk and the model's download."""
    embedded: float = 0.0
    """The share of files, from 0 to 1, that have their vectors at this stage."""
    notice: str = ""
    building: bool = False


OnProgress = Callable[[IndexStatus], object]
_Report = Callable[[Stage, int, int], None]


class SemanticIndex:
    """Ranks the files of some roots. It is cheap to make, and threads may share it."""

    def __init__(self, roots: Roots) -> None:
        self._roots = roots
        # Vectors are kept by content, so a copy of a tree shares its original's. Keywords are not.
        original = roots.copy_of or roots
        self._store = Store(None if original.is_temporary else index_file(original.default_paths))
        self._keywords = KeywordIndex(roots, Store(None) if roots.copy_of else self._store)
        self._embedder = Embedder(load_settings().embedding_model)
        self._vectors = Vectors(self._store, self._embedder.identity)
        self._candidates = CandidateVectors(self._store, self._embedder)
        self._closed = CancelToken()
        self._status = IndexStatus()
        self._reported_at = 0.0
        self._model_notice = "" if can_embed() else NO_FASTEMBED

    @property
    def status(self) -> IndexStatus:
        """The status as of the last build step or search. Reading it does no work."""
        notices = filter(None, (self._store.notice, self._model_notice))
        return replace(self._status, notice="; ".join(notices))

    def close(self) -> None:
        """Stop any build. Nothing else is held open."""
        self._closed.cancel()

    def build(
        self,
        cancel: CancelToken,
        on_progress: OnProgress | None = None,
        *,
        unasked: bool = False,
        last: Stage = Stage.CHUNKS,
    ) -> None:
        """Bring each stage up to date in turn. Without a model it stops, with a notice.

        A build that the user did not ask for (`unasked`) takes one core, and on a huge tree it
        stops after the keywords.
        """
        stop = CancelToken()
        report = partial(self._report, on_progress)
        try:
            with cancel.on_cancel(stop.cancel), self._closed.on_cancel(stop.cancel):
                report(Stage.KEYWORDS, 0, 0)
                corpus = self._keywords.refresh(stop, partial(report, Stage.KEYWORDS)).corpus
                self._vectors.read_saved()
                if not can_embed():
                    self._model_notice = NO_FASTEMBED
                elif unasked and _is_huge(corpus):
                    is_embedded = self._vectors.latest_stage(corpus)[0] is not Stage.KEYWORDS
                    self._model_notice = "" if is_embedded else _TOO_LARGE
                elif last is not Stage.KEYWORDS and corpus.file_count:
                    self._embed(last, 1 if unasked else usable_cores(), stop, report)
        except GrepglassError as error:
            self._model_notice = error.message
            if error.kind is not ErrorKind.MODEL and not unasked:
                raise
        finally:
            self._record_idle_status()
        if on_progress:
            on_progress(self.status)

    def search(
        self,
        query: str,
        cancel: CancelToken,
        *,
        path: str | None = None,
        mode: str = RankingMode.HYBRID,
        limit: int = 0,
    ) -> RankedResults:
        """Rank the files under `path`, and check the first `limit` of them against the disk.

        Changed files are indexed by keyword first. Then the best files that lack vectors are
        embedded, unless the mode is `keyword`. Nothing is downloaded.
        """
        parsed = parse_query(query)
        folder = None
        if path:
            folder = os.path.realpath(self._roots.resolve(path))
            file_status(folder, path)
        ranked = partial(
            self._ranked, query=parsed, folder=folder, mode=RankingMode(mode), cancel=cancel
        )
        results = ranked(self._keywords.recent() or self._refresh(cancel))
        if changed := results.load_snippets(limit):
            results = ranked(self._refresh(cancel, changed))
            results.load_snippets(limit)
        return results

    def explain(
        self,
        query: str,
        target: str,
        cancel: CancelToken,
        *,
        path: str | None = None,
        mode: str = RankingMode.HYBRID,
    ) -> FileRank:
        """The rank and score of `target`, an absolute path, or why it has none."""
        return self.search(query, cancel, path=path, mode=mode).rank_of(target)

    def _refresh(self, cancel: CancelToken, reindex: Collection[str] = ()) -> Snapshot:
        snapshot = self._keywords.refresh(cancel, reindex=reindex)
        self._vectors.read_saved()
        if not self._status.building:
            self._record_idle_status()
        return snapshot

    def _ranked(
        self,
        snapshot: Snapshot,
        query: ParsedQuery,
        folder: str | None,
        mode: RankingMode,
        cancel: CancelToken,
    ) -> RankedResults:
        corpus = snapshot.corpus
        within, skipped = self._files_under(snapshot, folder)
        stage, share = self._vectors.latest_stage(corpus)
        on_demand = mode is not RankingMode.KEYWORD and self._lacks_vectors(corpus)
        has_vectors = stage is not Stage.KEYWORDS
        vector = self._query_vector(query, stage) if has_vectors or on_demand else None
        if vector is None:
            ranker = Ranker(corpus, query, within, None)
            ranking = Ranking(RankingMode.KEYWORD.value, Stage.KEYWORDS.value, None, 0.0)
        else:
            cosines = self._vectors.cosines(corpus, vector, self._embedder.near_cosine)
            if on_demand:
                so_far = Ranker(corpus, query, within, cosines if has_vectors else None)
                self._candidates.fill_in(cosines, corpus, so_far, vector, cancel)
            ranker = Ranker(corpus, query, within, cosines)
            ranking = Ranking(
                mode.value, stage.value, self._embedder.name, share, on_demand=on_demand
            )
        best = ranker.order(RankingMode(ranking.mode))[:_BEST_FILES].tolist()
        ranking = replace(ranking, is_weak=bool(best) and all(map(ranker.is_weak, best)))
        return RankedResults(
            self._roots, snapshot, query, ranker, ranking, skipped, self.status.notice
        )

    def _lacks_vectors(self, corpus: Corpus) -> bool:
        """Whether some files have none yet, though a model to make them is at hand."""
        is_whole = self._vectors.latest_stage(corpus) == (Stage.CHUNKS, 1)
        return not is_whole and self._embedder.may_be_on_disk

    def _query_vector(self, query: ParsedQuery, stage: Stage) -> Floats | None:
        try:
            return self._embedder.embed_query(query.sentence)
        except GrepglassError as error:
            # With no vectors yet, a model that is missing has only not been downloaded.
            if stage is not Stage.KEYWORDS or error.kind is not ErrorKind.MODEL:
                self._model_notice = self._model_notice or error.message
            return None

    def _files_under(
        self, snapshot: Snapshot, folder: str | None
    ) -> tuple[Mask, Mapping[str, int]]:
        """The files under `folder`, and how many there are not indexed."""
        corpus = snapshot.corpus
        if folder is None or (folder,) == self._roots.default_paths:
            return corpus.live, snapshot.skipped
        within = np.array([is_under(entry.path, folder) for entry in corpus.entries], dtype=bool)
        return within, snapshot.skipped_under(folder) + self._roots.left_out([folder])

    def _embed(self, last: Stage, workers: int, stop: CancelToken, report: _Report) -> None:
        report(Stage.CARDS, 0, 0)
        self._embedder.fetch(stop)
        self._model_notice = ""
        for stage in dict.fromkeys((Stage.CARDS, last)):
            corpus = self._refresh(stop).corpus
            pending = self._vectors.missing(corpus, stage)
            embed_files(
                pending,
                stage,
                self._embedder,
                self._vectors,
                workers=workers,
                cancel=stop,
                progress=partial(report, stage),
            )
        corpus = self._refresh(stop).corpus
        if not self._roots.copy_of:
            self._vectors.prune(corpus)
            if last is Stage.CHUNKS:
                self._candidates.clear()

    def _report(self, on_progress: OnProgress | None, stage: Stage, done: int, total: int) -> None:
        if 0 < done < total and time.monotonic() - self._reported_at < _REPORT_EVERY_SECONDS:
            return
        self._reported_at = time.monotonic()
        model, share = None, 0.0
        if stage is not Stage.KEYWORDS and (snapshot := self._keywords.snapshot):
            model, share = self._embedder.name, self._vectors.share(snapshot.corpus, stage)
        self._status = IndexStatus(stage, model, done, total, share, building=True)
        if on_progress:
            on_progress(self.status)

    def _record_idle_status(self) -> None:
        """Record where the index stands, now that nothing is being built."""
        self._status = IndexStatus()
        if snapshot := self._keywords.snapshot:
            stage, share = self._vectors.latest_stage(snapshot.corpus)
            model = None if stage is Stage.KEYWORDS else self._embedder.name
            files = snapshot.corpus.file_count
            done = round(share * files) if model else files
            self._status = IndexStatus(stage, model, done, files, share)


def _is_huge(corpus: Corpus) -> bool:
    passages = corpus.passage_text.unit_count
    return corpus.file_count > HUGE_FILES or passages > HUGE_PASSAGES
