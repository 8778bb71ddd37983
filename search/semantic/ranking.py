"""Adds a query's signals up to a score for each file, and keeps the shares apart."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grepglass.search.model import Score
from grepglass.search.semantic.bm25 import idf
from grepglass.search.semantic.corpus import Corpus
from grepglass.search.semantic.postings import Floats, Hits, Integers, Mask
from grepglass.search.semantic.query import ParsedQuery
from grepglass.search.semantic.segment import exact_name, loose_name


class _KeywordWeights(NamedTuple):
    """Every signal runs from 0 to 1, and the weights add up to `_KEYWORD_SHARE`."""

    best_passage: float
    whole_file: float
    many_passages: float
    defined_names: float
    path: float
    title: float


_FOR_QUESTIONS = _KeywordWeights(0.07, 0.08, 0.16, 0.13, 0.07, 0.09)
# Some word of a long report is in almost any path, so the text has to decide.
_FOR_REPORTS = _KeywordWeights(0.14, 0.18, 0.07, 0.11, 0.06, 0.04)
_CARD_VECTOR = 0.20
_PASSAGE_VECTOR = 0.20
_KEYWORD_SHARE = 1 - _CARD_VECTOR - _PASSAGE_VECTOR
_SYMBOL_DEFINED = 0.35
_WORD_DEFINED = 0.06
_MENTIONED = 0.20

_LOOSE_SPELLING = 0.3
_SHORTEST_ABBREVIATION = 4
_NARROWEST_COSINE_RANGE = 0.3


class RankingMode(StrEnum):
    HYBRID = "hybrid"
    KEYWORD = "keyword"
    VECTOR = "vector"


@dataclass(frozen=True, slots=True)
class Cosines:
    """How near the query is to each file's card and each passage; NaN where there is no vector."""

    cards: Floats
    passages: Floats


@dataclass(frozen=True, slots=True)
class _Shares:
    keyword: Floats
    vector: Floats
    boost: Floats
    passages: Floats
    """What each passage did for its file."""


