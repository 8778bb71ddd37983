import pytest
import zstandard

from grepglass.search.model import Call
from grepglass.search.sessions.discovery import find_sessions

from support.codex_logs import call, message, meta, record, script
from support.logs import CWD, iso, lines, load, transcript, write

DAY = 86400
HEADER = "Script completed\nWall time 0.1 seconds\nOutput:\n"


@pytest.fixture
def path(home):
    return home / ".codex/sessions/2026/05/28/rollout-t1.jsonl"


def test_a_direct_call_keeps_its_wrapper(path):
    output = "Wall time: 0.1 seconds\nProcess exited with code 1\nOutput:\nExit code: 7"
    log = [
        meta(git={"commit_hash": "abc", "branch": "main"}),
        message("user", "<environment_context>…"),
        record("turn_context", cwd=f"{CWD}/api", model="gpt-5.5"),
        message("user", "Find x"),
        record("event_msg", type="user_message", message="Find x"),
        *call("exec_command", {"cmd": "rg x"}, output),
    ]
    write(path, log)
    session = load("t1")
    assert transcript(session) == ["user: Find x", f"exec_command -> {output}"]
    assert (session.commit, session.branch, session.version) == ("abc", "main", "0.150.0")
    assert (session.calls[0].exit_code, session.calls[0].cwd) == (1, f"{CWD}/api")
    assert session.variant.profiles == ("codex",)


def test_a_model_outside_the_catalogue_tells_the_variant(path):
    session = load(write(path, [meta(), record("turn_context", model="llama")]))
    assert session.variant.profiles == ("codex.unknown-model",)


def test_a_script_gives_its_commands_and_the_files_it_changed(path):
    ran = {"type": "CommandExecution", "id": "exec-1", "cwd": f"file://{CWD}"}
    log = script(
        [HEADER, "", "a.py"],
        ran | {"command": ["/bin/bash", "-lc", "rg -l x"]},
        ran | {"command": ["ls", "my dir"], "cwd": f"file://{CWD}/a%20b"},
        {"type": "FileChange", "status": "completed", "changes": {"/a.py": {}}},
        {"type": "FileChange", "status": "declined", "changes": {"/b.py": {}}},
    )
    session = load(write(path, [meta(), *log]))
    (found,) = session.calls
    assert (found.tool, found.args, found.text) == ("exec", "run()", f"{HEADER}\na.py")
    assert found.replay == (
        Call("exec_command", {"cmd": "rg -l x"}),
        Call("exec_command", {"cmd": "ls 'my dir'", "workdir": f"{CWD}/a b"}),
    )
    assert (found.edited, session.variant.profiles[0]) == (("/a.py",), "codex")


def test_a_scripts_reply_is_cut_as_it_was_for_the_model(path):
    (found,) = load(write(path, [meta(), *script([HEADER, "a" * 50 + "b" * 50])])).calls
    assert found.text == f"{HEADER}\n{'a' * 20}…15 tokens truncated…{'b' * 20}"


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("shell", {"command": ["bash", "-lc", "rg x"], "workdir": "api"}),
        ("shell", {"command": ["rg", "x"], "workdir": "api"}),
        ("shell_command", {"command": "rg x", "workdir": "api", "timeout_ms": 5}),
    ],
)
def test_older_shell_tools_replay_as_exec_command(path, tool, args):
    output = '{"output":"","metadata":{"exit_code":2,"duration_seconds":0.0}}'
    (found,) = load(write(path, [meta(), *call(tool, args, output)])).calls
    assert (found.tool, found.args, found.text, found.exit_code) == (tool, args, output, 2)
    assert found.replay == (Call("exec_command", {"cmd": "rg x", "workdir": "api"}),)


@pytest.mark.parametrize("as_document", [False, True])
def test_the_first_formats_had_bare_items(path, as_document):
    header = {"id": "t0", "timestamp": iso(), "instructions": None}
    items = [
        {"type": "local_shell_call", "call_id": "c1", "action": {"command": ["ls"]}},
        {"type": "function_call_output", "call_id": "c1", "output": "a.py"},
    ]
    log = {"session": header, "items": items} if as_document else [header, *items]
    session = load(write(path, log))
    assert (session.id, transcript(session)) == ("t0", ["local_shell -> a.py"])
    assert session.calls[0].replay == (Call("exec_command", {"cmd": "ls"}),)


def test_a_patch_names_its_files_even_through_the_shell(path):
    patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n+*** Add File: no\n"
    patch += "*** End Patch"
    log = [
        meta(),
        record("response_item", type="custom_tool_call", name="apply_patch", input=patch),
        *call("shell", {"command": ["apply_patch", patch]}, "ok"),
    ]
    assert [found.edited for found in load(write(path, log)).calls] == [("a.py", "b.py")] * 2


