"""What a pane offers in place of an empty reply: calls that find something, or else the facts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from textual.content import Content
from textual.widget import Widget

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.model import Reply
from grepglass.search.words import counted
from grepglass.tui.commands import DETAILS, SHOW_COMPARE, WHY
from grepglass.tui.drawing import HIDDEN, KEY, MUTED, plain
from grepglass.tui.keys import key_label
from grepglass.tui.results.layout import NearMissEntry, SuggestedCall

if TYPE_CHECKING:
    from grepglass.search.explain import Reach

Facts = Mapping[str, Sequence[Content]]
"""The lines that stand beside each label."""

_LABEL_WIDTH = 15
_MOST_RULES = 3
_LONGEST_TEXT = 200
_NEXT_STEPS = (
    (WHY, "Ask why it missed a file or a line"),
    (SHOW_COMPARE, "See whether another agent finds it"),
    (DETAILS, "See the command that ran"),
)


class NothingFound(NamedTuple):
    suggestions: Sequence[NearMissEntry]
    facts: Facts
    """They fill the pane if it has nothing to list, and are empty otherwise."""


def nothing_found(engine: Engine, reply: Reply, cancel: CancelToken) -> NothingFound:
    """Find what a small change to the call would have found. This runs several searches."""
    from grepglass.search.explain import find_near_misses, reach_of

    engine = engine.assuming_unchanged()
    found = find_near_misses(engine, replace(reply, error=None), cancel)
    suggestions = [
        SuggestedCall(
            f"{counted(miss.count, reply.unit)} {miss.condition}",
            miss.call,
            next(iter(engine.results_of(miss.call, cancel)), None),
        )
        for miss in found.misses
        if miss.call
    ]
    if found:
        return NothingFound(suggestions, {})
    facts: Facts = {"Still nothing": [plain(", ".join(found.tried))] if found.tried else []}
    if not reply.error:
        reach, sent = reach_of(engine, reply.call, cancel), " ".join(reply.text.split())
        told = plain(sent or "(nothing)").truncate(_LONGEST_TEXT, ellipsis=True)
        facts = {**(_facts_of(reach, reply) if reach else {}), **facts, "It is told": [told]}
    return NothingFound((), facts)


def _facts_of(reach: "Reach", reply: Reply) -> Facts:
    kind = "text" if reach.is_literal else "a regex"
    case = "ignoring case" if reach.ignores_case else "matching case"
    where = "the whole tree" if reach.paths == ["."] else ", ".join(reach.paths)
    rules = reach.left_out.most_common(_MOST_RULES)
    if rest := reach.left_out.total() - sum(files for _, files in rules):
        rules.append(("by other rules", rest))
    left_out = [plain(counted(files, "file"), HIDDEN) + plain(f" {rule}") for rule, files in rules]
    if rules and reply.groups == () and reply.total_is_exact and not reply.skipped:
        left_out.append(plain("We searched those too, and they hold no result.", MUTED))
    return {
        "Searched for": [
            plain(reach.pattern[:_LONGEST_TEXT], "bold") + plain(f" as {kind}, {case}", MUTED)
        ],
        "Looked at": [plain(counted(reach.files, "file"), "bold") + plain(f" in {where}", MUTED)],
        "Left out": left_out,
    }


class EmptyReplyView(Widget):
    """Says what an empty search covered, what the agent is told, and which keys go further."""

    def __init__(self) -> None:
        super().__init__()
        self._facts: Facts = {}

    def show(self, facts: Facts) -> None:
        self._facts = facts
        self.refresh()

    def render(self) -> Content:
        steps = [
            plain(f"{key_label(self, command):<6}", KEY) + plain(words)
            for command, words in _NEXT_STEPS
        ]
        sections = {**self._facts, "Next": steps}
        blocks = [
            list(_labelled(label, lines, self.size.width))
            for label, lines in sections.items()
            if lines
        ]
        has_room = sum(map(len, blocks)) + len(blocks) <= self.size.height
        return Content("\n\n" if has_room else "\n").join(Content("\n").join(b) for b in blocks)


def _labelled(label: str, lines: Sequence[Content], width: int) -> Iterator[Content]:
    rows = (row for line in lines for row in line.wrap(max(_LABEL_WIDTH, width - _LABEL_WIDTH)))
    for number, row in enumerate(rows):
        yield plain(("" if number else label).ljust(_LABEL_WIDTH), MUTED) + row
