"""An engine keeps what its walks have learnt, yet never gives a count that is out of date."""

import os
import shutil
import tempfile
import time

import pytest
from hypothesis import given, settings, strategies as st

from grepglass.search import Call, Engine
from grepglass.search.backends import ripgrep_counts
from grepglass.search.scope import stamps

from support.backends import hidden_places, places, ripgrep_scope
from support.generated_trees import (
    CONTENTS,
    FOLDERS,
    IGNORE_FILES,
    PATHS,
    everything_in,
    lay_out,
)
from support.trees import Link, numbered, write_tree


def let_stamps_settle():
    """Wait until the files are old enough for what is learnt from them to be kept."""
    time.sleep(0.025)


@pytest.fixture
def as_if_large(monkeypatch):
    """Count every pattern as a rare one is counted in a large tree."""
    monkeypatch.setattr(ripgrep_counts, "MANY_FILES", 0)
    monkeypatch.setattr(ripgrep_counts, "_RARE_SHARE", 1)


def facts_of(reply):
    groups = {(g.cause, g.rule): g.files() for g in reply.groups}
    return places(reply.rows), groups, reply.skipped


def write(root, contents, ignore_files):
    for path in [*contents, *ignore_files]:
        if (root / path).is_symlink():
            (root / path).unlink()
    lay_out(root, contents, ignore_files, git=False)


def remove(root, path):
    (root / path).unlink(missing_ok=True)


def swap_folders(root):
    for old, new in (("a", "moving"), ("out", "a"), ("moving", "out")):
        if (root / old).exists():
            (root / old).rename(root / new)


def link(root, path, target):
    remove(root, path)
    write_tree(root, {path: Link(str(root.joinpath(*target)))})


def toggle_repository(root):
    if (root / ".git").exists():
        shutil.rmtree(root / ".git")
    else:
        (root / ".git").mkdir()


CHANGES = st.one_of(
    st.tuples(st.just(write), CONTENTS, st.just({})),
    st.tuples(st.just(write), st.just({}), IGNORE_FILES),
    st.tuples(st.just(remove), PATHS),
    st.tuples(st.just(link), PATHS, FOLDERS),
    st.tuples(st.sampled_from([swap_folders, toggle_repository])),
)


@ripgrep_scope
@settings(max_examples=12)
@given(CONTENTS, IGNORE_FILES, st.lists(st.tuples(CHANGES, st.booleans()), min_size=2, max_size=4))
def test_an_old_engine_answers_as_a_new_one(as_if_large, backend, contents, ignore_files, steps):
    calls = [Call("grep", {"pattern": "hit"}), Call("find", {"limit": 3})]
    with tempfile.TemporaryDirectory() as folder:
        root, _ = lay_out(folder, contents, ignore_files, git=True)
        engine = Engine(root, backend=backend)
        for (change, *args), pauses in steps:
            let_stamps_settle()
            for call in calls:
                engine.call(call)
            change(root, *args)
            if pauses:
                let_stamps_settle()
            new = Engine(root, backend=backend)
            for call in calls:
                assert facts_of(engine.call(call)) == facts_of(new.call(call))


@pytest.mark.ripgrep
@settings(max_examples=30)
@given(CONTENTS, IGNORE_FILES, st.booleans())
def test_both_ways_of_counting_agree(contents, ignore_files, git):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        root, expected = lay_out(folder, contents, ignore_files, git)
        with_zeros = Engine(root).grep(r"hit\b", limit=2)
        patch.setattr(ripgrep_counts.AreaCounter, "_is_rare", lambda _: True)
        without_zeros = Engine(root).grep(r"hit\b", limit=2)
        assert facts_of(without_zeros) == facts_of(with_zeros)
        assert everything_in(without_zeros) == expected


@pytest.mark.ripgrep
def test_counting_without_zeros_knows_binary_files(tree, as_if_large):
    files = {"late": numbered("hit {}", 20_000) + "\0hit\n", "early": "\0hit\n", "none": "-\n"}
    engine = Engine(tree(files | {"blob": "\0-\n"}))
    reply, context = engine.trace(Call("grep", {"pattern": "hit"}))
    assert "--include-zero" not in reply.command
    assert 0 < reply.total < 20_000
    assert reply.total + reply.hidden["binary"] == 20_002
    counts = {os.path.basename(path): n for path, n in context.sources[0].counts.items()}
    assert counts == {"late": 20_001, "none": 0}


@pytest.mark.ripgrep
@pytest.mark.parametrize(
    "rules", ["project/.gitignore", "project/.git/info/exclude", ".ignore", ".config/git/ignore"]
)
def test_an_ignore_file_that_is_rewritten_in_place_takes_effect(home, as_if_large, rules):
    root = write_tree(home / "project", {"src/a": "hit\n", "src/b": "hit\n"}, git=True)
    write_tree(home, {rules: "a\n"})
    let_stamps_settle()
    engine = Engine(root)
    for name in "abab":
        write_tree(home, {rules: f"{name}\n"})  # Its size and its mtime stay the same.
        let_stamps_settle()
        assert hidden_places(engine.grep("hit", path="src")) == {f"src/{name}:1": "ignored"}
        assert hidden_places(engine.find(path="src")) == {f"src/{name}": "ignored"}


@pytest.mark.ripgrep
def test_only_a_folder_that_has_changed_is_read_again(tree, monkeypatch):
    root = tree({"a/x": "hit\n", "b/y": "hit\n"})
    monkeypatch.setattr(stamps, "_COARSE_CLOCK_TICK", stamps._FINE_CLOCK_TICK)
    let_stamps_settle()
    engine, read, scandir = Engine(root), [], os.scandir
    engine.grep("hit")
    monkeypatch.setattr(os, "scandir", lambda folder: read.append(folder) or scandir(folder))
    assert (engine.grep("h").shown, read) == (2, [])
    (root / "b/.z").write_text("hit\n")
    assert (engine.grep("hit").hidden, read) == ({"dotfile": 1}, [str(root / "b")])


@pytest.mark.ripgrep
def test_two_changes_within_one_tick_of_a_coarse_clock_are_both_seen(tree, monkeypatch):
    this_second = time.time_ns() // 10**9 * 10**9
    monkeypatch.setattr(stamps, "stamp_of", lambda path: (this_second, this_second, 1, 0))
    monkeypatch.setattr(time, "time_ns", lambda: this_second + 900_000_000)
    root = tree({"a": "hit\n"})
    engine = Engine(root)
    engine.grep("hit")
    (root / ".b").write_text("hit\n")
    assert engine.grep("hit").hidden == {"dotfile": 1}
