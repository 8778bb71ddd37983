"""How large an agent's context was, what filled it, and what each text cost.

A text costs its tokens again at every request that it stays for. That product is called `carried`.
"""

import math
import statistics
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.entries import Entry, Filler
from grepglass.search.sessions.context.stays import Stay, Step, Window, Windows

_CREDIBLE_RATES = (1.3, 6.0)
"""Growth at another rate of bytes a token came from something else, such as an image."""
_TELLING_SIZE = 2000
"""In a smaller step, the framing of the messages distorts the rate."""
_NEARLY_ALL = 0.9


class Cost(NamedTuple):
    tokens: int
    carried: int
    is_estimate: bool


class ModelRequest(NamedTuple):
    """One request of the main agent."""

    before_call: int
    tokens: int
    """The size of its input."""
    is_estimate: bool


@dataclass(frozen=True, slots=True)
class Part:
    """A call with its reply, a message, an attachment, or what was there at the start."""

    filler: Filler
    entry: Entry | None
    entered: int
    """It is there before this call."""
    tokens: int
    carried: int


class _Growth(NamedTuple):
    """The texts that a model was sent between two requests, and the tokens that they added."""

    entries: Sequence[Entry]
    size: int
    tokens: int


class ContextUse:
    """What the main agent's context held, and what that cost.

    Only `cost_of`, `cost_of_stay` and the sizes of later requests also cover subagents.
    """

    def __init__(self, windows: Windows, usual_rate: float) -> None:
        """`usual_rate` is the bytes a token to assume where the log does not tell."""
        self._windows, self._usual_rate = windows, usual_rate
        self._main = windows.by_agent[None]
        self.compactions: Sequence[int] = self._main.compactions
        """The call that follows each compaction."""

    @property
    def peak(self) -> int | None:
        """The largest input that the log states."""
        return max((s.usage.input_tokens for s in self._main.steps if s.usage), default=None)

    @cached_property
    def requests(self) -> Sequence[ModelRequest]:
        return self._requests_of(self._main)

    def inputs_after(self, call: int) -> list[int]:
        """The size of each request that any agent made after that call."""
        requests = chain.from_iterable(map(self._requests_of, self._windows.by_agent.values()))
        return [request.tokens for request in requests if request.before_call > call]

    @cached_property
    def bytes_per_token(self) -> float:
        """The session's own rate, or the usual one of its harness if the log does not show it."""
        rates = [each.size / each.tokens for each in self._growths if each.size >= _TELLING_SIZE]
        return statistics.median(rates) if rates else self._usual_rate

    def cost_of(self, call: AuditedCall) -> Cost:
        """The cost of a call's reply."""
        return self.cost_of_stay(self._replies[call.number])

    def cost_of_stay(self, stay: Stay, before: int | None = None) -> Cost:
        """With `before`, only the requests until that call count."""
        entry = stay.entry
        tokens, is_estimate = self._settled.get(entry) or (self._estimate(entry), True)
        made = range(self._requests_until(before, entry.subagent))
        requests = sum(len(made[first:stop]) for first, stop in stay.request_spans)
        return Cost(tokens, tokens * requests, is_estimate)

    def request_after(self, call: AuditedCall) -> int:
        """The input of the request that brought a call's reply to the model. It may be 0."""
        stay = self._replies[call.number]
        requests = self._requests_of(self._windows.by_agent[stay.entry.subagent])
        return requests[stay.first_request].tokens if stay.first_request < len(requests) else 0

    def parts(self, before: int | None = None) -> list[Part]:
        """All that had entered the context by then, costliest first."""
        at_start = self._tokens_at_start
        carried = at_start * self._requests_until(before, None)
        parts: dict[int, Part] = {0: Part(Filler.START, None, 1, at_start, carried)}
        for stay in self._stays_until(before):
            tokens, carried, _ = self.cost_of_stay(stay, before)
            if arguments := parts.get(key := id(stay.entry.source)):
                tokens, carried = tokens + arguments.tokens, carried + arguments.carried
            parts[key] = Part(stay.entry.filler, stay.entry, stay.entered, tokens, carried)
        return sorted(
            (p for p in parts.values() if p.tokens), key=lambda p: (-p.carried, -p.tokens)
        )

    def carried_by_filler(self, before: int | None = None) -> Mapping[Filler, int]:
        """What filled all the requests until then, largest first."""
        carried: Counter[Filler] = Counter()
        for part in self.parts(before):
            carried[part.filler] += part.carried
        sent = sum(r.tokens for r in self.requests[: self._requests_until(before, None)])
        carried[Filler.UNLOGGED] = sent - carried.total()
        return dict((+carried).most_common())

    def _stays_until(self, before: int | None) -> Iterator[Stay]:
        return (stay for stay in self._main.stays if before is None or stay.entered <= before)

    def _requests_until(self, before: int | None, agent: str | None) -> int:
        steps = self._windows.by_agent[agent].steps
        if before is None:
            return len(steps)
        return bisect_right(steps, before, key=lambda step: step.before_call)

    @cached_property
    def _tokens_at_start(self) -> int:
        """The system prompt, the tools, and all else in the first request that is not logged."""
        steps = self._main.steps
        if not (steps and steps[0].usage):
            return 0
        logged = sum(self._estimate(stay.entry) for stay in steps[0].added)
        # The first request of a resumed session holds a history that a compaction then removes.
        smallest = min(step.usage.input_tokens for step in steps if step.usage)
        return max(min(steps[0].usage.input_tokens - logged, smallest), 0)

    def _requests_of(self, window: Window) -> Sequence[ModelRequest]:
        if window.steps and window.steps[0].usage:
            usages = ((step.before_call, step.usage) for step in window.steps if step.usage)
            return [ModelRequest(call, usage.input_tokens, False) for call, usage in usages]
        changes: Counter[int | None] = Counter()
        for stay in window.stays:
            for first, stop in stay.request_spans:
                changes[first] += self._estimate(stay.entry)
                changes[stop] -= self._estimate(stay.entry)
        requests, size = [], 0
        for index, step in enumerate(window.steps):
            size += changes[index]
            requests.append(ModelRequest(step.before_call, size, True))
        return requests

    def _estimate(self, entry: Entry) -> int:
        return math.ceil(entry.size / self.bytes_per_token)

    @cached_property
    def _replies(self) -> Mapping[int, Stay]:
        received = (stay for stay in self._windows.stays if not stay.entry.is_own)
        return {call.number: stay for stay in received if (call := stay.entry.call)}

    @cached_property
    def _settled(self) -> Mapping[Entry, tuple[int, bool]]:
        """Each text's tokens by the logged growth of the input, and whether that is an estimate.

        Texts that arrived together share the growth by their size.
        """
        return {
            entry: (math.ceil(tokens * entry.size / size), entry.size < size * _NEARLY_ALL)
            for entries, size, tokens in self._growths
            for entry in entries
        }

    @cached_property
    def _growths(self) -> Sequence[_Growth]:
        steps = (pair for w in self._windows.by_agent.values() for pair in pairwise(w.steps))
        return [growth for earlier, later in steps if (growth := self._growth(earlier, later))]

    def _growth(self, earlier: Step, later: Step) -> _Growth | None:
        """The tokens that replies added between two requests, or None if the log cannot tell.

        The input also grew by the model's own answer, which is subtracted.
        """
        if not (earlier.usage and later.usage) or later.follows_a_loss:
            return None
        entries = [stay.entry for stay in later.added]
        written = sum(entry.size for entry in entries if entry.is_own) / self._usual_rate
        # Some harnesses log the output's count before the answer is complete.
        answer = max(earlier.usage.output_tokens or 0, round(written))
        tokens = later.usage.input_tokens - earlier.usage.input_tokens - answer
        received = [entry for entry in entries if not entry.is_own]
        size, (lowest, highest) = sum(entry.size for entry in received), _CREDIBLE_RATES
        is_credible = tokens > 0 and lowest <= size / tokens <= highest
        return _Growth(received, size, tokens) if is_credible else None
