import pytest

from grepglass.search import Call, Engine

from support.backends import each_backend, hidden_places, places, ripgrep_scope
from support.trees import numbered


@each_backend
@pytest.mark.parametrize(("count", "capped"), [(99, False), (100, False), (101, True)])
def test_a_result_that_exactly_fills_the_cap_is_not_capped(tree, backend, count, capped):
    reply = Engine(tree({"a": numbered("hit {}", count)}), backend=backend).grep("hit")
    assert (reply.shown, reply.total, reply.capped) == (min(count, 100), count, capped)
    assert ("CAPPED: 1 more. Continue with offset=100." in reply.text) == capped
    assert reply.backend.name in reply.text


@each_backend
def test_following_next_call_gives_each_match_once_in_path_order(tree, backend):
    names = ["a/b", "a-b", "a.b", "b"]
    engine = Engine(tree(dict.fromkeys(reversed(names), "hit\nno\nhit\n")), backend=backend)
    call, seen = Call("grep", {"pattern": "hit", "limit": 3}), []
    while call:
        reply = engine.call(call)
        assert (reply.total, reply.hidden.get("offset", 0)) == (8, len(seen))
        call, seen = reply.next_call, seen + places(reply.results)
    assert seen == [f"{name}:{line}" for name in names for line in (1, 3)]


def test_an_offset_past_the_end_does_not_read_as_no_matches(tree):
    reply = Engine(tree({"a": "hit\n"})).grep("hit", offset=5)
    assert "the offset is past the end of 1 matching line" in reply.text


@each_backend
def test_context_is_shown_but_never_counted(tree, backend):
    root = tree({"a": "1\nhit\n3\nhit\n5\n6\n7\nhit\n"})
    reply = Engine(root, backend=backend).grep("hit", context=1)
    assert reply.text.startswith("a-1-1\na:2:hit\na-3-3\na:4:hit\na-5-5\n--\na-7-7\na:8:hit\n\n[")
    assert (reply.shown, reply.total) == (3, 3)


@ripgrep_scope
@pytest.mark.parametrize("glob", ["*.py", "*.{py,pyi}", "**/*.py", "!*.txt"])
def test_a_glob_only_narrows(tree, backend, glob):
    files = dict.fromkeys(["a.py", "b.txt", "gen.py", ".c.py"], "hit\n")
    reply = Engine(tree({".ignore": "gen.py\n", **files}), backend=backend).grep("hit", glob=glob)
    assert places(reply.results) == ["a.py:1"]
    assert hidden_places(reply) == {"gen.py:1": "ignored", ".c.py:1": "dotfile"}


@each_backend
def test_files_are_searched_exactly(tree, backend):
    root = tree({".ignore": "b\n", "a": "hit\n", "b": "HIT\n", "c": "hit\n", "d": b"hit\0"})
    reply = Engine(root, backend=backend).grep("hit", files=["b", "a", "d"], ignore_case=True)
    assert (places(reply.results), reply.hidden) == (["a:1", "b:1"], {"binary": 1})


def test_a_long_line_is_clipped_around_its_match(tree):
    reply = Engine(tree({"a": "x" * 9000 + "hit" + "y" * 9000})).grep("hit")
    (row,) = reply.results
    assert "xhity" in reply.text
    assert len(reply.text) < 700
    assert (row.clipped, row.text[slice(*row.spans[0])]) == (False, "hit")


@each_backend
def test_a_hidden_group_is_paged(tree, backend):
    root = tree({"a": numbered("hit {}", 5000), "b": numbered("hit {}", 2)})
    (group,) = Engine(root, backend=backend).grep("hit").groups
    assert places(group.rows(4899, 2)) == ["a:5000", "b:1"]
    assert (group.holds("a", 100), group.holds("a", 101)) == (False, True)


def test_rows_come_first_and_counts_last(tree):
    engine = Engine(tree({"a": numbered("hit {}", 150)}))
    *early, reply = engine.stream(Call("grep", {"pattern": "hit"}))
    assert {(s.counting, s.total, s.hidden) for s in early} == {(True, None, None)}
    assert all(s.rows == reply.rows[: len(s.rows)] for s in early)
    assert (early[-1].shown, reply.counting, reply.total) == (100, False, 150)


@pytest.mark.parametrize(
    ("args", "named"),
    [
        ({}, "pattern is required"),
        ({"pattern": 3}, "pattern must be of type string"),
        ({"pattern": "a", "limit": 0}, "limit must be at least 1"),
        ({"pattern": "a", "limit": True}, "limit must be of type integer"),
        ({"pattern": "a", "patern": 1}, "unknown argument 'patern'"),
        ({"pattern": "a", "glob": "[a"}, "not a valid glob"),
        ({"pattern": "a", "files": []}, "files must be a list"),
        ({"pattern": "a\0"}, "NUL"),
        ({"pattern": "\ud800"}, "not valid Unicode"),
        ({"pattern": "a" * 30_001}, "limit of 30,000 characters"),
    ],
)
def test_a_bad_argument_is_named(tree, args, named):
    reply = Engine(tree({"a": "a\n"})).call(Call("grep", args))
    assert named in reply.error.message
    assert reply.total is None
