import pytest

from support.logs import CWD, load, millis, transcript, write, zip_folder

FAILED = "ERROR: Tool execution failed."


def call(tool, second=0, **result):
    events = [
        {"type": "tool.call", "toolCallId": "c", "name": tool, "args": {}},
        {"type": "tool.result", "toolCallId": "c", "result": {"durationMs": 1250} | result},
    ]
    return [
        {"type": "context.append_loop_event", "event": e, "time": millis(second)} for e in events
    ]


@pytest.fixture
def folder(home):
    folder = home / ".kimi-code/sessions/wd_shop_0/k1"
    agents = {"main": {"type": "main"}, "agent-0": {"type": "sub"}}
    write(folder / "state.json", {"id": "k1", "cwd": CWD, "agents": agents})
    return folder


@pytest.mark.parametrize(
    ("tool", "result", "text"),
    [
        ("Grep", {"output": "a.py"}, "Wall time: 1.250 seconds\na.py"),
        (
            "Read",
            {"output": "1\tx", "note": "<system>1 line</system>"},
            "1\tx\n<system>1 line</system>",
        ),
        ("Read", {"output": "gone", "isError": True}, f"<system>{FAILED}</system>\ngone"),
        (
            "Read",
            {"output": "", "isError": True},
            f"<system>{FAILED} Tool output is empty.</system>",
        ),
        ("Read", {"output": "", "note": "n"}, "<system>Tool output is empty.</system>\nn"),
    ],
)
def test_a_reply_is_given_in_the_wrapper_that_the_model_saw(folder, tool, result, text):
    write(folder / "agents/main/wire.jsonl", call(tool, **result))
    assert load("k1").calls[0].text == text


def test_every_way_to_name_a_session_gives_its_subagents_and_spills(folder, tmp_path):
    prompt = {"type": "turn.prompt", "input": [{"text": "Go"}], "time": millis()}
    repeat = {"message": {"message": {"role": "tool"}}, "type": "agent.message.appended"}
    write(folder / "agents/main/wire.jsonl", [prompt, repeat])
    output = "output_path: /old/k1/agents/agent-0/tool-results/Read-c.txt"
    bind = {"type": "profile.bind", "profileName": "explore"}
    write(folder / "agents/agent-0/wire.jsonl", [bind, *call("Read", 1, output=output)])
    write(folder / "agents/agent-0/tool-results/Read-c.txt", "all")
    write(folder / "manifest.json", {"kimiCodeVersion": "2.1.0"})
    for name in ("k1", folder, folder / "state.json", zip_folder(folder, tmp_path / "e.zip")):
        session = load(name)
        assert (session.id, session.cwd, session.version) == ("k1", CWD, "2.1.0")
        assert (transcript(session), session.skipped) == (
            ["user: Go", f"[explore] Read -> {output}"],
            {},
        )
        assert session.calls[0].spill.read() == "all"
