import random
import subprocess
from dataclasses import replace

import pytest

from grepglass.search import CancelToken, Engine
from grepglass.search.explain import compared_profiles, files_by_scope, find_blind_spots
from grepglass.search.explain.blind_spots.unread import ReaderTrial

from support.trees import Link, numbered

pytestmark = pytest.mark.ripgrep

FILES = {
    ".gitignore": "out/\n*.log\ncache/*\n",
    ".github/workflows/ci.yml": "on: push\n",
    ".github/empty": "",
    "out/a.js": "a\n",
    "out/deep/b.js": "b\n",
    "cache/one": "1\n",
    "cache/two/three": "3\n",
    "logs/x.log": "x\n",
    "src/app.py": "pass\n",
    "src/data.bin": b"\0\1\2",
    "src/long.py": numbered("value_{} = 0", 2500),
    "src/short.py": numbered("value_{} = 0", 20),
    "src/secret/.env": "KEY=1\n",
}


@pytest.fixture
def root(tree):
    root = tree(FILES, git=True)
    subprocess.run(["git", "add", "."], cwd=root, check=True)
    return root


def spots_of(root, profile):
    return next(find_blind_spots(Engine(root), [profile]))


def test_each_rule_is_named_at_the_topmost_path_with_tracked_files_first(root):
    found = [
        (each.path, each.files, each.tracked, each.cause, each.rule and each.rule.location)
        for each in spots_of(root, "codex").unsearched
    ]
    assert found == [
        (".github", 2, 2, "dotfile", None),
        (".gitignore", 1, 1, "dotfile", None),
        ("src/data.bin", 1, 1, "binary", None),
        ("src/secret/.env", 1, 1, "dotfile", None),
        ("cache", 2, 0, "ignored", ".gitignore:3"),
        ("out", 2, 0, "ignored", ".gitignore:1"),
        ("logs/x.log", 1, 0, "ignored", ".gitignore:2"),
    ]


def test_a_harness_that_searches_dotfiles_is_not_blind_to_them(root):
    paths = {each.path for each in spots_of(root, "claude-code").unsearched}
    assert paths == {"src/data.bin", "cache", "out", "logs/x.log"}


def test_every_profile_can_be_tried_and_leaves_out_version_control(root):
    for spots in find_blind_spots(Engine(root), compared_profiles(with_variants=True)):
        assert (spots.error, spots.files) == (None, len(FILES)), spots.profile
        assert not any(each.path.startswith(".git/") for each in spots.unsearched)


def test_the_reader_is_tried_on_long_and_unusual_files(root):
    spots = spots_of(root, "kimi-code")
    assert {(each.path, each.cause) for each in spots.refused} == {
        ("src/data.bin", "binary"),
        ("src/secret/.env", "excluded"),
    }
    (long_file,) = spots_of(root, "opencode").long_files
    assert (long_file.path, long_file.shown, long_file.lines) == ("src/long.py", 2000, 2500)


def test_a_linked_folder_is_one_blind_spot(tree):
    root = tree({"app/lib": Link("../shared"), "app/main.py": "x\n", "shared/a": "a\n"})
    engine = Engine([root / "app", root / "shared"])
    (linked,) = next(find_blind_spots(engine, ["default"])).unsearched
    assert (linked.path, linked.cause, linked.tracked) == ("lib", "symlink", None)


def test_the_quick_listing_goes_by_scope_alone(root):
    files = dict(files_by_scope(Engine(root), CancelToken()))
    assert files.keys() == FILES.keys()
    assert (files["out/a.js"].cause, files["src/data.bin"]) == ("ignored", None)


def files_of_many_sizes():
    chooser = random.Random(25)
    lines = ["", "    x = 1", 'say("é", "\\n")', "wide " * 20, "wider " * 60]
    for number in range(40):
        own = chooser.choices(lines, [chooser.random() ** 3 for _ in lines], k=30 * number + 1)
        yield f"{number}.py", "\n".join(own)


@pytest.mark.parametrize("profile", ["copilot-cli", "hermes", "mini-swe-agent", "qwen-code"])
def test_few_reads_find_what_reading_every_file_would(tree, monkeypatch, profile):
    engine, reads, read = Engine(tree(dict(files_of_many_sizes()))), [], ReaderTrial._read
    (every,) = find_blind_spots(engine, [profile], read_all=True)
    monkeypatch.setattr(ReaderTrial, "_read", lambda *args: reads.append(args) or read(*args))
    (few,) = find_blind_spots(engine, [profile])
    assert len(reads) < len([*every.long_files, *every.refused])
    assert [(f.path, f.rule) for f in few.refused] == [(f.path, f.rule) for f in every.refused]
    for inferred, measured in zip(few.long_files, every.long_files, strict=True):
        assert measured.shown
        assert inferred in (measured, replace(measured, shown=None))


def test_a_shell_agent_is_tried_on_a_tree_whose_lines_would_flood_it(tree):
    files = {f"{number}.txt": "a line\n" * 2000 for number in range(1000)}
    spots = spots_of(tree(files | {".hidden": "x\n"}), "mini-swe-agent")
    assert (spots.error, [each.path for each in spots.unsearched]) == (None, [".hidden"])
    assert len(spots.long_files) == len(files)
