import json

import pytest

from grepglass.search.harnesses.claude_code.tokens import most_tokens
from grepglass.search.sessions.variants import variants_of

from support.claude_logs import ID, attachment, call, system, turn, with_usage
from support.logs import lines, load, outline, write

GREP = call(1, "Grep", {"pattern": "x"}, "a.py")
GLOB = call(2, "Glob", {"pattern": "*"}, "b.py")


@pytest.fixture
def read(tmp_path):
    return lambda *records: load(write(tmp_path / f"{ID}.jsonl", list(records)))


def progress(record, agent="a1"):
    data = {"type": "agent_progress", "agentId": agent, "message": record}
    return {"type": "progress", "data": data, "parentToolUseID": "t9"}


def hook_output(event, **output):
    printed = json.dumps({"hookSpecificOutput": output})
    return attachment("hook_success", hookEvent=event, toolUseID="t1", stdout=printed)


def test_a_request_counts_once_with_its_largest_usage(read):
    first = with_usage(turn("assistant", "Hm."), "m1", input_tokens=1, output_tokens=1)
    cached = {"cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}
    last = with_usage(GREP[0], "m1", input_tokens=1, output_tokens=9, **cached)
    failed = with_usage(turn("assistant", "API Error", 3), "m2", input_tokens=0)
    assert outline(read(first, last, GREP[1], failed)) == [
        *("request 321/9", "agent: Hm.", "Grep -> a.py", "agent: API Error"),
    ]


@pytest.mark.parametrize(
    ("metadata", "kept"),
    [
        ({}, []),
        ({"preservedSegment": {"headUuid": "assistant2", "tailUuid": "user2"}}, ["Glob -> b.py"]),
        ({"preservedMessages": {"uuids": ["assistant1", "user1", "gone"]}}, ["Grep -> a.py"]),
    ],
)
def test_a_compaction_counts_once_and_names_what_it_kept(read, metadata, kept):
    boundary = system("compact_boundary", 3, compactMetadata=metadata)
    summary = turn("user", "So far", 4, isCompactSummary=True)
    session = read(*GREP, *GLOB, boundary, summary, *GREP, boundary)
    assert outline(session)[2:] == [f"compaction keeps {kept}", "summary: So far"]


def test_old_replies_are_cleared(read):
    boundary = system("microcompact_boundary", microcompactMetadata={"compactedToolIds": ["t1"]})
    assert outline(read(*GREP, *GLOB, boundary))[2:] == ["clears replies of ['Grep -> a.py']"]


def test_a_rewind_to_an_abandoned_record_restores_it(read):
    other = turn("user", "No, this", 3, parentUuid="user1")
    back = turn("user", "As before", 4, parentUuid=GLOB[-1]["uuid"])
    assert outline(read(*GREP, *GLOB, other, back))[-2:] == [
        *("clears all of ['user: No, this'], restores ['Glob -> b.py']", "user: As before"),
    ]


def test_a_rewind_abandons_all_after_the_record_that_it_returns_to(read):
    again = turn("user", "No, this", 3, parentUuid="user1")
    then = turn("user", "And this", 4, parentUuid="user3")
    assert outline(read(*GREP, *GLOB, again, then))[2:] == [
        *("clears all of ['Glob -> b.py']", "user: No, this", "user: And this"),
    ]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (attachment("file", content={"file": {"filePath": "a", "content": "x"}}), ["file a: x"]),
        (attachment("nested_memory", path="a.md", content={"content": "x"}), ["file a.md: x"]),
        (attachment("edited_text_file", filename="a", snippet="1\tx"), ["file a: 1\tx"]),
        (attachment("hook_additional_context", content=["x"], hookName="Stop"), ["note: x"]),
        (attachment("from_the_future", a=[{"b": "x"}, "y"]), ["note: x\ny"]),
        (attachment("date", date="x") | {"rendered": [{"content": "It is x"}]}, ["note: It is x"]),
        (attachment("hook_success", hookEvent="SessionStart", content="x"), ["note: x"]),
        (attachment("hook_success", hookEvent="PostToolUse", content="x"), []),
        (attachment("hook_system_message", content="x"), []),
        (
            attachment("queued_command", prompt="<task-notification>x"),
            ["late-output: <task-notification>x"],
        ),
        (turn("user", "Stop hook feedback:\nx", 5, isMeta=True), ["note: Stop hook feedback:\nx"]),
    ],
)
def test_other_text_is_listed_only_if_the_model_was_sent_it(read, record, expected):
    assert outline(read(*GREP, record))[1:] == expected


def test_the_users_own_command_comes_with_its_output(read):
    typed = turn("user", "<bash-input>cat a</bash-input>", 1)
    printed = turn("user", "<bash-stdout>x</bash-stdout><bash-stderr></bash-stderr>", 2)
    assert outline(read(typed, printed)) == ["command cat a: x"]


def test_a_result_before_its_call_keeps_its_details(read):
    session = read(*reversed(call(1, "Grep", {}, "a.py", {"totalFiles": 7})))
    assert (outline(session), session.calls[0].total, session.skipped) == (["Grep -> a.py"], 7, {})


def test_a_result_whose_call_is_lost_still_reached_the_model(read):
    reused = [each | {"uuid": f"new{n}"} for n, each in enumerate(call(1, "Glob", {}, "b.py"))]
    assert outline(read(GREP[1], *reused)) == ["late-output: a.py", "Glob -> b.py"]


