"""find and ls in trees with symbolic links, and in rebuilt trees, whose mounts are links too."""

import subprocess

import pytest

from grepglass.search import Call, Cause, Engine
from grepglass.search.explain import why
from grepglass.search.scope.roots import Roots

from support.trees import Link, write_tree

PNPM = {
    "store/lodash/x.js": "x\n",
    "store/lodash/fp/x.js": "x\n",
    "store/lodash/.npmrc": "x\n",
    "a/node_modules/lodash": Link("../../store/lodash"),
    "a/node_modules/z/deeper/lodash": Link("../../../../store/lodash"),
    "a/node_modules/away": Link("../../../outside"),
}
LODASH = "a/node_modules/lodash"


def shell(line):
    return Call("shell", {"command": line})


@pytest.fixture
def engine(tree, tmp_path):
    write_tree(tmp_path / "outside", {"x.js": "x\n"})
    return Engine(tree(PNPM))


@pytest.mark.parametrize(
    ("line", "hidden"),
    [
        ("find a/node_modules -name x.js", ["fp/x.js", "x.js"]),
        ("find a -maxdepth 3 -name x.js", ["x.js"]),
        ("find a -mindepth 4 -type f", ["fp/x.js"]),
        ("find a -name fp -prune -o -name '*.js' -print", ["x.js"]),
        ("find a -name node_modules -prune -o -name '*.js' -print", []),
        ("find a -path 'a/*/lodash/f*' -type d", ["fp"]),
        (f"find {LODASH} -name x.js", ["fp/x.js", "x.js"]),
        (f"find {LODASH}/ -name x.js", []),
        ("find . -name x.js", []),
        ("ls -R a", ["fp", "fp/x.js", "x.js"]),
        ("ls -AR a", [".npmrc", "fp", "fp/x.js", "x.js"]),
        ("ls a/node_modules", []),
    ],
)
def test_what_lies_behind_a_link_is_counted_once_by_its_shortest_route(engine, line, hidden):
    groups = [group for group in engine.call(shell(line)).groups if group.cause is Cause.SYMLINK]
    paths = sorted(row.path for group in groups for row in group.rows())
    assert paths == [f"{LODASH}/{name}" for name in hidden]


@pytest.mark.parametrize("line", ["find a/node_modules -name x.js", "ls -R a"])
def test_why_blames_the_link_and_a_link_out_of_the_roots_is_skipped(engine, line):
    explanation = why(engine, shell(line), f"{LODASH}/x.js")
    assert explanation.cause is Cause.SYMLINK
    assert why(engine, explanation.remedy, f"{LODASH}/x.js").seen
    assert engine.call(shell(line)).skipped == {"link-outside-roots": 1}


@pytest.mark.parametrize(
    "line",
    [
        "find . -name '*.js' | sort",
        "find . -maxdepth 2 -not -path './.git*' -type d | sort",
        "find src -mindepth 2 | sort",
        "find . -name src -prune -o -name '*.js' -print | sort",
        "find out -type f",
        "ls -F src; ls -R src",
        "git grep x",
    ],
)
def test_a_mount_is_listed_as_the_file_or_folder_that_it_stands_for(tmp_path, line):
    tracked = {".gitignore": "out/\ngen/\n", "src/a.js": "x\n"}
    untracked = {"out/b.js": "x\n", "src/gen/deep/c.js": "x\n", "src/new.js": "x\n"}
    real = write_tree(tmp_path / "real", tracked | untracked, git=True)
    mounts = {name: Link(str(real / name)) for name in ("out", "src/gen", "src/new.js")}
    rebuilt = write_tree(tmp_path / "rebuilt", tracked | mounts, git=True)
    for root in (real, rebuilt):
        subprocess.run(["git", "add", *tracked], cwd=root, check=True)
    roots = Roots([rebuilt]).widened(str(real))
    roots.mounts.update(str(rebuilt / name) for name in mounts)
    ours, theirs = (Engine(each).call(shell(line)) for each in (roots, real))
    assert (ours.text, ours.hidden) == (theirs.text, theirs.hidden)
