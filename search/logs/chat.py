"""Reads messages in the shapes of OpenAI's and Anthropic's APIs, which many agents save as is."""

import json

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    mapping,
    mappings,
    string,
    total,
)
from grepglass.search.logs.session import SkipReason

_CALL_ITEMS = ("function_call", "custom_tool_call")
_REPLY_ITEMS = ("function_call_output", "custom_tool_call_output")
_INPUT_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def has_tool_call(message: Record) -> bool:
    """Whether a message, or an item of OpenAI's Responses API, asks for a tool."""
    if message.get("type") in _CALL_ITEMS:
        return "name" in message
    blocks = mappings(message, "content")
    return message.get("role") == "assistant" and bool(
        _openai_requests(message) or any(block.get("type") == "tool_use" for block in blocks)
    )


def add_api_usage(
    builder: SessionBuilder, usage: Record, time: float | None, request_id: str = ""
) -> None:
    """Add a request by its `usage`. Anthropic counts cached tokens apart, and OpenAI does not."""
    if sent := integer(usage, "prompt_tokens") or total(usage, *_INPUT_TOKENS):
        received = integer(usage, "completion_tokens", "output_tokens")
        builder.add_request(request_id, time, sent, received)


def add_chat_message(builder: SessionBuilder, message: Record, time: float | None) -> None:
    """Add a message's words, calls and replies to the builder."""
    role, kind = message.get("role"), message.get("type")
    add_api_usage(builder, mapping(message, "usage"), time)
    if kind in _CALL_ITEMS:
        args = message.get("arguments", message.get("input"))
        builder.add_call(string(message, "call_id"), string(message, "name"), args, time)
    elif kind in _REPLY_ITEMS:
        builder.add_reply(string(message, "call_id"), _reply_text(message.get("output")))
    elif role in ("tool", "function"):
        builder.add_reply(string(message, "tool_call_id"), _reply_text(message.get("content")))
    elif role == "assistant":
        _add_assistant(builder, message, time)
    elif role == "user":
        _add_user(builder, message, time)
    elif message.get("object") == "response":
        for item in mappings(message, "output"):
            add_chat_message(builder, item, time)
    elif role in ("system", "developer"):
        builder.add_note(joined_text(message.get("content")), time)
    elif role != "exit" and kind != "reasoning":
        builder.skip(SkipReason.UNKNOWN)


def _add_assistant(builder: SessionBuilder, message: Record, time: float | None) -> None:
    builder.add_words(joined_text(message.get("content")), time)
    for block in mappings(message, "content"):
        if block.get("type") == "tool_use":
            builder.add_call(string(block, "id"), string(block, "name"), block.get("input"), time)
    for request in _openai_requests(message):
        function = mapping(request, "function") or request
        args = function.get("arguments")
        builder.add_call(string(request, "id"), string(function, "name"), args, time)


def _add_user(builder: SessionBuilder, message: Record, time: float | None) -> None:
    for block in mappings(message, "content"):
        if block.get("type") == "tool_result":
            text = _reply_text(block.get("content"))
            builder.add_reply(string(block, "tool_use_id"), text, flag(block, "is_error"))
    builder.add_prompt(joined_text(message.get("content")), time)


def _openai_requests(message: Record) -> list[Record]:
    """Give a message's `tool_calls`, or the one `function_call` of the older API."""
    older = mapping(message, "function_call")
    return [older] if older else mappings(message, "tool_calls")


def _reply_text(content: object) -> str:
    """A reply that was saved as an object is given as the JSON that the model would be sent."""
    text = joined_text("" if content is None else content)
    return json.dumps(content, ensure_ascii=False) if text is None else text