class Ranker:
    """One query's order of the files `within`, in each mode that can answer."""

    def __init__(
        self, corpus: Corpus, query: ParsedQuery, within: Mask, cosines: Cosines | None
    ) -> None:
        self._corpus, self._query = corpus, query
        self.within = within & corpus.live
        self._passages_within = self.within[corpus.owners]
        self._factors = corpus.priors.factors(query)
        keyword, by_words = self._keyword_scores()
        bonus, by_definition = self._bonuses()
        by_words += by_definition
        none = np.zeros_like(keyword)
        self._shares = {
            RankingMode.KEYWORD: self._share(keyword / _KEYWORD_SHARE, none, bonus, by_words)
        }
        if cosines:
            vector, by_meaning, embedded = self._vector_scores(cosines)
            alone = vector / (1 - _KEYWORD_SHARE)
            self._shares[RankingMode.VECTOR] = self._share(none, alone, none, by_meaning)
            # A file that still waits for its vectors competes on its keywords alone.
            keyword = np.where(embedded, keyword, keyword / _KEYWORD_SHARE)
            self._shares[RankingMode.HYBRID] = self._share(
                keyword, vector, bonus, by_words + by_meaning
            )
        self._orders = {mode: self._ordered(shares) for mode, shares in self._shares.items()}

    def order(self, mode: RankingMode) -> Integers:
        """The files that score at all, best first."""
        return self._orders[mode]

    def score(self, file: int, mode: RankingMode) -> Score | None:
        places = {each: np.flatnonzero(order == file) for each, order in self._orders.items()}
        ranks = {each.value: int(place[0]) + 1 for each, place in places.items() if place.size}
        if mode not in ranks:
            return None
        shares = self._shares[mode]
        numbers = (float(share[file]) for share in (shares.keyword, shares.vector, shares.boost))
        keyword, vector, boost = numbers
        return Score(ranks[mode], keyword, vector, boost, self._matched_words(file), ranks)

    def best_passage(self, file: int, mode: RankingMode) -> int:
        """The place in its file of the passage that did most for its rank."""
        return int(self._shares[mode].passages[self._corpus.passages_of(file)].argmax())

    def _keyword_scores(self) -> tuple[Floats, Floats]:
        corpus, terms = self._corpus, self._query.terms
        weights = _FOR_REPORTS if self._query.is_report else _FOR_QUESTIONS
        text = _scaled(corpus.passage_text.get_scores(terms), self._passages_within)
        names = _scaled(corpus.passage_names.get_scores(terms), self._passages_within)
        # Cubing leaves the strong passages: a file with several is about the subject.
        many = np.log1p(np.bincount(corpus.owners, text**3, len(corpus.entries)))
        signals = (
            (weights.best_passage, corpus.best_of_each_file(text)),
            (weights.whole_file, corpus.file_text.get_scores(terms)),
            (weights.many_passages, many),
            (weights.defined_names, corpus.best_of_each_file(names)),
            (weights.path, corpus.paths.get_scores(terms)),
        )
        files = weights.title * self._title_coverage()
        for weight, signal in signals:
            files += weight * _scaled(signal, self.within)
        text_weight = weights.best_passage + weights.many_passages
        return files, text_weight * text + weights.defined_names * names

    def _title_coverage(self) -> Floats:
        """The share of the words in each file's name that the query has, or that abbreviate it."""
        titles = self._corpus.titles
        hits = titles.lookup(self._title_terms())
        found = np.bincount(hits.units, hits.counts, len(titles.lengths))
        return found / np.maximum(titles.lengths, 1)

    def _title_terms(self) -> set[str]:
        whole = self._query.spellings
        starts = (word[:n] for word in whole for n in range(_SHORTEST_ABBREVIATION, len(word)))
        return {*self._query.terms, *starts}

    def _bonuses(self) -> tuple[Floats, Floats]:
        corpus, query = self._corpus, self._query
        names = [*map(exact_name, query.symbols), *map(loose_name, query.symbols)]
        spelling = np.repeat([1 - _LOOSE_SPELLING, _LOOSE_SPELLING], len(query.symbols))
        definers = corpus.file_names.lookup(names)
        holders = np.bincount(definers.terms, minlength=len(names))
        size = corpus.file_count
        worth = spelling * idf(holders, size) / idf(np.array(1), max(size, 1))
        defined = np.bincount(definers.units, worth[definers.terms], len(corpus.entries))
        weight = _SYMBOL_DEFINED if query.is_symbol else _WORD_DEFINED
        files = weight * _scaled(defined, self.within)
        if query.paths:
            for file, credit in corpus.mentions.weights(query.paths).items():
                files[file] += _MENTIONED * credit
        places = corpus.passage_names.field.lookup(names)
        passages = np.bincount(places.units, spelling[places.terms], len(corpus.owners))
        return files, weight * passages

    def _vector_scores(self, cosines: Cosines) -> tuple[Floats, Floats, Mask]:
        """Where a file has only a card or only passages, that one stands for both."""
        cards = _spread(cosines.cards, self.within)
        passages = _spread(cosines.passages, self._passages_within)
        best = self._corpus.best_of_each_file(passages)
        cards, best = np.where(np.isnan(cards), best, cards), np.where(np.isnan(best), cards, best)
        files = _CARD_VECTOR * cards + _PASSAGE_VECTOR * best
        return np.nan_to_num(files), _PASSAGE_VECTOR * np.nan_to_num(passages), ~np.isnan(files)

    def _share(self, keyword: Floats, vector: Floats, bonus: Floats, passages: Floats) -> _Shares:
        earned = keyword + vector
        return _Shares(keyword, vector, (earned + bonus) * self._factors - earned, passages)

    def _ordered(self, shares: _Shares) -> Integers:
        totals = np.round(shares.keyword + shares.vector + shares.boost, 9)
        files = self._corpus.alphabetical
        files = files[self.within[files] & (totals[files] > 0)]
        return files[np.argsort(-totals[files], kind="stable")]

    def _matched_words(self, file: int) -> tuple[str, ...]:
        """The query's words, as typed, of which the file's text or path has a term."""
        words, hits = self._word_hits
        return tuple(dict.fromkeys(words[term] for term in np.sort(hits.terms[hits.units == file])))

    @cached_property
    def _word_hits(self) -> tuple[list[str], Hits]:
        spellings = self._query.spellings
        fields = (self._corpus.file_text.field, self._corpus.paths.field)
        return list(spellings.values()), Hits.join([field.lookup(spellings) for field in fields])


def _scaled(scores: Floats | Integers, within: Mask) -> Floats:
    """As shares of the best score `within`."""
    return scores / (float(scores[within].max(initial=0)) or 1.0)


def _spread(cosines: Floats, within: Mask) -> Floats:
    """From 0 to 1, whichever part of the scale the model uses. NaN stays NaN."""
    known = cosines[within & ~np.isnan(cosines)]
    high = max(float(known.max(initial=0)), _NARROWEST_COSINE_RANGE)
    low = min(max(float(known.min(initial=1)), 0), high - _NARROWEST_COSINE_RANGE)
    return np.clip((cosines - low) / (high - low), 0, 1)
