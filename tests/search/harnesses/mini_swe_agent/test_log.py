import json

import pytest

from grepglass.search.sessions.variants import variants_of

from support.logs import CWD, audit_of, load, transcript, write

CUT_AT_30 = "{% if output.output | length < 30 %}…{{ output.output[:14] }}…{{ output.output[-7:] }}"


def run(messages, version="1", **config):
    info = {"exit_status": "Submitted", "config": {"environment": {"cwd": CWD}} | config}
    own = {"trajectory_format": f"mini-swe-agent-{version}", "instance_id": "shop-1"}
    return own | {"info": info, "messages": messages}


def said(role, content, **fields):
    return {"role": role, "content": content} | fields


def block(command):
    return f"```bash\n{command}\n```"


def whole(output, status=0):
    return f"<returncode>{status}</returncode>\n<output>\n{output}</output>"


def test_format_1_numbers_the_messages_that_hold_exactly_one_command(tmp_path):
    messages = [
        said("system", block("example")),
        said("user", "<task>\nSolve this: Totals are wrong"),
        said("assistant", block("ls") + "\n" + block("pwd")),
        said("user", "Please give exactly one action."),
        said("assistant", block("grep -rn x .")),
        said("user", whole("", 1)),
        said("assistant", block("echo DONE")),
        said("user", "the submitted diff"),
    ]
    agent = {"instance_template": "<task>\nSolve this: {{task}}"}
    session = load(write(tmp_path / "run.traj.json", run(messages, agent=agent)))
    assert (session.id, session.title, session.cwd) == ("shop-1", "Totals are wrong", CWD)
    assert [(call.id, call.args, call.text, call.exit_code) for call in session.calls] == [
        ("1", {"command": "grep -rn x ."}, whole("", 1), 1),
        ("2", {"command": "echo DONE"}, None, None),
    ]
    assert sum(line.startswith("user: ") for line in transcript(session)) == 1


REQUEST = {"name": "bash", "arguments": '{"command": "cat a.py"}'}
REPLY = json.dumps({"returncode": 0, "output": "x = 1\n"})


@pytest.mark.parametrize(
    "messages",
    [
        [
            said("assistant", None, tool_calls=[{"id": "c1", "function": REQUEST}]),
            said("tool", REPLY, tool_call_id="c1"),
        ],
        [
            {
                "object": "response",
                "output": [{"type": "function_call", "call_id": "c1"} | REQUEST],
            },
            {"type": "function_call_output", "call_id": "c1", "output": REPLY},
        ],
        [
            said("assistant", "<run>cat a.py</run>", extra={"actions": [{"command": "cat a.py"}]}),
            said("user", REPLY),
        ],
    ],
    ids=["chat", "responses", "text"],
)
def test_format_1_1_is_replayed_in_the_wording_of_its_settings(tmp_path, tree, messages):
    model = {"observation_template": "{{ output.output | tojson }}"}
    log = write(tmp_path / "run.json", run([*messages, said("exit", "")], "1.1", model=model))
    assert variants_of(load(log))[0].profile.name == "mini-swe-agent.json-replies"
    audit = audit_of(log, tree({"a.py": "x = 1\n"}))
    assert ([call["kind"] for call in audit["calls"]], audit["verified"]) == (["read"], 1)


@pytest.mark.parametrize(("template", "verified"), [(CUT_AT_30, 1), ("{{ output.output }}", 0)])
def test_the_cut_is_that_of_the_runs_own_settings(tmp_path, tree, template, verified):
    cut = (
        "<returncode>0</returncode>\n<warning>\n…\n</warning><output_head>\nline 1\nline 2\n\n"
        "</output_head>\n<elided_chars>\n21 characters elided\n</elided_chars>\n"
        "<output_tail>\nline 6\n\n</output_tail>"
    )
    messages = [said("assistant", block("cat a.txt")), said("user", cut), said("exit", "")]
    log = write(
        tmp_path / "run.json", run(messages, agent={"action_observation_template": template})
    )
    root = tree({"a.txt": "".join(f"line {number}\n" for number in range(1, 7))})
    assert audit_of(log, root)["verified"] == verified
