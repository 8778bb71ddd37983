import os
import time

import pytest

from grepglass.search.cancel import CancelToken
from grepglass.search.scope.roots import Roots
from grepglass.search.semantic import keyword_index, sources
from grepglass.search.semantic.vectors import Stage

from support.semantic import SHOP, index_of, ranked, rows, search, work_done


def test_edits_additions_and_deletions_show_in_the_next_search(tree):
    root = tree(SHOP)
    index = index_of(root)
    assert ranked(index, "invoice rain") == ["shop/billing.py", "shop/weather.py"]
    (root / "shop/billing.py").unlink()
    (root / "shop/weather.py").write_text("sun")
    (root / "new.txt").write_text("rain")
    assert ranked(index, "invoice rain") == ["new.txt"]


def test_an_edit_that_keeps_size_and_date_never_shows_the_old_text(tree):
    root = tree({"a.txt": "apple"})
    assert ranked(index_of(root), "apple") == ["a.txt"]
    before = (root / "a.txt").stat()
    (root / "a.txt").write_text("lemon")
    os.utime(root / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ranked(index_of(root), "apple") == []


def test_only_changed_files_are_indexed_again(tree):
    root = tree(SHOP)
    assert work_done(index_of(root), last=Stage.KEYWORDS) == {"keywords": 3}
    assert work_done(index_of(root), last=Stage.KEYWORDS) == {"keywords": 0}
    (root / "shop/auth.py").write_text("changed")
    assert work_done(index_of(root), last=Stage.KEYWORDS) == {"keywords": 1}


def test_many_edits_leave_few_segments_and_the_scores_of_a_fresh_index(tree, home, monkeypatch):
    root = tree(SHOP)
    index = index_of(root)
    for number in range(30):
        (root / f"note{number % 20}.txt").write_text("rain " * number + "invoice")
        results = search(index, "invoice rain")
    assert len(results.snapshot.corpus.segments) < 10
    monkeypatch.setenv("HOME", str(home / "other"))
    assert rows(index, "invoice rain") == rows(index_of(root), "invoice rain")


def test_a_burst_of_queries_on_a_large_tree_still_checks_what_it_shows(tree, monkeypatch):
    monkeypatch.setattr(keyword_index.KeywordIndex, "recent", lambda self: self.snapshot)
    root = tree({"a.txt": "apple", "b.txt": "apple pie"})
    index = index_of(root)
    assert len(ranked(index, "apple")) == 2
    (root / "a.txt").write_text("lemon")
    assert ranked(index, "apple") == ["b.txt"]


@pytest.mark.parametrize("name", ["shop/auth.py", "shop/new.py", ".ignore"])
def test_the_quick_check_sees_edits_new_files_and_new_rules(tree, monkeypatch, name):
    root, cancel = tree(SHOP | {".ignore": ""}), CancelToken()
    assert not sources.scan(Roots([root]), cancel).is_unchanged(cancel), "too fresh to trust"
    later = time.time_ns() + 10**10
    monkeypatch.setattr(time, "time_ns", lambda: later)
    os.utime(root / "shop", (0, 0))
    found = sources.scan(Roots([root]), cancel)
    assert found.is_unchanged(cancel)
    (root / name).write_text("changed")
    assert not found.is_unchanged(cancel)
