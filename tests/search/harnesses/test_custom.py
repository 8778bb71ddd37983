"""A team's TOML profile extends any other."""

import pytest

from grepglass.search import Engine, GrepglassError
from grepglass.search.harnesses.custom import profiles_folder
from grepglass.search.harnesses.registry import built_in_profiles, load_profile, profile_names
from grepglass.search.harnesses.translation import translate
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Links, Scope

from support.backends import places
from support.trees import write_tree

FILES = {"a.txt": "hit\n", ".b.txt": "hit\n", "c.txt": "HIT\n", "d.txt": "hit\n", "e.lock": "hit\n"}
VERSION_1 = """
version = 1
extends = "{}"

[grep]
limit = 2
order = "newest"
case = "insensitive"
backend = "python"
dotfiles = false
excluded = ["*.lock"]
"""
EVERY_KEY_OF_VERSION_1 = """
version = 1
extends = "pi"
name = "review-bot"
summary = "our review bot"

[grep]
limit = 40
output_limit = 9000
line_limit = 80
order = "path"
case = "smart"
backend = "git-grep"
line_base = 0
dotfiles = false
binary = true
gitignore = false
require_git = false
ignore_files = [".botignore"]
excluded = ["vendor/"]
links = "files"
max_size = 4096

[find]
limit = 7

[list]
order = "newest"

[read]
limit = 3

[shell]
output_limit = 500
"""


def profile_file(name, text):
    return str(write_tree(profiles_folder(), {f"{name}.toml": text}) / f"{name}.toml")


def ask(engine, kind, **values):
    values = {Role(name): value for name, value in values.items()}
    return engine.call(translate(engine.profile, kind, values, engine.roots.cwd).call)


@pytest.mark.parametrize("base", [p.name for p in built_in_profiles() if p.tool(ToolKind.GREP)])
def test_version_1_changes_any_profiles_grep(tree, base):
    profile_file("ours", VERSION_1.format(base))
    engine = Engine(tree(FILES), profile="ours")
    reply = ask(engine, ToolKind.GREP, pattern="hit", path=engine.roots.cwd)
    assert reply.profile == "ours"
    assert reply.backend.name.startswith("python")
    assert [row.path for row in reply.results] in (["d.txt", "c.txt"], ["d.txt"])
    assert (reply.total, reply.hidden_count + reply.shown) == (3, 5)


@pytest.mark.parametrize("base", [p.name for p in built_in_profiles() if p.tool(ToolKind.FIND)])
def test_case_changes_any_profiles_find(tree, base):
    path = profile_file("ours", f"extends = '{base}'\n[find]\ncase = 'insensitive'")
    assert ask(Engine(tree({"a.txt": ""}), profile=path), ToolKind.FIND, pattern="*.TXT").shown == 1


def test_a_file_with_every_key_of_version_1_still_loads_whole():
    profile = load_profile(profile_file("bot", EVERY_KEY_OF_VERSION_1))
    grep, find, listing, read, shell = (tool.behaviour for tool in profile.tools)
    assert (profile.name, profile.summary) == ("review-bot", "our review bot")
    assert (grep.limit, grep.output_limit, grep.line_limit, grep.line_base) == (40, 9000, 80, 0)
    assert (grep.order, grep.case, grep.backend.name) == ("path", "smart", "git-grep")
    assert grep.scope == Scope(
        binary=True,
        gitignore=False,
        require_git=False,
        ignore_files=(".botignore",),
        excluded=("vendor/",),
        links=Links.FILES,
        max_size=4096,
    )
    assert (find.limit, listing.order, read.limit, shell.output_limit) == (7, "newest", 3, 500)


def test_line_bases_change_the_text_but_not_the_results(tree):
    path = profile_file("zero", "[grep]\nline_base = 0\n[read]\nline_base = 0\n")
    engine = Engine(tree({"a": "one\ntwo\n"}), profile=path)
    found = ask(engine, ToolKind.GREP, pattern="two")
    assert (found.text.startswith("a:1:two"), places(found.results)) == (True, ["a:2"])
    read = ask(engine, ToolKind.READ, path="a", offset=2)
    assert (read.call.args["offset"], places(read.results)) == (1, ["a:2"])


def test_a_profile_can_extend_another_of_ours():
    profile_file("base", "[find]\nlimit = 7\n")
    profile_file("team", 'extends = "base"\n[grep]\nlimit = 9\n')
    profile = load_profile("team")
    assert [profile.tool(kind).behaviour.limit for kind in (ToolKind.FIND, ToolKind.GREP)] == [7, 9]
    assert profile_names()[-2:] == ["base", "team"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[grep]\nlimt = 3", "unknown key 'grep.limt'"),
        ("[gerp]", "unknown key 'gerp'"),
        ("[grep]\nlimit = '3'", "'grep.limit' must be a whole number"),
        ("[grep]\nlimit = -1", "'grep.limit' must be from 1 to"),
        (f"[grep]\nlimit = {10**30}", "'grep.limit' must be from 1 to"),
        ("[grep]\norder = 'up'", "'grep.order' must be one of path"),
        ("[grep]\nbackend = 'ag'", "'grep.backend': there is no backend 'ag'"),
        ("[grep]\nexcluded = ['[a']", "'grep.excluded'"),
        ("[read]\nline_base = 2", "'read.line_base' must be 0 or 1"),
        ("extends = 'codex'\n[grep]", "codex does not have"),
        ("extends = 'codex'\n[shell]\nlimit = 5", "'shell.limit' would do nothing"),
        ("[find]\nline_limit = 5", "unknown key 'find.line_limit'"),
        ("extends = 'nothing'", "no such profile"),
        ("extends = 'bad'", "extends itself"),
        ("version = 9", "version is 9"),
        ("= 1", "not valid TOML"),
    ],
)
def test_a_wrong_key_is_named(text, named):
    with pytest.raises(GrepglassError, match=named):
        load_profile(profile_file("bad", text))
