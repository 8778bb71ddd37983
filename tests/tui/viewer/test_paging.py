from itertools import pairwise

import pytest

from grepglass.search import CancelToken, Engine
from grepglass.search.harnesses.registry import profile_names
from grepglass.tui.viewer import paging
from grepglass.tui.viewer.paging import AgentPager

from support.trees import numbered

LINES = 2600
REFUSES_A_LARGE_FILE = "copilot-cli"
PAGING = [name for name in profile_names() if "." not in name and name != REFUSES_A_LARGE_FILE]


def pages_covering(root, profile, lines):
    engine = Engine(root, profile=profile)
    *_, pages = AgentPager(engine, engine.open("a.txt")).read_pages_for(lines, CancelToken())
    return pages


@pytest.mark.parametrize("profile", PAGING)
def test_a_harnesss_pages_follow_on_from_each_other_to_the_end(tree, profile):
    pages = pages_covering(tree({"a.txt": numbered("line {:<20}", LINES)}), profile, [1, LINES])
    assert [page.number for page in pages] == list(range(1, len(pages) + 1))
    assert (pages[0].first, pages[-1].last, pages[-1].failure) == (1, LINES, "")
    assert all(a.last + 1 == b.first and a.next_arguments for a, b in pairwise(pages))


def test_a_read_that_is_refused_is_one_page_that_says_why(tree):
    root = tree({"a.txt": numbered("line {:<20}", LINES)})
    (page,) = pages_covering(root, REFUSES_A_LARGE_FILE, [1, LINES])
    assert page.failure.startswith("File too large to read at once")


def test_a_line_too_far_in_to_page_to_gets_a_read_of_its_own(tree, monkeypatch):
    monkeypatch.setattr(paging, "_MOST_BYTES_READ", 1)
    pages = pages_covering(tree({"a.txt": numbered("{}", 9000)}), "pi", [5000, 7010])
    found = [(page.number, page.first, page.last) for page in pages]
    assert found == [(1, 1, 2000), (None, 5000, 6999), (None, 7000, 8999)]
