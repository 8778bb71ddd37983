import re

import pytest
from hypothesis import given, strategies as st

from grepglass.search import Call, CancelToken, Engine
from grepglass.search.ask import ToolAdapter
from grepglass.search.harnesses import SessionLog

from support.trees import numbered

SIZE = 1500


def replies_from(root, call):
    """The reply to `call`, and to each call that continues it."""
    engine = Engine(root)
    adapter = ToolAdapter(engine, SessionLog("test", engine.roots, print))
    adapter.limit_replies(SIZE)
    replies = []
    while call:
        replies.append(adapter.call(call, CancelToken()))
        call = replies[-1].next_call
    adapter.close()
    assert all(len(reply.text.encode()) <= SIZE for reply in replies)
    return replies


LINES = st.builds(str.__mul__, st.sampled_from("aé語"), st.sampled_from([0, 0, 1, 40, 250]))


@given(st.lists(st.tuples(LINES, st.integers(1, 300)), min_size=1, max_size=2), st.booleans())
def test_following_the_continuations_shows_each_line_once(tree, runs, by_line):
    lines = [line for line, count in runs for _ in range(count if len(line) < 9 else count % 9 + 1)]
    call = Call("read_file", {"path": "a.txt", "offset": 1} if by_line else {"path": "a.txt"})
    replies = replies_from(tree({"a.txt": "\n".join(lines) + "\n"}), call)
    assert [row.text for reply in replies for row in reply.rows] == lines
    for reply in replies:
        numbers = re.findall(r"(?m)^(\d+)\t", reply.text)
        assert f"lines {numbers[0]}-{numbers[-1]} of {len(lines)}." in reply.text


def test_a_line_longer_than_a_reply_runs_on_through_the_pages(tree):
    root = tree({"a.js": "ü" * 1000})
    calls = (Call("read_file", {"path": "a.js", "page": page}) for page in (1, 2, 3))
    texts = [replies_from(root, call)[0].text for call in calls]
    assert "Continue with page=2; line 1 runs on there" in texts[0]
    assert "".join(texts).count("ü") == 1000


def test_bytes_that_are_not_utf8_cannot_push_out_the_closing_notice(tree):
    replies = replies_from(tree({"a.txt": b"\xe9" * 3000}), Call("read_file", {"path": "a.txt"}))
    assert "[line cut]" in replies[0].text
    assert replies[0].text.endswith("line 1 runs on there.]")


@pytest.mark.parametrize("tool", ["grep", "find"])
def test_a_large_limit_is_paged_with_true_counts(tree, tool):
    root = tree({f"rent{n:03}.txt": "rent\n" for n in range(200)})
    replies = replies_from(root, Call(tool, {"pattern": "rent", "limit": 9999}))
    assert {reply.total for reply in replies} == {200}
    assert len({row.path for reply in replies for row in reply.rows}) == 200
    assert f"Continue with offset={replies[0].shown}." in replies[0].text


def test_context_that_crowds_out_the_match_is_an_error(tree):
    root = tree({"a.txt": numbered("line {}", 900)})
    (reply,) = replies_from(root, Call("grep", {"pattern": "line 900", "context": 800}))
    assert "ask for less context" in reply.error.message


def test_file_search_shows_the_files_that_fit_and_counts_the_rest(tree):
    root = tree({f"{n}.txt": "rent " * 90 for n in range(9)})
    (reply,) = replies_from(root, Call("file_search", {"query": "rent"}))
    assert "the best 2 of 9 files. CAPPED: 7 more rank lower" in reply.text


def test_an_error_that_quotes_a_huge_pattern_is_cut(tree):
    (reply,) = replies_from(tree({"a": ""}), Call("grep", {"pattern": "a" * 5000 + "("}))
    assert reply.error
