"""One exchange with an OpenAI-compatible endpoint, which may be slow, busy or wrong."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from grepglass.search.ask.provider import Endpoint
from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Json = Mapping[str, Any]

RETRY_SECONDS = (1.0, 4.0)
_LONGEST_WAIT = 30
_BUSY = (429, 500, 502, 503, 504)
_PLAIN_HEADERS = ("accept", "accept-encoding", "content-length", "content-type", "host")
_RAW_REPLY_HEADER = "x-stainless-raw-response"  # The SDK reads this back from its own request.
_DETAIL_LENGTH = 300


@dataclass(frozen=True, slots=True)
class ToolRequest:
    id: str
    name: str
    args: Json | None
    """None where the model's arguments were not a JSON object."""


@dataclass(frozen=True, slots=True)
class ChatMessage:
    text: str
    requests: tuple[ToolRequest, ...]
    cut_short: bool

    def to_json(self) -> Json:
        """For the history. Broken arguments are left out, as servers refuse to read them back."""
        calls = [
            {
                "id": request.id,
                "type": "function",
                "function": {"name": request.name, "arguments": json.dumps(request.args or {})},
            }
            for request in self.requests
        ]
        return {"role": "assistant", "content": self.text} | (
            {"tool_calls": calls} if calls else {}
        )


@dataclass(frozen=True, slots=True)
class _Response:
    status: int
    body: str
    retry_after: str = ""


def complete(
    endpoint: Endpoint,
    history: Sequence[Json],
    tools: Sequence[Json],
    cancel: CancelToken,
    remark: Callable[[str], None],
) -> ChatMessage:
    """The model's next message. A busy server is tried again, and `remark` is told of the wait."""
    request = {"model": endpoint.model, "messages": history, "tools": tools}
    if endpoint.reasoning_effort:
        request["reasoning_effort"] = endpoint.reasoning_effort
    request = _encodable(request)
    response = _exchange(endpoint, request, cancel)
    for pause in RETRY_SECONDS:
        asked = response.retry_after
        wait = int(asked) if asked.isdecimal() else pause
        if response.status not in _BUSY or wait > _LONGEST_WAIT:
            break
        remark(f"{endpoint.provider} answered HTTP {response.status}; trying again in {wait:g} s")
        cancel.sleep(wait)
        response = _exchange(endpoint, request, cancel)
    if response.status != 200:
        raise _failure(endpoint, _status_problem(response.status), response.body)
    try:
        return _message(json.loads(response.body), len(history))
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise _failure(endpoint, "sent no chat completion", response.body) from None


def json_object(text: object) -> Json | None:
    """`text` as a JSON object. Some servers send a tool's arguments decoded already."""
    with suppress(RecursionError, ValueError):
        value = json.loads(text, strict=False) if isinstance(text, str) else text
        return value if isinstance(value, dict) else None
    return None


def _exchange(endpoint: Endpoint, request: Json, cancel: CancelToken) -> _Response:
    # Asynchronous, because that is the one way to drop a connection that is waiting for a reply.
    async def until_cancelled() -> _Response:
        task = asyncio.ensure_future(_post(endpoint, request))
        loop = task.get_loop()

        def stop() -> None:
            with suppress(RuntimeError):  # The reply won the race, and the loop has closed.
                loop.call_soon_threadsafe(task.cancel)

        with cancel.on_cancel(stop):
            return await task

    cancel.check()
    try:
        return asyncio.run(until_cancelled())
    except asyncio.CancelledError:
        raise Cancelled from None


def _client(endpoint: Endpoint) -> "AsyncOpenAI":
    import openai

    async def send_only_what_was_set_up(outgoing: Any) -> None:
        # The SDK adds headers from OPENAI_* variables, which were not meant for this server.
        for name in set(outgoing.headers) - {*_PLAIN_HEADERS, _RAW_REPLY_HEADER}:
            del outgoing.headers[name]
        outgoing.headers["user-agent"] = "grepglass"
        if endpoint.key:
            outgoing.headers["authorization"] = f"Bearer {endpoint.key}"

    try:
        transport = openai.DefaultAsyncHttpxClient(
            event_hooks={"request": [send_only_what_was_set_up]},
            follow_redirects=False,
            # A proxy would take a local question off the machine.
            trust_env=not endpoint.is_loopback,
        )
    except (ImportError, OSError, ValueError) as error:
        problem = "cannot be reached with these proxy or certificate variables"
        raise _failure(endpoint, problem, str(error)) from None
    return openai.AsyncOpenAI(
        base_url=endpoint.base_url,
        api_key="set by the hook",
        http_client=transport,
        max_retries=0,
        timeout=None,
    )


async def _post(endpoint: Endpoint, request: Json) -> _Response:
    import openai

    try:
        async with _client(endpoint) as client, asyncio.timeout(endpoint.timeout):
            raw = await client.chat.completions.with_raw_response.create(**request)
            return _Response(raw.status_code, raw.text)
    except openai.APIStatusError as error:
        retry_after = error.response.headers.get("retry-after", "")
        return _Response(error.status_code, error.response.text, retry_after)
    except TimeoutError:
        raise _failure(endpoint, f"timed out: no reply in {endpoint.timeout:g} s") from None
    except openai.APIError as error:
        raise _failure(endpoint, "could not be reached", str(error.__cause__ or error)) from None


def _message(completion: Json, position: int) -> ChatMessage:
    choice = completion["choices"][0]
    content = choice["message"].get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    requests = tuple(
        _tool_request(call, f"call_{position}_{number}")
        for number, call in enumerate(choice["message"].get("tool_calls") or ())
    )
    # Some local servers leave a model's reasoning in front of its reply.
    text = content.rpartition("</think>")[2].strip()
    return ChatMessage(text, requests, choice.get("finish_reason") == "length")


def _tool_request(call: Json, spare_id: str) -> ToolRequest:
    function = call.get("function") or {}
    args = json_object(function.get("arguments") or "{}")
    return ToolRequest(str(call.get("id") or spare_id), str(function.get("name") or "?"), args)


def _status_problem(status: int) -> str:
    meanings = {
        401: "refused the key",
        403: "refused access",
        404: "has no such model or address",
        429: "is rate limiting",
    }
    return f"{meanings.get(status, 'failed')} (HTTP {status})"


def _failure(endpoint: Endpoint, problem: str, detail: str = "") -> GrepglassError:
    error = (json_object(detail) or {}).get("error", detail)
    detail = str(error.get("message", error) if isinstance(error, dict) else error)
    if endpoint.key:
        detail = detail.replace(endpoint.key, "<key>")
    detail = " ".join(detail.split())[:_DETAIL_LENGTH]
    message = f"{endpoint.provider} at {endpoint.host} {problem}"
    return GrepglassError(ErrorKind.MODEL, f"{message}: {detail}" if detail else message)


def _encodable(request: Json) -> dict[str, Any]:
    """File names that are not UTF-8 hold lone surrogates, which cannot be sent."""
    return dict(json.loads(json.dumps(request, ensure_ascii=False).encode("utf-8", "replace")))
