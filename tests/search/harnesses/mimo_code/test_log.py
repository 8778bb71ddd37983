import pytest

from grepglass.search.sessions.discovery import find_sessions

from support.logs import CWD, load, transcript, write, write_store

STATE = {"status": "completed", "input": {}, "output": "hits", "metadata": {"matches": 300}}
GREP = {"type": "tool", "tool": "grep", "callID": "c", "state": STATE}


def write_sessions(path):
    keys = {"id": "m", "session_id": "ses_1", "time_created": 1}
    return write_store(
        path,
        session=[{"id": "ses_1", "directory": CWD}],
        message=[keys | {"agent_id": "explore-1", "data": {"role": "assistant"}}],
        part=[keys | {"message_id": "m", "data": GREP}],
    )


def test_a_store_is_told_from_opencodes_and_names_its_agents(tmp_path):
    session = load(write_sessions(tmp_path / "copy.db"))
    assert (session.harness, transcript(session)) == ("mimo-code", ["[explore-1] grep -> hits"])
    assert session.calls[0].total == 300


def test_an_export_is_told_from_opencodes(tmp_path):
    messages = [{"info": {"role": "assistant", "agentID": "main"}, "parts": [GREP]}]
    session = load(write(tmp_path / "e.json", {"info": {"id": "ses_1"}, "messages": messages}))
    assert (session.harness, transcript(session)) == ("mimo-code", ["grep -> hits"])


@pytest.mark.parametrize(
    ("variable", "value", "store"),
    [
        ("UNRELATED", "", ".local/share/mimocode/mimocode-dev.db"),
        ("MIMOCODE_HOME", "m", "m/data/mimocode.db"),
        ("MIMOCODE_DB", "m/own.db", "m/own.db"),
    ],
)
def test_the_store_is_found_where_the_environment_says(home, monkeypatch, variable, value, store):
    monkeypatch.setenv(variable, str(home / value))
    path = write_sessions(home / store)
    assert [summary.path for summary in find_sessions()] == [path]
