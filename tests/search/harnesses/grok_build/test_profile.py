import pytest

from grepglass.search.model import Cause

from support.replies import Agent, flags
from support.trees import numbered


@pytest.fixture
def agent(tree):
    return lambda files, profile="grok-build": Agent(profile, tree(files, git=True))


def inner(reply):
    return reply.text.split("\n")[1:-1]


def test_headings_and_blank_lines_use_up_the_budget(agent):
    grok = agent(dict.fromkeys("abc", "word\n"))
    reply = grok("grep", pattern="word", head_limit=4)
    root = grok.root
    assert inner(reply) == [
        "Found at least 1 matching lines",
        f"{root}/a",
        "1:word",
        "",
        f"{root}/b",
    ]
    assert [(group.count, group.label) for group in reply.groups] == [(2, "past the cap of 4")]
    grok.assert_round_trip(reply)
    assert inner(grok("grep", pattern="word", head_limit=8))[0] == "Found 3 matching lines"


def test_the_header_counts_lines_that_the_byte_cap_then_drops(agent):
    grok = agent({"a": ("word" + "x" * 950 + "\n") * 50})
    reply = grok("grep", pattern="word")
    header, *_, footer = inner(reply)
    assert (header, footer) == ("Found 50 matching lines", "... [9 lines truncated] ...")
    assert reply.hidden == {Cause.CAP: 9}
    grok.assert_round_trip(reply)


def test_a_long_line_is_reported_at_its_length_after_ripgreps_cut(agent):
    reply = agent({"a": "x" * 5000 + "word\n"})("grep", pattern="word")
    assert inner(reply)[-1].endswith("x [... truncated (1033 chars total)]")
    assert flags(reply) == ["1 line cut short"]


def test_a_large_file_is_skipped_silently_unless_named(agent):
    grok = agent({"a": "word\n" + "x" * 5 * 1024 * 1024})
    reply = grok("grep", pattern="word")
    assert (inner(reply), reply.hidden) == (["No matches found"], {Cause.TOO_LARGE: 1})
    assert inner(grok("grep", pattern="word", path="./a"))[1:] == [f"{grok.root}/./a", "1:word"]


@pytest.mark.parametrize(
    ("mode", "header"),
    [
        ("count", "Found 2 across at least 1 files"),
        ("files_with_matches", "Found at least 1 files"),
    ],
)
def test_grep_can_list_files_or_count_their_matches(agent, mode, header):
    grok = agent({"a": "word\nword\n", "b": "word\n"})
    reply = grok("grep", pattern="word", output_mode=mode, head_limit=1)
    assert (inner(reply)[0], reply.hidden) == (header, {Cause.CAP: 1})
    grok.assert_round_trip(reply)


def test_gitignore_applies_to_listing_and_reading_only_when_set(agent):
    grok = agent({".gitignore": "out/\n", "out/a": "one\n", "B": "", "c": ""})
    reply = grok("list_dir", target_directory=".")
    assert reply.text == f"- {grok.root}/\n  - B\n  - c\n  - out/\n    - a"
    grok.assert_round_trip(reply)
    assert grok("read_file", target_file="out/a").text == "1→one\n"
    strict = Agent("grok-build.respect-gitignore", grok.root)
    assert strict("list_dir", target_directory=".").hidden[Cause.IGNORED] == 2
    refused = strict("read_file", target_file="out/a")
    assert refused.text.endswith("is ignored by .gitignore and cannot be read.")
    assert refused.groups[0].label == "ignored by .gitignore:1 out/"
    assert "is ignored by" in strict("read_file", target_file="out/gone").text


def test_a_folder_that_does_not_fit_stays_a_summary(agent):
    big = {f"big/{n:0100}.py": "" for n in range(100)} | {"big/Makefile": ""}
    grok = agent(big | {"small/a": ""})
    reply = grok("list_dir", target_directory=".")
    assert reply.text.split("\n")[1:] == [
        *("  - big/", "    [101 files in subtree: 100 *.py, 1 *no-ext]"),
        *("  - small/", "    - a"),
    ]
    assert (reply.hidden, flags(reply)) == ({Cause.CAP: 101}, [])
    grok.assert_round_trip(reply)
    inside = grok("list_dir", target_directory="big")
    assert "\n    ...\n\nNote: this directory is too large" in inside.text
    assert (inside.shown, inside.total) == (92, 101)


def test_a_read_stops_at_1000_lines_with_no_notice(agent):
    grok = agent({"a": numbered("line {}", 1200), "AGENTS.md": numbered("{}", 1200)})
    reply = grok("read_file", target_file="a", limit=5000)
    assert reply.text.endswith("\nline 999\n1000→line 1000")
    assert (reply.hidden, flags(reply)) == ({Cause.CAP: 200}, ["capped with no notice"])
    assert grok.parse_reply(reply).fills_cap
    grok.assert_round_trip(reply)
    assert grok("read_file", target_file="AGENTS.md", limit=5).shown == 1200


@pytest.mark.parametrize(
    ("body", "args", "start"),
    [
        ("a\nb\n", {"offset": -2}, "2→b\n"),
        ("a\nb", {"offset": -1}, "(no lines returned)"),
        ("a\nb\n", {"offset": "4"}, "(no lines returned: the requested window is past the end"),
        ("", {}, "File is empty."),
        ("\1\2\3a", {}, "Cannot read binary file: "),
        ("x" * 100_000, {}, "File content (25001 tokens) exceeds"),
        ("x" * 100_000, {"offset": 1}, "The requested line range (offset=1, limit=to end)"),
        ("a", {"limit": "1"}, "Failed to parse arguments for tool `read_file`: invalid type: str"),
    ],
    ids=range(8),
)
def test_a_read_at_or_past_the_ends_of_a_file(agent, body, args, start):
    assert agent({"a": body})("read_file", target_file="a", **args).text.startswith(start)


def test_the_terminal_keeps_both_ends_and_wraps_long_lines(agent):
    grok = agent({"a": numbered("word {}", 4000), "b": "\x1b[1m" + "x" * 2001 + "\r\n"})
    reply = grok("run_terminal_command", command="cat a", description="read")
    assert reply.text.startswith("exit: 0 [truncated: showing first/last 19.6 KB of 38.0 KB")
    assert (reply.results[0].line, reply.results[-1].line, reply.total) == (1, 4000, 4000)
    assert all(row.text == f"word {row.line}" for row in grok.parse_reply(reply).rows)
    wrapped = grok("run_terminal_command", command="cat b", description="read")
    assert wrapped.text == "exit: 0\n" + "x" * 2000 + "\nx\n"
