"""Counts stay right on the odd files and globs that real trees hold."""

import pytest

from grepglass.search import Call, Engine
from grepglass.search.backends import runner

from support.backends import hidden_places, places, ripgrep_scope
from support.trees import Link


@pytest.mark.parametrize(
    "backend", [pytest.param("ripgrep", marks=pytest.mark.ripgrep), "git-grep", "python"]
)
def test_a_folder_named_through_a_link_keeps_the_rules_of_its_real_place(tree, backend):
    files = {"lib/.gitignore": "gen\n", "lib/src/a": "x\n", "lib/src/gen/b": "x\n"}
    files["alias"] = Link("lib/src")
    reply = Engine(tree(files, git=True), backend=backend).grep("x", path="alias")
    assert places(reply.rows) == ["alias/a:1"]
    assert [group.label for group in reply.groups] == ["ignored by lib/.gitignore:1 gen"]


@pytest.mark.ripgrep
@pytest.mark.parametrize(
    "body",
    [b"x\nx\0\n", ("x\n" + "-\n" * 20_000 + "x\0\n").encode("utf-16")],
    ids=["short", "wide"],
)
def test_ripgrep_prints_what_it_reads_before_the_nul(tree, body):
    reply = Engine(tree({"a": body})).grep("x")
    assert (places(reply.rows), reply.hidden) == (["a:1"], {"binary": 1})


@ripgrep_scope
def test_a_nul_far_into_utf16_makes_it_binary(tree, backend):
    files = {
        "far": ("-\n" * 300_000 + "\0\nx\n").encode("utf-16"),
        "no": "x\u4e00".encode("utf-16"),
    }
    reply = Engine(tree(files), backend=backend).grep("x")
    assert (places(reply.rows), reply.hidden) == (["no:1"], {"binary": 1})


def test_git_grep_lets_gitattributes_decide_what_is_binary(tree):
    attributes = "*.lock -diff\n*.raw diff\n"
    files = {".gitattributes": attributes, "d/a.lock": "x\n", "b.raw": "x\0\n", "c": "x\n"}
    reply = Engine(tree(files, git=True), backend="git-grep").grep("x")
    assert places(reply.rows) == ["b.raw:1", "c:1"]
    assert hidden_places(reply) == {"d/a.lock:1": "binary"}


@pytest.mark.ripgrep
def test_the_limit_is_on_a_line_and_not_on_the_list_of_its_matches(tree, monkeypatch):
    monkeypatch.setattr(runner, "MAX_RECORD_BYTES", 100_000)
    engine = Engine(tree({"a.min.js": "x" * 50_000 + "\nx\n", "b.json": "y" * 200_000}))
    reply = engine.grep("x")
    assert places(reply.rows) == ["a.min.js:1", "a.min.js:2"]
    assert reply.rows[0].spans[:2] == ((0, 1), (1, 2))
    assert engine.grep("y").error.message.startswith("b.json: a matching line is over the limit")


@pytest.mark.parametrize("glob", ["!", "/"])
def test_a_glob_that_is_all_punctuation_asks_about_nothing(tree, glob):
    call = Call("grep", {"pattern": "x", "include": glob})
    reply = Engine(tree({"a": "x\n", "d/b": "x\n"}), profile="opencode").call(call)
    assert (reply.shown, reply.hidden) == (0, {})


def test_a_glob_with_too_many_alternatives_is_refused_and_not_miscounted(tree):
    call = Call("glob", {"pattern": "{a,b}" * 20})
    assert Engine(tree({"a": ""}), profile="opencode").call(call).error.kind == "limit"


@pytest.mark.parametrize(
    ("glob", "found"),
    [("./a.py", ["a.py:1"]), ("./d/*.py", ["d/a.py:1"]), ("d/*.py ", ["d/a.py:1"])],
)
def test_a_glob_as_people_type_it(tree, glob, found):
    reply = Engine(tree({"a.py": "x\n", "d/a.py": "x\n"})).grep("x", glob=glob)
    assert (places(reply.rows), reply.hidden) == (found, {})


def test_a_glob_of_many_stars_does_not_run_away(tree):
    engine = Engine(tree({"a" * 100: "", "a" * 100 + "b": "", "d/ab": ""}))
    assert places(engine.find("*a" * 30 + "*b").rows) == ["a" * 100 + "b"]
    assert places(engine.find("*?*/*[ab]*b").rows) == ["d/ab"]
    assert "over the limit" in engine.find("[" * 50_000).error.message


def test_a_path_longer_than_any_file_can_have_is_refused(tree):
    assert Engine(tree({})).read_file("a/" * 200_000).error.kind == "limit"
