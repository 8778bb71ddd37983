import pytest

from grepglass.search.model import Call
from grepglass.search.sessions.discovery import sessions_at

from support.logs import CWD, audit_of, load, pi_log, transcript, write


def trajectory(agent, *steps, **fields):
    own = {"name": agent, "version": "unknown", "extra": {"cwds": [CWD]}}
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": "r1",
        "agent": own,
        "steps": steps,
    } | fields


def step(tool, args, content, **result):
    request = {"tool_call_id": tool, "function_name": tool, "arguments": args}
    results = [{"source_call_id": tool, "content": content} | result]
    return {"source": "agent", "tool_calls": [request], "observation": {"results": results}}


@pytest.fixture
def save(tmp_path):
    return lambda document: write(tmp_path / "trajectory.json", document)


def test_a_run_is_replayed_under_its_agents_profile_without_harbors_additions(save, tree):
    kept = {"tool_result_metadata": {"raw_tool_result": {"content": "1\tx = 1\n2\t"}}}
    read = step("Read", {"file_path": f"{CWD}/a.py"}, "1\tx = 1\n\n[metadata] {}", extra=kept)
    audit = audit_of(save(trajectory("claude-code", read)), tree({"a.py": "x = 1\n"}))
    assert (audit["harness"], audit["id"], audit["verified"]) == ("claude-code", "r1", 1)


@pytest.mark.parametrize(
    ("agent", "harness"), [("qwen-coder", "qwen-code"), ("opencode-v2", "opencode-2")]
)
def test_harbors_names_for_agents_are_known(save, agent, harness):
    assert load(save(trajectory(agent))).harness == harness


def test_an_agent_that_we_do_not_know_is_listed_and_says_how_to_check_it(save):
    session = load(save(trajectory("terminus-2", step("bash_command", {}, "a.py"))))
    assert (session.harness, transcript(session)) == ("terminus-2", ["bash_command -> a.py"])
    assert "--profile" in session.assumptions[-1]


def test_an_embedded_subagent_follows_its_call_and_copied_steps_are_left_out(save):
    spawn = step("task", {}, "report", subagent_trajectory_ref=[{"trajectory_id": "s1"}])
    copied = step("old", {}, "copy") | {"is_copied_context": True}
    child = trajectory("scout", copied, step("ls", {}, "a.py"), trajectory_id="s1")
    parent = trajectory("pi", spawn, step("read", {}, "x"), subagent_trajectories=[child])
    assert transcript(load(save(parent))) == ["task -> report", "[scout] ls -> a.py", "read -> x"]


def test_commands_in_a_script_or_in_the_models_text_are_found(save):
    source = 'text((await tools.exec_command({cmd: "ls"})).output)'
    script = step("exec", {"input": source}, "Script completed\nWall time 0\nOutput:\n\na.py\n")
    (call,) = load(save(trajectory("codex", script))).calls
    assert (call.replay, call.is_reworded) == ((Call("exec_command", {"cmd": "ls"}),), False)

    typed = {"source": "agent", "message": "```bash\nls\n```"}
    typed["observation"] = {"results": [{"content": "a.py"}]}
    (call,) = load(save(trajectory("mini-swe-agent", typed))).calls
    assert (call.args, call.text) == ({"command": "ls"}, "a.py")


def test_a_folder_with_a_runs_own_log_beside_its_conversion_lists_the_run_once(save, tmp_path):
    save(trajectory("pi"))
    own = write(tmp_path / "sessions/run.jsonl", pi_log("r1"))
    assert [each.path for each in sessions_at(tmp_path)] == [own]
