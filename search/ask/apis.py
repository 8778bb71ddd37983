"""The two APIs that providers speak: OpenAI's Chat Completions, and its Responses API."""

import json
import secrets
from abc import ABC, abstractmethod
from typing import Any

from grepglass.search.ask.messages import (
    ApiRequest,
    Json,
    MessageToModel,
    ModelTurn,
    ToolRequest,
    json_object,
)
from grepglass.search.ask.provider import RESPONSES_API, Endpoint


class ModelApi(ABC):
    """Writes a request in one API's form, and reads the reply. It serves one investigation."""

    path: str
    reply_name: str

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    @abstractmethod
    def body(self, request: ApiRequest) -> Json:
        """Give the JSON to post to `path`."""

    @abstractmethod
    def parse(self, reply: Json) -> ModelTurn:
        """Read the model's turn. A reply of another shape raises `LookupError` or the like."""

    def adapt_to(self, error: str) -> bool:
        """Stop asking for a feature that `error` refuses. Return whether anything changed."""
        return False


class ChatCompletionsApi(ModelApi):
    path = "/chat/completions"
    reply_name = "chat completion"

    def body(self, request: ApiRequest) -> Json:
        messages: list[Json] = [{"role": "system", "content": request.instructions}]
        for message in request.messages:
            messages += message.items if isinstance(message, ModelTurn) else [self._item(message)]
        tools = [{"type": "function", "function": tool} for tool in request.tools]
        body = {"model": self._endpoint.model, "messages": messages, "tools": tools}
        if effort := self._endpoint.reasoning_effort:
            body["reasoning_effort"] = effort
        return body

    def parse(self, reply: Json) -> ModelTurn:
        choice = reply["choices"][0]
        message = choice["message"]
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        requests, calls = [], []
        for call in message.get("tool_calls") or ():
            function = call.get("function") or {}
            requests.append(request := _tool_request(call.get("id"), function))
            repaired = {"id": request.id, "function": _repaired(function, request)}
            calls.append(_without_nulls(call) | {"type": "function"} | repaired)
        # Gemini signs its calls and DeepSeek adds `reasoning_content`. Both want them back.
        whole = {"content": ""} | _without_nulls(message) | {"role": "assistant"}
        whole.pop("tool_calls", None)
        if calls:
            whole["tool_calls"] = calls
        return ModelTurn(
            text=_without_reasoning(content),
            requests=tuple(requests),
            cut_short=choice.get("finish_reason") == "length",
            items=(whole,),
            prompt_tokens=_usage(reply, "prompt_tokens"),
        )

    @staticmethod
    def _item(message: MessageToModel) -> Json:
        if message.call_id is None:
            return {"role": "user", "content": message.text}
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}


class ResponsesApi(ModelApi):
    """The provider is asked to store nothing, so its reasoning travels with us, encrypted."""

    path = "/responses"
    reply_name = "response"
    _wants_reasoning = True

    def body(self, request: ApiRequest) -> Json:
        items: list[Json] = []
        for message in request.messages:
            items += message.items if isinstance(message, ModelTurn) else [self._item(message)]
        body: dict[str, Any] = {
            "model": self._endpoint.model,
            "instructions": request.instructions,
            "input": items,
            # Strict mode would make the model fill in every optional argument.
            "tools": [{"type": "function", **tool, "strict": False} for tool in request.tools],
            "store": False,
        }
        if self._wants_reasoning:
            body["include"] = ["reasoning.encrypted_content"]
        if effort := self._endpoint.reasoning_effort:
            body["reasoning"] = {"effort": effort}
        return body

    def parse(self, reply: Json) -> ModelTurn:
        if reply.get("error"):
            raise ValueError("the response failed")
        texts, requests, items = [], [], []
        for item in map(_without_nulls, reply["output"]):
            if item["type"] == "function_call":
                requests.append(request := _tool_request(item.get("call_id"), item))
                item = _repaired(item, request) | {"call_id": request.id}
            elif item["type"] == "message":
                texts += [part.get("text") or part.get("refusal", "") for part in item["content"]]
            items.append(item)
        return ModelTurn(
            text=_without_reasoning("\n".join(texts)),
            requests=tuple(requests),
            cut_short=reply.get("status") == "incomplete",
            items=tuple(items),
            prompt_tokens=_usage(reply, "input_tokens"),
        )

    def adapt_to(self, error: str) -> bool:
        # A model that does not reason refuses the request for its reasoning.
        if self._wants_reasoning and "encrypted content is not supported" in error.lower():
            self._wants_reasoning = False
            return True
        return False

    @staticmethod
    def _item(message: MessageToModel) -> Json:
        if message.call_id is None:
            return {"role": "user", "content": message.text}
        return {"type": "function_call_output", "call_id": message.call_id, "output": message.text}


def api_of(endpoint: Endpoint) -> ModelApi:
    return ResponsesApi(endpoint) if endpoint.api == RESPONSES_API else ChatCompletionsApi(endpoint)


def _tool_request(call_id: object, function: Json) -> ToolRequest:
    """Read a call. Some servers give it no id, so it gets one of ours."""
    args = json_object(function.get("arguments") or "{}")
    call_id = call_id or f"call_{secrets.token_hex(4)}"
    return ToolRequest(str(call_id), str(function.get("name") or "?"), args)


def _repaired(function: Json, request: ToolRequest) -> dict[str, Any]:
    """The model's call with valid JSON arguments. Servers refuse a history that has any other."""
    arguments = json.dumps(request.args or {}, ensure_ascii=False)
    return {**function, "name": request.name, "arguments": arguments}


def _without_nulls(item: Json) -> dict[str, Any]:
    """Some servers send a field as null, and then refuse it as input."""
    return {name: value for name, value in item.items() if value is not None}


def _without_reasoning(text: str) -> str:
    """Some local servers leave a model's reasoning in front of its reply."""
    return text.rpartition("</think>")[2].strip()


def _usage(reply: Json, name: str) -> int | None:
    count = (reply.get("usage") or {}).get(name)
    return count if isinstance(count, int) and count > 0 else None
