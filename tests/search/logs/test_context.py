"""What each harness logs of its requests, its other text, and its changes to the history."""

import pytest

from support.logs import CWD, iso, load, millis, outline, pi_call, pi_entry, pi_header, write


def chained(*entries):
    """Give pi's entries ids, each following the last unless it names its parent."""
    return [
        entry | {"id": f"e{n}", "parentId": entry.get("parentId") or f"e{n - 1}"}
        for n, entry in enumerate(entries)
    ]


def gemini(kind, name, second, content, **fields):
    return {"type": kind, "id": name, "timestamp": iso(second), "content": content, **fields}


def gemini_reply(output):
    return [{"functionResponse": {"id": "c", "response": {"output": output}}}]


def opencode(role, second, *parts, **info):
    head = {"id": f"m{second}", "role": role, "time": {"created": millis(second)}}
    return {"info": head | info, "parts": parts}


def kimi_event(kind, **fields):
    return {"type": "context.append_loop_event", "event": {"type": kind, **fields}}


def dsh_reply(text):
    return {"message": {"content": [{"toolCallId": "c", "content": text}]}}


def hermes_row(role, content, compacted=0):
    return {"role": role, "content": content, "compacted": compacted}


QWEN_REPLY = {"functionResponse": {"id": "c", "response": {"output": "a"}}}
GEMINI_HOOKS = (
    "a\n\n<hook_context>Mind &lt;b&gt;</hook_context>"
    "\n\n[System] Tool input parameters were modified by a hook before execution."
)
GEMINI_CALL = {"id": "c", "name": "run_shell_command", "args": {"command": "ls"}}
GEMINI_RAN = GEMINI_CALL | {"args": {"command": "ls -a"}, "result": gemini_reply(GEMINI_HOOKS)}
GEMINI_FILES = ["See @a", "\n--- Content from referenced files ---", "\nContent from @a:\n", "x"]
MASKING = {"$patch": {"updates": [{"content": gemini_reply("<tool_output_masked>")}]}}
PRUNED = {"status": "completed", "input": {}, "output": "a", "time": {"compacted": millis(3)}}

