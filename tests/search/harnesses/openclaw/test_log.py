import json

import zstandard

from grepglass.search.logs.session import SkipReason
from grepglass.search.sessions.discovery import find_sessions

from support.logs import (
    CWD,
    PI_TRANSCRIPT,
    load,
    millis,
    pi_call,
    pi_header,
    pi_log,
    transcript,
    write,
    write_store,
    zip_folder,
)


def rows(session_id, entries):
    """Every other entry is compressed, as the long ones are."""
    for seq, entry in enumerate(entries):
        packed = {"event_zstd": zstandard.compress(json.dumps(entry).encode())}
        yield {"session_id": session_id, "seq": seq} | (
            packed if seq % 2 else {"event_json": entry}
        )


def test_a_store_has_compressed_events_subagents_and_settings(home):
    child = [pi_header("b2"), *pi_call("c", "exec", {}, "none", 5, details={"exitCode": 1})]
    damaged = {"session_id": "b2", "seq": 9, "event_zstd": b"\x28\xb5\x2f\xfd damaged"}
    write_store(
        home / ".openclaw/agents/main/agent/openclaw-agent.sqlite",
        session_windows=[
            {"session_id": "a1", "session_key": "main", "created_at": millis()},
            {"session_id": "b2", "spawned_by": "main", "created_at": millis(4)},
        ],
        transcript_events=[*rows("a1", pi_log()), *rows("b2", child), damaged],
        session_nodes=[{"session_key": "main", "entry_json": {"contextTokens": 128_000}}],
        schema_meta=[{"app_version": "2026.9.1"}],
    )
    assert [(s.id, s.harness, s.cwd) for s in find_sessions(home)] == [("a1", "openclaw", CWD)]
    session = load("a1")
    assert transcript(session) == [*PI_TRANSCRIPT, "[subagent] exec -> none"]
    assert (session.version, session.variant.profiles[0]) == ("2026.9.1", "openclaw.128k")
    assert (session.calls[1].exit_code, session.skipped) == (1, {SkipReason.BROKEN: 1})


def test_a_result_with_no_call_is_kept_but_cannot_be_replayed(tmp_path):
    _, result = pi_call("c", "grep", {}, "Tool grep not found", __openclaw={})
    session = load(write(tmp_path / "log.jsonl", [pi_header(), result]))
    assert (session.harness, transcript(session)) == ("openclaw", ["grep -> Tool grep not found"])
    assert session.calls[0].replay == ()


def test_a_trajectory_gives_each_call_once(tmp_path):
    events = [
        {"traceSchema": "openclaw-trajectory", "sessionId": "a1", "source": source}
        | {"workspaceDir": folder, "data": {"message": entry["message"]}}
        for entry in pi_log()[1:]
        for source, folder in (("transcript", "$WORKSPACE_DIR"), ("runtime", CWD))
    ]
    write(tmp_path / "export/events.jsonl", events)
    write(tmp_path / "export/manifest.json", {"traceSchema": "openclaw-trajectory"})
    session = load(zip_folder(tmp_path / "export", tmp_path / "export.zip"))
    assert (session.id, session.cwd, transcript(session)) == ("a1", CWD, PI_TRANSCRIPT)
