"""Files behind symbolic links are counted once, by their shortest route."""

import os
import tempfile
from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st

from grepglass.search import Call, Engine
from grepglass.search.explain import why
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import EVERYTHING
from grepglass.search.scope.roots import Roots

from support.backends import each_backend, hidden_places, places, ripgrep_scope
from support.generated_trees import CONTENTS, FOLDERS, IGNORE_FILES, PATHS, everything_in, lay_out
from support.trees import Link, write_tree

PNPM = {
    ".gitignore": "build/\n",
    "store/lodash/x.js": "hit\n",
    "a/index.js": "hit\n",
    "a/node_modules/lodash": Link("../../store/lodash"),
    "a/build/deep/er/lodash": Link("../../../../store/lodash"),
}


@each_backend
def test_the_shortest_route_is_credited(tree, backend):
    reply = Engine(tree(PNPM, git=True), backend=backend).grep("hit", path="a")
    assert hidden_places(reply) == {"a/node_modules/lodash/x.js:1": "symlink"}


@pytest.mark.parametrize("route", ["a/node_modules", "a/build/deep/er", "store"])
def test_why_names_the_ledgers_cause_by_any_route(tree, route):
    engine = Engine(tree(PNPM, git=True), backend="python")
    call = Call("grep", {"pattern": "hit", "path": "a"})
    assert why(engine, call, f"{route}/lodash/x.js:1").cause == "symlink"


def test_a_link_to_an_inner_folder_can_be_the_shortest_route(tree):
    files = {
        "s/p/q/r/x": "hit\n",
        "s/y": "hit\n",
        "a/s": Link("../s"),
        "a/b/r": Link("../../s/p/q/r"),
    }
    assert set(hidden_places(Engine(tree(files)).grep("hit", path="a"))) == {"a/b/r/x:1", "a/s/y:1"}


def test_a_file_that_is_searched_under_its_own_name_is_not_hidden(tree):
    reply = Engine(tree(PNPM, git=True)).grep("hit")
    assert (places(reply.rows), reply.hidden) == (["a/index.js:1", "store/lodash/x.js:1"], {})


@ripgrep_scope
def test_a_glob_that_passes_only_the_linked_route_counts_it(tree, backend):
    reply = Engine(tree(PNPM, git=True), backend=backend).grep("hit", glob="a/node_modules/**")
    assert hidden_places(reply) == {"a/node_modules/lodash/x.js:1": "symlink"}


def test_a_listing_that_shows_a_link_counts_what_is_behind_it(tree):
    reply = Engine(tree(PNPM)).find(path="a/node_modules", type="any")
    assert places(reply.rows) == ["a/node_modules/lodash"]
    assert hidden_places(reply) == {"a/node_modules/lodash/x.js": "symlink"}


@each_backend
def test_links_that_leave_the_roots_are_counted_as_skipped(tree, tmp_path, backend):
    outside = write_tree(tmp_path / "outside", {"x.js": "hit\n"})
    links = {"folder": Link(str(outside)), "file.js": Link(str(outside / "x.js"))}
    engine = Engine(tree(links), backend=backend)
    reply = engine.grep("hit")
    assert (reply.shown, reply.hidden, reply.skipped) == (0, {}, {"link-outside-roots": 2})
    assert engine.grep("hit", glob="*.py").skipped == {"link-outside-roots": 1}


def test_a_broken_link_that_two_routes_meet_is_skipped_once(tree):
    engine = Engine(tree(PNPM | {"store/lodash/gone.js": Link("nowhere")}))
    assert engine.grep("hit", glob="*/**/*.js").skipped == {"broken-link": 1}


def test_a_tool_that_would_follow_a_link_out_of_the_roots_has_no_exact_total(tree, tmp_path):
    outside = write_tree(tmp_path / "outside", {"x.js": "hit\n"})
    engine = Engine(tree({"folder": Link(str(outside))}))
    following = engine.profile.with_behaviour({ToolKind.GREP: {"scope": EVERYTHING}})
    call = Call("grep", {"pattern": "hit"})
    assert engine.call(call).total_is_exact
    assert not engine.using(following).call(call).total_is_exact


@each_backend
def test_a_mount_counts_as_what_it_leads_to(tmp_path, backend):
    theirs = {"new.js": "hit\n", "old.js": "hit\n", "nm/.store/p/x.js": "hit\n"}
    theirs |= {"nm/p": Link(".store/p"), "nm/old.js": Link("../old.js")}
    user = write_tree(tmp_path / "user", theirs)
    mounts = {name: Link(str(user / name)) for name in ("nm", "new.js")}
    copy = write_tree(
        tmp_path / "copy", {".gitignore": "nm\n", "old.js": "hit\n"} | mounts, git=True
    )
    roots = Roots([copy]).widened(str(user))
    roots.mounts.update(str(copy / name) for name in mounts)
    reply = Engine(roots, backend=backend).grep("hit")
    hidden = {} if backend == "grep" else {"nm/.store/p/x.js:1": "ignored"}
    assert everything_in(reply) == ["new.js:1", "nm/.store/p/x.js:1", "old.js:1"]
    assert hidden_places(reply) == hidden