CASES = {
    "pi": (
        [
            pi_header(),
            *chained(
                pi_entry("user", "Go"),
                pi_entry("assistant", [{"text": "Hm"}], usage={"input": 1, "cacheRead": 2}),
                *pi_call("c", "ls", {}, "a"),
                {"type": "context_edit", "targetId": "e3", "replacement": {"content": "gone"}},
                {"type": "compaction", "summary": "So far", "firstKeptEntryId": "e4"},
                pi_entry("bashExecution", None, command="cat a", output="x"),
                pi_entry("bashExecution", None, output="private", excludeFromContext=True),
                pi_entry("user", "No") | {"parentId": "e5"},
            ),
        ],
        [
            *("user: Go", "request 3/None", "agent: Hm", "ls -> a"),
            *("clears replies of ['ls -> a']", "note: gone"),
            *("compaction keeps ['note: gone']", "summary: So far", "command cat a: x"),
            *("clears all of ['command cat a: x']", "user: No"),
        ],
    ),
    "gemini-cli": (
        [
            {"sessionId": "s", "projectHash": "h"},
            gemini("user", "u1", 0, [{"text": text} for text in GEMINI_FILES]),
            gemini("gemini", "g1", 1, "", toolCalls=[GEMINI_CALL], tokens={"input": 7}),
            gemini("gemini", "g1", 1, "", toolCalls=[GEMINI_RAN], tokens={"input": 7}),
            *(MASKING, MASKING),
            gemini("gemini", "g2", 2, "Done"),
            gemini("user", "u2", 2.05, "Test it"),
            gemini("gemini", "g3", 3, "Tested"),
            gemini("user", "u3", 9, "Thanks"),
            {"$rewindTo": "u3"},
            {"$patch": {"updates": [{"content": [{"text": "Done"}]}], "removeIds": ["g2", "g3"]}},
        ],
        [
            *("user: See @a", "file a: x", "request 7/None", "run_shell_command -> a"),
            *("note: Mind <b>", "clears replies of ['run_shell_command -> a']"),
            *("note: <tool_output_masked>", "agent: Done", "note: Test it", "agent: Tested"),
            *("user: Thanks", "clears all of ['user: Thanks']", "clears all of ['agent: Tested']"),
        ],
    ),
    "opencode": (
        {
            "info": {"id": "ses_1", "directory": CWD},
            "messages": [
                opencode(
                    "user",
                    1,
                    {
                        "type": "text",
                        "synthetic": True,
                        "text": 'Called the Read tool with the following input: {"filePath":"a"}',
                    },
                    {"type": "text", "synthetic": True, "text": "x"},
                ),
                opencode(
                    "assistant",
                    2,
                    {"type": "step-start"},
                    {"type": "tool", "tool": "task", "callID": "c", "state": PRUNED},
                    {"type": "step-finish", "tokens": {"input": 1, "cache": {"read": 2}}},
                ),
                opencode("user", 4, {"type": "compaction", "tail_start_id": "m2"}),
                opencode("assistant", 5, {"type": "text", "text": "So far"}, summary=True),
            ],
        },
        [
            *("file a: x", "request 3/None", "task -> a", "[subagent] gap"),
            *("clears replies of ['task -> a']", "compaction keeps ['task -> a']"),
            "summary: So far",
        ],
    ),
    "qwen-code": (
        [
            {"type": "user", "sessionId": "s", "message": {"parts": [{"text": "Go"}]}},
            {
                "type": "assistant",
                "message": {"parts": [{"functionCall": {"id": "c", "name": "glob"}}]},
                "usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 2},
            },
            {"type": "tool_result", "message": {"parts": [QWEN_REPLY]}},
            {
                "type": "system",
                "subtype": "chat_compression",
                "systemPayload": {
                    "compressedHistory": [{"parts": [{"text": "So far"}, QWEN_REPLY]}]
                },
            },
        ],
        [
            "user: Go",
            "request 7/2",
            "glob -> a",
            "compaction keeps ['glob -> a']",
            "summary: So far",
        ],
    ),
    "copilot-cli": (
        [
            {"type": "session.start", "data": {"sessionId": "s"}},
            {"type": "session.usage_record", "data": {"usage": {"inputTokens": 7}}},
            {"type": "system.notification", "data": {"content": "Finished"}},
            {"type": "session.compaction_complete", "data": {"success": False}},
            {"type": "session.compaction_complete", "data": {"summaryContent": "So far"}},
        ],
        ["request 7/None", "late-output: Finished", "compaction keeps []", "summary: So far"],
    ),
    "kimi-code": (
        [
            {"type": "turn.prompt", "input": "Go"},
            {
                "type": "context.append_message",
                "message": {"origin": {"kind": "injection"}, "content": "Mind"},
            },
            kimi_event("step.begin", step=1),
            kimi_event("content.part", part={"text": "Hm"}),
            kimi_event("step.end", step=1, usage={"inputOther": 1, "inputCacheRead": 2}),
            {"type": "context.apply_compaction", "summary": "So far", "keptUserMessageCount": 1},
            {"type": "turn.prompt", "input": "More"},
            {"type": "context.undo", "count": 1},
        ],
        [
            *("user: Go", "note: Mind", "request 3/None", "agent: Hm"),
            *("compaction keeps ['user: Go']", "summary: So far"),
            *("user: More", "clears all of ['user: More']"),
        ],
    ),
    "dsh": (
        [
            {"type": "user/message", "seq": 1, "data": {"content": "Go"}},
            {"type": "assistant/message", "seq": 2, "data": {"usage": {"inputTokens": 7}}},
            {"type": "tool/call", "seq": 3, "data": {"callId": "c", "name": "glob"}},
            {"type": "tool/result", "seq": 4, "data": dsh_reply("a")},
            {
                "type": "tool/result",
                "seq": 5,
                "data": dsh_reply("cut"),
                "surfaceOp": {"op": "replace"},
            },
            {
                "type": "user/message",
                "data": {"content": "So far"},
                "surfaceOp": {"op": "replace"},
                "sourceEventSeqs": [4, 5],
            },
        ],
        [
            *("user: Go", "request 7/None", "glob -> a", "clears replies of ['glob -> a']"),
            *("note: cut", "compaction keeps ['user: Go']", "summary: So far"),
        ],
    ),
    "hermes": (
        {
            "id": "s",
            "started_at": 1,
            "messages": [
                *(hermes_row("user", "Go", 1), hermes_row("assistant", "Hm", 1)),
                *(hermes_row("user", "[CONTEXT SUMMARY]"), hermes_row("assistant", "Hm")),
                hermes_row("user", "More"),
            ],
        },
        [
            "user: Go",
            "agent: Hm",
            "compaction keeps ['agent: Hm']",
            "summary: [CONTEXT SUMMARY]",
            "user: More",
        ],
    ),
}


