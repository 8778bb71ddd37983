"""Each backend keeps its true dialect and scope, and survives what a tree can hold."""

import os
import shutil
import subprocess
import threading

import pytest

from grepglass.search import Call, Cancelled, CancelToken, Engine
from grepglass.search.backends import python

from support.backends import each_backend, hidden_places, places
from support.trees import Link, numbered, write_tree

RIPGREP = pytest.mark.ripgrep
RUNAWAY = Call("grep", {"pattern": "(a+)+$"})


@pytest.mark.parametrize(
    ("backend", "digit", "lookahead"),
    [
        pytest.param("ripgrep", 1, None, marks=RIPGREP),
        ("grep", 0, 0),
        ("python", 1, 1),
    ],
)
def test_dialects_differ(tree, backend, digit, lookahead):
    engine = Engine(tree({"a": "port 80\n"}), backend=backend)
    assert engine.grep(r"port \d").total == digit
    assert engine.grep("port(?= 80)").total in (lookahead, None if backend == "grep" else lookahead)


@pytest.mark.parametrize(
    ("backend", "hidden"),
    [
        pytest.param(
            "ripgrep", {"a.log": "ignored", "b.tmp": "ignored", ".c": "dotfile"}, marks=RIPGREP
        ),
        ("python", {"a.log": "ignored", "b.tmp": "ignored", ".c": "dotfile"}),
        ("git-grep", {"a.log": "ignored", "inner/d": "excluded"}),
        ("grep", {}),
    ],
)
def test_scopes_differ(tree, backend, hidden):
    files = dict.fromkeys(["a.log", "b.tmp", ".c"], "hit\n")
    root = tree({".gitignore": "*.log\n", ".ignore": "*.tmp\n", **files}, git=True)
    write_tree(root / "inner", {"d": "hit\n"}, git=True)
    reply = Engine(root, backend=backend).grep("hit")
    assert hidden_places(reply) == {f"{path}:1": cause for path, cause in hidden.items()}
    assert reply.shown == 4 - len(hidden)


@pytest.mark.parametrize(
    ("programs", "name"), [(["git"], "git grep"), (["grep"], "grep"), ([], "python")]
)
def test_the_first_backend_present_is_used_and_says_so(tree, tmp_path, monkeypatch, programs, name):
    root = tree({"a": "hit\n"}, git=True)
    path = write_tree(tmp_path / "bin", {p: Link(shutil.which(p)) for p in programs})
    monkeypatch.setenv("PATH", str(path))
    reply = Engine(root).grep("hit")
    assert (reply.shown, reply.backend.name.startswith(name)) == (1, True)
    assert "install ripgrep" in reply.text


@each_backend
def test_a_bad_regex_is_an_error_with_no_counts(tree, backend):
    for files in ({}, {"a": "f(\n"}):
        reply = Engine(tree(files), backend=backend).grep("f(")
        assert (reply.error.kind, reply.total, reply.hidden) == ("bad-pattern", None, None)
        assert reply.text.startswith("Error")


@each_backend
@pytest.mark.parametrize("git", [False, True])
def test_odd_names_and_patterns_stay_text(tree, backend, git):
    names = ["-rf", "a:1:b", "new\nline", "[x]*", os.fsdecode(b"caf\xe9")]
    engine = Engine(tree(dict.fromkeys(names, "é --force $(x)\n"), git=git), backend=backend)
    reply = engine.grep("--force $(x)", literal=True)
    assert [(row.path, row.spans) for row in reply.results] == [
        (n, ((2, 14),)) for n in sorted(names)
    ]
    assert reply.hidden == {}
    assert [engine.grep("force", path=name).shown for name in names] == [1] * len(names)


@each_backend
def test_fifos_and_link_loops_are_counted_and_named(tree, backend):
    root = tree({"a": "hit\n", "loop": Link("loop")})
    os.mkfifo(root / "pipe")
    engine = Engine(root, backend=backend)
    reply = engine.grep("hit")
    assert (reply.shown, reply.skipped) == (1, {"not-a-file": 1, "broken-link": 1})
    for path, cause in {"pipe": "FIFO", "loop": "loop of symbolic links", "no": "no such"}.items():
        for failed in (
            engine.grep("hit", path=path),
            engine.find(path=path),
            engine.read_file(path),
        ):
            assert cause in failed.error.message
            assert failed.total is None


@each_backend
def test_a_file_that_vanishes_costs_only_its_own_rows(tree, backend):
    root = tree({"a": "hit\n", "b": "hit\n", "c": "hit\n"})
    (group,) = Engine(root, backend=backend).grep("hit", limit=1).groups
    (root / "b").unlink()
    assert places(group.rows()) == ["c:1"]


@RIPGREP
def test_a_late_nul_hides_only_what_ripgrep_would_not_print(tree):
    root = tree({"log": numbered("hit {}", 30_000) + "\0\nhit last\n"})
    printed = subprocess.run(
        ["rg", "-c", "^./log:hit"],
        capture_output=True,
        input=subprocess.run(["rg", "hit", "."], cwd=root, capture_output=True).stdout,
    )
    reply = Engine(root).grep("hit")
    assert 0 < reply.total == int(printed.stdout)
    assert reply.hidden["binary"] == 30_001 - reply.total


@pytest.mark.parametrize("pattern", ["abc?", "abc*d", "abc{0}", "xy|ab", r"\babd", "^ab", "ab+"])
def test_the_python_backend_passes_over_no_file_that_matches(tree, pattern):
    assert Engine(tree({"a": "x\nabd\n"}), backend="python").grep(pattern).shown == 1


def test_a_runaway_regex_can_be_cancelled(tree):
    cancel = CancelToken()
    threading.Timer(0.3, cancel.cancel).start()
    with pytest.raises(Cancelled):
        Engine(tree({"a": "a" * 60 + "!\n"}), backend="python").call(RUNAWAY, cancel=cancel)


def test_a_runaway_regex_ends_by_itself(tree, monkeypatch):
    monkeypatch.setattr(python, "SECONDS_A_BLOCK", 1)
    reply = Engine(tree({"a": "a" * 60 + "!\n"}), backend="python").call(RUNAWAY)
    assert "ran away" in reply.error.message


def test_git_runs_no_program_that_the_repository_names(tree, tmp_path):
    hook = f"touch {tmp_path}/ran"
    root = tree({"a.txt": "hit\n", ".gitattributes": "*.txt diff=x\n"}, git=True)
    for key in ("core.fsmonitor", "diff.x.textconv", "core.pager"):
        subprocess.run(["git", "-C", root, "config", key, hook], check=True)
    assert Engine(root, backend="git-grep").grep("hit").shown == 1
    assert not (tmp_path / "ran").exists()
