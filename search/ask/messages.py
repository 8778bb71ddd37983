"""The messages of an investigation, in a form that no provider's API has shaped."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

Json = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ToolRequest:
    """A call that the model asked for."""

    id: str | None
    """It is None for a call that the model wrote out in its text."""
    name: str
    args: Json | None
    """It is None where the model's arguments were not a JSON object."""


@dataclass(frozen=True, slots=True)
class ModelTurn:
    """One reply of the model."""

    text: str
    requests: tuple[ToolRequest, ...]
    cut_short: bool
    """Whether the server stopped the model at its length limit."""
    items: tuple[Json, ...]
    """The turn as the server sent it, to be sent back with its reasoning and signatures."""
    prompt_tokens: int | None = None
    """The server's count of the request that this turn answers."""


@dataclass(frozen=True, slots=True)
class MessageToModel:
    """A tool's reply to the call with `call_id`, or else a message from the user."""

    text: str
    call_id: str | None = None


@dataclass(frozen=True, slots=True)
class ApiRequest:
    """All that the model is sent in one turn."""

    instructions: str
    messages: tuple[ModelTurn | MessageToModel, ...]
    tools: tuple[Json, ...]
    """Each has a `name`, a `description` and its `parameters` as JSON Schema."""

    @property
    def size(self) -> int:
        """The request's size in bytes, near enough for either API."""
        parts = [each.items if isinstance(each, ModelTurn) else each.text for each in self.messages]
        return json_size([self.instructions, self.tools, parts])


def json_size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))


def json_object(text: object) -> Json | None:
    """Read `text` as a JSON object. Some servers send a tool's arguments decoded already."""
    with suppress(RecursionError, ValueError):
        value = json.loads(text, strict=False) if isinstance(text, str) else text
        return value if isinstance(value, dict) else None
    return None
