import shutil
from pathlib import Path

import pytest

from support.replies import Agent, flags
from support.trees import Link, numbered

FILES = {
    ".gitignore": "dist/\n",
    ".fdignore": "notes.md\n",
    "notes.md": "kiwi\n",
    "dist/app.js": "kiwi\n",
    "lib/Fruit.py": "pear\nkiwi\nfig\n",
    "lib/deep/nut.py": "kiwi\r\n",
    "rows.txt": numbered("row {}", 2500),
    "wide.txt": "w" * 60_000 + "plum\n",
    "gone": Link("nowhere"),
}


@pytest.fixture
def pi(tree):
    return Agent("pi", tree(FILES, git=True))


def test_grep_prints_paths_relative_to_the_searched_folder_and_flags_it(pi):
    reply = pi("grep", pattern="kiwi", path="@lib")
    assert reply.text == "Fruit.py:2: kiwi\ndeep/nut.py:1: kiwi"
    assert flags(reply) == ["paths are relative to lib, not to the working folder"]


def test_grep_counts_ignored_matches(pi):
    reply = pi("grep", pattern="kiwi")
    assert (reply.shown, reply.hidden) == (3, {"ignored": 1})


def test_matches_after_the_limit_pass_for_context_and_stay_hidden(pi):
    reply = pi("grep", pattern="^row", path="rows.txt", limit="1", context=1)
    assert reply.text == (
        "rows.txt:1: row 1\nrows.txt-2- row 2\n\n"
        "[1 matches limit reached. Use limit=2 for more, or refine pattern]"
    )
    assert (reply.shown, reply.hidden) == (1, {"cap": 2499})
    assert pi.follow(reply).shown == 2


def test_advice_to_raise_the_limit_is_flagged_when_bytes_cut_first(pi):
    reply = pi("grep", pattern="^row", path="rows.txt", limit=2499)
    assert reply.text.endswith("or refine pattern. 50.0KB limit reached]")
    assert flags(reply) == ["a higher limit shows no more: the byte cap came first"]
    assert reply.next_call is None


def test_a_clipped_line_can_lose_its_match(pi):
    reply = pi("grep", pattern="plum")
    assert reply.text.startswith("wide.txt:1: " + "w" * 500 + "... [truncated]\n\n[Some lines")
    assert reply.results[0].clipped


def test_a_bad_regex_has_no_counts(pi):
    reply = pi("grep", pattern="(")
    assert (reply.error.kind, reply.total) == ("bad-pattern", None)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("fruit.*", "lib/Fruit.py"),
        ("FRUIT.*", "No files found matching pattern"),
        ("./lib/*", "lib/Fruit.py\nlib/deep/"),
        ("deep/*", "No files found matching pattern"),
        ("**/deep/*.{py,js}", "lib/deep/nut.py"),
        ("gon?", "gone"),
        ("[a", "[fd error]: error parsing glob '[a': unclosed character class; missing ']'"),
        ("[z-a]", "[fd error]: error parsing glob '[z-a]': invalid range; 'z' > 'a'"),
    ],
)
def test_find_reads_globs_as_fd_does(pi, pattern, text):
    assert pi("find", pattern=pattern).text == text


def test_find_obeys_its_ignore_files_outside_a_repository_too(tree):
    reply = Agent("pi", tree(FILES))("find", pattern="*.{md,js}")
    assert {str(group.rule) for group in reply.groups} == {
        ".fdignore:1 notes.md",
        ".gitignore:1 dist/",
    }
    assert reply.backend.stands_in_for == "fd"


def test_ls_drops_a_broken_link(pi):
    reply = pi("ls")
    assert "dist/\nlib/\nnotes.md" in reply.text
    assert reply.hidden == {"symlink": 1}


def test_read_counts_the_final_newline_as_a_line(pi):
    reply = pi("read", path="lib/Fruit.py", limit=3)
    assert reply.text == "pear\nkiwi\nfig\n\n[1 more lines in file. Use offset=4 to continue.]"
    assert flags(reply) == ["says 4, there are 3", "says truncated, nothing was cut"]
    assert pi("read", path="lib/Fruit.py", offset=4).text == "(no tool output)"


def test_read_pages_through_every_line(pi):
    first = pi("read", path="rows.txt")
    assert first.text.endswith("[Showing lines 1-2000 of 2501. Use offset=2001 to continue.]")
    assert pi.follow(first).hidden == {"offset": 2000}
    assert pi("read", path="rows.txt", offset=501).text.endswith("row 2500\n")


def test_read_shows_nothing_of_a_line_over_the_byte_cap(pi):
    reply = pi("read", path="wide.txt")
    assert reply.text.startswith("[Line 1 is 58.6KB, exceeds 50.0KB limit. Use bash: sed")
    assert reply.hidden == {"cap": 1}


def test_read_tries_the_spellings_of_macos(tree):
    assert Agent("pi", tree({"it\u2019s.txt": "found"}))("read", path="it's.txt").text == "found"


def test_bash_keeps_the_end_and_saves_the_whole(tree):
    pi = Agent("pi", tree(FILES), saves_spills=True)
    reply = pi("bash", command="cat rows.txt")
    saved = Path(reply.spill).read_text()
    shutil.rmtree(Path(reply.spill).parent)
    assert reply.text.endswith(f"[Showing lines 501-2500 of 2500. Full output: {reply.spill}]")
    assert (saved, reply.hidden, reply.results[0].line) == (FILES["rows.txt"], {"cap": 500}, 501)
    assert pi.parse_reply(reply).rows is None


def test_bash_reports_a_search_with_no_match_by_its_status(pi):
    assert pi("bash", command="grep lime notes.md").text == (
        "(no output)\n\nCommand exited with code 1"
    )


def test_every_bad_argument_is_listed(pi):
    assert pi("grep", limit="x").text == (
        'Validation failed for tool "grep":\n  - pattern: missing\n'
        '  - limit: expected number, got string\n\nReceived arguments:\n{\n  "limit": "x"\n}'
    )


def test_a_tool_that_pi_has_is_not_said_to_be_missing(pi):
    assert pi("glob").text == "Tool glob not found"
    assert pi("edit").text.startswith("grepglass: ")


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("grep", {"pattern": "kiwi", "path": "lib", "context": 1}),
        ("grep", {"pattern": "row", "path": "rows.txt"}),
        ("grep", {"pattern": "kiwi", "path": "nowhere"}),
        ("find", {"pattern": "*", "path": "lib", "limit": 2}),
        ("ls", {"path": "lib"}),
        ("read", {"path": "rows.txt", "offset": 7}),
        ("read", {"path": "lib/Fruit.py"}),
        ("read", {"path": "lib"}),
        ("bash", {"command": "grep -Hn row rows.txt"}),
    ],
)
def test_replies_can_be_parsed(pi, tool, args):
    pi.assert_round_trip(pi(tool, **args))


def test_bash_drops_a_leading_mark_and_white_space_alone_is_no_output(tree):
    pi = Agent("pi", tree({"marked.txt": "\ufeffpear\n", "blank.txt": "\n\n"}))
    reply = pi("bash", command="cat marked.txt")
    assert (reply.text, reply.results[0].clipped) == ("pear\n", False)
    assert pi("bash", command="cat blank.txt").text == "(no tool output)"
