"""A pattern that narrows an earlier one is searched in few files, and its counts stay exact."""

import os
import re
import tempfile
import time

import pytest
from hypothesis import given, settings, strategies as st

from grepglass.search import Call, Engine
from grepglass.search.backends import change_times, narrowing
from grepglass.search.backends.matcher import Pattern

from support.backends import each_backend, hidden_places, places
from support.generated_trees import CONTENTS, ENCODERS, IGNORE_FILES, LINES, lay_out
from support.trees import numbered, write_tree

FILES = {".gitignore": "out/\n", "a": "hit\n", "b": "his\n", "c": "---\n", "out/d": "---\n"}


@pytest.fixture(autouse=True)
def as_if_large(monkeypatch):
    monkeypatch.setattr(narrowing, "MANY_FILES", 0)
    monkeypatch.setattr(narrowing, "_LARGEST_SHARE", 2)


def let_stamps_settle():
    time.sleep(0.025)


def settled_engine(root, **options):
    """An engine on a tree whose files all changed before the latest change to a folder."""
    let_stamps_settle()
    os.utime(root)
    let_stamps_settle()
    return Engine(root, **options)


def rewrite(path, data):
    """Change a file in place, and put its mtime back."""
    before = path.stat()
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def facts_of(reply):
    groups = {(group.cause, group.rule): group.files() for group in reply.groups}
    return reply.text, reply.rows, groups, reply.skipped, reply.total_is_exact


def files_searched(reply):
    note, command, *_ = reply.command.splitlines()
    assert note.startswith("# Only the files that matched")
    return sorted(map(os.path.basename, command.partition(" -- ")[2].split()))


@pytest.mark.ripgrep
def test_a_further_letter_reads_only_what_matched_or_changed(tree):
    root = tree(FILES, git=True)
    engine = settled_engine(root)
    engine.grep("h")
    assert files_searched(engine.grep("hi")) == ["a", "b"]
    assert files_searched(engine.grep("hit")) == ["a", "b"]
    rewrite(root / "c", b"hit\n")
    rewrite(root / "out/d", b"hit\n")
    reply = engine.grep("hit")
    assert files_searched(reply) == ["a", "c"]
    assert (places(reply.rows), hidden_places(reply)) == (["a:1", "c:1"], {"out/d:1": "ignored"})
    assert places(engine.grep("his").rows) == ["b:1"], "a letter was deleted"


EDITS = st.lists(st.tuples(st.integers(0, 9), LINES, ENCODERS), max_size=2)
KEYS = st.sampled_from(["h", "hi", "hit", "hit h", "hi.", "hit"])


@each_backend
@settings(max_examples=8)
@given(
    CONTENTS, IGNORE_FILES, st.lists(st.tuples(KEYS, EDITS, st.booleans()), min_size=2, max_size=4)
)
def test_files_may_change_between_keys(backend, contents, ignore_files, steps):
    with tempfile.TemporaryDirectory() as folder:
        root, _ = lay_out(folder, contents, ignore_files, git=True)
        engine, names = settled_engine(root, backend=backend), list(contents)
        engine.grep("h")
        for pattern, edits, pauses in steps:
            for number, lines, encode in edits:
                rewrite(root / names[number % len(names)], encode("\n".join(lines)))
            if pauses:
                let_stamps_settle()
            reply = engine.grep(pattern, limit=3)
            assert facts_of(reply) == facts_of(Engine(root, backend=backend).grep(pattern, limit=3))


CHANGES = {
    "a file is added": lambda root: write_tree(root, {"out/new": "hit\n", "new": "hit\n"}),
    "a file is removed": lambda root: (root / "a").unlink(),
    "a file is replaced": lambda root: (root / "a").replace(root / "out/d"),
    "a folder is moved": lambda root: (root / "out").rename(root / "in"),
    "a rule is changed": lambda root: rewrite(root / ".gitignore", b"a\n"),
    "text turns binary": lambda root: rewrite(root / "a", b"\0hit\n"),
    "binary turns text": lambda root: rewrite(root / "blob", b"hit\n"),
    "a hard link is written": lambda root: rewrite(root.parent / "twin", b"hit\n"),
}


