import pytest

from grepglass.search.model import Call
from grepglass.search.sessions.discovery import find_sessions

from support.logs import CWD, START, iso, load, transcript, write

ID = "11111111-2222-3333-4444-555555555555"


def turn(kind, content, second=0, **fields):
    head = {"type": kind, "sessionId": ID, "cwd": CWD, "version": "2.1.0", "gitBranch": "fix"}
    message = {"content": content, "model": "claude-x"}
    return {
        **head,
        "uuid": f"{kind}{second}",
        "timestamp": iso(second),
        "message": message,
    } | fields


def call(second, tool, args, text, details=None, failed=False, **fields):
    result = {"type": "tool_result", "tool_use_id": f"t{second}", "content": text}
    request = {"type": "tool_use", "id": f"t{second}", "name": tool, "input": args}
    return [
        turn("assistant", [request], second, **fields),
        turn("user", [result | {"is_error": failed}], second, toolUseResult=details, **fields),
    ]


@pytest.fixture
def path(home):
    return home / ".claude/projects/-srv-shop" / f"{ID}.jsonl"


def test_a_session_has_its_prompts_words_and_calls_once_each(path):
    grep = call(3, "Grep", {"pattern": "x"}, "a.py:1:x", {"totalLines": 900, "appliedLimit": 1})
    log = [
        {"type": "queue-operation", "content": "Find x"},
        turn("user", "Caveat", 0, isMeta=True),
        turn("user", "<command-name>/clear</command-name>", 1),
        turn("user", "Find x", 2),
        *grep,
        *grep,
        turn("assistant", [{"type": "thinking", "thinking": "hm"}, {"text": "Found."}], 4),
    ]
    write(path, log)
    session = load(ID)
    assert transcript(session) == ["user: Find x", "Grep -> a.py:1:x", "agent: Found."]
    assert (session.title, session.cwd, session.started) == ("Find x", CWD, START)
    assert (session.version, session.model, session.branch) == ("2.1.0", "claude-x", "fix")
    assert (session.skipped, session.variant.profiles) == ({}, ("claude-code",))
    (found,) = session.calls
    assert (found.total, found.truncated, found.time, found.cwd) == (900, True, START + 3, CWD)


def test_a_partial_read_carries_the_notice_sent_beside_it(path):
    notice = {"type": "read_truncation_notice", "banner": "[Truncated]", "toolUseID": "t1"}
    read = call(1, "Read", {"file_path": "a"}, "1\tx", {"file": {"totalLines": 400}})
    (found,) = load(write(path, [*read, {"type": "attachment", "attachment": notice}])).calls
    assert (found.text, found.notice, found.total) == ("1\tx", "[Truncated]", 400)


def test_a_spilled_reply_leads_to_its_file(path):
    write(path.parent / ID / "tool-results/t1.txt", "everything")
    saved = f"/elsewhere/{ID}/tool-results/t1.txt"
    text = f"<persisted-output>\nOutput too large (21KB). Full output saved to: {saved}\n\nPreview"
    (found,) = load(write(path, call(1, "Grep", {}, text))).calls
    assert (found.spill.path, found.spill.read()) == (saved, "everything")


def test_only_an_edit_that_worked_names_its_file(path):
    log = [
        *call(1, "Edit", {"file_path": "a.py"}, "ok"),
        *call(2, "Write", {"file_path": "b.py"}, "Read it first", failed=True),
    ]
    assert [found.edited for found in load(write(path, log)).calls] == [("a.py",), ()]


def test_older_names_replay_as_todays(path):
    args = {"pattern": "x", "include": "*.py"}
    (found,) = load(write(path, call(1, "GrepTool", args, ""))).calls
    assert (found.tool, found.args) == ("GrepTool", args)
    assert found.replay == (Call("Grep", {"pattern": "x", "glob": "*.py"}),)


def test_the_tools_offered_tell_the_variant(path):
    shape = {"type": "api-request-shape", "shape": {"tools": [{"name": "Bash"}]}}
    session = load(write(path, [turn("user", "Go"), shape]))
    assert (session.tools, session.variant.profiles) == (("Bash",), ("claude-code.shell-search",))


@pytest.mark.parametrize(("folder", "tool"), [(f"{ID}/subagents", "Agent"), (".", "Task")])
def test_a_subagent_is_folded_into_its_parent(path, home, folder, tool):
    write(path, [*call(1, tool, {}, "report"), turn("assistant", "Done.", 9)])
    child = call(2, "Glob", {"pattern": "*"}, "a.py", isSidechain=True, agentId="ab")
    child_path = write(path.parent / folder / "agent-ab.jsonl", child)
    write(path.parent / folder / "agent-ab.meta.json", {"agentType": "Explore"})
    assert [summary.id for summary in find_sessions(home)] == [ID]
    assert transcript(load(ID)) == [f"{tool} -> report", "[Explore] Glob -> a.py", "agent: Done."]
    assert transcript(load(child_path)) == ["Glob -> a.py"]


def test_a_subagent_that_starts_later_is_a_change(path):
    session = load(write(path, call(1, "Agent", {}, "started")))
    assert not session.has_changed()
    write(path.parent / ID / "subagents/agent-ab.jsonl", "")
    assert session.has_changed()


def test_a_subagent_inside_its_parents_file_is_marked(path):
    log = [turn("user", "Go"), *call(1, "Glob", {}, "a.py", isSidechain=True)]
    assert transcript(load(write(path, log))) == ["user: Go", "[subagent] Glob -> a.py"]