def test_a_subagent_of_the_next_day_is_folded_in_without_its_copied_history(path, home):
    shared = [message("user", "Go"), *call("exec_command", {}, "first", 1, "call_" + "x" * 20)]
    write(path, [meta(), *shared, message("assistant", "Done.", DAY + 9)])
    child = meta("t2", parent_thread_id="t1", source={"subagent": {}}, agent_role="explorer")
    log = lines([child, meta(), *shared, *call("exec_command", {}, "second", DAY)])
    write(path.parent.parent / "29/rollout-t2.jsonl.zst", zstandard.compress(log.encode()))
    assert [summary.id for summary in find_sessions(home)] == ["t1"]
    assert transcript(load("t1")) == [
        "user: Go",
        "exec_command -> first",
        "[explorer] exec_command -> second",
        "agent: Done.",
    ]


def test_a_thread_that_was_reverted_is_one_session_with_the_calls_of_both_rollouts(path, home):
    write(path, [meta(), message("user", "Go"), *call("exec_command", {}, "before", 1, "c1")])
    header = meta(timestamp=iso(DAY), history_base={"thread_id": "t1", "end_ordinal_exclusive": 2})
    later = path.parent.parent / "29/rollout-t1_r2.jsonl"
    write(later, [header, message("user", "Again"), *call("exec_command", {}, "after", DAY, "c2")])
    assert [(each.id, each.title) for each in find_sessions(home)] == [("t1", "Go")]
    whole = ["user: Go", "exec_command -> before", "user: Again", "exec_command -> after"]
    for name in ("t1", path, later, home):
        assert (transcript(load(name)), load(name).assumptions) == (whole, ())

    path.unlink()
    assert "continues an earlier one" in load("t1").assumptions[0]


def test_the_shell_and_the_folder_of_a_windows_session_are_read(path):
    context = r"<environment_context><cwd>D:\shop</cwd><shell>powershell</shell>"
    argv = ["powershell.exe", "-NoProfile", "-Command", r"Get-Content src\a.py"]
    log = [message("user", context), *call("shell", {"command": argv}, "")]
    session = load(write(path, log))
    assert (session.shell, session.cwd) == ("powershell", r"D:\shop")
    assert session.calls[0].replay == (Call("exec_command", {"cmd": argv[-1]}),)


def test_a_patch_that_failed_changed_nothing(path):
    patch = "*** Begin Patch\n*** Delete File: a.py\n*** End Patch"
    log = [
        *call("apply_patch", {"input": patch}, "Success. Updated the following files:", 1, "c1"),
        *call("apply_patch", {"input": patch}, "apply_patch verification failed", 2, "c2"),
    ]
    assert [each.edited for each in load(write(path, log)).calls] == [("a.py",), ()]


def test_the_stream_of_exec_gives_each_command_once_with_the_usual_cut(tmp_path):
    def ran(number, command, output):
        item = {"id": f"item_{number}", "type": "command_execution", "command": command}
        done = item | {"aggregated_output": output, "exit_code": 0}
        return [{"type": "item.started", "item": item}, {"type": "item.completed", "item": done}]

    change = {"id": "item_2", "type": "file_change", "changes": [{"path": "/a.py"}]}
    events = [
        {"type": "thread.started", "thread_id": "t9"},
        *ran(0, """/bin/zsh -lc "rg 'a b' src\"""", "src/a.py:a b\n"),
        *ran(1, "/bin/zsh -lc 'cat big'", "line\n" * 9000),
        {"type": "item.completed", "item": change},
        {"type": "turn.completed"},
    ]
    session = load(write(tmp_path / "out.txt", "Reading from stdin...\n" + lines(events)))
    search, read, edit = session.calls
    assert (session.id, session.harness, session.shell) == ("t9", "codex", "zsh")
    assert (search.args, search.text) == ({"cmd": "rg 'a b' src"}, "src/a.py:a b\n")
    assert "…1250 tokens truncated…" in read.text
    assert edit.edited == ("/a.py",)
    assert "10,000 tokens is assumed" in session.assumptions[0]


def test_the_tags_around_an_image_are_no_prompts(path):
    prompt = message("user", "[Image #1] Align it")
    tags = ("<image name=[Image #1]>", "</image>")
    prompt["payload"]["content"][:0] = [{"type": "input_text", "text": tag} for tag in tags]
    session = load(write(path, [meta(), prompt]))
    assert (transcript(session), session.title) == (["user: [Image #1] Align it"], "Align it")
