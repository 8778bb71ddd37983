"""Offers the default tools to a model: Ask's own, or an agent's over MCP."""

import itertools
import threading
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses.default.bounded import (
    BOUNDED_PROFILE,
    MAX_REPLY_BYTES,
    bounded_tools,
    cut_to_bytes,
)
from grepglass.search.harnesses.default.log_writer import SessionLog
from grepglass.search.harnesses.registry import load_profile
from grepglass.search.model import Call, Reply
from grepglass.search.pipeline.params import Param
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.area import WITHOUT_IGNORE_FILES

_POLL_SECONDS = 0.05


class ToolAdapter:
    """Answers calls and logs them. The first `file_search` starts the index in the background."""

    def __init__(
        self,
        engine: Engine,
        log: SessionLog,
        *,
        index_wait: float = 0,
        obeys_ignore_files: bool = True,
    ) -> None:
        """`index_wait` is how many seconds the first `file_search` may wait for vectors."""
        self.engine = engine
        self._obeys_ignore_files = obeys_ignore_files
        self.limit_replies(MAX_REPLY_BYTES)
        self._log = log
        self._index_wait = index_wait
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._builder: threading.Thread | None = None
        self._closed = CancelToken()

    @property
    def tools(self) -> tuple[Tool, ...]:
        return self.engine.profile.tools

    def limit_replies(self, size: int) -> None:
        """Keep every later reply within `size` bytes."""
        profile = replace(load_profile(BOUNDED_PROFILE), tools=bounded_tools(size))
        if not self._obeys_ignore_files:
            change = {"scope": WITHOUT_IGNORE_FILES}
            profile = profile.with_behaviour({ToolKind.GREP: change, ToolKind.FIND: change})
        self.engine, self._reply_bytes = self.engine.using(profile), size

    def call(self, call: Call, cancel: CancelToken) -> Reply:
        """Answer a call, and log the reply."""
        tool = self.engine.profile.tool_for(call)
        if tool and tool.kind is ToolKind.SEARCH:
            self._prepare_index(cancel)
        with self._closed.on_cancel(cancel.cancel):
            reply = self.engine.call(call, cancel=cancel)
        # The results fit already, but an error or a notice can quote a very long pattern.
        text = cut_to_bytes(reply.text, self._reply_bytes, "…]")
        return self.log_reply(replace(reply, text=text))

    def log_reply(self, reply: Reply) -> Reply:
        self._log.call(f"call_{next(self._numbers)}", reply)
        return reply

    def close(self) -> None:
        """Stop the running calls and the index's build. The engine stays open."""
        self._closed.cancel()
        if self._builder:
            self._builder.join()

    def _prepare_index(self, cancel: CancelToken) -> None:
        with self._lock:
            if self._builder is None or not self._builder.is_alive():
                self._builder = threading.Thread(target=self._build_index, daemon=True)
                self._builder.start()
            builder, wait, self._index_wait = self._builder, self._index_wait, 0
        while wait > 0 and builder.is_alive():
            cancel.sleep(_POLL_SECONDS)
            wait -= _POLL_SECONDS

    def _build_index(self) -> None:
        # Whatever stops the index from being made is in the reply of the search itself.
        with suppress(Cancelled, GrepglassError):
            if not self.engine.index.status.building:
                self.engine.index.build(self._closed, unasked=True)


def input_schema(tool: Tool) -> dict[str, Any]:
    """The tool's arguments as JSON Schema."""
    return {
        "type": "object",
        "properties": {param.name: _property(param) for param in tool.params},
        "required": [param.name for param in tool.params if param.required],
        "additionalProperties": not tool.strict,
    }


def _property(param: Param) -> dict[str, Any]:
    schema = {
        "type": param.json_type,
        "description": param.help,
        "items": {"type": "string"} if param.type is list else None,
        "enum": list(param.choices) or None,
        "minimum": param.minimum,
        "maximum": param.maximum,
        "default": param.default,
    }
    return {keyword: value for keyword, value in schema.items() if value is not None}