@pytest.mark.parametrize("harness", CASES)
def test_the_timeline_holds_what_the_log_says_of_the_context(tmp_path, harness):
    log, expected = CASES[harness]
    session = load(write(tmp_path / "log.jsonl", log))
    assert (session.harness, outline(session), session.skipped) == (harness, expected, {})


def test_gemini_clis_rewritten_call_is_replayed_as_it_ran(tmp_path):
    (call,) = load(write(tmp_path / "log.jsonl", CASES["gemini-cli"][0])).calls
    assert (call.args, call.replay[0].args) == ({"command": "ls"}, {"command": "ls -a"})


def test_openhands_keeps_usage_apart_and_lists_what_it_forgot(tmp_path):
    said = {"kind": "MessageEvent", "llm_message": {"content": "Go"}}
    events = [
        said | {"id": "1", "source": "user"},
        said | {"id": "2", "llm_response_id": "r"},
        {"kind": "Condensation", "forgotten_event_ids": ["2"], "summary": "So far"},
    ]
    for number, event in enumerate(events):
        write(tmp_path / f"events/event-0000{number}-a.json", event)
    metrics = {"agent": {"token_usages": [{"response_id": "r", "prompt_tokens": 7}]}}
    state = {
        "id": "s",
        "agent": {"llm": {}},
        "workspace": {},
        "stats": {"usage_to_metrics": metrics},
    }
    assert outline(load(write(tmp_path / "base_state.json", state))) == [
        *("user: Go", "request 7/None", "agent: Go", "compaction keeps ['user: Go']"),
        "summary: So far",
    ]


@pytest.mark.parametrize(
    ("args", "failed", "gaps"),
    [({"task": "Look"}, False, 1), ({"task": "Look"}, True, 0), ({"action": "list"}, False, 0)],
)
def test_only_a_call_that_started_a_subagent_leaves_a_gap(tmp_path, args, failed, gaps):
    log = [pi_header(), *pi_call("c", "subagent", args, "Answer", isError=failed)]
    assert outline(load(write(tmp_path / "log.jsonl", log)))[1:] == ["[subagent] gap"] * gaps


def test_returning_to_a_branch_restores_what_it_held_before_any_compaction(tmp_path):
    entries = chained(
        pi_entry("user", "Go"),
        pi_entry("user", "A"),
        pi_entry("user", "B") | {"parentId": "e0"},
        {"type": "compaction", "summary": "So far"},
        pi_entry("user", "More of A") | {"parentId": "e1"},
        pi_entry("user", "More of B") | {"parentId": "e3"},
    )
    assert outline(load(write(tmp_path / "log.jsonl", [pi_header(), *entries])))[6:] == [
        "clears all of ['summary: So far'], restores ['user: Go', 'user: A']",
        "user: More of A",
        "clears all of ['user: Go', 'user: A', 'user: More of A'], restores ['summary: So far']",
        "user: More of B",
    ]
