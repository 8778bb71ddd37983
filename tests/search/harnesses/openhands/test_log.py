import json
import re

import pytest

from support.logs import CWD, iso, load, transcript, write


def conversation(folder, *events, name="h1"):
    state = {"id": name, "agent": {"llm": {"model": "m-1"}}, "workspace": {"working_dir": CWD}}
    write(folder / "base_state.json", state)
    for number, event in enumerate(events, 99_999):
        write(folder / f"events/event-{number:05}-e.json", {"timestamp": iso()} | event)
    return folder


def call(tool, args, text, **observation):
    ids = {"tool_call_id": "c", "tool_name": tool}
    observation |= {"content": [{"type": "text", "text": text}]}
    return [
        {"kind": "ActionEvent", "tool_call": {"arguments": json.dumps(args)}} | ids,
        {"kind": "ObservationEvent", "observation": observation} | ids,
    ]


def terminal(text, folder=CWD, **fields):
    metadata = {"exit_code": 1, "working_dir": folder, "prefix": "", "suffix": "\n[Done.]"}
    return call("terminal", {}, text, kind="TerminalObservation", metadata=metadata, **fields)


@pytest.fixture
def folder(home):
    return home / ".openhands/conversations/h1"


def test_a_reply_is_given_in_the_wrapper_that_the_model_saw(folder):
    prompt = {"kind": "MessageEvent", "source": "user", "llm_message": {"content": "Go"}}
    refused = {"kind": "AgentErrorEvent", "tool_call_id": "c", "error": "Bad arguments"}
    failed = call("grep", {}, "Invalid regex", is_error=True)
    conversation(folder, prompt, *failed, *terminal("out"), failed[0], refused)
    footer = f"[Current working directory: {CWD}]\n[Command finished with exit code 1]"
    assert transcript(load("h1")) == [
        "user: Go",
        "grep -> [An error occurred during execution.]\n\nInvalid regex",
        f"terminal -> out\n[Done.]\n{footer}",
        "grep -> Bad arguments",
    ]


def test_the_second_cut_is_made_again_and_names_its_file(folder):
    conversation(folder, *terminal("123456789\n" * 3000, full_output_save_dir="/o/observations"))
    (found,) = load(folder).calls
    assert (len(found.text), found.text.index("<response clipped>")) == (30_000, 14_944)
    assert re.fullmatch(r"/o/observations/terminal_output_\w{8}\.txt", found.spill.path)
    assert f"saved to {found.spill.path} - " in found.text
    assert "starts around line 1496" in found.text


def test_a_cd_moves_only_the_terminal(folder):
    conversation(folder, *terminal("", "/tmp"), *terminal("", "/tmp"), *call("grep", {}, ""))
    assert [found.cwd for found in load(folder).calls] == [CWD, "/tmp", CWD]


def test_viewing_is_no_edit(folder):
    view, create = ({"command": command, "path": "/a"} for command in ("view", "create"))
    conversation(folder, *call("file_editor", view, ""), *call("str_replace_editor", create, ""))
    calls = load(folder).calls
    assert [found.edited for found in calls] == [(), ("/a",)]
    assert calls[1].replay[0].tool == "file_editor"


def test_a_subagent_is_folded_in_and_a_new_event_is_a_change(folder):
    conversation(folder, *call("task", {}, "report"))
    conversation(folder / "subagents/x", *call("glob", {}, "a.py"), name="h2")
    session = load(folder)
    assert transcript(session) == ["task -> report", "[subagent] glob -> a.py"]
    assert not session.has_changed()
    write(folder / "subagents/x/base_state.json", "{}")
    assert session.has_changed()
