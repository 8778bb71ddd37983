from grepglass.search.logs.edits import ReplaceText
from grepglass.search.sessions.discovery import find_sessions, sessions_at

from support.logs import CWD, load, millis, transcript, write, write_store

STORE = ".local/share/opencode/opencode.db"


def session(name, second=0, **fields):
    times = {"time_created": millis(second), "time_updated": millis(second)}
    return {"id": name, "directory": CWD, "title": name} | times | fields


def tool(name, text, **args):
    state = {"status": "completed", "input": args, "content": [{"type": "text", "text": text}]}
    return {"type": "tool", "id": f"call-{text}", "name": name, "state": state}


def turn(owner, message_id, seq, *content):
    data = {"model": {"id": "m-1"}, "content": list(content)}
    return {"id": message_id, "session_id": owner, "type": "assistant", "seq": seq, "data": data}


def old_turn(owner, message_id):
    """Give the rows of `message` and `part` that opencode 1 wrote for one call."""
    state = {"status": "completed", "input": {"command": "ls"}, "output": "old"}
    keys = {"id": message_id, "session_id": owner, "time_created": millis()}
    part = {"type": "tool", "tool": "bash", "callID": "c0", "state": state}
    return keys | {"data": {"role": "assistant"}}, keys | {"message_id": message_id, "data": part}


def test_a_new_store_gives_calls_in_sequence_with_failures_as_they_were_sent(home):
    failed = tool("read", "") | {"state": {"status": "error", "input": {}, "error": {"type": "é"}}}
    edit = tool("edit", "Edited", path="a.py", oldString="x", newString="y")
    write_store(
        home / STORE,
        session_v2=[session("new"), session("child", parent_id="new", agent="explore")],
        session_message=[
            turn("new", "m1", 20, edit),
            turn("new", "m2", 3, failed),
            turn("child", "m3", 1, tool("glob", "a.py")),
        ],
    )
    problems = []
    assert ([each.id for each in find_sessions(home, None, problems)], problems) == (["new"], [])
    loaded = load("new")
    assert transcript(loaded) == [
        'read -> {"error":{"type":"é"},"content":[]}',
        "edit -> Edited",
        "[explore] glob -> a.py",
    ]
    assert (loaded.harness, loaded.model) == ("opencode-2", "m-1")
    assert loaded.calls[1].edits == (ReplaceText("a.py", "x", "y"),)


def test_an_upgraded_store_lists_each_session_once_under_the_harness_that_ran_it(home, tmp_path):
    names = ("copied", "resumed", "not-copied")
    messages, parts = zip(*(old_turn(name, f"old-{name}") for name in names), strict=True)
    copies = [turn(name, f"old-{name}", 1, tool("bash", "copy")) for name in names[:2]]
    new_turns = [turn(name, f"m-{name}", 2, tool("shell", "new")) for name in ("resumed", "new")]
    store = write_store(
        home / STORE,
        session=[session("copied", 2), session("resumed", 1), session("not-copied")],
        message=messages,
        part=parts,
        session_v2=[session("copied", 2), session("resumed", 1), session("new", 60)],
        session_message=copies + new_turns,
    )
    for listed in (find_sessions(home), sessions_at(store)):
        assert [(each.id, each.harness) for each in listed] == [
            ("new", "opencode-2"),
            ("copied", "opencode"),
            ("resumed", "opencode-2"),
            ("not-copied", "opencode"),
        ]
    assert load(f"{store}#last").id == "new"
    assert (load("copied").harness, transcript(load("copied"))) == ("opencode", ["bash -> old"])
    resumed = load("resumed")
    assert transcript(resumed) == ["bash -> old", "shell -> new"]
    assert [bool(call.replay) for call in resumed.calls] == [False, True]
    assert "began under opencode 1" in resumed.assumptions[0]


def test_an_export_is_told_from_that_of_opencode_1(tmp_path):
    info = {"id": "ses_1", "location": {"directory": CWD}}
    messages = [{"type": "user", "text": "Go"}, {"type": "assistant", "content": [tool("ls", "a")]}]
    loaded = load(write(tmp_path / "export.json", {"info": info, "messages": messages}))
    assert (loaded.harness, loaded.cwd) == ("opencode-2", CWD)
    assert transcript(loaded) == ["user: Go", "ls -> a"]
