import os

import pytest
from hypothesis import given, strategies as st

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause
from grepglass.search.semantic.sources import MAX_TEXT_BYTES
from grepglass.search.settings import cache_folder

from support.bundles import docx_bytes, pdf_bytes, write_zip
from support.semantic import SHOP
from support.trees import Link


def notes(count):
    return {f"n{number:02}.txt": "rain " * number + "dry " * 50 for number in range(1, count + 1)}


def test_a_reply_shows_each_passage_and_says_what_ranked_it(tree, no_model):
    reply = Engine(tree({"notes.txt": "\nrain\nall day\n"})).file_search("rain")
    assert reply.text == (
        "notes.txt:2-3  score 0.64\nrain\nall day\n\n"
        "[rank-bm25: 1 file ranked; none past the cap.]\n"
        "[Keywords only: no vectors were used. `grepglass index` builds them.]"
    )


def test_with_vectors_it_names_the_stage_the_model_and_the_share(tree):
    root = tree(SHOP)
    engine = Engine(root)
    engine.index.build(CancelToken())
    reply = engine.file_search("customer payment")
    assert reply.rows[0].path == "shop/billing.py"
    assert "stage chunks; model Xenova/all-MiniLM-L6-v2; 100% of files embedded" in reply.text
    (root / "new.txt").write_text("new")
    assert engine.file_search("customer payment").to_json()["ranking"]["embedded"] == 0.75


def test_the_runners_up_are_the_cap_group_in_rank_order(tree, no_model):
    reply = Engine(tree(notes(25))).file_search("rain")
    (group,) = reply.groups
    assert (reply.shown, reply.total, group.cause) == (10, 25, Cause.CAP)
    assert [(row.path, row.score.rank) for row in group.rows(2, 2)] == [
        ("n13.txt", 13),
        ("n12.txt", 14),
    ]
    assert "CAPPED: 15 more" in reply.text


def test_a_runner_up_that_has_changed_shows_no_stale_text(tree):
    root = tree(notes(2))
    (group,) = Engine(root).file_search("rain", limit=1).groups
    (root / "n01.txt").write_text("gone")
    assert [(row.path, row.text, row.line) for row in group.rows()] == [("n01.txt", "", None)]


def test_a_result_that_fills_the_limit_is_not_capped(tree):
    assert not Engine(tree(notes(10))).file_search("rain").capped


def test_the_limit_stops_at_twenty(tree):
    reply = Engine(tree(notes(25))).file_search("rain", limit=100)
    assert (reply.shown, reply.hidden) == (20, {Cause.CAP: 5})


def test_files_that_were_never_indexed_are_counted_by_cause(tree, tmp_path):
    (tmp_path / "secret.txt").write_text("rain")
    files = {".ignore": "*.log\n", "in/a.log": "rain", "in/a.txt": "rain", "b.bin": b"rain\0"}
    files |= {"big.txt": "r" * (MAX_TEXT_BYTES + 1), "locked.pdf": pdf_bytes(["rain"], locked=True)}
    root = tree(files | {"scan.pdf": pdf_bytes([]), "out.txt": Link("../secret.txt")})
    os.mkfifo(root / "pipe")
    reply = Engine(root).file_search("rain")
    causes = ("dotfile", "ignored", "binary", "no-text", "too-large", "unreadable", "not-a-file")
    assert reply.skipped == dict.fromkeys([*causes, "link-outside-roots"], 1)
    assert [row.path for row in reply.rows] == ["in/a.txt"]
    assert Engine(root).file_search("rain", path="in").skipped == {"ignored": 1}


def test_documents_are_searched_and_a_pdf_gives_its_page(tree):
    files = {"a.pdf": pdf_bytes(["sunny"], ["heavy rain"]), "b.docx": docx_bytes("light rain")}
    root = tree(files)
    for _ in ("built", "reopened"):
        found = {row.path: row.page for row in Engine(root).file_search("rain").rows}
        assert found == {"a.pdf": 2, "b.docx": None}


def test_other_encodings_and_odd_names_are_searched(tree):
    odd = os.fsdecode(b"caf\xe9.txt")
    root = tree({"wide.txt": "rain".encode("utf-16"), odd: b"rain \xff", "empty": ""})
    for _ in ("built", "reopened"):
        found = {row.path: row.text for row in Engine(root).file_search("rain").rows}
        assert found == {"wide.txt": "rain", odd: "rain \ufffd"}


def test_an_archive_leaves_no_index_behind(tmp_path):
    with Engine(write_zip(tmp_path / "shop.zip", SHOP)) as engine:
        assert engine.file_search("rain").shown == 1
    assert not list(cache_folder().rglob("*.sqlite"))


def test_an_empty_tree_has_no_results(tree):
    engine = Engine(tree({}))
    engine.index.build(CancelToken())
    reply = engine.file_search("rain")
    assert (reply.error, reply.total) == (None, 0)


@pytest.mark.parametrize(
    ("query", "path", "kind"),
    [
        (" ", None, ErrorKind.BAD_ARGUMENT),
        ("=>", None, ErrorKind.BAD_ARGUMENT),
        ("rain", "nowhere", ErrorKind.MISSING),
        ("rain", "..", ErrorKind.OUTSIDE_ROOTS),
    ],
)
def test_bad_input_is_an_error_and_not_an_empty_result(tree, query, path, kind):
    reply = Engine(tree(SHOP)).file_search(query, path=path)
    assert (reply.error.kind, reply.total) == (kind, None)


def test_a_weak_best_match_is_called_weak(tree):
    reply = Engine(tree(SHOP)).file_search("which city is the capital of ancient Mesopotamia")
    assert reply.to_json()["ranking"]["weak"]
    assert "[WEAK: even the best match lacks most of the query's words." in reply.text


@given(st.text("a_B9 .é語/\n", min_size=1, max_size=12))
def test_any_query_gets_an_answer_or_a_plain_error(tree, query):
    reply = Engine(tree(SHOP | {"a_b.py": "def a(): _ = 9  # é語"})).file_search(query)
    assert (reply.total is None) == (reply.error is not None)