@pytest.mark.ripgrep
@pytest.mark.parametrize("change", CHANGES)
def test_each_kind_of_change_is_seen(tmp_path, change):
    root = write_tree(tmp_path / "root", FILES | {"blob": "\0-\n"}, git=True)
    os.link(root / "c", tmp_path / "twin")
    engine = settled_engine(root)
    engine.grep("h")
    engine.grep("hi")
    CHANGES[change](root)
    assert facts_of(engine.grep("hit")) == facts_of(Engine(root).grep("hit"))


@pytest.mark.ripgrep
def test_a_file_that_turns_binary_partway_is_cut_as_before(tree):
    root = tree(FILES | {"late": numbered("hit {}", 20_000) + "\0hit\n"})
    engine = settled_engine(root)
    engine.grep("hi")
    reply = engine.grep("hit")
    assert reply.hidden["binary"]
    assert facts_of(reply) == facts_of(Engine(root).grep("hit"))


@pytest.mark.ripgrep
def test_a_server_whose_clock_is_behind_hides_no_change(tree, monkeypatch):
    root, now = tree(FILES, git=True), time.time_ns
    engine = settled_engine(root)
    monkeypatch.setattr(time, "time_ns", lambda: now() + 3600 * 10**9)
    engine.grep("hi")
    rewrite(root / "c", b"hit\n")
    assert places(engine.grep("hit").rows) == ["a:1", "c:1"]


@pytest.mark.ripgrep
def test_the_times_may_be_read_by_several_processes(tree, monkeypatch):
    monkeypatch.setattr(change_times, "_FILES_A_PROCESS", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    root = tree({f"{number}é": "---\n" for number in range(8)})
    engine = settled_engine(root)
    engine.grep("hi")
    for name in ("1é", "4é", "6é"):
        rewrite(root / name, b"hit\n")
    assert files_searched(engine.grep("hit")) == ["1é'", "4é'", "6é'"]


@pytest.mark.ripgrep
def test_the_files_with_no_match_are_still_known(tree):
    engine = settled_engine(tree(FILES, git=True))
    engine.grep("hi")
    _, context = engine.trace(Call("grep", {"pattern": "hit"}))
    counts = {os.path.basename(path): n for path, n in context.sources[0].counts.items()}
    assert counts == {"a": 1, "b": 0, "c": 0}


@pytest.mark.parametrize(
    ("old", "new", "narrows"),
    [
        (Pattern("hi"), Pattern("a hit"), True),
        (Pattern("hi", ignore_case=True), Pattern("hit"), True),
        (Pattern("hi"), Pattern("hit", ignore_case=True), False),
        (Pattern("a(", literal=True), Pattern("a(?", literal=True), True),
        (Pattern(r"def \w+_q"), Pattern(r"def \w+_qu"), True),
        (Pattern("hi"), Pattern("hi?"), False),
        (Pattern("hi"), Pattern("hi|ho"), False),
        (Pattern(r"\10"), Pattern(r"\101"), False),
        (Pattern("a$", basic=True), Pattern("a$b", basic=True), False),
        (Pattern("hi", flags=("-w",)), Pattern("hit", flags=("-w",)), False),
        (Pattern("hi", literal=True), Pattern("hi\nho", literal=True), False),
    ],
)
def test_which_patterns_narrow(old, new, narrows):
    assert narrowing.narrows(new, old) == narrows


PIECES = st.lists(
    st.sampled_from([*"ab1 .|*?^$,", "(a)", r"\b", r"\w", "[ab]", "{1", "}"]), max_size=4
)


@given(PIECES.map("".join), PIECES.map("".join), st.text("ab1 ,{}", max_size=6))
def test_a_line_that_matches_the_narrower_pattern_matches_the_wider(old, added, line):
    try:
        wide, narrow = re.compile(old), re.compile(old + added)
    except re.error:
        return
    if narrowing.narrows(Pattern(old + added), Pattern(old)) and narrow.search(line):
        assert wide.search(line)
