import pytest

from grepglass.search.logs.edits import ApplyPatch, WriteFile
from grepglass.search.sessions.discovery import find_sessions

from support.logs import CWD, iso, load, transcript, write


def event(kind, **data):
    return {"type": kind, "timestamp": iso(), "data": data}


def call(tool, args, text="", *, error=None, **own):
    own["toolCallId"] = tool
    outcome = {"error": {"message": error}} if error else {"result": {"content": text}}
    return [
        event("assistant.message", toolRequests=[{"name": tool, "arguments": args} | own], **own),
        event("tool.execution_start", toolName=tool, arguments=args, **own),
        event("tool.execution_complete", success=not error, **outcome, **own),
    ]


@pytest.fixture
def save(home):
    context = {"cwd": CWD, "branch": "fix", "headCommit": "abc"}
    start = event("session.start", sessionId="p1", copilotVersion="1.0.64", context=context)
    path = home / ".copilot/session-state/p1/events.jsonl"
    return lambda *events: load(write(path, [start, *events]))


def test_a_session_has_each_call_once_with_its_subagent_and_edits(save, home):
    session = save(
        event("user.message", content="Go"),
        event("hook.start", hookType="x"),
        *call("task", {"agent_type": "explore"}, "report"),
        *call("bash", {"command": "rg x"}, "\n<exited with exit code 1>", parentToolCallId="task"),
        *call("create", {"path": "/a.py", "file_text": "x"}, "Created"),
    )
    assert [(each.id, each.branch) for each in find_sessions(home)] == [("p1", "fix")]
    assert transcript(session)[:2] == ["user: Go", "task -> report"]
    assert (session.commit, session.version, session.skipped) == ("abc", "1.0.64", {})
    _, command, edit = session.calls
    assert (command.subagent, command.exit_code) == ("explore", 1)
    assert (edit.subagent, edit.edits) == (None, (WriteFile("/a.py", "x"),))


@pytest.mark.parametrize(
    ("tool", "args", "label", "sent"),
    [
        ("grep", {}, "rg: regex parse error", "Error: rg: regex parse error"),
        ("glob", {}, '"pattern": Required', 'Invalid input: "pattern": Required'),
        (
            "view",
            {"path": "/a"},
            "Path does not exist",
            "Path /a does not exist. Please provide a valid path.",
        ),
        (
            "view",
            {"view_range": [5, 2]},
            "Invalid view_range",
            "Invalid view_range: end line (2) must be greater than or equal to start line (5).",
        ),
    ],
)
def test_a_failure_is_put_back_in_the_words_that_were_sent(save, tool, args, label, sent):
    session = save(*call(tool, args, error=label))
    assert (session.calls[0].text, session.calls[0].is_error) == (sent, True)
    assert "only a label" in session.assumptions[0]


def test_the_diff_logged_for_an_empty_file_was_not_sent(save):
    assert save(*call("view", {"path": "/a"}, "\ndiff --git a/a b/a\n")).calls[0].text == ""


def test_the_tools_of_a_gpt_model_tell_the_variant(save):
    session = save(*call("rg", {"path": "src"}), *call("apply_patch", "*** Begin Patch", "Done"))
    assert session.variant.profiles == ("copilot-cli.gpt",)
    assert session.calls[0].replay[0].args == {"paths": "src"}
    assert session.calls[1].edits == (ApplyPatch("*** Begin Patch"),)
