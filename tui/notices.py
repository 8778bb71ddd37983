"""What a search pane says when it has no rows to show."""

from collections.abc import Sequence
from dataclasses import replace

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Reply
from grepglass.tui.drawing import BAD, MUTED, plain, prose
from grepglass.tui.results.listing import Offer

_LONGEST_MESSAGE = 1500
_HEADLINES = {
    ErrorKind.BAD_PATTERN: "The pattern cannot be read",
    ErrorKind.BAD_ARGUMENT: "An argument was refused",
    ErrorKind.MISSING: "That is not there",
    ErrorKind.OUTSIDE_ROOTS: "That is outside the roots",
    ErrorKind.NOT_REPLAYED: "Not replayed",
}


def welcome(introduction: str, examples: Sequence[tuple[str, str]]) -> Content:
    width = max(len(example) for example, _ in examples) + 3
    lines = [plain(f"  {typed:<{width}}", "$primary") + plain(w, MUTED) for typed, w in examples]
    return Content("\n").join([plain(introduction), Content(), *lines])


def failure(headline: str, message: str) -> Content:
    words = message[:_LONGEST_MESSAGE] + "…" * (len(message) > _LONGEST_MESSAGE)
    return Content.assemble(plain(f"✗ {headline}", BAD), "\n\n", prose(words.strip("\n")), "\n")


def about(reply: Reply) -> Content:
    """Empty if the rows speak for themselves."""
    if reply.error:
        return failure(_HEADLINES.get(reply.error.kind, "The call failed"), reply.error.message)
    if reply.rows or reply.counting:
        return Content()
    return plain("The agent gets no results.", "bold") + "\n"


def nothing_found(engine: Engine, reply: Reply, cancel: CancelToken) -> tuple[Content, list[Offer]]:
    """What a small change would have found. It searches several times."""
    from grepglass.search.explain import find_near_misses

    found = find_near_misses(engine, replace(reply, error=None), cancel)
    offers = [Offer(str(miss), miss.call) for miss in found.misses if miss.call]
    summary = plain(f"{found.sentence}.") + "\n" if found and not reply.error else ""
    return about(reply) + summary, offers
