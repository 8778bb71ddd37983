import pytest

from grepglass.search.sessions.discovery import find_sessions

from support.logs import CWD, START, load, outline, transcript, write

PROMPT = {"type": "user", "content": "<user_query>\nGo\n</user_query>", "prompt_index": 0}


def call(call_id, tool, text):
    return [
        {"type": "assistant", "tool_calls": [{"id": call_id, "name": tool, "arguments": "{}"}]},
        {"type": "tool_result", "tool_call_id": call_id, "content": text},
    ]


def updates(call_id, tool, second, **output):
    both = [
        {"sessionUpdate": "tool_call", "title": tool, "rawInput": {}},
        {"sessionUpdate": "tool_call_update", "status": "completed", "rawOutput": output},
    ]
    return [
        {"timestamp": START + second, "params": {"update": update | {"toolCallId": call_id}}}
        for update in both
    ]


@pytest.fixture
def session_folder(home):
    def make(name, history, stream, **summary):
        folder = home / ".grok/sessions/%2Fsrv%2Fshop" / name
        summary |= {"info": {"id": name, "cwd": CWD}, "chat_format_version": 1}
        write(folder / "summary.json", summary)
        write(folder / "chat_history.jsonl", history)
        write(folder / "updates.jsonl", stream)
        return folder

    return make


def test_replies_come_from_the_history_and_times_from_the_other_files(session_folder):
    text = "exit: 2 [truncated - full output at: /old/g1/terminal/c.log]\n…"
    history = [{"type": "user", "content": "<user_info>"}, PROMPT]
    history += call("c", "run_terminal_command", text)
    folder = session_folder("g1", history, updates("c", "any", 7), head_commit="abc")
    write(folder / "terminal/c.log", "all")
    write(
        folder / "events.jsonl", {"type": "tool_completed", "tool_call_id": "c", "outcome": "error"}
    )
    for name in ("g1", folder, folder / "updates.jsonl", folder / "summary.json"):
        session = load(name)
        assert transcript(session) == ["user: Go", f"run_terminal_command -> {text}"]
        (found,) = session.calls
        assert (found.time, found.is_error, found.exit_code) == (START + 7, True, 2)
        assert (found.spill.read(), session.commit) == ("all", "abc")


def test_calls_that_compaction_removed_come_from_the_stream(session_folder):
    stream = [
        *updates("a", "grep", 1, stdout=list("é".encode())),
        *updates("b", "list_dir", 2, type="ListDir", NotFound="Error: gone"),
        *updates("c", "read_file", 3, FileContent={"content": "shown"}),
    ]
    session_folder("g1", [PROMPT, *call("c", "read_file", "sent")], stream)
    assert transcript(load("g1")) == ["grep -> é", "list_dir -> Error: gone", "read_file -> sent"]


@pytest.mark.parametrize(
    ("kept", "expected"),
    [
        ("bc", ["a -> a", "compaction keeps []", "b -> b", "c -> c"]),
        ("", ["a -> a", "b -> b", "c -> c", "compaction keeps []"]),
    ],
)
def test_a_compaction_stands_before_the_first_call_of_the_history(session_folder, kept, expected):
    stream = [u for n, name in enumerate("abc") for u in updates(name, name, n, Output=name)]
    session_folder("g1", [PROMPT, *(r for name in kept for r in call(name, name, name))], stream)
    assert outline(load("g1")) == expected


def test_a_subagent_comes_before_its_parents_last_words(session_folder, home):
    history = [*call("a", "spawn_subagent", "report"), {"type": "assistant", "content": "Done."}]
    parent = session_folder("g1", history, updates("a", "spawn_subagent", 1))
    write(parent / "subagents/g2/meta.json", {"parent_session_id": "g1"})
    child = {"session_kind": "subagent", "agent_name": "explore"}
    session_folder("g2", call("b", "grep", "hit"), updates("b", "grep", 2), **child)
    assert [summary.id for summary in find_sessions(home)] == ["g1"]
    assert transcript(load("g1")) == [
        "spawn_subagent -> report",
        "[explore] grep -> hit",
        "agent: Done.",
    ]
