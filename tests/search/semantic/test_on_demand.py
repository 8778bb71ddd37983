"""With the model on disk, a query embeds its best candidates, and waits for no index."""

import pytest

from grepglass.search import Engine
from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.scope.roots import Roots
from grepglass.search.semantic import all_index_files, index_file, on_demand
from grepglass.search.semantic.embedder import Embedder
from grepglass.search.semantic.index import SemanticIndex

from support.semantic import SHOP, built, index_of, ranked, rows, search
from support.trees import write_tree

QUERY = "shop: will it be stormy tomorrow"
"""Only "shop" is in the files, and it is in every path."""


@pytest.fixture
def embedded(monkeypatch):
    """The texts that have been embedded."""
    texts, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda own, text: texts.append(text) or embed(own, text))
    return texts


def test_the_first_answer_is_that_of_the_whole_index(tree):
    root = tree(SHOP)
    assert ranked(index_of(root), QUERY, mode="keyword")[0] == "shop/auth.py"
    cold, ranking = rows(index_of(root), QUERY), search(index_of(root), QUERY).ranking
    assert (cold[0].path, ranking.mode, ranking.on_demand) == ("shop/weather.py", "hybrid", True)
    whole = built(root)
    assert not search(whole, QUERY).ranking.on_demand
    for early, late in zip(cold, rows(whole, QUERY), strict=True):
        assert (early.path, early.score.total) == (late.path, pytest.approx(late.score.total))


def test_only_the_best_passages_of_the_best_files_are_embedded_once(tree, embedded, monkeypatch):
    monkeypatch.setattr(on_demand, "_CANDIDATES", 1)
    monkeypatch.setattr(on_demand, "_PASSAGES_A_FILE", 1)
    root = tree(SHOP | {"shop/long.py": "filler = 1\n" * 500 + "\nstormy = 2\n"})
    search(index_of(root), QUERY)
    assert sorted("stormy" in text for text in embedded) == [True, True], "a card and a passage"
    search(index_of(root), QUERY)
    assert len(embedded) == 2


def test_an_earlier_query_does_not_change_the_order(tree, monkeypatch):
    monkeypatch.setattr(on_demand, "_CANDIDATES", 1)
    index = index_of(tree(SHOP))
    first = rows(index, QUERY)
    search(index, "forecast")
    assert rows(index, QUERY) == first


def test_keyword_mode_embeds_nothing(tree, embedded):
    assert search(index_of(tree(SHOP)), QUERY, mode="keyword").ranking.model is None
    assert not embedded


def test_a_cancelled_query_stops_embedding(tree, monkeypatch):
    cancel, embed = CancelToken(), Embedder.embed
    monkeypatch.setattr(on_demand, "usable_cores", lambda: 1)
    monkeypatch.setattr(Embedder, "embed", lambda own, text: cancel.cancel() or embed(own, text))
    with pytest.raises(Cancelled):
        index_of(tree(SHOP)).search(QUERY, cancel)


def test_a_copy_of_a_tree_uses_the_originals_vectors_and_leaves_no_index(tmp_path, embedded):
    original, copy = (write_tree(tmp_path / name, SHOP) for name in ("original", "copy"))
    built(original)
    embedded.clear()
    roots = Roots([copy]).widened(str(original))
    roots.copy_of = Roots([original])
    assert ranked(SemanticIndex(roots), QUERY) == ranked(index_of(original), QUERY)
    assert (embedded, all_index_files()) == ([], [index_file([str(original)])])


def test_the_reply_says_how_it_was_ranked(tree):
    reply = Engine(tree(SHOP)).file_search(QUERY)
    assert "the best matches by keyword were embedded" in reply.text
    assert reply.to_json()["ranking"]["on_demand"]
