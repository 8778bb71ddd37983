import pytest

from grepglass.search.semantic.vectors import Stage

from support.semantic import SHOP, built, index_of, ranked, rows, search
from support.trees import numbered

CODE = "def retry_upload(job):\n    return job.attempts\n"


def test_a_definition_outranks_many_uses(tree):
    root = tree({"a.py": "    Ledger().add(Ledger())\n" * 9, "b.py": "class Ledger:\n    pass\n"})
    first, second = rows(index_of(root), "Ledger")
    assert first.path == "b.py"
    assert first.score.boost > second.score.boost


@pytest.mark.parametrize(
    "rival", ["tests/jobs.py", "examples/jobs.py", "_private/jobs.py", "v1/jobs.py", "dist/jobs.py"]
)
def test_the_main_source_outranks_the_same_text_elsewhere(tree, rival):
    main, other = rows(index_of(tree({rival: CODE, "v2/jobs.py": CODE})), "retry upload")
    assert (main.path, other.path) == ("v2/jobs.py", rival)
    assert other.score.boost < main.score.boost - 0.1


@pytest.mark.parametrize(("word", "wanted"), [("tests", "tests/jobs.py"), ("v1", "v1/jobs.py")])
def test_asking_for_a_kind_of_file_lifts_its_penalty(tree, word, wanted):
    index = index_of(tree({wanted: CODE, "v2/jobs.py": CODE}))
    assert ranked(index, f"retry upload {word}")[0] == wanted


def test_the_last_frame_of_a_traceback_counts_most(tree):
    index = index_of(tree({f"app/{name}/core.py": CODE for name in "abc"}))
    frames = (f'File "/srv/lib/app/{name}/core.py", line 2, in retry_upload' for name in "bc")
    assert ranked(index, "\n".join(frames)) == ["app/c/core.py", "app/b/core.py", "app/a/core.py"]


def test_the_snippet_is_the_passage_that_matched_with_its_lines(tree):
    text = numbered("filler_{} = 0\n", 200) + CODE + numbered("\nmore_{} = 0", 200)
    (row,) = rows(index_of(tree({"big.py": text.replace("\n", "\r\n")})), "retrying uploads")
    assert row.text.split("\n") == text.split("\n")[row.line - 1 : row.end_line]
    assert [row.text[start:end] for start, end in row.spans] == ["retry", "upload"]


def test_the_terms_are_the_words_that_the_file_has(tree):
    (row,) = rows(index_of(tree({"jobs.py": CODE})), "how do failed uploads retry")
    assert row.score.terms == ("uploads", "retry")


def test_equal_scores_go_by_path(tree):
    index = index_of(tree({"z.txt": "same", "m.txt": "same", "b.txt": "same"}))
    assert ranked(index, "same") == ["b.txt", "m.txt", "z.txt"]


@pytest.mark.parametrize("stage", [Stage.CARDS, Stage.CHUNKS])
def test_meaning_finds_what_keywords_cannot(tree, stage):
    index = built(tree(SHOP), last=stage)
    assert ranked(index, "customer payment", mode="keyword") == []
    best = rows(index, "customer payment")[0]
    assert (best.path, best.score.keyword) == ("shop/billing.py", 0)
    assert best.score.ranks == {"vector": 1, "hybrid": 1}


def test_each_mode_agrees_with_the_ranks_that_the_others_report(tree):
    index = built(tree(SHOP))
    hybrid = rows(index, "user payment")
    for mode in ("keyword", "vector", "hybrid"):
        reported = {row.score.ranks[mode]: row.path for row in hybrid if mode in row.score.ranks}
        assert reported == dict(enumerate(ranked(index, "user payment", mode=mode), start=1))
    totals = [row.score.total for row in hybrid]
    assert totals == sorted(totals, reverse=True)


def test_a_file_with_no_vector_yet_can_still_win(tree, monkeypatch):
    monkeypatch.setattr("grepglass.search.semantic.on_demand._CANDIDATES", 0)
    root = tree(SHOP)
    index = built(root)
    (root / "shop/jobs.py").write_text(CODE)
    best = rows(index, "retry upload")[0]
    assert (best.path, best.score.vector) == ("shop/jobs.py", 0)


def test_a_plain_word_finds_the_file_that_defines_it(tree, no_model):
    files = {"a.py": "def wrong():\n    apart(apart(1))\n", "b.py": "def apart(part):\n    pass\n"}
    assert ranked(index_of(tree(files)), "odd output from apart")[0] == "b.py"


def test_a_file_gains_from_a_neighbour_that_matches(tree, no_model):
    files = {"a/jobs.py": CODE, "b/jobs.py": CODE, "b/queue.py": "retry upload queue"}
    order = ranked(index_of(tree(files)), "retry upload")
    assert order.index("b/jobs.py") < order.index("a/jobs.py")


@pytest.mark.parametrize("test", ["tests/test_till.py", "till.spec.ts", "tests/tillTest.java"])
def test_a_file_gains_from_its_test_but_only_if_it_matches_too(tree, no_model, test):
    index = index_of(tree({"cart.py": CODE, "till.py": CODE, test: "overflow upload"}))
    order = ranked(index, "upload overflow")
    assert order.index("till.py") < order.index("cart.py")
    assert ranked(index, "overflow") == [test]


@pytest.mark.parametrize(
    ("query", "by_keywords", "with_vectors"),
    [
        ("invoices and refunds", False, False),
        ("snow blizzard thunderstorm hail", True, False),
        ("which city is the capital of ancient Mesopotamia", True, True),
    ],
)
def test_an_answer_is_weak_if_neither_words_nor_meaning_match(
    tree, query, by_keywords, with_vectors
):
    root = tree(SHOP)
    assert search(index_of(root), query, mode="keyword").ranking.is_weak is by_keywords
    assert search(built(root), query).ranking.is_weak is with_vectors
