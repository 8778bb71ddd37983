import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, strategies as st
from rank_bm25 import BM25Okapi

from grepglass.search.semantic.bm25 import Bm25, FileField, SegmentedField, scores_within_file
from grepglass.search.semantic.postings import PostingsBuilder

WORDS = st.lists(st.sampled_from(list("abcdef")), min_size=1, max_size=8)
DOCUMENTS = st.lists(WORDS, min_size=1, max_size=12)


class Stock(BM25Okapi):
    """rank-bm25 with Lucene's IDF."""

    def _calc_idf(self, holders):
        for word, count in holders.items():
            self.idf[word] = math.log(1 + (self.corpus_size - count + 0.5) / (count + 0.5))


def postings(documents):
    builder = PostingsBuilder(lambda word: [word.decode()])
    for words in documents:
        builder.add(word.encode() for word in words)
    return builder.finish()


@given(DOCUMENTS, DOCUMENTS, DOCUMENTS, WORDS)
def test_scores_equal_stock_rank_bm25s_on_the_live_documents(first, dead, last, query):
    live = np.repeat([True, False, True], [len(first), len(dead), len(last)])
    scores = Bm25(SegmentedField([postings(first + dead), postings(last)], live)).scores(
        Counter(query)
    )
    assert scores[live] == pytest.approx(Stock(first + last).get_scores(query))
    assert not scores[~live].any()


@given(st.lists(DOCUMENTS, min_size=1, max_size=4), WORDS)
def test_a_file_scores_as_its_passages_joined(files, query):
    owners = np.repeat(np.arange(len(files)), [len(file) for file in files])
    passages = SegmentedField([postings(file) for file in files], np.ones(len(owners), bool))
    ours = Bm25(FileField(passages, owners, np.ones(len(files), bool)))
    stock = Stock([[word for passage in file for word in passage] for file in files])
    assert ours.scores(Counter(query)) == pytest.approx(stock.get_scores(query))


def test_within_a_file_a_word_that_few_passages_have_counts_most():
    other_file, own = [["pump"]], [["valve", "valve"], ["valve", "pump"], ["valve"], ["tank"]]
    field = SegmentedField([postings(other_file + own)], np.ones(5, bool))
    scores = scores_within_file(field.lookup(["valve", "pump"]), slice(1, 5))
    assert list(np.argsort(-scores)) == [1, 0, 2, 3]
    assert not scores_within_file(field.lookup(["hose"]), slice(1, 5)).any()
