from pathlib import Path

import pytest

from grepglass.search.harnesses.dsh import grep
from grepglass.search.model import Cause

from support.replies import Agent, flags
from support.trees import numbered


@pytest.fixture
def agent(tree):
    return lambda files, profile="dsh", **options: Agent(profile, tree(files, git=True), **options)


def test_glob_lists_what_grep_skips(agent):
    dsh = agent({".gitignore": "b.py\n"} | dict.fromkeys(("a.py", "b.py", ".c.py"), "word\n"))
    reply = dsh("grep", pattern="word", path=".")
    assert reply.text == "Found 1 match\n\n./a.py\nLine 1: word"
    assert reply.hidden == {Cause.IGNORED: 1, Cause.DOTFILE: 1}
    dsh.assert_round_trip(reply)
    assert dsh("glob", pattern="*.py").text == "a.py\nb.py\n.c.py"


def test_all_matches_are_saved_when_there_are_over_250(agent):
    dsh = agent({"a": numbered("word {}", 251)}, saves_spills=True)
    reply = dsh("grep", pattern="word")
    assert reply.text.startswith("Found 250 of 251 matches\n\na\nLine 1: word 1\n")
    assert (reply.hidden, flags(reply)) == ({Cause.CAP: 1}, [])
    assert Path(reply.spill).read_text().endswith("Line 251: word 251")
    assert dsh("read", file_path=reply.spill, offset=254).results[0].text == "Line 251: word 251"
    dsh.assert_round_trip(reply)


def test_a_large_reply_is_spliced_and_its_header_still_counts_the_middle(agent):
    dsh = agent({"a": numbered("word {} " + "x" * 400, 200)})
    reply = dsh("grep", pattern="word")
    assert reply.text.startswith("Found 200 matches")
    assert len(reply.text) == 50_000
    assert (reply.results[-1].line, reply.total) == (200, 200)
    assert "the middle is gone, and the halves are joined with no mark" in flags(reply)
    parsed = dsh.parse_reply(reply)
    assert parsed.says_capped
    assert {row.line for row in parsed.rows} < {row.line for row in reply.rows}


@pytest.mark.ripgrep
def test_lines_that_are_long_or_not_utf8_lose_their_match(agent):
    reply = agent({"a": b"word \xe9\n" + b"x" * 2000 + b"word\n"})("grep", pattern="word")
    assert "Line 1: (line is not valid UTF-8)\n" in reply.text
    assert reply.text.endswith("x (line truncated)")
    assert flags(reply) == ["2 lines cut short"]


def test_too_much_raw_output_loses_every_match(agent, monkeypatch):
    monkeypatch.setattr(grep, "_RAW_LIMIT", 1000)
    reply = agent({"a": ("word" + "x" * 300 + "\n") * 3})("grep", pattern="word")
    assert reply.text.startswith("Error: grep produced more raw output than")
    assert reply.hidden == {Cause.ERROR: 3}


@pytest.mark.parametrize(
    ("tool", "args", "words"),
    [
        ("grep", {"pattern": ""}, "pattern must be a non-empty string"),
        ("grep", {"pattern": "a", "include": "*.c,*.h"}, "include must be one glob"),
        ("grep", {"pattern": "a", "include": "!*.c"}, "include must be a positive glob"),
        ("glob", {"pattern": "*", "path": "gone"}, "glob search failed (exit 2): rg: gone: IO"),
        ("read", {"file_path": "a", "offset": 0}, "offset must be a positive integer"),
        ("read", {"file_path": "a", "offset": 2}, "offset 2 is out of range"),
        ("read", {"file_path": "a", "limit": 2001}, "limit must be less than or equal to 2000"),
        ("read", {"file_path": 1}, 'invalid arguments: "file_path" must be a string'),
        ("str_replace_editor", {"command": "view", "path": "a"}, "The path a is not an absolute"),
        ("ls", {}, 'unknown tool "ls"'),
    ],
)
def test_a_bad_call_is_refused_in_the_harnesss_words(agent, tool, args, words):
    reply = agent({"a": "a\n"})(tool, **args)
    assert reply.error
    assert reply.text.startswith(f"Error: {words}")


def test_a_capped_glob_drops_the_newest_files_unless_it_samples(agent):
    dsh = agent({f"old/{n}.py": "" for n in range(100)} | {"new/a.py": ""})
    sampler = Agent("dsh.sample", dsh.root)
    plain, sampled = dsh("glob", pattern="*.py"), sampler("glob", pattern="*.py")
    assert [row.path for row in plain.groups[0].rows()] == ["new/a.py"]
    assert [row.path for row in sampled.groups[0].rows()] == ["old/99.py"]
    assert "new/a.py\n\n(Showing 100 of 101 paths, sampled across 2 of the 2 " in sampled.text
    sampler.assert_round_trip(sampled)
    dsh.assert_round_trip(plain)
    assert (dsh.parse_reply(sampled), sampler.parse_reply(plain)) == (None, None)


def test_read_says_which_limit_stopped_it(agent):
    dsh = agent({"a": numbered("{}", 2001), "b": ("x" * 1023 + "\n") * 51, "c": b"\xe9\n"})
    reply = dsh("read", file_path="a")
    assert "(Showing lines 1-2000 of 2001. Use offset=2001 to continue.)" in reply.text
    assert "2001: 2001\n\n(End of file - total 2001 lines)" in dsh.follow(reply).text
    dsh.assert_round_trip(reply)
    assert "(Output capped. Showing lines 1-50. Use" in dsh("read", file_path="b").text
    assert dsh("read", file_path="c").hidden == {Cause.ENCODING: 1}


def test_view_lists_two_levels_and_numbers_a_file(agent):
    dsh = agent({"a/b/c": "", "node_modules/d": "", ".e": "", "f": "one\ntwo\n"})
    root, view = dsh.root, {"command": "view"}
    listing = dsh("str_replace_editor", path=str(root), **view)
    assert listing.text.endswith(f":\nd\t{root}\nd\t{root}/a\nd\t{root}/a/b\nf\t{root}/f\n\n")
    assert listing.hidden == {Cause.EXCLUDED: 2, Cause.DOTFILE: 1}
    dsh.assert_round_trip(listing)
    reply = dsh("str_replace_editor", path=f"{root}/f", view_range=[2, -1], **view)
    assert reply.text.endswith("3 lines) with view_range=[2, -1]:\n     2  two\n     3  \n")
    dsh.assert_round_trip(reply)


def test_bash_keeps_the_end_of_a_stream_and_then_cuts_its_middle(agent):
    dsh = agent({"a": numbered("word {}", 9000)})
    reply = dsh("bash", command="grep -Hn word a", description="search")
    assert reply.results[0].line > 1
    assert (reply.results[-1].line, reply.total, len(flags(reply)) >= 2) == (9000, 9000, True)
    assert {row.line for row in dsh.parse_reply(reply).rows} <= {row.line for row in reply.rows}
    failed = dsh("bash", command="cat gone", description="read")
    assert failed.text == "[stderr]\ncat: gone: No such file or directory\n[exit code: 1]"
    dsh.assert_round_trip(failed)


def test_the_editors_other_commands_are_not_replayed(agent):
    dsh = agent({"a": "one\n"})
    reply = dsh("str_replace_editor", command="create", path=f"{dsh.root}/a", file_text="two")
    assert reply.text == "grepglass: not replayed: the editor's create command writes"
    assert (dsh.root / "a").read_text() == "one\n"
