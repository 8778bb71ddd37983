"""What a search pane says when it has no rows to show."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from textual.content import Content
from textual.dom import DOMNode

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Reply
from grepglass.tui.commands import DETAILS, PICK_PROFILE, WHY
from grepglass.tui.drawing import BAD, BRAND, KEY, MUTED, WARN, multiline, plain, rule
from grepglass.tui.keys import key_label
from grepglass.tui.results.layout import NearMissEntry, SuggestedCall

_LONGEST_MESSAGE = 1500
_TEXT_WIDTH, _TEXT_LINES = 60, 4
_NEXT_STEPS = (
    (WHY, "ask why it missed a file or a line"),
    (PICK_PROFILE, "search with another agent's tools"),
    (DETAILS, "see what ran"),
)
_HEADLINES = {
    ErrorKind.BAD_PATTERN: "The pattern cannot be read",
    ErrorKind.BAD_ARGUMENT: "An argument was refused",
    ErrorKind.MISSING: "The path does not exist",
    ErrorKind.OUTSIDE_ROOTS: "The path is outside the roots",
    ErrorKind.NOT_REPLAYED: "This command line cannot be replayed",
}


THE_LINE = Content("\n").join(
    (
        plain("Above the line is what the agent gets.", "bold"),
        rule("the agent sees nothing below", 46),
        plain("Below it is what the agent misses, and why.", MUTED),
    )
)


class NothingFound(NamedTuple):
    """What a pane says of an empty reply, and what it offers in its place."""

    notice: Content
    suggestions: Sequence[NearMissEntry]


def welcome(introduction: Content | str, examples: Sequence[tuple[str, str]]) -> Content:
    """Introduce a pane, with examples of what to type."""
    width = max(len(example) for example, _ in examples) + 3
    lines = [
        plain(f"{typed:<{width}}", BRAND) + plain(meaning, MUTED) for typed, meaning in examples
    ]
    heading = plain(introduction, "bold") if isinstance(introduction, str) else introduction
    return Content("\n").join([heading, Content(), *lines])


def failure(headline: str, message: str) -> Content:
    if len(message) > _LONGEST_MESSAGE:
        message = message[:_LONGEST_MESSAGE] + "…"
    body = multiline(message.strip("\n"))
    return Content.assemble(plain(f"✗ {headline}", BAD), "\n\n", body, "\n")


def for_reply(reply: Reply) -> Content:
    """Explain a reply that failed, is empty or is weak. Any other needs no notice."""
    if reply.error:
        return failure(_HEADLINES.get(reply.error.kind, "The call failed"), reply.error.message)
    if reply.rows and reply.ranking and reply.ranking.is_weak:
        return plain("! Even the best match is weak. These files may hold no answer.", WARN) + "\n"
    if reply.rows or reply.counting:
        return Content()
    return plain("The agent gets no results.", "bold") + "\n"


def next_steps(pane: DOMNode, sent: str) -> Content:
    """Fill a pane that has nothing to list with the agent's text, and with the keys to try."""
    lines = textwrap.wrap(sent or "(nothing)", _TEXT_WIDTH, max_lines=_TEXT_LINES, placeholder="…")
    keys = (
        plain(f"{key_label(pane, command):<6}", KEY) + plain(words, MUTED)
        for command, words in _NEXT_STEPS
    )
    heading = plain("The agent is told", "bold")
    return Content("\n").join([heading, *map(plain, lines), Content(), *keys])


def nothing_found(engine: Engine, reply: Reply, cancel: CancelToken) -> NothingFound:
    """Find what a small change to the call would have found. This runs several searches."""
    from grepglass.search.explain import find_near_misses

    found = find_near_misses(engine, replace(reply, error=None), cancel)
    suggestions = [
        SuggestedCall(str(miss), miss.call, next(iter(engine.results_of(miss.call, cancel)), None))
        for miss in found.misses
        if miss.call
    ]
    summary = plain(f"{found.sentence}.") + "\n" if found and not reply.error else ""
    return NothingFound(for_reply(reply) + summary, suggestions)
