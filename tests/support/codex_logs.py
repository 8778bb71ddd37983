"""Records of Codex's rollouts."""

import json

from support.logs import CWD, iso


def record(kind, second=0, **payload):
    return {"timestamp": iso(second), "type": kind, "payload": payload}


def meta(thread="t1", **fields):
    return record("session_meta", id=thread, cwd=CWD, cli_version="0.150.0", **fields)


def message(role, text, second=0):
    return record("response_item", second, type="message", role=role, content=[{"text": text}])


def call(tool, args, output, second=0, call_id="c1"):
    request = {"name": tool, "arguments": json.dumps(args), "call_id": call_id}
    return [
        record("response_item", second, type="function_call", **request),
        record(
            "response_item", second, type="function_call_output", call_id=call_id, output=output
        ),
    ]


def script(parts, *steps):
    output = [{"type": "input_text", "text": part} for part in parts]
    result = record("response_item", type="custom_tool_call_output", call_id="c1", output=output)
    return [
        record("response_item", type="custom_tool_call", name="exec", input="run()", call_id="c1"),
        *(record("event_msg", type="item_completed", item=step) for step in steps),
        result | {"metadata": {"fallback_token_limit_override": 22}},
    ]


def token_count(sent, so_far, second=0):
    usage = {"input_tokens": sent, "output_tokens": 5}
    info = {"last_token_usage": usage, "total_token_usage": {"input_tokens": so_far}}
    return record("event_msg", second, type="token_count", info=info)
