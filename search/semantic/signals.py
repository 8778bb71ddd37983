"""Measures how well each file and passage matches one query. Every signal runs from 0 to 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grepglass.search.semantic.bm25 import idf
from grepglass.search.semantic.corpus import Corpus
from grepglass.search.semantic.postings import Floats, Hits, Integers, Mask
from grepglass.search.semantic.query import ParsedQuery
from grepglass.search.semantic.segment import exact_name, loose_name
from grepglass.search.semantic.terms import terms_of

_LOOSE_SPELLING = 0.3
_SHORTEST_ABBREVIATION = 4
_NARROWEST_COSINE_RANGE = 0.3


@dataclass(frozen=True, slots=True)
class Cosines:
    """How near the query is to each file's card and each passage; NaN where there is no vector."""

    cards: Floats
    passages: Floats
    near: float | None
    """The cosine from which the model finds two texts related, if that has been measured."""


class KeywordSignals:
    """The signals that need no model. Those named for passages have a value for each passage."""

    def __init__(self, corpus: Corpus, query: ParsedQuery, within: Mask) -> None:
        self._corpus, self._query, self._within = corpus, query, within
        passages_within = within[corpus.owners]
        self.text_hits = corpus.passage_text.field.lookup(query.terms)
        text = corpus.passage_text.scores_of(self.text_hits, query.terms)
        self.passage_text = scaled(text, passages_within)
        self._file_hits = corpus.text_by_file.by_file(self.text_hits)
        self._text_rarity = dict(
            zip(query.terms, self._rarity(self._file_hits, len(query.terms)), strict=True)
        )
        self.passage_names = scaled(
            corpus.passage_names.scores(query.terms, b=0.3), passages_within
        )
        self._symbol_terms = [*map(exact_name, query.symbols), *map(loose_name, query.symbols)]
        self._symbol_weights = np.repeat([1 - _LOOSE_SPELLING, _LOOSE_SPELLING], len(query.symbols))

    def best_passage(self, passage_scores: Floats) -> Floats:
        return scaled(self._corpus.best_of_each_file(passage_scores), self._within)

    def whole_file(self, length_penalty: float) -> Floats:
        scores = self._corpus.file_text.scores_of(
            self._file_hits, self._query.terms, length_penalty
        )
        return scaled(scores, self._within)

    def many_passages(self) -> Floats:
        """Count each file's strong passages. Cubing the scores leaves out the weak ones."""
        strength = np.bincount(self._corpus.owners, self.passage_text**3, len(self._within))
        return scaled(np.log1p(strength), self._within)

    def path(self) -> Floats:
        return scaled(self._corpus.paths.scores(self._query.terms), self._within)

    def file_name(self) -> Floats:
        """The share of the words in each file's name that the query has, or that abbreviate it."""
        abbreviations = (
            word[:length]
            for word in self._query.spellings
            for length in range(_SHORTEST_ABBREVIATION, len(word))
        )
        titles = self._corpus.titles
        hits = titles.lookup({*self._query.terms, *abbreviations})
        found = np.bincount(hits.units, hits.counts, len(titles.lengths))
        return found / np.maximum(titles.lengths, 1)

    def defines_symbol(self) -> Floats:
        """Credit the files that define a word which looks like code, such as `parse_url`."""
        hits = self._corpus.file_names.lookup(self._symbol_terms)
        worth = self._symbol_weights * self._rarity(hits, len(self._symbol_terms))
        return scaled(np.bincount(hits.units, worth[hits.terms], len(self._within)), self._within)

    def passage_defines_symbol(self) -> Floats:
        hits = self._corpus.passage_names.field.lookup(self._symbol_terms)
        weights = self._symbol_weights[hits.terms]
        return np.bincount(hits.units, weights, len(self._corpus.owners)).astype(np.float64)

    def defines_word(self) -> Floats:
        """Credit the files that define any word of the query, as a report's "apart" or "legend".

        A word counts for less if it is common in the text, or if many files define it.
        """
        corpus, words = self._corpus, self._query.words
        hits = corpus.file_names.lookup(map(exact_name, words))
        hits = hits.where(~corpus.is_test[hits.units])
        definers = np.maximum(np.bincount(hits.terms, minlength=len(words)), 1)
        # The last of a word's terms stands for the whole word.
        rarity = [self._text_rarity.get("".join(terms_of(word)[-1:]), 1) for word in words]
        worth = np.sqrt(np.array(rarity) / definers)
        credit = np.bincount(hits.units, worth[hits.terms], len(self._within))
        return np.minimum(credit, 1, dtype=np.float64)

    def mentioned(self) -> Floats:
        """Credit the files whose path or module name is in the query."""
        credit = np.zeros(len(self._within))
        if self._query.paths:
            for file, weight in self._corpus.mentions.weights(self._query.paths).items():
                credit[file] = weight
        return credit

    def words_in(self, file: int) -> tuple[str, ...]:
        """The query's words, as typed, that are in the file's text or path."""
        return tuple(dict.fromkeys(self._query.spellings[term] for term in self._terms_in(file)))

    def coverage(self, file: int) -> float:
        """The share of the query's words that the file has. A rarer word counts for more."""
        whole = sum(self._text_rarity[term] for term in self._query.spellings)
        return float(sum(self._text_rarity[term] for term in self._terms_in(file)) / (whole or 1))

    def _terms_in(self, file: int) -> list[str]:
        """The terms of the query's single words that the file has, in the query's order."""
        terms, hits = list(self._query.terms), self._hits_in_text_or_path
        found = {terms[index] for index in hits.terms[hits.units == file].tolist()}
        return [term for term in self._query.spellings if term in found]

    @cached_property
    def _hits_in_text_or_path(self) -> Hits:
        return Hits.join([self._file_hits, self._corpus.paths.field.lookup(self._query.terms)])

    def _rarity(self, hits: Hits, term_count: int) -> Floats:
        """Each term's IDF among files, as a share of that of a term which at most one file has."""
        files = max(self._corpus.file_count, 1)
        holders = np.bincount(hits.terms, minlength=term_count)
        return idf(np.maximum(holders, 1), files) / idf(np.array(1), files)


class VectorSignals:
    """The cosines, spread from 0 to 1. They are 0 where there is no vector yet."""

    def __init__(self, corpus: Corpus, cosines: Cosines, within: Mask) -> None:
        cards = _spread(cosines.cards, within)
        passages = _spread(cosines.passages, within[corpus.owners])
        best = corpus.best_of_each_file(passages)
        self.has_card: Mask = ~np.isnan(cards)
        self.has_passages: Mask = ~np.isnan(best)
        self.passages: Floats = np.nan_to_num(passages)
        # Where a file has only a card or only passages, that one stands for both.
        self.card: Floats = np.nan_to_num(np.where(self.has_card, cards, best))
        self.best_passage: Floats = np.nan_to_num(np.where(self.has_passages, best, cards))


def scaled(scores: Floats | Integers, within: Mask) -> Floats:
    """Turn scores into shares of the best score `within`."""
    return scores / (float(scores[within].max(initial=0)) or 1.0)


def _spread(cosines: Floats, within: Mask) -> Floats:
    """Stretch cosines to run from 0 to 1, whichever part of the scale the model uses."""
    known = cosines[within & ~np.isnan(cosines)]
    high = max(float(known.max(initial=0)), _NARROWEST_COSINE_RANGE)
    low = min(max(float(known.min(initial=1)), 0), high - _NARROWEST_COSINE_RANGE)
    return np.clip((cosines - low) / (high - low), 0, 1)
