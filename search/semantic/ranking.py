"""Adds a query's signals up to a score for each file, and keeps the shares apart."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from grepglass.search.model import Score
from grepglass.search.scope.file_roles import FileRole
from grepglass.search.semantic.bm25 import scores_within_file
from grepglass.search.semantic.corpus import Corpus
from grepglass.search.semantic.postings import Floats, Integers, Mask
from grepglass.search.semantic.priors import asks_for
from grepglass.search.semantic.query import ParsedQuery
from grepglass.search.semantic.signals import Cosines, KeywordSignals, VectorSignals, scaled


@dataclass(frozen=True, slots=True, kw_only=True)
class _Weights:
    """How much each signal counts. The keyword and vector weights together add up to 1."""

    # Keywords
    best_passage: float
    whole_file: float
    many_passages: float
    defined_names: float
    path: float
    file_name: float
    # Vectors
    card_vector: float
    passage_vector: float
    # Boosts
    defines_symbol: float
    defines_word: float
    mentioned: float
    folder_matches: float
    test_matches: float

    length_penalty: float
    """How much a file's length counts against it in `whole_file`."""

    @property
    def vector_share(self) -> float:
        return self.card_vector + self.passage_vector


_FOR_QUESTIONS = _Weights(
    best_passage=0.085,
    whole_file=0.15,
    many_passages=0.06,
    defined_names=0.085,
    path=0.02,
    file_name=0.08,
    card_vector=0.21,
    passage_vector=0.31,
    defines_symbol=0.115,
    defines_word=0.09,
    mentioned=0.255,
    folder_matches=0.14,
    test_matches=0.065,
    length_penalty=0.3,
)
_FOR_NAMES = replace(_FOR_QUESTIONS, defines_symbol=0.465, defines_word=0)
# Some word of a long report is in almost any path or folder, so the text has to decide.
_FOR_REPORTS = _Weights(
    best_passage=0.14,
    whole_file=0.18,
    many_passages=0.07,
    defined_names=0.11,
    path=0.06,
    file_name=0.04,
    card_vector=0.20,
    passage_vector=0.20,
    defines_symbol=0.06,
    defines_word=0.09,
    mentioned=0.20,
    folder_matches=0,
    test_matches=0,
    length_penalty=0.75,
)
_CARD_ALONE = 0.3
"""The vector share of a file that has a card but no passage vectors. Keywords make up the rest."""
_WEAK_COVERAGE = 0.4


class RankingMode(StrEnum):
    HYBRID = "hybrid"
    KEYWORD = "keyword"
    VECTOR = "vector"


@dataclass(frozen=True, slots=True)
class _Shares:
    """The three parts of each file's score."""

    keyword: Floats
    vector: Floats
    boost: Floats


