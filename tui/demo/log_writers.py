"""Writes scripted sessions in two harnesses' log formats.

The engine makes the reply to every search and read. An edit really changes the repository, and each
request's usage is worked out from what was in the context at that point.
"""

import json
import re
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, ClassVar

from grepglass.search.engine import Engine
from grepglass.search.model import Call
from grepglass.search.pipeline import Conversation
from grepglass.tui.demo.repository import SampleRepository, write_dated

_SECONDS_A_RECORD = 7
_TOKENS_AT_THE_START = 12_000
"""The system prompt and the tools' descriptions."""


class SampleLog(ABC):
    """Both formats are JSON lines with the same envelope around each message."""

    PROFILE: ClassVar[str]
    PATH: ClassVar[str]
    """Where the harness keeps a log, from the home folder, which holds the repository too."""

    def __init__(
        self, engine: Engine, repository: SampleRepository, name: str, start: float
    ) -> None:
        self.repository, self.time = repository, start
        project = re.sub(r"[^a-zA-Z0-9]", "-", str(repository.root))
        self.path = repository.root.parent / self.PATH.format(project=project, name=name)
        self._engine, self._name = engine.using(self.PROFILE), name
        self._conversation = Conversation(saves_spills=False)
        self._records: list[dict[str, Any]] = []
        self._envelope: dict[str, Any] = {
            "sessionId": name,
            "cwd": str(repository.root),
            "gitBranch": "main",
            "version": self._engine.profile.version,
        }
        self._context = _TOKENS_AT_THE_START

    @abstractmethod
    def user(self, text: str) -> None: ...

    @abstractmethod
    def agent(self, text: str) -> None: ...

    @abstractmethod
    def _add_call(self, call: Call, text: str, *, failed: bool = False) -> None: ...

    def call(self, tool: str, **args: Any) -> None:
        reply = self._engine.call(Call(tool, args), conversation=self._conversation)
        self._add_call(reply.call, reply.text, failed=reply.error is not None)

    def absolute(self, path: str) -> str:
        return f"{self.repository.root}/{path}"

    def write(self) -> None:
        lines = "".join(json.dumps(record) + "\n" for record in self._records)
        write_dated(self.path, lines, self.time)

    def _add(self, kind: str, **fields: Any) -> None:
        self.time += _SECONDS_A_RECORD
        time = datetime.fromtimestamp(self.time, UTC)
        self._records.append(
            {
                "uuid": self._new_id(),
                "parentUuid": self._records[-1]["uuid"] if self._records else None,
                "timestamp": time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
                "type": kind,
                **self._envelope,
                **fields,
            }
        )

    def _new_id(self) -> str:
        """An id that differs for each record, and is the same in every sample."""
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self._name}/{len(self._records)}"))

    def _take_in(self, text: str) -> int:
        """Add a text to the context, and give its size in tokens."""
        tokens = round(len(text.encode()) / self._engine.profile.bytes_per_token)
        self._context += tokens
        return tokens


class QwenSampleLog(SampleLog):
    PROFILE = "qwen-code"
    PATH = ".qwen/projects/{project}/chats/{name}.jsonl"

    def user(self, text: str) -> None:
        self._take_in(text)
        self._add("user", message={"role": "user", "parts": [{"text": text}]})

    def agent(self, text: str) -> None:
        self._add_request({"text": text}, text)

    def _add_call(self, call: Call, text: str, *, failed: bool = False) -> None:
        named = {"id": self._new_id(), "name": call.tool}
        self._add_request({"functionCall": named | {"args": call.args}}, json.dumps(call.args))
        response = named | {"response": {"error" if failed else "output": text}}
        self._take_in(text)
        self._add(
            "tool_result", message={"role": "user", "parts": [{"functionResponse": response}]}
        )

    def _add_request(self, part: dict[str, Any], written: str) -> None:
        usage = {"promptTokenCount": self._context, "candidatesTokenCount": self._take_in(written)}
        self._add("assistant", message={"role": "model", "parts": [part]}, usageMetadata=usage)


class ClaudeSampleLog(SampleLog):
    PROFILE = "claude-code"
    PATH = ".claude/projects/{project}/{name}.jsonl"

    def user(self, text: str, **fields: Any) -> None:
        self._take_in(text)
        self._add("user", message={"role": "user", "content": text}, **fields)

    def agent(self, text: str) -> None:
        self._add_request({"type": "text", "text": text}, text)

    def read(self, *paths: str, **args: Any) -> None:
        for path in paths:
            self.call("Read", file_path=self.absolute(path), **args)

    def edit(self, path: str, old: str, new: str) -> None:
        """Replace every `old` in a file."""
        text, file = self.repository.read(path), self.absolute(path)
        assert old in text, (path, old)
        args = {"file_path": file, "old_string": old, "new_string": new, "replace_all": True}
        self._add_call(Call("Edit", args), f"The file {file} has been updated successfully.")
        self.repository.write(path, text.replace(old, new), self.time)

    def compact(self, summary: str) -> None:
        metadata = {"trigger": "manual", "preTokens": self._context}
        self._add("system", subtype="compact_boundary", compactMetadata=metadata)
        self._context, self._conversation = _TOKENS_AT_THE_START, Conversation(saves_spills=False)
        self.user(summary, isCompactSummary=True)

    def delegate(self, title: str, prompt: str, work: "Callable[[ClaudeSampleLog], str]") -> None:
        """Have a subagent do `work`, which gives its answer. It has a log of its own."""
        agent_id = self._new_id()[:8]
        args = {"description": title, "prompt": prompt, "subagent_type": "Explore"}
        call_id = self._add_use(Call("Agent", args))
        subagent = ClaudeSampleLog(self._engine, self.repository, agent_id, self.time)
        subagent._envelope = self._envelope | {"isSidechain": True, "agentId": agent_id}
        subagent.path = self.path.with_suffix("") / "subagents" / f"agent-{agent_id}.jsonl"
        subagent.user(prompt)
        subagent.agent(answer := work(subagent))
        self.time = subagent.time
        subagent.write()
        self._add_result(call_id, answer, toolUseResult={"agentId": agent_id})

    def _add_call(self, call: Call, text: str, *, failed: bool = False) -> None:
        self._add_result(self._add_use(call), text, failed=failed)

    def _add_use(self, call: Call) -> str:
        call_id = self._new_id()
        use = {"type": "tool_use", "id": call_id, "name": call.tool, "input": call.args}
        self._add_request(use, json.dumps(call.args))
        return call_id

    def _add_result(self, call_id: str, text: str, *, failed: bool = False, **fields: Any) -> None:
        self._take_in(text)
        part = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}
        self._add("user", message={"role": "user", "content": [part]}, **fields)

    def _add_request(self, part: dict[str, Any], written: str) -> None:
        usage = {"input_tokens": self._context, "output_tokens": self._take_in(written)}
        message = {"id": self._new_id(), "role": "assistant", "content": [part], "usage": usage}
        self._add("assistant", message=message)
