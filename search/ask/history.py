"""Keeps the messages of an investigation within the model's context."""

import math
from dataclasses import dataclass, replace

from grepglass.search.ask import prompts
from grepglass.search.ask.messages import ApiRequest, Json, MessageToModel, ModelTurn
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.default.bounded import MAX_REPLY_BYTES, cut_to_bytes

_BYTES_PER_TOKEN = 3.0
"""Code with line numbers takes more tokens than prose does, so this errs on the small side."""
_ANSWER_SHARE = 0.25
_MOST_ANSWER_TOKENS = 16_000
_SHARE_AFTER_OVERFLOW = 0.75
_SMALLEST_REPLY_BYTES = 1_500
_STUB_BYTES = 200
_SHORTENED = "\n[The rest was removed to fit your context. Call again if you need it.]"
_TOO_SMALL = (
    "the question and the tools do not fit in the model's context; "
    "give the model a larger one, and set the provider's context_tokens to it"
)


@dataclass(slots=True, eq=False)
class _Exchange:
    """A turn of the model and what it was told in return. They are dropped only together."""

    turn: ModelTurn | None
    replies: list[MessageToModel]


class MessageHistory:
    """The messages so far. The instructions and the question are never shortened or dropped.

    Servers such as Ollama drop the oldest messages in silence, so we have to make room first.
    """

    def __init__(
        self, instructions: str, question: str, tools: tuple[Json, ...], context_tokens: int | None
    ) -> None:
        self.listing = ""
        """The reply of `find` that comes with the question."""
        self.was_shortened = False
        self._instructions, self._question = instructions, question
        self._context_tokens = context_tokens
        self._bytes_per_token = _BYTES_PER_TOKEN
        self._largest_accepted = math.inf
        self._exchanges: list[_Exchange] = []
        self._sent_bytes = 0
        self._fixed_bytes = self._request(tools).size

    @property
    def room(self) -> float:
        """How many bytes the context has for the model's turns and the tools' replies."""
        return self._budget - self._fixed_bytes

    @property
    def reply_bytes(self) -> int:
        """The largest that a tool's reply may be, so that two of them fit."""
        return int(max(_SMALLEST_REPLY_BYTES, min(MAX_REPLY_BYTES, self.room / 2)))

    def add(self, turn: ModelTurn | None, *replies: MessageToModel) -> None:
        self._exchanges.append(_Exchange(turn, list(replies)))

    def fitted(self, tools: tuple[Json, ...]) -> ApiRequest:
        """Give the next request, after shortening whatever does not fit."""
        while (request := self._request(tools)).size > self._budget:
            if not self._shrink():
                raise GrepglassError(ErrorKind.LIMIT, _TOO_SMALL)
            self.was_shortened = True
        self._sent_bytes = request.size
        return request

    def learn_token_size(self, prompt_tokens: int) -> None:
        """Correct the estimate, if the server counted more tokens in the last request."""
        self._bytes_per_token = min(self._bytes_per_token, self._sent_bytes / prompt_tokens)

    def learn_overflow(self, context_tokens: int | None) -> None:
        """Lower the budget, since the server found the last request too long."""
        self._context_tokens = context_tokens or self._context_tokens
        if self._budget >= self._sent_bytes:
            self._largest_accepted = _SHARE_AFTER_OVERFLOW * self._sent_bytes

    @property
    def _budget(self) -> float:
        """The largest request, in bytes, that leaves the model room to reply."""
        if (tokens := self._context_tokens) is None:
            return self._largest_accepted
        for_answer = min(_ANSWER_SHARE * tokens, _MOST_ANSWER_TOKENS)
        return min(self._largest_accepted, (tokens - for_answer) * self._bytes_per_token)

    def _request(self, tools: tuple[Json, ...]) -> ApiRequest:
        messages: list[ModelTurn | MessageToModel] = [
            MessageToModel(prompts.first_message(self._question, self.listing))
        ]
        for exchange in self._exchanges:
            messages += [exchange.turn, *exchange.replies] if exchange.turn else exchange.replies
        return ApiRequest(self._instructions, tuple(messages), tools)

    def _shrink(self) -> bool:
        """Make the least costly cut that is left. Return False if there is none."""
        turns = [exchange for exchange in self._exchanges if exchange.turn]
        old, newest = turns[:-1], turns[-1:]
        return (
            self._shorten_listing()
            or any(_shorten_a_reply(exchange, _STUB_BYTES) for exchange in old)
            or self._drop_first_of(old)
            or any(map(_halve_longest_reply, newest))
            or self._drop_first_of(self._exchanges)
        )

    def _shorten_listing(self) -> bool:
        before, self.listing = self.listing, _shortened(self.listing, _STUB_BYTES)
        return self.listing != before

    def _drop_first_of(self, exchanges: list[_Exchange]) -> bool:
        if not exchanges:
            return False
        self._exchanges.remove(exchanges[0])
        return True


def _shorten_a_reply(exchange: _Exchange, size: int) -> bool:
    """Shorten the first of the exchange's replies that is over `size`, if one is."""
    for index, reply in enumerate(exchange.replies):
        if (text := _shortened(reply.text, size)) != reply.text:
            exchange.replies[index] = replace(reply, text=text)
            return True
    return False


def _halve_longest_reply(exchange: _Exchange) -> bool:
    longest = max(len(reply.text.encode("utf-8", "replace")) for reply in exchange.replies)
    return _shorten_a_reply(exchange, max(longest // 2, _STUB_BYTES))


def _shortened(text: str, size: int) -> str:
    """Keep the start of a reply. Its closing counts go too, since they no longer hold."""
    return cut_to_bytes(text, size, _SHORTENED)
