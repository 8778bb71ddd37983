"""On generated trees: shown plus hidden is everything, and our rules agree with ripgrep's."""

import os
import subprocess
import tempfile

import pytest
from hypothesis import given, settings, strategies as st

from grepglass.search import Call, CancelToken, Engine
from grepglass.search.harnesses.registry import built_in_profiles
from grepglass.search.harnesses.translation import translate
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Area
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import Roots

from support.backends import each_backend
from support.generated_trees import CONTENTS, IGNORE_FILES, PATHS, RULES, everything_in, lay_out
from support.trees import write_tree


@each_backend
@settings(max_examples=25)
@given(CONTENTS, IGNORE_FILES, st.booleans(), st.integers(1, 5), st.integers(0, 3))
def test_shown_plus_hidden_is_every_match(backend, contents, ignore_files, git, limit, offset):
    with tempfile.TemporaryDirectory() as folder:
        root, expected = lay_out(folder, contents, ignore_files, git)
        reply = Engine(root, backend=backend).grep("hit", limit=limit, offset=offset)
        assert everything_in(reply) == expected
        assert reply.shown == max(0, min(limit, reply.total - offset))
        assert reply.capped == (reply.total > offset + limit)


@each_backend
@settings(max_examples=15)
@given(CONTENTS, IGNORE_FILES, st.booleans())
def test_shown_plus_hidden_is_every_file(backend, contents, ignore_files, git):
    with tempfile.TemporaryDirectory() as folder:
        root, _ = lay_out(folder, contents, ignore_files, git)
        reply = Engine(root, backend=backend).find("*.{py,log}", limit=2)
        assert everything_in(reply) == sorted(p for p in contents if p.endswith((".py", ".log")))


@pytest.mark.ripgrep
@pytest.mark.parametrize("profile", [profile.name for profile in built_in_profiles()])
@settings(max_examples=6)
@given(CONTENTS, IGNORE_FILES)
def test_every_profile_accounts_for_every_match(profile, contents, ignore_files):
    with tempfile.TemporaryDirectory() as folder:
        root, expected = lay_out(folder, contents, ignore_files, git=True)
        engine = Engine(root, profile=profile)
        values = {Role.PATTERN: r"hit\b", Role.PATH: str(root), Role.LIMIT: 3}
        reply = engine.call(translate(engine.profile, ToolKind.GREP, values, str(root)).call)
        found = [place for place in everything_in(reply) if not place.startswith(".git/")]
        by_file = sorted({place.rpartition(":")[0] for place in expected})
        assert found == (expected if reply.unit == "line" else by_file)


@pytest.mark.ripgrep
@settings(max_examples=150)
@given(st.sets(PATHS, min_size=3, max_size=14), IGNORE_FILES, RULES, st.booleans(), RULES)
def test_our_rules_put_the_same_files_in_scope_as_ripgreps(
    paths, ignore_files, global_rules, git, globs
):
    rules = {".config/git/ignore": "\n".join(global_rules)}
    write_tree(os.environ["HOME"], rules)
    with tempfile.TemporaryDirectory() as folder:
        root = write_tree(folder, dict.fromkeys(paths, "") | ignore_files, git=git)
        argv = ["rg", "--no-config", "--files", "-0", *(f"--glob={glob}" for glob in globs[:1])]
        listed = subprocess.run(argv, cwd=root, capture_output=True, stdin=subprocess.DEVNULL)
        roots = Roots([root])
        inventory = FileInventory(roots, Area(roots.cwd, globs=tuple(globs[:1])), CancelToken())
        ours = sorted(map(roots.display, inventory.in_scope()))
        assert ours == sorted(listed.stdout.decode().split("\0")[:-1])


@settings(max_examples=30)
@given(st.dictionaries(st.text(max_size=8), st.none() | st.booleans() | st.integers() | st.text()))
def test_no_arguments_raise(extra):
    with tempfile.TemporaryDirectory() as folder:
        engine = Engine(write_tree(folder, {"a.txt": "hit\n"}))
        for tool in engine.profile.tools:
            names = [param.name for param in tool.params]
            if tool.kind is not ToolKind.SEARCH:
                reply = engine.call(Call(tool.name, dict(zip(names, extra.values(), strict=False))))
                assert reply.error or reply.groups is not None or tool.kind is ToolKind.SHELL
