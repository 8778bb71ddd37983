import pytest

from grepglass.search.model import Call

from support.logs import CWD, iso, load, transcript, write


def turn(kind, *parts, second=0, **fields):
    head = {"sessionId": "q1", "timestamp": iso(second), "type": kind, "cwd": CWD}
    return head | {"version": "0.24.0", "message": {"parts": list(parts)}} | fields


def call(tool, args, second=0, fields=(), **response):
    fields = {"second": second, **dict(fields)}
    return [
        turn("assistant", {"functionCall": {"id": "c", "name": tool, "args": args}}, **fields),
        turn("tool_result", {"functionResponse": {"id": "c", "response": response}}, **fields),
    ]


@pytest.fixture
def path(home):
    return home / ".qwen/projects/-srv-shop/chats/q1.jsonl"


def test_a_chat_gives_outputs_and_errors_but_no_thoughts(path):
    log = [
        turn("user", {"text": "Go"}),
        turn("system", subtype="ui_telemetry"),
        *call("read_file", {"absolute_path": "/a"}, error="File not found"),
        turn("assistant", {"text": "hm", "thought": True}, {"text": "Gone."}, model="qwen3"),
    ]
    write(path, log)
    session = load("q1")
    assert transcript(session) == ["user: Go", "read_file -> File not found", "agent: Gone."]
    assert (session.model, session.version, session.calls[0].is_error) == ("qwen3", "0.24.0", True)
    assert session.calls[0].replay == (Call("read_file", {"file_path": "/a"}),)


@pytest.mark.parametrize(
    ("hit", "profile"), [("/a.py:1:x", "qwen-code"), ("File: a.py\nL1: x", "qwen-code.git-grep")]
)
def test_the_layout_of_a_hit_tells_the_backend(path, hit, profile):
    log = call("grep_search", {}, output=f'Found 1 match for pattern "x":\n---\n{hit}')
    assert load(write(path, log)).variant.profiles[0] == profile


def test_a_spill_is_read_from_the_temporary_folder_of_its_home(path, home):
    tail = f"tmp/{'a' * 64}/grep_search_1.output"
    write(home / ".qwen" / tail, "all")
    log = call("grep_search", {}, output=f"Cut.\nThe full output has been saved to: /x/{tail}\n…")
    assert load(write(path, log)).calls[0].spill.read() == "all"


def test_a_subagent_is_folded_in(path):
    write(path, call("agent", {}, output="report"))
    child = call("glob", {}, 1, {"agentId": "a", "agentName": "Explore"}, output="a.py")
    write(path.parent.parent / "subagents/q1/agent-a.jsonl", child)
    assert transcript(load("q1")) == ["agent -> report", "[Explore] glob -> a.py"]


@pytest.mark.parametrize("as_document", [False, True])
def test_an_export_names_its_tools_by_their_titles(tmp_path, as_document):
    header = {"type": "session_metadata", "sessionId": "q1", "startTime": iso(), "cwd": CWD}
    exported = {"toolCallId": "c", "title": "Grep: 'x'", "rawInput": {"pattern": "x"}}
    exported |= {"status": "completed", "content": [{"content": {"text": "No matches"}}]}
    entries = [turn("user", {"text": "Go"}), {"type": "tool_call", "toolCall": exported}]
    document = {"sessionId": "q1", "metadata": {"cwd": CWD}, "messages": entries}
    session = load(write(tmp_path / "export", document if as_document else [header, *entries]))
    assert (session.id, session.cwd) == ("q1", CWD)
    assert transcript(session) == ["user: Go", "grep_search -> No matches"]
