import subprocess
import sys

import pytest

from grepglass.search.semantic.store import Store, index_file, index_folder
from grepglass.search.semantic.vectors import Stage

from support.semantic import SHOP, index_of, ranked, search, work_done

KILLED_MID_WRITE = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA cache_size = 1")
database.execute("UPDATE blobs SET data = randomblob(1000000)")
os.kill(os.getpid(), 9)
"""
WRITER = """
import pathlib, sys
from grepglass.search.semantic.store import Store
store = Store(pathlib.Path(sys.argv[1]))
for number in range(20):
    store.save("kind", {f"{sys.argv[2]}{number}": b"data"})
sys.exit(store.notice or 0)
"""


@pytest.fixture
def indexed(tree):
    root = tree(SHOP)
    search(index_of(root), "rain")
    return root, index_file([str(root)])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"weather", b"feather"),
    ],
    ids=["garbage", "truncated", "flipped"],
)
def test_a_damaged_index_is_rebuilt_with_a_notice(indexed, damage):
    root, file = indexed
    file.write_bytes(damage(file.read_bytes()))
    index = index_of(root)
    assert ranked(index, "rain") == ["shop/weather.py"]
    assert "damaged" in index.status.notice
    assert search(index_of(root), "rain").notice == ""


def test_a_kill_mid_write_loses_nothing(indexed):
    root, file = indexed
    subprocess.run([sys.executable, "-c", KILLED_MID_WRITE, file], check=False)
    assert file.with_name(f"{file.name}-journal").exists()
    index = index_of(root)
    assert work_done(index, last=Stage.KEYWORDS) == {"keywords": 0}
    assert index.status.notice == ""


def test_processes_can_write_at_once(tmp_path):
    file, found = tmp_path / "index.sqlite", {}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, file, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    Store(file).read_new("kind", found.__setitem__)
    assert len(found) == 40


def test_a_cache_that_cannot_be_written_leaves_search_working(tree):
    index_folder().parent.mkdir(parents=True)
    index_folder().write_text("a file in the way")
    index = index_of(tree(SHOP))
    assert ranked(index, "rain") == ["shop/weather.py"]
    assert "memory only" in index.status.notice
