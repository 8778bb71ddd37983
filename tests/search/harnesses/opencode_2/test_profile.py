import json

import pytest

from grepglass.search.model import Cause

from support.replies import Agent, flags
from support.trees import numbered


@pytest.fixture
def agent(tree):
    return lambda files, profile="opencode-2": Agent(profile, tree(files, git=True))


def test_the_cap_is_announced_only_when_it_left_something_out(agent):
    opencode = agent({"a": numbered("row {}", 100), "b": numbered("line {}", 101)})
    assert "truncated" not in opencode("grep", pattern="row").text
    reply = opencode("grep", pattern="line")
    assert (reply.hidden, flags(reply)) == ({Cause.CAP: 1}, [])
    assert opencode.follow(reply).shown == 101
    opencode.assert_round_trip(reply)


def test_no_pattern_finds_a_dotfile_without_hidden(agent):
    opencode = agent({".env": "", ".ci/job.yml": ""})
    assert opencode("glob", pattern=".env").hidden == {Cause.DOTFILE: 1}
    assert opencode("glob", pattern="*.yml").hidden == {Cause.DOTFILE: 1}
    assert opencode("glob", pattern="*.yml", hidden=True).shown == 1


def test_a_small_file_is_read_whole_but_a_page_is_capped(agent):
    opencode = agent({"a": numbered("{}", 2500)})
    assert opencode("read", path="a").shown == 2500
    reply = opencode("read", path="a", offset=1)
    assert (reply.shown, reply.hidden) == (2000, {Cause.CAP: 500})
    assert opencode.follow(reply).results[0].line == 2001
    opencode.assert_round_trip(reply)


def test_a_nul_makes_a_file_binary_only_once_the_page_reaches_it(agent):
    opencode = agent({"a": b"one\ntwo\n\0\n"})
    assert opencode("read", path="a", limit=2).shown == 2
    assert opencode("read", path="a").hidden == {Cause.BINARY: 3}


def test_a_failure_is_one_line_of_json_that_lists_every_fault(agent):
    opencode = agent({})
    reply = opencode("grep", limit=0, unknown=1)
    message = json.loads(reply.text)["error"]["message"]
    assert "- pattern: Missing key\n- limit: Expected a value greater than 0\n" in message
    assert "unknown" not in message
    assert opencode.parse_reply(reply).failed


def test_lines_after_the_cut_keep_their_numbers(agent):
    opencode = agent({"a": numbered("row {}", 2500)})
    parsed = opencode.parse_reply(opencode("bash", command="cat a"))
    assert parsed.says_capped
    assert all(row.text == f"row {row.line}" for row in parsed.rows)
    assert parsed.rows[-1].line == 2500