LINKS = st.lists(
    st.tuples(FOLDERS, st.sampled_from(["l", "m", ".n"]), FOLDERS.map("/".join) | PATHS),
    min_size=1,
    max_size=6,
)


def add_links(root, links):
    """Put the links under `a`, which is searched, and let them lead anywhere in the tree."""
    for folders, name, target in links:
        link = root.joinpath("a", *folders, name)
        link.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            link.symlink_to(root / target)


def shortest_depths(top):
    """The fewest names that lead from `top` to each real file, by a breadth-first search."""
    depths, level, depth = {}, [str(top)], 0
    while level:
        depth += 1
        paths = [os.path.join(folder, name) for folder in level for name in os.listdir(folder)]
        new = {os.path.realpath(path) for path in paths if not path.endswith("/.git")} - set(depths)
        depths |= dict.fromkeys(new, depth)
        level = list(filter(os.path.isdir, new))
    return depths


def real_place(root, place):
    path, _, line = place.rpartition(":")
    return f"{os.path.realpath(root / path)}:{line}"


@each_backend
@settings(max_examples=25)
@given(CONTENTS, IGNORE_FILES, LINKS)
def test_each_reachable_match_is_counted_once(backend, contents, ignore_files, links):
    with tempfile.TemporaryDirectory() as folder:
        root, matches = lay_out(folder, contents, ignore_files, git=False)
        add_links(root, links)
        found = everything_in(Engine(root, backend=backend).grep(r"hit\b", path="a", limit=2))
        found = [place for place in found if "/.git/" not in place]
        depths = shortest_depths(root / "a")
        expected = [f"{root}/{m}" for m in matches if f"{root}/{m.rpartition(':')[0]}" in depths]
        assert sorted(real_place(root, place) for place in found) == sorted(expected)
        for place in found:
            real = real_place(root, place).rpartition(":")[0]
            assert real.startswith(f"{root}/a/") or place.count("/") == depths[real]


@ripgrep_scope
@settings(max_examples=15)
@given(CONTENTS, IGNORE_FILES, LINKS)
def test_the_ledger_and_why_name_the_same_cause(backend, contents, ignore_files, links):
    with tempfile.TemporaryDirectory() as folder:
        root, _ = lay_out(folder, contents, ignore_files, git=True)
        add_links(root, links)
        engine, call = Engine(root, backend=backend), Call("grep", {"pattern": "hit", "path": "a"})
        for group in engine.call(call).groups:
            (place,) = places(group.rows(limit=1))
            for target in {place, os.path.relpath(real_place(root, place), root)}:
                explanation = why(engine, call, target, with_remedy=False)
                assert (explanation.cause, explanation.rule) == (group.cause, group.rule)


@ripgrep_scope
@pytest.mark.parametrize("rules", [".ignore", "pkg/.ignore", "pkg/src/.gitignore"])
@pytest.mark.parametrize("path", [".", "pkg/src"])
def test_an_ignore_file_that_links_out_of_the_root_is_obeyed(tmp_path, backend, rules, path):
    write_tree(tmp_path, {"rules": "*.log\n"})
    files = {"pkg/src/a.py": "hit\n", "pkg/src/x.log": "hit\n", rules: Link(f"{tmp_path}/rules")}
    engine = Engine(write_tree(tmp_path / "root", files, git=True), backend=backend)
    found, listed = engine.grep("hit", path=path), engine.find("*.{py,log}", path=path)
    assert places(found.rows) == ["pkg/src/a.py:1"]
    assert hidden_places(found) == {"pkg/src/x.log:1": "ignored"}
    assert hidden_places(listed) == {"pkg/src/x.log": "ignored"}


@ripgrep_scope
def test_a_worktree_obeys_the_excludes_of_a_repository_outside_the_root(tmp_path, backend):
    own = "main/.git/worktrees/copy"
    files = {f"{own}/commondir": "../..\n", "main/.git/info/exclude": "*.log\n"}
    files |= {"root/copy/.git": f"gitdir: {tmp_path}/{own}\n", "root/copy/x.log": "hit\n"}
    reply = Engine(write_tree(tmp_path, files) / "root", backend=backend).grep("hit")
    assert (reply.shown, hidden_places(reply)) == (0, {"copy/x.log:1": "ignored"})
