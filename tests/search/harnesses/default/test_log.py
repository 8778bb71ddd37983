import json
import stat
from pathlib import Path

import pytest

from grepglass.search import Engine
from grepglass.search.harnesses.default.log_writer import SessionLog
from grepglass.search.logs.session import SkipReason
from grepglass.search.sessions.discovery import find_sessions
from grepglass.search.sessions.loading import load_summary

from support.logs import load, transcript
from support.trees import numbered


@pytest.fixture
def engine(tree):
    return Engine(tree({"a.txt": numbered("rent {}", 5)}))


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def log(engine, warnings):
    return SessionLog("A title", engine.roots, warnings.append)


def test_nothing_is_written_until_something_happens(log, home):
    assert find_sessions(home) == []


def test_a_session_is_found_and_followed_with_its_rows_and_counts(log, engine, home):
    reply = engine.grep("rent", limit=2)
    log.call("1", reply)
    (summary,) = find_sessions(home)
    session = load_summary(summary)
    assert (session.id, session.harness, session.title) == (log.id, "default", "A title")
    assert (session.cwd, session.roots) == (engine.roots.cwd, engine.roots.given)
    (call,) = session.calls
    assert (call.replay, call.text, call.is_error) == ((reply.call,), reply.text, False)
    assert (call.total, call.truncated) == (5, True)
    assert [(row.path, row.line) for row in call.rows] == [("a.txt", 1), ("a.txt", 2)]

    log.call("2", engine.grep("("))
    assert session.has_changed()
    assert load_summary(session).calls[1].is_error


def test_only_its_owner_may_read_a_log(log):
    log.prompt("private")
    assert stat.S_IMODE(log.path.stat().st_mode) == 0o600


def test_a_log_that_is_deleted_starts_again(log):
    log.prompt("first")
    log.path.unlink()
    log.prompt("second")
    assert [event.text for event in load(log.id).timeline] == ["second"]


def test_a_failed_write_warns_once_and_spoils_no_later_record(log, warnings):
    log.prompt("first")
    torn = log.path.read_text() + '{"type": "pro'
    log.path.unlink()
    log.path.mkdir()
    log.prompt("lost")
    log.prompt("lost too")
    log.path.rmdir()
    log.path.write_text(torn)
    log.prompt("last")
    assert len(warnings) == 1
    assert transcript(load(log.id)) == ["user: first", "user: last"]


def test_records_of_a_newer_version_are_counted_not_guessed_at(log):
    log.prompt("hello")
    header, rest = log.path.read_text().split("\n", 1)
    log.path.write_text(json.dumps(json.loads(header) | {"version": 2}) + "\n" + rest)
    session = load(log.id)
    assert (session.timeline, session.skipped) == ((), {SkipReason.UNKNOWN: 1})


def test_a_call_log_of_version_1_opens_whole():
    session = load(Path(__file__).with_name("call_log_version_1.jsonl"))
    assert (session.title, session.model) == ("Where is alpha?", "some-model")
    assert (session.roots, session.skipped) == (("/srv/shop",), {})
    prompt, capped, failed, answer = session.timeline
    assert (prompt.text, answer.text) == ("Where is alpha?", "In a.py.")
    assert (capped.tool, capped.total, capped.truncated) == ("grep", 2, True)
    assert [(row.path, row.line, row.text) for row in capped.rows] == [("a.py", 1, "def alpha():")]
    assert (failed.args["pattern"], failed.is_error) == ("(", True)
