"""What the main agent's input was made of at each request."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from grepglass.search.sessions.context.costs import ContextUse, ModelRequest
from grepglass.search.sessions.context.entries import Filler
from grepglass.search.sessions.context.stays import Windows


class LayeredRequest(NamedTuple):
    request: ModelRequest
    layers: Mapping[Filler, int]
    """In the order of `Filler`. They add up to the request's tokens."""


def layered_requests(windows: Windows, context: ContextUse) -> list[LayeredRequest]:
    changes: dict[int | None, Counter[Filler]] = {}
    for stay in windows.by_agent[None].stays:
        tokens, filler = context.cost_of_stay(stay).tokens, stay.entry.filler
        for first, stop in stay.request_spans:
            changes.setdefault(first, Counter())[filler] += tokens
            changes.setdefault(stop, Counter())[filler] -= tokens
    at_start = sum(part.tokens for part in context.parts(1) if part.filler is Filler.START)
    held, layered = Counter({Filler.START: at_start}), []
    for index, request in enumerate(context.requests):
        held.update(changes.get(index, {}))
        # The texts' tokens are partly estimates, and the request's own size is the better figure.
        scale = min(1, request.tokens / max(1, held.total()))
        layers = {filler: int(held[filler] * scale) for filler in Filler}
        layers[Filler.UNLOGGED] = request.tokens - sum(layers.values())
        layered.append(LayeredRequest(request, layers))
    return layered
