"""OpenClaw's budget of characters for any tool result, and the cut that enforces it."""

import re
from bisect import bisect_right

from grepglass.search.harnesses.kit.truncation import TextEnds
from grepglass.search.pipeline.cuts import Measure, plain_text
from grepglass.search.pipeline.tracked_text import Text, TrackedText

LARGEST_BUDGET = 64_000
MIDDLE = "\n\n⚠️ [... middle content omitted — showing head and tail ...]\n\n"

# A CJK character weighs this much more than its length. Rarer ones are taken to cost more tokens.
_SURCHARGES = {
    3: re.compile("[\xb7\u3000-\u319f\u4e00-\u9fa5\uac00-\ud7af\uff01-\uff60]"),
    7: re.compile("[\u02c7\u02c9-\u02cb\u02d9\u0305\u0323\ufe10-\ufe4f\uff61-\uffdc\uffe0-\uffe6]"),
    11: re.compile("[\u1100-\u11ff\u2e80-\u2fff\u31a0-\u4dff\u9fa6-\ua4ff\uf900-\ufaff]"),
    14: re.compile("[\U0001f200-\U0001f2ff\U00020000-\U0003347f]"),
}
_OUTCOME_AT_END = re.compile(
    r"\b(?:error|exception|failed|fatal|traceback|panic|stack trace|errno|exit code"
    r"|total|summary|result|complete|finished|done)\b|\}\s*\Z",
    re.ASCII | re.IGNORECASE,
)
_END_EXAMINED = 2000
_LONGEST_TAIL = 4000


def weight(text: Text) -> int:
    """A text's length as the budget counts it."""
    plain = plain_text(text)
    if plain.isascii():
        return len(plain)
    extras = (extra * len(kind.findall(plain)) for extra, kind in _SURCHARGES.items())
    return Measure.UTF16.of(plain) + sum(extras)


def head(text: TrackedText, budget: int) -> TrackedText:
    return text[: _fitting(text.plain, budget)]


def cut(text: TrackedText, budget: int) -> TrackedText:
    """Keep the start of a text that is over budget, and its end too if that reads as an outcome."""
    if weight(text) <= budget:
        return text
    room = budget - len(_notice(text, head(text, budget)))
    if _OUTCOME_AT_END.search(text.plain[-_END_EXAMINED:]):
        for_tail = min(int(room * 0.3), _LONGEST_TAIL)
        start = _lines_at_start(text, room - for_tail - len(MIDDLE))
        kept = TextEnds(start, _lines_at_end(text, for_tail)).around(MIDDLE)
    else:
        kept = _lines_at_start(text, room)
    while kept and weight(kept) > (room := budget - len(_notice(text, kept))):
        kept = head(kept, room)
    return kept + _notice(text, kept)


def _notice(whole: TrackedText, kept: TrackedText) -> str:
    lost = max(1, Measure.UTF16.of(whole) - Measure.UTF16.of(kept))
    return f"[... {lost} more characters truncated; rerun with narrower args if needed]"


def _lines_at_start(text: TrackedText, budget: int) -> TrackedText:
    """Keep the start, cut back to a whole line unless that would lose a fifth of it."""
    start = head(text, budget)
    newline = start.plain.rfind("\n")
    return start[:newline] if newline > len(start) * 0.8 else start


def _lines_at_end(text: TrackedText, budget: int) -> TrackedText:
    end = text[len(text) - _fitting(text.plain[::-1], budget) :]
    newline = end.plain.find("\n")
    return end[newline + 1 :] if newline < len(end) * 0.2 else end


def _fitting(plain: str, budget: int) -> int:
    lengths = range(1, min(len(plain), budget) + 1)
    return bisect_right(lengths, budget, key=lambda length: weight(plain[:length]))
