"""The default tools as a model gets them over MCP or in Ask, where a reply's size is bounded."""

from collections.abc import Sequence
from dataclasses import replace

from grepglass.search.harnesses.default.file_search import FILE_SEARCH
from grepglass.search.harnesses.default.find import FIND
from grepglass.search.harnesses.default.grep import GREP
from grepglass.search.harnesses.default.read import bounded_read_file
from grepglass.search.harnesses.kit.arguments import coerce_strings
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Tool

BOUNDED_PROFILE = "default.mcp"
MAX_REPLY_BYTES = 35_000
"""Codex cuts the middle out of a reply at 40,000 bytes. Claude Code's limit is higher."""

_NOTICE_SHARE = 0.05
_LEAST_NOTICE_BYTES = 400


def bounded_tools(reply_bytes: int) -> tuple[Tool, ...]:
    """Make tools whose results leave room for their closing notices within `reply_bytes`."""
    room = reply_bytes - max(_LEAST_NOTICE_BYTES, int(_NOTICE_SHARE * reply_bytes))

    def bounded(tool: Tool) -> Tool:
        behaviour = replace(tool.behaviour, output_limit=room)
        return replace(tool, behaviour=behaviour, prepare=_without_padding)

    return tuple(map(bounded, (GREP, FIND, bounded_read_file(room), FILE_SEARCH)))


def cut_to_bytes(text: str, size: int, mark: str) -> str:
    """Cut a text that is over `size` bytes, so that it fits with `mark` at its end."""
    data = text.encode("utf-8", "replace")
    if len(data) <= size:
        return text
    return data[: size - len(mark.encode())].decode(errors="ignore") + mark


def _without_padding(params: Sequence[Param], given: Args) -> Args:
    """Drop the empty values with which some models fill in every optional argument."""
    required = {param.name for param in params if param.required}
    args = {
        name: value
        for name, value in coerce_strings(params, given).items()
        if name in required or not _is_padding(name, value)
    }
    if "page" in args and ("offset" in args or "limit" in args):
        # A read names its place by page or by line. The one that is still at its start is padding.
        if args["page"] == 1:
            del args["page"]
        elif args.get("offset", 1) == 1:
            args = {name: args[name] for name in args.keys() - {"offset", "limit"}}
    return args


def _is_padding(name: str, value: object) -> bool:
    is_unused_number = name in ("limit", "offset", "page") and value == 0
    return is_unused_number or value in (None, "", [], [""], {})
