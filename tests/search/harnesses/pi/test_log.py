import base64
import json
import tempfile

import pytest

from support.logs import (
    CWD,
    PI_TRANSCRIPT,
    START,
    load,
    pi_call,
    pi_header,
    pi_log,
    transcript,
    write,
)


def test_a_session_is_found_in_its_home(home):
    write(home / ".pi/agent/sessions/--srv-shop--/2026_a1.jsonl", pi_log())
    session = load("a1")
    assert (session.harness, session.cwd, session.started) == ("pi", CWD, START)
    assert (transcript(session), session.model, session.version) == (PI_TRANSCRIPT, "m-1", None)


@pytest.mark.parametrize(
    ("api", "text"), [("openai-completions", "(no tool output)"), ("anthropic-messages", "")]
)
def test_some_connectors_fill_an_empty_reply(tmp_path, api, text):
    log = [pi_header(), *pi_call("c", "read", {"path": "a"}, "", api=api)]
    assert load(write(tmp_path / "log", log)).calls[0].text == text


def test_a_cut_command_has_its_total_status_and_spill(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    write(tmp_path / "pi-bash-0f.log", "all")
    cut = {"truncated": True, "totalLines": 2500}
    details = {"truncation": cut, "fullOutputPath": "/tmp/pi-bash-0f.log"}
    ran = pi_call("c", "bash", {}, "…\n\nCommand exited with code 2", isError=True, details=details)
    (call,) = load(write(tmp_path / "log", [pi_header(), *ran])).calls
    assert (call.total, call.truncated, call.exit_code, call.spill.read()) == (2500, True, 2, "all")


def test_an_exported_page_holds_the_session(tmp_path):
    header, *entries = pi_log()
    data = base64.b64encode(json.dumps({"header": header, "entries": entries}).encode()).decode()
    page = f'<!DOCTYPE html>\n<script id="session-data" type="application/json">{data}</script>'
    session = load(write(tmp_path / "page.html", page))
    assert (session.id, transcript(session)) == ("a1", PI_TRANSCRIPT)
