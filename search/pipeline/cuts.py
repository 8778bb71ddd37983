"""The steps that act on formatted text: clipping a line, and cutting a text down to size."""

import sys
from collections.abc import Iterable
from enum import Enum
from itertools import islice
from typing import NamedTuple

from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.tracked_text import Text, TrackedText, tracked


class Measure(Enum):
    """How a harness counts length. Each value is a codec and the bytes in one of its units."""

    CHARACTERS = ("utf-32-le", 4)
    UTF16 = ("utf-16-le", 2)
    """JavaScript's `length`."""
    BYTES = ("utf-8", 1)

    def of(self, text: Text) -> int:
        """The length of `text` in this measure."""
        plain = text if isinstance(text, str) else text.plain
        return len(plain) if plain.isascii() else len(self._encoded(plain)) // self.value[1]

    def head(self, text: Text, size: int) -> TrackedText:
        """The longest start of `text` within `size`, in whole characters."""
        whole, size = tracked(text), max(0, size)
        return whole[: self._characters_within(whole.plain[:size], size)]

    def tail(self, text: Text, size: int) -> TrackedText:
        """The longest end of `text` within `size`, in whole characters."""
        whole, size = tracked(text), max(0, size)
        backwards = whole.plain[: -size - 1 : -1]
        return whole[len(whole) - self._characters_within(backwards, size) :]

    def clip(self, text: Text, size: int | None, mark: str = "") -> TrackedText:
        """Cut a text that is over `size` down to it, and add `mark`."""
        if size is None or self.of(text) <= size:
            return tracked(text)
        return self.head(text, size) + mark

    def _characters_within(self, plain: str, size: int) -> int:
        codec, unit = self.value
        return len(self._encoded(plain)[: size * unit].decode(codec, "ignore"))

    def _encoded(self, plain: str) -> bytes:
        return plain.encode(self.value[0], "replace")


class Fitted(NamedTuple):
    """The lines that `fit_lines` kept, and why it stopped."""

    kept: list[TrackedText]
    next: TrackedText | None
    """The first line that was left out; None if all fitted."""
    by_size: bool
    """Whether the size stopped it, rather than the number of lines."""
    size: int


def fit_lines(
    lines: Iterable[Text],
    *,
    most: int | None = None,
    size: int | None = None,
    measure: Measure = Measure.BYTES,
    gap: int = 1,
) -> Fitted:
    """Keep whole lines while both limits hold; `gap` is the cost between two lines.

    No more of `lines` is read than that takes. For a tail, pass them reversed.
    """
    kept: list[TrackedText] = []
    used = 0
    for line in map(tracked, lines):
        if most is not None and len(kept) >= most:
            return Fitted(kept, line, False, used)
        cost = measure.of(line) + (gap if kept else 0)
        if size is not None and used + cost > size:
            return Fitted(kept, line, True, used)
        kept.append(line)
        used += cost
    return Fitted(kept, None, False, used)


def skip_lines(lines: Iterable[Text], count: int) -> Iterable[Text]:
    """Skip `count` lines of output, context and headings included, and record them as `offset`."""
    rest = iter(lines)
    record_dropped(islice(rest, min(max(0, count), sys.maxsize)), Cause.OFFSET)
    return rest


def record_dropped(texts: Iterable[Text], cause: Cause, rule: Rule | None = None) -> None:
    """Record in the ledger why these texts were left out. Unrecorded results count as `cap`."""
    hits = [hit for text in texts for hit in tracked(text).hits() if not hit.context]
    for source in dict.fromkeys(hit.source for hit in hits):
        source.drop(cause, rule, [hit.slice for hit in hits if hit.source is source])


def plain_text(text: Text) -> str:
    return text if isinstance(text, str) else text.plain
