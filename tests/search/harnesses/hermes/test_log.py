import json
import tempfile

from grepglass.search.sessions.discovery import find_sessions

from support.logs import CWD, START, load, transcript, write, write_store


def call(tool, text, second=0, **fields):
    request = {"id": f"c{second}", "function": {"name": tool, "arguments": '{"path": "a.py"}'}}
    fields |= {"timestamp": START + second}
    return [
        {"role": "assistant", "content": "", "tool_calls": [request]} | fields,
        {"role": "tool", "content": text, "tool_call_id": f"c{second}"} | fields,
    ]


def session(name, **fields):
    return {"id": name, "started_at": START, "cwd": CWD, "model": "m-1"} | fields


def test_a_store_tells_subagents_from_continuations_and_copies(home):
    delegated = {"parent_session_id": "s1", "model_config": {"_delegate_from": "s1"}}
    messages = [
        {"role": "user", "content": "Go", "session_id": "s1", "timestamp": START},
        *call("delegate_task", "report", 1, session_id="s1", compacted=1),
        *call("delegate_task", "[pruned]", 1, session_id="s1", compacted=0),
        *call("read_file", '{"error": "gone"}\n\n[Loop warning]', 2, session_id="s2"),
    ]
    write_store(
        home / ".hermes/state.db",
        sessions=[session("s1"), session("s2", **delegated), session("s3", parent_session_id="s1")],
        messages=[{"id": number} | message for number, message in enumerate(messages)],
    )
    assert [(s.id, s.title) for s in find_sessions(home)] == [("s1", "Go"), ("s3", "")]
    loaded = load("s1")
    assert transcript(loaded) == [
        "user: Go",
        "delegate_task -> report",
        '[subagent] read_file -> {"error": "gone"}\n\n[Loop warning]',
    ]
    assert loaded.calls[1].is_error


def test_an_export_has_a_session_on_each_line(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    write(tmp_path / "hermes-results/c0.txt", "all")
    spilled = call("search_files", "Too large.\nFull output saved to: /tmp/hermes-results/c0.txt\n")
    sessions = [session("s1", messages=call("patch", "{}")), session("s2", messages=spilled)]
    path = write(tmp_path / "export.jsonl", sessions)
    assert load(f"{path}#s1").calls[0].edited == ("a.py",)
    assert load(f"{path}#s2").calls[0].spill.read() == "all"


def test_a_cd_in_the_terminal_moves_the_calls_after_it(tmp_path):
    def runs(command, output, second):
        asked, answered = call("terminal", json.dumps({"output": output}), second)
        asked["tool_calls"][0]["function"]["arguments"] = json.dumps({"command": command})
        return [asked, answered]

    messages = runs("cd src && ls", "", 1) + runs("cd nope", "cd: nope: No such file", 2)
    messages += runs("(cd /; ls)", "", 3) + call("read_file", "{}", 4)
    loaded = load(write(tmp_path / "export.jsonl", [session("s1", messages=messages)]))
    assert [each.cwd for each in loaded.calls] == [CWD, *[f"{CWD}/src"] * 3]
