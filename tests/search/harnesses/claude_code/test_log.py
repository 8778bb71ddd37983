import json

import pytest

from grepglass.search.logs.edits import ReplaceText
from grepglass.search.model import Call
from grepglass.search.sessions.discovery import find_sessions

from support.claude_logs import ID, call, turn
from support.logs import CWD, START, iso, lines, load, transcript, write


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


def progress(inner, agent="ab"):
    data = {"type": "agent_progress", "agentId": agent, "message": inner}
    return {"type": "progress", "cwd": CWD, "parentToolUseID": "t1", "data": data}


def test_a_subagents_calls_in_progress_records_are_folded_in_once(path):
    task, report = call(1, "Task", {"subagent_type": "Explore"}, "report")
    glob, grep = call(2, "Glob", {"pattern": "*"}, "a.py"), call(3, "Grep", {}, "none")
    echoes = [record | {"uuid": f"again{n}"} for n, record in enumerate(glob)]
    hook = {"type": "progress", "data": {"type": "hook_progress"}}
    inner = [*map(progress, glob + echoes), *(progress(each, "cd") for each in grep), hook]
    session = load(write(path, [task, *inner, report, turn("assistant", "Done.", 9)]))
    expected = ["Task -> report", "[Explore] Glob -> a.py", "[Explore #2] Grep -> none"]
    assert (transcript(session), session.skipped) == ([*expected, "agent: Done."], {})

    own_log = [*glob, turn("assistant", "Found.", 2, uuid="words")]
    own_log = [record | {"isSidechain": True, "agentId": "ab"} for record in own_log]
    write(path.parent / ID / "subagents/agent-ab.jsonl", own_log)
    expected.insert(2, "[Explore] agent: Found.")
    assert transcript(load(path)) == [*expected, "agent: Done."]


@pytest.mark.parametrize("kind", ["mode", "file-history-delta", "worktree-state", "relocated"])
def test_a_routine_record_is_not_reported_as_unknown(path, kind):
    log = [turn("user", "Go"), {"type": kind}, {"sessionId": ID, "type": kind}]
    assert load(write(path, log)).skipped == {}


def test_a_record_glued_to_a_torn_routine_one_is_read(path):
    text = '{"type":"summary","summ' + lines([turn("user", "Go")]) + lines(call(1, "Glob", {}, "a"))
    assert transcript(load(write(path, text))) == ["user: Go", "Glob -> a"]


def test_a_slash_command_is_listed_as_it_was_typed_with_its_branch(path, home):
    tags = "<command-message>review is running…</command-message>\n<command-name>/review"
    write(path, [turn("user", f"{tags}</command-name>\n<command-args>12</command-args>")])
    assert [(each.title, each.branch) for each in find_sessions(home)] == [("/review 12", "fix")]


def test_an_edit_is_given_as_it_was_made_with_the_file_before_it(path):
    asked = {"file_path": "/a.py", "old_string": "x", "new_string": "y"}
    made = {"filePath": "/a.py", "oldString": "x", "newString": "z", "originalFile": "x\n"}
    file = {"filePath": "/b.py", "content": "b", "startLine": 1, "numLines": 1, "totalLines": 1}
    mention = {"type": "attachment", "attachment": {"type": "file", "content": {"file": file}}}
    log = [turn("user", "Go"), mention, *call(1, "Edit", asked, "ok", made, gitBranch="next")]
    (edit,) = load(write(path, log)).calls
    assert (edit.edits, edit.branch) == ((ReplaceText("/a.py", "x", "z"),), "next")
    assert edit.originals == {"/a.py": "x\n", "/b.py": "b"}


