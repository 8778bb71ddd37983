import json

import pytest

from grepglass.search.harnesses.openclaw import budget
from grepglass.search.pipeline.tracked_text import TrackedText

from support.replies import Agent, flags
from support.trees import Link, numbered

FILES = {
    "lib/fruit.py": "\ufeffpear\r\n\n\nkiwi\nfig\n",
    "lib/deep/nut.py": "kiwi\n",
    "lib/Zest": Link("fruit.py"),
    "rows.txt": numbered("row {}", 9000),
    "wide.txt": "w" * 70_000 + "\n",
    "kanji.txt": ("字" * 99 + "\n") * 300,
}


@pytest.fixture
def claw(tree):
    return Agent("openclaw", tree(FILES))


def test_openclaw_offers_no_grep(claw):
    assert claw("grep", pattern="kiwi").text == "Tool grep not found"


def test_read_drops_byte_order_marks_and_carriage_returns(claw):
    assert claw("read", path="lib/fruit.py").text == "pear\n\n\nkiwi\nfig\n"


def test_read_joins_whole_pages_and_overstates_its_cap(claw):
    reply = claw("read", path="rows.txt")
    assert reply.text.endswith("capped at 128KB for this call. Use offset=6001 to continue.]")
    assert reply.hidden == {"cap": 3000}
    assert flags(reply) == ["says capped at 128 KB, but stops at 52 KB"]
    assert claw.follow(reply).hidden == {"offset": 6000}


def test_a_smaller_window_has_smaller_pages(tree):
    reply = Agent("openclaw.128k", tree(FILES))("read", path="rows.txt")
    assert reply.text.endswith("capped at 50KB for this call. Use offset=2001 to continue.]")


def test_a_limit_gets_one_page(claw):
    text = claw("read", path="rows.txt", limit=2500).text
    assert text.endswith("Use offset=2001, limit=500 to continue.]")


def test_a_long_line_is_continued_by_cursor(claw):
    first = claw("read", path="wide.txt")
    shown = first.text.partition("\n")[0]
    assert first.text.endswith(f"Use offset=1, cursor={len(shown)} to continue.]")
    assert first.results[0].clipped
    assert shown + claw("read", path="wide.txt", cursor=len(shown)).text == FILES["wide.txt"]


def test_cjk_text_fills_the_budget_sooner(claw):
    assert claw("read", path="kanji.txt").shown == 161


def test_blank_lines_are_described_and_count_as_shown(claw):
    reply = claw("read", path="lib/fruit.py", offset=2, limit=2)
    assert reply.text.startswith("Selected range contains 2 blank lines.\n\n[2 more lines in file.")
    assert (reply.shown, reply.hidden) == (2, {"offset": 1, "cap": 2})


def test_a_link_is_refused(claw):
    reply = claw("read", path="lib/Zest")
    assert json.loads(reply.text)["error"] == "path must be a regular file"
    assert reply.hidden == {"symlink": 5}


def test_a_near_name_is_suggested(claw):
    error = json.loads(claw("read", path="lib/friut.py").text)["error"]
    assert error.endswith("/lib/friut.py. Did you mean: fruit.py?")


@pytest.mark.parametrize(("offset", "fault"), [(0, "must be >= 1"), (1.5, "must be integer")])
def test_a_bad_offset_fails_validation(claw, offset, fault):
    assert f"\n  - offset: {fault}\n" in claw("read", path="rows.txt", offset=offset).text


def test_ls_pages_by_name(claw):
    first = claw("ls", path="lib", limit=2)
    assert first.text == (
        '"Zest"\n"deep/"\n\n[More entries. Continue with the same path and after="deep".]'
    )
    last = claw.follow(first)
    assert (last.text, last.hidden) == ('"fruit.py"', {"offset": 2})


def test_ls_past_the_end_calls_the_folder_empty(claw):
    reply = claw("ls", path="lib", after="z")
    assert (reply.text, reply.hidden) == ("(empty directory)", {"offset": 3})
    assert flags(reply) == ["says empty, but `after` is only past the last entry"]


@pytest.mark.ripgrep
def test_ripgrep_with_no_path_searches_an_empty_pipe(claw):
    assert claw("exec", command="rg kiwi").text == "(no output)\n\n(Command exited with code 1)"


def test_exec_keeps_the_start_and_counts_the_rest(claw):
    reply = claw("exec", command="cat rows.txt")
    kept, _, notice = reply.text.partition("[... ")
    assert len(reply.text) <= 64_000
    assert notice.startswith(f"{len(FILES['rows.txt']) - 1 - len(kept)} more characters")
    assert (reply.shown, reply.total) == (kept.count("row"), 9000)


def test_an_end_that_reads_like_an_outcome_is_kept_too():
    text = budget.cut(TrackedText(numbered("step {}", 2000) + "1 failed"), 10_000).plain
    start, end = text.split(budget.MIDDLE)
    assert start.startswith("step 1\n")
    assert "step 2000\n1 failed[... " in end
    assert len(text) <= 10_000


def test_the_library_repeats_context_and_matches_paths_at_any_depth(tree):
    library = Agent("openclaw.library", tree(FILES))
    reply = library("grep", pattern="kiwi|fig", path="lib/fruit.py", context=1)
    assert reply.text == (
        "fruit.py-3- \nfruit.py:4: kiwi\nfruit.py-5- fig\nfruit.py-4- kiwi\nfruit.py:5: fig"
    )
    assert (reply.shown, reply.hidden) == (2, {})
    assert library("find", pattern="deep/*.py").text == "lib/deep/nut.py"
    assert "[Showing lines 1-2000 of 9000 (50.0KB limit)." in library("read", path="rows.txt").text


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("read", {"path": "rows.txt", "offset": 5}),
        ("read", {"path": "lib/fruit.py", "offset": 2, "limit": 2}),
        ("read", {"path": "lib/fruit.py", "offset": 99}),
        ("read", {"path": "nowhere"}),
        ("ls", {"path": "lib", "limit": 2}),
        ("exec", {"command": "grep -Hn 'row [1-5]' rows.txt"}),
    ],
)
def test_replies_can_be_parsed(claw, tool, args):
    claw.assert_round_trip(claw(tool, **args))
