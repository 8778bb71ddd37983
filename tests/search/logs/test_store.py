import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from grepglass.search.errors import GrepglassError

from support.logs import START, load, transcript, write, write_store, zip_folder

# Another process, because connections in one process share their view of the `-shm` file.
WRITER = """
import sqlite3, sys
store = sqlite3.connect(sys.argv[1], isolation_level=None)
for number, line in enumerate(sys.stdin, 2):
    store.execute("INSERT INTO messages VALUES (?, 's', 'user', ?, '', 0)", (number, line.strip()))
    print(flush=True)
"""


def state_of(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


@pytest.fixture
def store(tmp_path):
    message = {"id": 1, "session_id": "s", "role": "user", "content": "old"}
    return write_store(
        tmp_path / "odd ?name #1%20" / "state.db",
        sessions=[{"id": "s", "started_at": START}],
        messages=[message | {"tool_calls": "", "timestamp": START}],
    )


@pytest.fixture
def say(store):
    """Adds a prompt through a connection that stays open, as a running agent's does."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER, store], **pipes) as writer:

        def add(text):
            print(text, file=writer.stdin, flush=True)
            writer.stdout.readline()

        yield add


def test_a_closed_store_gains_no_files(store):
    before = state_of(store.parent)
    assert transcript(load(store)) == ["user: old"]
    assert state_of(store.parent) == before


def test_a_live_store_is_read_with_its_log_and_left_alone(store, say):
    say("new")
    before = state_of(store.parent)
    session = load(store)
    assert transcript(session) == ["user: old", "user: new"]
    assert state_of(store.parent) == before
    assert not session.has_changed()
    say("newer")
    assert session.has_changed()


@pytest.mark.parametrize("left_out", ["nothing", "*-shm"])
def test_a_copy_of_a_live_store_is_read_with_its_log(store, say, tmp_path, left_out):
    say("new")
    copy = shutil.copytree(store.parent, tmp_path / "copy", ignore=shutil.ignore_patterns(left_out))
    before = state_of(copy)
    assert transcript(load(copy / "state.db")) == ["user: old", "user: new"]
    assert state_of(copy) == before
    assert transcript(load(zip_folder(copy, tmp_path / "copy.zip"))) == ["user: old", "user: new"]


def test_an_index_on_a_function_does_not_spoil_the_store(store):
    with closing(sqlite3.connect(store)) as connection:
        connection.execute("CREATE TABLE extra (body)")
        connection.execute("CREATE INDEX by_kind ON extra (json_extract(body, '$.kind'))")
    assert transcript(load(store)) == ["user: old"]


def test_a_damaged_store_is_named(store):
    write(store, store.read_bytes()[:150])
    with pytest.raises(GrepglassError, match=r"state\.db: cannot read this SQLite store"):
        load(store)
