import pytest

from grepglass.search import Engine
from grepglass.search.explain.comparison import (
    FileVisibility,
    compare,
    compared_profiles,
    visibility_by_file,
)
from grepglass.search.explain.table import behaviour_of
from grepglass.search.harnesses.registry import built_in_profiles, load_profile
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind

from support.backends import places

FILES = {"a.txt": "one\nhit\nthree\n", ".ci/b.txt": "hit\n", "c.txt": "HIT\n"}


@pytest.mark.ripgrep
def test_the_grid_puts_disagreements_first(tree):
    profiles = ["default", "opencode", "qwen-code"]
    entries = list(compare(Engine(tree(FILES)), ToolKind.GREP, {Role.PATTERN: "hit"}, profiles))
    grid = visibility_by_file(entries)
    assert list(grid) == [".ci/b.txt", "c.txt", "a.txt"]
    hidden = FileVisibility(0, 1, "dotfile")
    assert grid[".ci/b.txt"] == {
        "default": hidden,
        "opencode": FileVisibility(1),
        "qwen-code": hidden,
    }
    assert grid["c.txt"] == {"qwen-code": FileVisibility(1)}


@pytest.mark.ripgrep
@pytest.mark.parametrize("pattern", [r"\bhit$", "hit"])
def test_sharing_the_work_changes_no_answer(tree, pattern):
    odd = {
        ".gitignore": "*.log\n",
        "d.log": "hit\n",
        ".e.bin": b"hit\0",
        "f": "hit\n".encode("utf-16"),
    }
    engine = Engine(tree(FILES | odd | {f"plain/{n}": "" for n in range(40)}, git=True))
    for entry in compare(engine, ToolKind.GREP, {Role.PATTERN: pattern}):
        alone = engine.using(entry.profile).call(entry.call)
        assert (entry.reply.rows, entry.reply.groups) == (alone.rows, alone.groups), entry.profile


def test_a_read_starts_on_the_same_line_under_every_profile(tree):
    values = {Role.PATH: "a.txt", Role.OFFSET: 2, Role.LIMIT: 1}
    for entry in compare(
        Engine(tree(FILES)), ToolKind.READ, values, compared_profiles(with_variants=True)
    ):
        assert places(entry.reply.results) == ["a.txt:2"], entry.profile


def test_what_a_tool_cannot_be_asked_is_noted(tree):
    values = {Role.PATTERN: "hit", Role.CONTEXT: 1}
    entries = compare(Engine(tree(FILES)), ToolKind.GREP, values, ["opencode", "codex", "none"])
    notes = [entry.notes[0].partition(";")[0] for entry in entries]
    assert notes == ["has no context argument", "through its shell", "there is no profile 'none'"]


def test_the_table_marks_what_no_recording_confirms():
    for name, limit in (("opencode", "100"), ("mimo-code", "100?")):
        profile = load_profile(name)
        assert behaviour_of(profile, profile.tool(ToolKind.GREP))["limit"] == limit
    assert all(p.version for p in built_in_profiles() if not p.name.startswith("default"))