class Ranker:
    """One query's order of the files `within`, in each mode that can answer."""

    def __init__(
        self, corpus: Corpus, query: ParsedQuery, within: Mask, cosines: Cosines | None
    ) -> None:
        self.within = within & corpus.live
        self._corpus, self._cosines = corpus, cosines
        self._weights = _weights_for(query)
        self._keywords = KeywordSignals(corpus, query, self.within)
        self._vectors = VectorSignals(corpus, cosines, self.within) if cosines else None
        self._defining_passages = self._keywords.passage_defines_symbol()
        self._factors = corpus.priors.factors(query)
        self._shares = self._shares_by_mode()
        self._orders = {mode: self._ordered(shares) for mode, shares in self._shares.items()}

    def order(self, mode: RankingMode) -> Integers:
        """List the files that score at all, best first."""
        return self._orders[mode]

    def score(self, file: int, mode: RankingMode) -> Score | None:
        """Give the file's score in its parts, or None if this mode does not rank the file."""
        places = {each: np.flatnonzero(order == file) for each, order in self._orders.items()}
        ranks = {each.value: int(place[0]) + 1 for each, place in places.items() if place.size}
        if mode not in ranks:
            return None
        shares = self._shares[mode]
        return Score(
            rank=ranks[mode],
            keyword=float(shares.keyword[file]),
            vector=float(shares.vector[file]),
            boost=float(shares.boost[file]),
            terms=self._keywords.words_in(file),
            ranks=ranks,
            is_weak=self.is_weak(file),
        )

    def is_weak(self, file: int) -> bool:
        """Whether the file lacks most of the query's words, and is not near it in meaning either.

        A score cannot tell this, because it is relative to the best file's.
        """
        if self._keywords.coverage(file) >= _WEAK_COVERAGE:
            return False
        if (cosines := self._cosines) is None or cosines.near is None:
            return True
        passages = cosines.passages[self._corpus.passages_of(file)]
        return not (cosines.cards[file] >= cosines.near or (passages >= cosines.near).any())

    def best_files(self, count: int) -> list[int]:
        """The first files, by all the signals that this ranker has."""
        order = self._orders[RankingMode.HYBRID if self._vectors else RankingMode.KEYWORD]
        return list(order[:count].tolist())

    def best_passages(self, file: int, count: int) -> list[int]:
        """The file's passages that have the query's words most, each as its index in the file."""
        scores = self._passage_scores(file, RankingMode.KEYWORD)
        return list(np.argsort(-scores, kind="stable")[:count].tolist())

    def best_passage(self, file: int, mode: RankingMode) -> int:
        """Choose the passage to show for a file. The result is its index in the file."""
        return int(self._passage_scores(file, mode).argmax())

    def _passage_scores(self, file: int, mode: RankingMode) -> Floats:
        own = self._corpus.passages_of(file)
        scores = np.zeros(own.stop - own.start)
        if mode is not RankingMode.VECTOR:
            weights, keywords = self._weights, self._keywords
            # A word that is rare in the project may be all over this file, so both views count.
            in_file = scores_within_file(keywords.text_hits, own)
            text = (keywords.passage_text[own] + in_file / (in_file.max() or 1)) / 2
            scores += (weights.best_passage + weights.whole_file + weights.many_passages) * text
            scores += weights.defined_names * keywords.passage_names[own]
            scores += weights.defines_symbol * self._defining_passages[own]
        if mode is not RankingMode.KEYWORD and self._vectors:
            scores += self._weights.passage_vector * self._vectors.passages[own]
        return scores

    def _shares_by_mode(self) -> dict[RankingMode, _Shares]:
        weights, keywords, vectors = self._weights, self._keywords, self._vectors
        of_whole_files, bonus = self._whole_file_scores(), self._bonus()
        zeros = np.zeros_like(of_whole_files)

        def keyword_score(passage_scores: Floats) -> Floats:
            return of_whole_files + weights.best_passage * keywords.best_passage(passage_scores)

        keywords_alone = keyword_score(keywords.passage_text) / (1 - weights.vector_share)
        shares = {RankingMode.KEYWORD: self._boosted(keywords_alone, zeros, bonus)}
        if vectors is None:
            return shares
        vector = weights.card_vector * vectors.card + weights.passage_vector * vectors.best_passage
        vectors_alone = vector / weights.vector_share
        penalty = vectors_alone * (self._factors - 1)
        shares[RankingMode.VECTOR] = _Shares(zeros, vectors_alone, penalty)

        # The best passage is now the one that matches in both words and meaning.
        keyword = keyword_score(keywords.passage_text * vectors.passages)
        # A file that still waits for some of its vectors leans more on its keywords.
        card_share = np.where(vectors.has_card, _CARD_ALONE, 0)
        keyword = np.where(vectors.has_passages, keyword, (1 - card_share) * keywords_alone)
        vector = np.where(vectors.has_passages, vector, card_share * vectors.card)
        shares[RankingMode.HYBRID] = self._boosted(keyword, vector, bonus)
        return shares

    def _whole_file_scores(self) -> Floats:
        """Add up the keyword signals, but for that of the best passage."""
        weights, keywords = self._weights, self._keywords
        return _weighted_sum(
            (weights.whole_file, keywords.whole_file(weights.length_penalty)),
            (weights.many_passages, keywords.many_passages()),
            (weights.defined_names, keywords.best_passage(keywords.passage_names)),
            (weights.path, keywords.path()),
            (weights.file_name, keywords.file_name()),
        )

    def _bonus(self) -> Floats:
        """Reward the files that the query names, or whose definitions it names."""
        weights, keywords = self._weights, self._keywords
        return _weighted_sum(
            (weights.defines_symbol, keywords.defines_symbol()),
            (weights.defines_word, keywords.defines_word()),
            (weights.mentioned, keywords.mentioned()),
        )

    def _boosted(self, keyword: Floats, vector: Floats, bonus: Floats) -> _Shares:
        """Add the bonus and the support of related files, then apply the factor for each role."""
        earned, relations = keyword + vector, self._corpus.relations
        relative = np.where(self.within, scaled(earned, self.within), 0)
        support = _weighted_sum(
            (self._weights.folder_matches, scaled(relations.from_folder(relative), self.within)),
            (self._weights.test_matches, relations.from_tests(relative**2)),
        )
        # Related files lift a file that matches, but never bring in one that does not.
        total = earned + bonus + np.where(earned > 0, support, 0)
        return _Shares(keyword, vector, total * self._factors - earned)

    def _ordered(self, shares: _Shares) -> Integers:
        totals = np.round(shares.keyword + shares.vector + shares.boost, 9)
        files = self._corpus.alphabetical
        files = files[self.within[files] & (totals[files] > 0)]
        return files[np.argsort(-totals[files], kind="stable")]


def _weights_for(query: ParsedQuery) -> _Weights:
    if query.is_symbol:
        return _FOR_NAMES
    if asks_for(query, FileRole.TEST):
        return replace(_FOR_QUESTIONS, test_matches=0)
    return _FOR_REPORTS if query.is_report else _FOR_QUESTIONS


def _weighted_sum(*signals: tuple[float, Floats]) -> Floats:
    total: Floats = np.sum([weight * signal for weight, signal in signals], axis=0)
    return total
