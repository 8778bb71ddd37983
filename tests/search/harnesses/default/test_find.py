import pytest

from grepglass.search import Engine

from support.backends import each_backend, places
from support.trees import EPOCH, Link


@pytest.fixture
def root(tree):
    root = tree({"a.py": "", "src/b.py": "x" * 2048, "src/deep/c.txt": "x", "to-a": Link("a.py")})
    (root / "src/deep/c.txt").touch()
    return root


@each_backend
@pytest.mark.parametrize(
    ("args", "found"),
    [
        ({"pattern": "*.py"}, ["a.py", "src/b.py"]),
        ({"pattern": "src/*.py"}, ["src/b.py"]),
        ({"pattern": "deep/*", "path": "src"}, ["src/deep/c.txt"]),
        ({"pattern": "c.t"}, ["src/deep/c.txt"]),
        ({"type": "folder"}, ["src", "src/deep"]),
        ({"type": "link"}, ["to-a"]),
        ({"newer": "7d"}, ["src/deep/c.txt"]),
        ({"older": "7d", "pattern": "*.*"}, ["a.py", "src/b.py"]),
        ({"size": "+2k"}, ["src/b.py"]),
        ({"size": "-1", "pattern": "*.*"}, ["a.py", "src/deep/c.txt"]),
    ],
)
def test_each_filter_narrows_the_list(root, backend, args, found):
    reply = Engine(root, backend=backend).find(**args)
    assert (places(reply.results), reply.unit, reply.hidden) == (found, "file", {})


def test_size_and_age_are_shown(root):
    reply = Engine(root).find("b.py")
    assert reply.text.startswith("src/b.py  2.0 KB  ")
    assert (reply.results[0].size, reply.results[0].modified) == (2048, EPOCH + 60)


def test_a_capped_list_says_how_to_go_on(root):
    reply = Engine(root).find(limit=1, offset=1)
    assert reply.hidden == {"offset": 1, "cap": 1}
    assert "showing 2-2 of 3 files. CAPPED: 1 more. Continue with offset=2." in reply.text


@pytest.mark.parametrize("name", ["newer", "older", "size", "type"])
def test_a_bad_filter_is_named(root, name):
    assert Engine(root).find(**{name: "huge"}).error.message.startswith(f"{name} must")
