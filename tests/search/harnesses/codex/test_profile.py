import json

import pytest

from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.registry import load_profile
from grepglass.search.model import Call, Cause, FlagKind

from support.trees import numbered


@pytest.fixture
def root(tree):
    return tree({"a.txt": numbered("{:09}", 2000), "lib/b.txt": "plum\n"})


def run(root, cmd, profile="codex", **args):
    return Engine(root, profile=profile).call(Call("exec_command", {"cmd": cmd, **args}))


def parse_reply(text, cmd, cwd="/srv", profile="codex"):
    (tool,) = load_profile(profile).tools
    return tool.parse_reply({"cmd": cmd}, text, str(cwd), tool.behaviour)


def test_the_header_gives_the_status_and_the_size(root):
    reply = run(root, "grep -n plum b.txt; exit 3", workdir="lib")
    assert reply.text.endswith("code 3\nOriginal token count: 2\nOutput:\n1:plum\n")
    assert [(row.path, row.line) for row in reply.results] == [("lib/b.txt", 1)]


def test_the_middle_is_cut_and_counted(root):
    reply = run(root, "cat a.txt", max_output_tokens=7)
    assert reply.text.endswith(
        "Warning: truncated output (original token count: 5000)\nTotal output lines: 2000\n\n"
        "000000001\n0000…4993 tokens truncated…999\n000002000\n"
    )
    assert [row.clipped for row in reply.results] == [False, True, True, False]
    assert reply.hidden == {Cause.CAP: 1996}
    assert [flag.kind for flag in reply.flags] == [FlagKind.LINE_CUT]


def test_an_unknown_model_gets_a_quarter_and_cannot_ask_for_more(root):
    assert not run(root, "cat a.txt").capped
    reply = run(root, "cat a.txt", "codex.unknown-model", max_output_tokens=99_999)
    assert "…10000 chars truncated…" in reply.text
    assert reply.shown == 1000


def test_only_a_mebibyte_is_collected(tree):
    reply = run(tree({"wide.txt": numbered("{:01023}", 3072)}), "cat wide.txt")
    assert "token count: 786432)\n... 2097152 bytes omitted ...\n\n" in reply.text
    assert reply.total == 3072


def test_a_terminal_ends_lines_in_crlf(root):
    assert run(root, "rg plum", tty=True).text.endswith("Output:\nlib/b.txt\r\n1:plum\r\n")


def test_two_streams_are_flagged_as_racing(root):
    assert FlagKind.ORDER_VARIES in [flag.kind for flag in run(root, "ls gone lib").flags]


def test_failures_are_unwrapped(root):
    assert run(root, "ls", workdir="gone").text.startswith("exec_command failed: CreateProcess")
    assert run(root, "make").error.kind is ErrorKind.NOT_REPLAYED
    assert Engine(root, profile="codex").call(Call("grep")).text == "unsupported call: grep"


def test_lines_after_a_cut_are_parsed_with_their_numbers(root):
    reply = run(root, "cat a.txt", max_output_tokens=12)
    parsed = parse_reply(reply.text, "cat a.txt", root)
    assert parsed.says_capped
    assert [row.line for row in parsed.rows] == [1, 2, 1999, 2000]


def test_a_cut_in_characters_tells_the_variants_apart(root):
    text = run(root, "cat a.txt", "codex.unknown-model").text
    assert parse_reply(text, "cat a.txt") is None
    assert parse_reply(text, "cat a.txt", profile="codex.unknown-model").says_capped


@pytest.mark.parametrize(
    "text",
    [
        "Exit code: 0\nWall time: 0 seconds\nOutput:\na.py:3:x\n",
        "Script completed\nWall time 0.1 seconds\nOutput:\n\na.py:3:x\n",
        json.dumps({"output": "a.py:3:x\n", "metadata": {"exit_code": 0}}),
    ],
)
def test_other_wrappers_are_parsed(text):
    assert [(row.path, row.line) for row in parse_reply(text, "rg -n x").rows] == [("/srv/a.py", 3)]


def test_a_command_that_is_still_running_has_not_found_nothing():
    header = "Chunk ID: 1\nWall time: 10.0 seconds\nProcess running with session ID 7\nOutput:\n"
    assert parse_reply(header, "rg -n plum").rows is None
    assert [row.line for row in parse_reply(header + "a:1:plum\na:2:pl", "rg -n plum").rows] == [1]
