"""Finds tool calls that a model wrote out as text, which its server failed to recognise."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from grepglass.search.ask.messages import ToolRequest, json_object

_CALL_MARKUP = re.compile(
    r"^\s*(?:<tool_call>|<function(?:=| name=|_calls>)|\[TOOL_(?:CALLS|REQUEST)\]|<\|python_tag\|>"
    r"|<｜(?:DSML|tool)|<\|tool_call|```tool_(?:code|call))|</tool_call>\s*\Z",
    re.MULTILINE,
)
_CLOSING_MARKUP = re.compile(r"(?:[\s`\]]|</\w+>|<\|\w+\|>|\[END_TOOL_REQUEST\])*")
_OBJECT_START = re.compile(r'\{\s*"')


def written_calls(text: str, tools: Collection[str]) -> tuple[ToolRequest, ...]:
    """Read the calls that are written as JSON, if the text ends with one.

    An answer may quote a call, but it then goes on to say something of it.
    """
    found = list(_json_calls(text, tools))
    if found and _CLOSING_MARKUP.fullmatch(text, found[-1][1]):
        return tuple(request for request, _ in found)
    return ()


def looks_like_a_call(text: str, tools: Collection[str]) -> bool:
    """Whether the text is a call in some other form, or in broken JSON."""
    names = "|".join(map(re.escape, tools))
    as_code = rf"[\s`\[]*(?:python\n)?(?:{names})\s*[({{].*[)}}][\s`\]]*"
    as_json = rf'[\s`\[]*(?:json\s+)?\{{\s*"(?:name|tool)"\s*:\s*"(?:{names})".*'
    return bool(_CALL_MARKUP.search(text) or re.fullmatch(f"{as_code}|{as_json}", text, re.DOTALL))


def _json_calls(text: str, tools: Collection[str]) -> Iterator[tuple[ToolRequest, int]]:
    """Yield each call, and the offset at which it ends."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for start in (match.start() for match in _OBJECT_START.finditer(text)):
        if start < end:
            continue
        with suppress(RecursionError, ValueError):
            value, end = decoder.raw_decode(text, start)
            call = json_object(value.get("function")) or value
            name = call.get("name") or call.get("tool")
            args = next((call[k] for k in ("arguments", "parameters", "args") if k in call), None)
            if isinstance(name, str) and name in tools and args is not None:
                yield ToolRequest(None, name, json_object(args)), end