@pytest.mark.parametrize(
    ("cwd", "tool", "command", "reply", "shell"),
    [
        (CWD, "Bash", "ls *.js", "(eval):1: no matches found: *.js", "zsh"),
        (CWD, "Bash", "zsh run.sh", "zsh:1: command not found: x", None),
        (CWD, "Bash", "ls", "a.py", None),
        ("/Users/dev/shop", "Bash", "ls", "a.py", "zsh"),
        ("/Users/dev/shop", "Bash", "x", "/bin/bash: line 1: x: command not found", "bash"),
        ("/Users/dev/shop", "Bash", "grep -r x --include=*.py .", "./a.py:x", "bash"),
        (r"C:\shop", "Bash", "ls", "a.py", "bash"),
        (r"C:\shop", "PowerShell", "ls", "a.py", "powershell"),
    ],
)
def test_the_shell_is_inferred(path, cwd, tool, command, reply, shell):
    session = load(write(path, call(1, tool, {"command": command}, reply, cwd=cwd)))
    assert (session.shell, session.calls[0].replay[0].tool) == (shell, "Bash")


def streamed(records, task=None):
    """Keep only what `stream-json` prints of each record."""
    own = {"session_id": "s1", "parent_tool_use_id": task}
    return [{"type": each["type"], "message": each["message"]} | own for each in records]


@pytest.mark.parametrize("save", [lines, lambda events: json.dumps(events, indent=2)])
def test_a_stream_and_the_github_actions_array_load_alike(tmp_path, save):
    init = {"type": "system", "subtype": "init", "session_id": "s1", "cwd": CWD, "tools": ["Grep"]}
    events = [
        init,
        *streamed(call(1, "Bash", {"command": "cd api && ls"}, "a.py")),
        *streamed(call(2, "Bash", {"command": "cd no && ls"}, "Exit code 1", failed=True)),
        *streamed(call(3, "Task", {"subagent_type": "Plan"}, "report")),
        *streamed(call(4, "Grep", {}, "none"), task="t3"),
        {"type": "result", "subtype": "success"},
    ]
    session = load(write(tmp_path / "output.json", save(events)))
    assert (session.id, session.cwd, session.skipped) == ("s1", CWD, {})
    assert [each.cwd for each in session.calls] == [CWD, *[f"{CWD}/api"] * 3]
    assert [each.subagent for each in session.calls] == [None, None, None, "Plan"]
    assert "printed stream" in session.assumptions[0]


class TestForks:
    """A fork opens with its own first prompt's time, and then with copies of older records."""

    def forked(self, path, commands, *, queued_at=600, **fields):
        log = [{"type": "queue-operation", "timestamp": iso(queued_at)}]
        for second, command in enumerate(commands):
            tool, _, line = command.partition(" ")
            output = "bash: cd: gone: No such file" if "gone" in line else "ok"
            if tool == "Prompt":
                log.append(turn("user", line, second, **fields))
            else:
                log += call(second, tool, {"command": line}, output, **fields)
        return load(write(path, log + call(700, "Glob", {}, "a.py", **fields)))

    def test_the_copied_calls_follow_each_cd_and_the_later_ones_are_as_logged(self, path):
        lines = ["cd api\nmake", "cd gone; ls", "(cd v1 && ls)", "cd 'v 2' && ls", "cd /tmp", "ls"]
        session = self.forked(path, [f"Bash {line}" for line in lines])
        folders = [each.cwd.removeprefix(CWD) for each in session.calls]
        assert folders == ["", "/api", "/api", "/api", "/api/v 2", "", ""]
        assert "copied from an earlier one" in session.assumptions[0]

    def test_a_log_that_is_no_fork_is_believed(self, path):
        session = self.forked(path, ["Bash cd api", "Bash ls"], queued_at=1)
        assert ({each.cwd for each in session.calls}, session.assumptions) == ({CWD}, ())

    @pytest.mark.parametrize(("entrypoint", "folder"), [("claude-desktop", ""), ("cli", "/api")])
    def test_the_desktop_app_goes_back_at_each_prompt(self, path, entrypoint, folder):
        session = self.forked(path, ["Bash cd api", "Prompt Go", "Bash ls"], entrypoint=entrypoint)
        assert session.calls[1].cwd == CWD + folder

    @pytest.mark.parametrize(
        "command",
        ["Bash cd /d/shop/api", 'Bash cd "D:\\shop\\api"', "PowerShell Set-Location api; ls"],
    )
    def test_on_windows_either_shell_moves_the_folder(self, path, command):
        session = self.forked(path, [command, "Bash ls"], cwd="D:\\shop")
        assert session.calls[1].cwd == "D:\\shop\\api"
