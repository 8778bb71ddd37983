import pytest

from grepglass.search.sessions.variants import variants_of

from support.codex_logs import call, message, meta, record, token_count
from support.logs import load, outline, write

LS = call("exec_command", {"cmd": "ls"}, "a")
GO, DONE = message("user", "Go"), message("assistant", "Done")


@pytest.fixture
def read(tmp_path):
    return lambda *records: load(write(tmp_path / "rollout-t1.jsonl", [meta(), *records]))


@pytest.mark.parametrize(
    "records",
    [
        [*LS, token_count(10, 10), DONE, token_count(20, 30)],
        [LS[0], token_count(10, 10), LS[1], token_count(10, 10), DONE, token_count(20, 30)],
        [token_count(10, 10), *LS, token_count(20, 30), DONE],
    ],
    ids=["after the reply", "repeated", "before the answer"],
)
def test_each_request_stands_once_before_its_answer(read, records):
    assert outline(read(GO, *records)) == [
        *("user: Go", "request 10/5", "exec_command -> a", "request 20/5", "agent: Done"),
    ]


def test_a_fork_has_its_sources_history_but_not_its_requests(read):
    copied = [meta("source"), GO, *LS, token_count(90, 90), DONE, token_count(99, 189)]
    repeated, answer = token_count(99, 189, second=1), message("assistant", "Also done", 4)
    own = [message("user", "More"), repeated, answer, token_count(20, 209, second=4)]
    assert outline(read(*copied, *own)) == [
        *("user: Go", "exec_command -> a", "agent: Done"),
        *("user: More", "request 20/5", "agent: Also done"),
    ]


def test_a_compaction_keeps_its_new_history(read):
    rules = message("user", "# AGENTS.md instructions for /a")
    history = [each["payload"] for each in (GO, rules, message("user", "Summary: so far"))]
    compacted = record("compacted", message="so far", replacement_history=history)
    assert outline(read(GO, *LS, DONE, compacted))[3:] == [
        "compaction keeps ['user: Go']",
        "file /a/AGENTS.md: # AGENTS.md instructions for /a",
        "summary: Summary: so far",
    ]


def test_each_rollback_undoes_another_turn(read):
    back = record("event_msg", type="thread_rolled_back", num_turns=1)
    first, second = read(GO, *LS, message("user", "More"), back, back).timeline[-2:]
    assert [[event.text for event in each.cleared[:2]] for each in (first, second)] == [
        ["More"],
        ["Go", "a"],
    ]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ('<hook_prompt hook_run_id="1">Test it</hook_prompt>', "note: "),
        ("<skill>\n<name>a</name>", "note: "),
        ("<user_shell_command>\n<command>\ncat a\n</command>\n<result>x", "command cat a: "),
        ("<subagent_notification>x", "late-output: "),
    ],
)
def test_what_the_harness_wrote_is_no_prompt(read, text, start):
    (line,) = outline(read(message("user", text)))
    assert line.startswith(start)


def test_a_command_is_replayed_as_it_really_ran(read):
    ran = {"type": "CommandExecution", "id": "c1", "command": ["bash", "-lc", "ls | head -1"]}
    (found,) = read(LS[0], record("event_msg", type="item_completed", item=ran), LS[1]).calls
    assert found.replay[0].args == {"cmd": "ls | head -1"}


@pytest.mark.parametrize(("logged", "limit"), [(12_000, 40_000), (3_000, 10_000), (602, 2_004)])
def test_the_logged_limit_reaches_the_profile(read, logged, limit):
    reply = LS[1] | {"metadata": {"fallback_token_limit_override": logged}}
    session = read(record("turn_context", model="gpt-5.5"), LS[0], reply)
    assert variants_of(session)[0].profile.tools[0].behaviour.output_limit == limit


@pytest.mark.parametrize(("mode", "limit"), [("tokens", 2_000), ("bytes", 500)])
def test_so_does_the_policy_that_older_releases_log(read, mode, limit):
    session = read(record("turn_context", truncation_policy={"mode": mode, "limit": 500}), *LS)
    assert variants_of(session)[0].profile.tools[0].behaviour.output_limit == limit
