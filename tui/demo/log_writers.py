"""Writes scripted sessions in two harnesses' log formats. The engine makes every reply."""

import json
import re
import uuid
from abc import ABC, abstractmethod
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar

from grepglass.search.engine import Engine
from grepglass.search.model import Call, Reply
from grepglass.search.pipeline import Conversation

_SECONDS_A_RECORD = 7


class SampleLog(ABC):
    """Both formats are JSON lines with the same envelope around each message."""

    PROFILE: ClassVar[str]
    PATH: ClassVar[str]
    """Where the harness keeps a log, from the home folder."""

    def __init__(self, engine: Engine, session_id: str, branch: str, start: float) -> None:
        self._engine = engine.using(self.PROFILE)
        self._session_id, self._branch, self._start = session_id, branch, start
        self._conversation = Conversation(saves_spills=False)
        self._records: list[dict[str, Any]] = []

    @abstractmethod
    def user(self, text: str) -> None: ...

    @abstractmethod
    def agent(self, text: str) -> None: ...

    @abstractmethod
    def _add_call(self, call_id: str, reply: Reply) -> None: ...

    def call(self, tool: str, **args: Any) -> Reply:
        reply = self._engine.call(Call(tool, args), conversation=self._conversation)
        self._add_call(f"call_{len(self._records)}", reply)
        return reply

    def absolute(self, path: str) -> str:
        return f"{self._engine.roots.cwd}/{path}"

    def write(self, home: Path) -> Path:
        project = re.sub(r"[^a-zA-Z0-9]", "-", self._engine.roots.cwd)
        path = home / self.PATH.format(project=project, id=self._session_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(each) + "\n" for each in self._records), "utf-8")
        return path

    def _add(self, kind: str, message: dict[str, Any]) -> None:
        time = datetime.fromtimestamp(self._start + _SECONDS_A_RECORD * len(self._records), UTC)
        self._records.append(
            {
                "uuid": str(uuid.uuid4()),
                "parentUuid": self._records[-1]["uuid"] if self._records else None,
                "sessionId": self._session_id,
                "timestamp": time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
                "type": kind,
                "cwd": self._engine.roots.cwd,
                "gitBranch": self._branch,
                "version": self._engine.profile.version,
                "message": message,
            }
        )


class QwenSampleLog(SampleLog):
    PROFILE = "qwen-code"
    PATH = ".qwen/projects/{project}/chats/{id}.jsonl"

    def user(self, text: str) -> None:
        self._add("user", {"role": "user", "parts": [{"text": text}]})

    def agent(self, text: str) -> None:
        self._add("assistant", {"role": "model", "parts": [{"text": text}]})

    def _add_call(self, call_id: str, reply: Reply) -> None:
        named = {"id": call_id, "name": reply.call.tool}
        request = named | {"args": reply.call.args}
        response = named | {"response": {"error" if reply.error else "output": reply.text}}
        self._add("assistant", {"role": "model", "parts": [{"functionCall": request}]})
        self._add("tool_result", {"role": "user", "parts": [{"functionResponse": response}]})


class ClaudeSampleLog(SampleLog):
    PROFILE = "claude-code"
    PATH = ".claude/projects/{project}/{id}.jsonl"

    def user(self, text: str) -> None:
        self._add("user", {"role": "user", "content": text})

    def agent(self, text: str) -> None:
        self._add("assistant", {"role": "assistant", "content": [{"type": "text", "text": text}]})

    def _add_call(self, call_id: str, reply: Reply) -> None:
        use = {"type": "tool_use", "id": call_id, "name": reply.call.tool, "input": reply.call.args}
        result = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": reply.text,
            "is_error": reply.error is not None,
        }
        self._add("assistant", {"role": "assistant", "content": [use]})
        self._add("user", {"role": "user", "content": [result]})
