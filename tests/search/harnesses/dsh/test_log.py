import tempfile

import zstandard

from grepglass.search.sessions.discovery import find_sessions

from support.logs import CWD, lines, load, millis, transcript, write


def event(kind, second=0, **data):
    return {"type": kind, "seq": 0, "time": millis(second), "data": data}


def call(tool, text, second=0, **meta):
    result = {"toolCallId": "c", "content": [{"type": "text", "text": text}], "isError": False}
    return [
        event("tool/call", second, callId="c", name=tool, arguments="{}"),
        event("tool/result", second, message={"content": [result]}, meta=meta),
    ]


def write_session(home, name, *events, **header):
    header |= {"type": "session", "id": name, "createdAt": millis(), "cwd": CWD}
    frames = (zstandard.compress(lines([record]).encode()) for record in (header, *events))
    write(home / ".dsh/sessions/--srv-shop--" / name / "session.jsonl.zstd", b"".join(frames))


def test_a_session_has_the_reply_from_before_pruning_with_its_total(home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    spill = "dsh-spill-Ab/session-0f/1-grep-results.txt"
    write(tmp_path / spill, "all")
    text = f"(Full grep result stored at: /tmp/{spill}. Use read.)"
    write_session(
        home,
        "d1",
        event("user/message", content=[{"text": "Context"}], source={"kind": "plugin"}),
        event("user/message", content=[{"text": "Go"}], source={"kind": "user"}),
        event("assistant/chunk"),
        *call("grep", text, total=2500, truncated=True),
        call("grep", "pruned")[1],
    )
    session = load("d1")
    assert (transcript(session), session.skipped) == (["user: Go", f"grep -> {text}"], {})
    assert (session.calls[0].total, session.calls[0].spill.read()) == (2500, "all")


def test_subagents_nest_and_a_fork_stands_alone(home):
    child = {"origin": "subagent"}
    write_session(home, "d1", *call("subagent", "one", 1))
    write_session(home, "d2", *call("subagent", "two", 2), parentSession="d1", **child)
    write_session(home, "d3", *call("bash", "[exit code: 1]", 3), parentSession="d2", **child)
    write_session(home, "d4", *call("glob", "four", 4), parentSession="d1")
    assert [summary.id for summary in find_sessions(home)] == ["d1", "d4"]
    session = load("d1")
    assert transcript(session) == [
        "subagent -> one",
        "[subagent] subagent -> two",
        "[subagent #2] bash -> [exit code: 1]",
    ]
    assert session.calls[2].exit_code == 1
