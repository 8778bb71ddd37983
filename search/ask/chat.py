"""Exchanges messages with an OpenAI-compatible endpoint, which may be slow, busy or wrong."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from grepglass.search.ask.apis import api_of
from grepglass.search.ask.messages import ApiRequest, Json, ModelTurn, json_object
from grepglass.search.ask.provider import RESPONSES_API, Endpoint
from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError

if TYPE_CHECKING:
    from openai import AsyncOpenAI

RETRY_SECONDS = (1.0, 4.0)
_LONGEST_WAIT = 30
_BUSY = (429, 500, 502, 503, 504, 529)
# Servers share no code for this error, so it is known by their many wordings of it.
_OVERFLOW = re.compile(
    r"context[_ ]length[_ ]exceeded|maximum (?:context|prompt) length"
    r"|(?:exceeds?|greater than|longer than|overflows)[\w' ]{0,25}context|context (?:size|window)"
    r"[\w ]{0,12}exceed|(?:prompt|input) is too long|input token count.{0,40}exceeds"
    r"|reduce the length of the messages|exceeded model token limit",
    re.IGNORECASE,
)
_CONTEXT_SIZE = re.compile(r"context (?:length|size)(?: is| of)? \(?(\d{3,8})", re.IGNORECASE)
_PLAIN_HEADERS = ("accept", "accept-encoding", "content-length", "content-type", "host")
_DETAIL_LENGTH = 300


class ContextOverflow(Exception):
    """The server refused a request as longer than the model's context."""

    def __init__(self, context_tokens: int | None) -> None:
        self.context_tokens = context_tokens
        """The size of the context, if the server stated it."""


@dataclass(frozen=True, slots=True)
class _Response:
    status: int
    body: str
    retry_after: str = ""


class ModelClient:
    """Asks one endpoint for a model's turns."""

    def __init__(self, endpoint: Endpoint, cancel: CancelToken) -> None:
        self._endpoint, self._cancel = endpoint, cancel
        self._api = api_of(endpoint)

    def complete(self, request: ApiRequest, remark: Callable[[str], None]) -> ModelTurn:
        """Get the model's next turn. Raises `ContextOverflow`, or else a `GrepglassError`."""
        endpoint = self._endpoint
        response = self._post_with_retries(request, remark)
        if response.status == 400 and self._api.adapt_to(response.body):
            response = self._post_with_retries(request, remark)
        if _is_overflow(response):
            size = _CONTEXT_SIZE.search(response.body)
            raise ContextOverflow(int(size[1]) if size else None)
        if response.status != 200:
            raise _failure(endpoint, _status_problem(response), response.body)
        try:
            return self._api.parse(json.loads(response.body))
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise _failure(endpoint, f"sent no {self._api.reply_name}", response.body) from None

    def _post_with_retries(self, request: ApiRequest, remark: Callable[[str], None]) -> _Response:
        """A busy server is tried again, and `remark` is told of the wait."""
        body, provider = _encodable(self._api.body(request)), self._endpoint.provider
        post = partial(_exchange, self._endpoint, self._api.path, body, self._cancel)
        response = post()
        for pause in RETRY_SECONDS:
            wait = int(response.retry_after) if response.retry_after.isdecimal() else pause
            if response.status not in _BUSY or wait > _LONGEST_WAIT or _is_overflow(response):
                break
            remark(f"{provider} answered HTTP {response.status}; trying again in {wait:g} s")
            self._cancel.sleep(wait)
            response = post()
        return response


def _is_overflow(response: _Response) -> bool:
    """A 429 can speak of too many tokens as well, but it means the rate."""
    return response.status == 413 or (
        response.status in (400, 422, 500) and _OVERFLOW.search(response.body) is not None
    )


def _exchange(endpoint: Endpoint, path: str, body: Json, cancel: CancelToken) -> _Response:
    # Only an asynchronous request can be dropped while it waits for a reply.
    async def until_cancelled() -> _Response:
        task = asyncio.ensure_future(_post(endpoint, path, body))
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
        for name in set(outgoing.headers) - set(_PLAIN_HEADERS):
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


async def _post(endpoint: Endpoint, path: str, body: Json) -> _Response:
    import openai

    try:
        async with _client(endpoint) as client, asyncio.timeout(endpoint.timeout):
            return _Response(200, await client.post(path, body=body, cast_to=str))
    except openai.APIStatusError as error:
        retry_after = error.response.headers.get("retry-after", "")
        return _Response(error.status_code, error.response.text, retry_after)
    except TimeoutError:
        raise _failure(endpoint, f"timed out: no reply in {endpoint.timeout:g} s") from None
    except openai.APIError as error:
        raise _failure(endpoint, "could not be reached", str(error.__cause__ or error)) from None


def _status_problem(response: _Response) -> str:
    status = response.status
    if status == 400 and "/v1/responses" in response.body:
        return f'needs api = "{RESPONSES_API}" in its settings (HTTP {status})'
    meanings = {
        401: "refused the key",
        403: "refused access",
        404: "has no such model or address",
        429: "is rate limiting",
        529: "is overloaded",
    }
    return f"{meanings.get(status, 'failed')} (HTTP {status})"


def _failure(endpoint: Endpoint, problem: str, detail: str = "") -> GrepglassError:
    unwrapped = detail.strip().removeprefix("[").removesuffix("]")  # Gemini sends a list.
    error = (json_object(unwrapped) or {}).get("error", detail)
    detail = str(error.get("message", error) if isinstance(error, dict) else error)
    if endpoint.key:
        detail = detail.replace(endpoint.key, "<key>")
    detail = " ".join(detail.split())[:_DETAIL_LENGTH]
    message = f"{endpoint.provider} at {endpoint.host} {problem}"
    return GrepglassError(ErrorKind.MODEL, f"{message}: {detail}" if detail else message)


def _encodable(request: Json) -> dict[str, Any]:
    """File names that are not UTF-8 hold lone surrogates, which cannot be sent."""
    return dict(json.loads(json.dumps(request, ensure_ascii=False).encode("utf-8", "replace")))
