import os
from itertools import product

import pytest

from grepglass.search import Engine, GrepglassError

from support.backends import each_backend, hidden_places, places
from support.trees import Link, write_tree


@pytest.fixture
def top(tmp_path):
    return write_tree(
        tmp_path,
        {
            "secret/key.txt": "hit secret\n",
            "one/a.txt": "hit one\n",
            "one/file-link": Link("../secret/key.txt"),
            "one/folder-link": Link("../secret"),
            "one-more/c.txt": "hit more\n",
            "two/b.txt": "hit two\n",
        },
    )


def test_links_are_followed_as_the_system_follows_them(top):
    roots = Engine(top / "one").roots.for_one_call()
    names = ("", ".", "..", "one", "missing", "a.txt", "file-link", "folder-link")
    for parts in product(names, repeat=3):
        path = "/".join([roots.cwd, *parts])
        assert roots.follow_links(path) == os.path.realpath(path)


def test_a_folder_that_becomes_a_link_between_calls_is_outside(top):
    engine = Engine(write_tree(top / "one", {"folder/key.txt": "inside\n"}))
    assert engine.read_file("folder/key.txt").error is None
    (top / "one/folder").rename(top / "one/moved")
    (top / "one/folder").symlink_to("../secret")
    assert engine.read_file("folder/key.txt").error.kind == "outside-roots"


@each_backend
def test_nothing_outside_is_shown_or_counted(top, backend):
    engine = Engine(top / "one", backend=backend)
    for reply in (engine.grep("hit"), engine.find()):
        assert ([row.path for row in reply.results], reply.hidden) == (["a.txt"], {})


@pytest.mark.parametrize(
    "path",
    [
        "..",
        "../secret/key.txt",
        "../nothing",
        "file-link",
        "folder-link/key.txt",
        "/",
        "../one-more",
        "folder-link/../two",
    ],
)
def test_a_path_that_leaves_the_roots_is_refused(top, path):
    engine = Engine(top / "one")
    for reply in (engine.grep("hit", path=path), engine.find(path=path), engine.read_file(path)):
        assert (reply.error.kind, reply.total, reply.rows) == ("outside-roots", None, ())


@each_backend
def test_several_roots_are_searched_at_once(top, backend):
    engine = Engine([top / "one", top / "two", top / "one"], backend=backend)
    reply = engine.grep("hit")
    assert places(reply.results) == ["a.txt:1", f"{top}/two/b.txt:1"]
    assert engine.read_file(reply.results[1].path).results[0].text == "hit two"


def test_arguments_can_only_narrow_allowed_roots(top, monkeypatch):
    monkeypatch.setenv("ALLOWED_ROOTS", os.pathsep.join([str(top / "one"), str(top / "two")]))
    assert Engine().grep("hit").total == 2
    assert Engine(top / "two").grep("hit").total == 1
    for wider in (top, top / "secret", top / "one" / "folder-link"):
        with pytest.raises(GrepglassError, match="outside ALLOWED_ROOTS"):
            Engine(wider)


def test_a_prefix_narrows_a_folder_and_stays_in_the_paths(top):
    engine = Engine(top, prefix="two/")
    assert places(engine.grep("hit", path=".").results) == ["two/b.txt:1"]
    assert engine.read_file("one/a.txt").error.kind == "outside-roots"


def test_a_missing_root_is_named(tmp_path):
    with pytest.raises(GrepglassError, match="nowhere: no such file or folder"):
        Engine(tmp_path / "nowhere")


@each_backend
def test_a_link_counts_only_if_its_file_is_not_counted_already(tree, backend):
    root = tree(
        {
            "store/a.txt": "hit\n",
            "app/b.txt": "hit\n",
            "app/twin.txt": Link("b.txt"),
            "app/docs": Link("../store"),
            "app/docs-again": Link("../store"),
            "app/self": Link("."),
        }
    )
    engine = Engine(root, backend=backend)
    assert engine.grep("hit").hidden == {}
    inside = engine.grep("hit", path="app")
    assert (places(inside.results), inside.hidden) == (["app/b.txt:1"], {"symlink": 1})
    assert set(hidden_places(inside)) < {"app/docs/a.txt:1", "app/docs-again/a.txt:1"}