def test_the_limit_that_a_refused_read_states_reaches_the_profile(read):
    refusal = "File content (12000 tokens) exceeds maximum allowed tokens (10000). Use offset."
    session = read(*call(1, "Read", {"file_path": "a"}, refusal, failed=True))
    reader = variants_of(session)[0].profile.tool_for(session.calls[0].replay[0])
    assert most_tokens(reader.behaviour.output_limit) == 10_000


def test_a_token_saver_is_known_by_its_layout(read):
    reply = "9 matches in 1 files:\n\n> a.py (9 matches):\n    1: x\n  +8 more"
    assert read(*call(1, "Bash", {"command": "rg x"}, reply)).calls[0].wrapper == "a token saver"


def test_stray_output_and_torn_bookkeeping_leave_no_gap(tmp_path):
    noise = 'npm warn "old"\n{"type":"file-history-snapshot","snap'
    path = write(tmp_path / "log.jsonl", lines(GREP) + noise + lines(GLOB))
    assert outline(load(path)) == ["Grep -> a.py", "Glob -> b.py"]


def test_requests_that_share_an_id_are_told_apart(read):
    first, second = (
        with_usage(GREP[0], "m", input_tokens=5),
        with_usage(GLOB[0], "m", input_tokens=9),
    )
    assert outline(read(first, GREP[1], second, GLOB[1]))[::2] == [
        "request 5/None",
        "request 9/None",
    ]


def test_a_prompt_that_follows_a_kept_record_does_not_abandon_the_summary(read):
    summary = turn("user", "So far", 4, isCompactSummary=True)
    prompt = turn("user", "Next", 5, parentUuid="user1")
    session = read(*GREP, system("compact_boundary", 3), summary, prompt)
    assert outline(session)[2:] == ["summary: So far", "user: Next"]


def test_a_torn_record_leaves_a_gap(tmp_path):
    path = write(tmp_path / "log.jsonl", lines(GREP)[:-40] + lines(GLOB))
    assert outline(load(path)) == ["Grep -> None", "gap", "Glob -> b.py"]


@pytest.mark.parametrize(
    ("inner", "made", "expected"),
    [
        ([], None, ["[Explore] gap"]),
        ([], 2, ["[Explore] gap"]),
        ([], 0, []),
        (GREP, 1, ["[Explore] Grep -> a.py"]),
        (GREP, 2, ["[Explore] Grep -> a.py", "[Explore] gap"]),
    ],
)
def test_a_subagent_whose_calls_are_not_all_logged_leaves_a_gap(read, inner, made, expected):
    details = {"agentId": "a1", "totalToolUseCount": made}
    request, reply = call(9, "Agent", {"subagent_type": "Explore"}, "Done", details)
    assert outline(read(request, *map(progress, inner), reply))[1:] == expected


def test_a_subagents_compaction_refers_to_the_merged_timeline(read, tmp_path):
    own = {"isSidechain": True, "agentId": "a1"}
    metadata = {"preservedMessages": {"uuids": ["assistant1"]}}
    boundary = system("compact_boundary", 3, compactMetadata=metadata)
    write(tmp_path / ID / "subagents/agent-a1.jsonl", [each | own for each in (*GREP, boundary)])
    _, grep, compaction = read(*call(0, "Agent", {}, "Done", {"agentId": "a1"})).timeline
    assert (compaction.subagent, len(compaction.kept)) == ("subagent", 1)
    assert compaction.kept[0] is grep


@pytest.mark.parametrize(
    ("ran", "replayed", "wrapper"),
    [
        ("rg x", "rg x", ""),
        ("grep -r x . | head -3", "grep -r x . | head -3", ""),
        ("rtk grep -r x .", "grep -r x .", "rtk"),
        ("grep -r x . | /opt/bin/squeeze", "grep -r x .", "squeeze"),
        (None, "grep -r x .", "a hook"),
    ],
)
def test_a_rewritten_command_is_replayed_as_it_ran_if_it_can_be(read, ran, replayed, wrapper):
    executed = {"executedInput": {"sources": ["settings-hook"]}}
    request, reply = call(1, "Bash", {"command": "grep -r x ."}, "a", **executed)
    hook = [hook_output("PreToolUse", updatedInput={"command": ran})] if ran else []
    (found,) = read(request, *hook, reply).calls
    assert (found.replay[0].args["command"], found.wrapper) == (replayed, wrapper)
    assert found.args == {"command": "grep -r x ."}


def test_a_wrapper_that_the_agent_typed_is_taken_off(read):
    (found,) = read(*call(1, "Bash", {"command": "cd a && rtk read b; echo rtk ls"}, "x")).calls
    assert (found.replay[0].args["command"], found.wrapper) == ("cd a && cat b; echo rtk ls", "rtk")


@pytest.mark.parametrize(
    ("typed", "text", "replayed", "wrapper"),
    [
        ("rtk grep -n x src", "a", "grep -r -n x src", "rtk"),
        ("rtk grep x src", "grep: src: Is a directory", "grep x src", "rtk"),
        ("ls | rtk grep x", "a", "ls | grep x", "rtk"),
        ("rg x", "2 matches in 1F:\n\n[file] a.py (2):\n     1: x", "rg x", "a token saver"),
    ],
)
def test_a_token_saver_gives_way_to_the_plain_command(read, typed, text, replayed, wrapper):
    (found,) = read(*call(1, "Bash", {"command": typed}, text)).calls
    assert (found.replay[0].args["command"], found.wrapper) == (replayed, wrapper)
