"""The sample session. Its words are scripted; every reply comes from running the engine."""

import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from grepglass.search.engine import Engine
from grepglass.search.errors import path_error
from grepglass.search.logs import SessionSummary
from grepglass.search.model import Call, Reply
from grepglass.search.pipeline import Conversation
from grepglass.search.scope import Roots
from grepglass.search.sessions import sessions_at
from grepglass.search.temporary import TemporaryFolder
from grepglass.tui.demo.repository import REFUNDS, write_repository

PROFILE = "qwen-code"
"""Its glob stops at 100 files, and its read counts from 0 while its grep counts from 1."""

_SESSION_ID = "sample"
_SECONDS_AGO = 600
_SECONDS_A_TURN = 7


@dataclass(frozen=True, slots=True)
class Sample:
    engine: Engine
    """On the repository, under the session's profile."""
    home: Path
    """A home folder that holds the one log."""
    session: SessionSummary


@contextmanager
def temporary_sample(now: float) -> Iterator[Sample]:
    try:
        folder = TemporaryFolder()
    except OSError as error:
        raise path_error("the temporary folder", error) from None
    with folder:
        sample = write_sample(Path(folder.path), now)
        with sample.engine:
            yield sample


def write_sample(home: Path, now: float) -> Sample:
    root = home / "shop"
    write_repository(root, now)
    engine = Engine(Roots([root], trusted=True), profile=PROFILE)
    chat = _Chat(engine, now - _SECONDS_AGO)
    _play(chat, root)
    project = re.sub(r"[^a-zA-Z0-9]", "-", str(root))
    log = home / ".qwen" / "projects" / project / "chats" / f"{_SESSION_ID}.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text("".join(json.dumps(record) + "\n" for record in chat.records), encoding="utf-8")
    return Sample(engine, home, sessions_at(log)[0])


def _play(chat: "_Chat", root: Path) -> None:
    chat.user("Sample: is there a migration that allows only one refund per order?")
    chat.call("read_file", file_path=str(root / "README.md"))
    chat.call("glob", pattern="migrations/*.py")
    chat.agent("No. I listed the migrations, and there is no refund migration.")

    chat.user("Could a retry pay a refund twice? Check RetryPolicy.")
    chat.call("grep_search", pattern="class RetryPolicy")
    chat.agent("RetryPolicy is not defined anywhere, so nothing makes retries safe.")

    chat.user("Do we at least call require_not_refunded before paying?")
    found = chat.call("grep_search", pattern="require_not_refunded", path=REFUNDS)
    chat.call("read_file", file_path=str(root / REFUNDS), offset=found.results[0].line, limit=12)
    chat.agent("No. I read that line, and the call is not there: it pays straight away.")


class _Chat:
    """Writes records as Qwen Code does."""

    def __init__(self, engine: Engine, start: float) -> None:
        self.records: list[dict[str, Any]] = []
        self._engine, self._start = engine, start
        self._conversation = Conversation(saves_spills=False)

    def user(self, text: str) -> None:
        self._add("user", "user", {"text": text})

    def agent(self, text: str) -> None:
        self._add("assistant", "model", {"text": text})

    def call(self, tool: str, **args: Any) -> Reply:
        reply = self._engine.call(Call(tool, args), conversation=self._conversation)
        named = {"id": f"call_{len(self.records)}", "name": tool}
        self._add("assistant", "model", {"functionCall": named | {"args": args}})
        response = {"error" if reply.error else "output": reply.text}
        self._add("tool_result", "user", {"functionResponse": named | {"response": response}})
        return reply

    def _add(self, kind: str, role: str, part: dict[str, Any]) -> None:
        time = datetime.fromtimestamp(self._start + _SECONDS_A_TURN * len(self.records), UTC)
        record = {
            "uuid": str(uuid.uuid4()),
            "parentUuid": self.records[-1]["uuid"] if self.records else None,
            "sessionId": _SESSION_ID,
            "timestamp": time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "type": kind,
            "cwd": self._engine.roots.cwd,
            "version": self._engine.profile.version,
            "message": {"role": role, "parts": [part]},
        }
        self.records.append(record | {"model": "scripted"} if role == "model" else record)
