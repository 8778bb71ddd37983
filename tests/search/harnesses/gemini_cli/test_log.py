import hashlib

import pytest

from grepglass.search.logs.edits import WriteFile
from grepglass.search.model import Call
from grepglass.search.sessions.discovery import find_sessions

from support.logs import CWD, iso, load, transcript, write

HEADER = {"sessionId": "g1", "projectHash": hashlib.sha256(CWD.encode()).hexdigest()}


def message(kind, text, *calls, message_id="m1"):
    own = {"id": message_id, "timestamp": iso(), "type": kind, "content": [{"text": text}]}
    return own | {"toolCalls": list(calls)}


def call(tool, args, display=None, **response):
    result = [{"functionResponse": {"response": response}}] if response else None
    return {
        "id": f"{tool}_1",
        "name": tool,
        "args": args,
        "result": result,
        "resultDisplay": display,
    }


@pytest.fixture
def chats(home):
    write(home / ".gemini/tmp/shop/.project_root", CWD)
    return home / ".gemini/tmp/shop/chats"


def test_a_message_that_is_logged_again_counts_once_with_its_first_arguments(chats, home):
    asked, reply = {"pattern": "x"}, 'Found 1 match for pattern "x" in the workspace directory:'
    log = [
        HEADER,
        message("user", "<session_context>\n…\n</session_context>", message_id="m0"),
        message("user", "Find x", message_id="u1"),
        message("gemini", "Looking.", call("grep_search", asked)),
        {"$set": {"lastUpdated": iso()}},
        message("gemini", "Looking.", call("grep_search", asked | {"context": 50}, output=reply)),
        {"$patch": {"removeIds": ["m1"]}},
    ]
    write(chats / "session-1.jsonl", log)
    write(chats / "session-1.json", HEADER | {"messages": []})
    child = [message("gemini", "", call("glob", {}, error="No."))]
    write(chats / "g1/g2.jsonl", [HEADER | {"sessionId": "g2", "kind": "subagent"}, *child])
    assert [(each.id, each.cwd, each.title) for each in find_sessions(home)] == [
        ("g1", CWD, "Find x")
    ]
    session = load("g1")
    assert transcript(session) == [
        "user: Find x",
        "agent: Looking.",
        f"grep_search -> {reply}",
        "[subagent] glob -> No.",
    ]
    assert (session.calls[0].args, session.calls[1].is_error, session.skipped) == (asked, True, {})
    assert session.variant.profiles == ("gemini-cli.git-grep",)


def test_an_older_document_replays_in_todays_names_and_finds_its_folder_by_its_hash(tmp_path):
    file = f"{CWD}/src/a.py"
    calls = [
        call("read_file", {"absolute_path": file, "offset": 10, "limit": 5}, output="…"),
        call("search_file_content", {"pattern": "x", "path": "src", "include": "*.py"}, output="…"),
    ]
    session = load(
        write(tmp_path / "chat.json", HEADER | {"messages": [message("gemini", "", *calls)]})
    )
    assert (session.harness, session.cwd) == ("gemini-cli", CWD)
    assert [each.replay for each in session.calls] == [
        (Call("read_file", {"file_path": file, "start_line": 11, "end_line": 15}),),
        (Call("grep_search", {"pattern": "x", "dir_path": "src", "include_pattern": "*.py"}),),
    ]


def test_an_edit_gives_the_whole_file_before_and_after(chats):
    display = {"filePath": "/a.py", "originalContent": "x\n", "newContent": "y\n"}
    edit = call("replace", {"file_path": "a.py", "old_string": " x"}, display, output="Done")
    (found,) = load(write(chats / "session-1.jsonl", [HEADER, message("gemini", "", edit)])).calls
    assert (found.edits, found.originals) == ((WriteFile("/a.py", "y\n"),), {"/a.py": "x\n"})
