import json

import pytest

from grepglass.search.sessions.discovery import sessions_at

from support.logs import audit_of, lines, load, transcript, write

PROMPT = {"role": "user", "content": "Find x"}


def openai(tool, args, reply):
    request = {"id": tool, "function": {"name": tool, "arguments": json.dumps(args)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [request]},
        {"role": "tool", "tool_call_id": tool, "content": reply},
    ]


def anthropic(tool, args, reply):
    result = {"type": "tool_result", "tool_use_id": tool, "content": [{"text": reply}]}
    return [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": tool, "name": tool, "input": args}],
        },
        {"role": "user", "content": [result]},
    ]


def responses(tool, args, reply):
    return [
        {"type": "function_call", "call_id": tool, "name": tool, "arguments": json.dumps(args)},
        {"type": "function_call_output", "call_id": tool, "output": reply},
    ]


@pytest.mark.parametrize("exchange", [openai, anthropic, responses])
@pytest.mark.parametrize(
    "save", [lines, json.dumps, lambda messages: json.dumps({"messages": messages}, indent=1)]
)
def test_a_list_of_messages_loads_in_any_apis_shape(tmp_path, exchange, save):
    messages = [{"role": "system", "content": "…"}, PROMPT, *exchange("find", {"q": "x"}, "a.py")]
    session = load(write(tmp_path / "run.json", save(messages)))
    assert (session.id, session.harness, session.skipped) == ("run", "messages", {})
    assert transcript(session) == ["user: Find x", "find -> a.py"]
    assert session.calls[0].args == {"q": "x"}


def test_a_file_may_hold_a_conversation_on_each_line(tmp_path):
    path = write(tmp_path / "runs.jsonl", [{"messages": openai("ls", {}, name)} for name in "ab"])
    assert [each.id for each in sessions_at(path)] == ["runs-1", "runs-2"]
    assert transcript(load(f"{path}#runs-2")) == ["ls -> b"]


def test_the_named_profile_replays_its_tools_and_leaves_the_others_unchecked(tmp_path, tree):
    messages = [
        PROMPT,
        *openai("read", {"path": "a.py"}, "x = 1\n"),
        *openai("lookup", {"name": "x"}, "a.py"),
    ]
    log, root = write(tmp_path / "run.json", messages), tree({"a.py": "x = 1\n"})
    own = write(tmp_path / "ours.toml", 'extends = "pi"')
    for profile in ("pi", str(own)):
        audit = audit_of(log, root, "--profile", profile)
        assert [(call["tool"], call["kind"]) for call in audit["calls"]] == [
            ("read", "read"),
            ("lookup", None),
        ]
        assert audit["verified"] == 1
        assert "unchecked: lookup (1)" in audit["assumptions"][0]
    unnamed = audit_of(log, root)
    assert (len(unnamed["calls"]), unnamed["verified"]) == (2, 0)
    assert "--profile" in unnamed["assumptions"][0]


@pytest.mark.parametrize(
    ("earlier", "evidence"),
    [
        (openai("bash", {"command": "pwd"}, "/home/ci/app\n"), "`pwd` printed it"),
        (openai("ls", {"path": "/usr/src"}, "linux"), "those of this tree"),
    ],
)
def test_the_folder_is_inferred_where_the_log_names_none(tmp_path, tree, earlier, evidence):
    messages = [*earlier, *openai("read", {"path": "/home/ci/app/src/a.py"}, "x = 1\n")]
    root = tree({"src/a.py": "x = 1\n", "a.py": ""})
    audit = audit_of(write(tmp_path / "run.json", messages), root, "--profile", "pi")
    assert (audit["cwd"], audit["calls"][-1]["replay"]["verified"]) == ("/home/ci/app", True)
    assert evidence in audit["assumptions"][0]
