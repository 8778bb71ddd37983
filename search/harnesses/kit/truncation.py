"""The ways in which harnesses shorten a long text: to its two ends, or to its last lines."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from grepglass.search.pipeline.cuts import Fitted, Measure, fit_lines
from grepglass.search.pipeline.tracked_text import Text, TrackedText


class TextEnds(NamedTuple):
    """What is left of a text whose middle was cut."""

    head: TrackedText
    tail: TrackedText

    def around(self, mark: str) -> TrackedText:
        """The two ends, with the harness's mark of the cut between them."""
        return TrackedText(self.head, mark, self.tail)


def keep_ends(text: Text, head: int, tail: int, measure: Measure) -> TextEnds:
    """Keep so much of each end, in whole characters, wherever in a line that falls."""
    return TextEnds(measure.head(text, head), measure.tail(text, tail))


def keep_halves(text: Text, size: int, measure: Measure) -> TextEnds:
    """Share `size` between the two ends. The head gets the odd unit."""
    return keep_ends(text, size - size // 2, size // 2, measure)


def last_lines(text: TrackedText, *, most: int | None, size: int | None) -> Fitted:
    """Keep the last whole lines that are within `most` lines and `size` bytes.

    The result's `next` is the line above them or, if that line is far over `size`, its end.
    """
    end = text if size is None else text[-size - 1 :]
    fitted = fit_lines(reversed(end.split()), most=most, size=size)
    return fitted._replace(kept=fitted.kept[::-1])


def fill_with_lines(
    lines: Iterable[Text], size: int | None, shorten: Callable[[TrackedText, int], TrackedText]
) -> Fitted:
    """Keep whole lines within `size` UTF-16 units, and then a part of the first that overflows.

    `shorten` makes that part, given the line and the room that is left.
    """
    fitted = fit_lines(lines, size=size, measure=Measure.UTF16)
    if size is None or fitted.next is None:
        return fitted
    newline = 1 if fitted.kept else 0
    return fitted._replace(kept=[*fitted.kept, shorten(fitted.next, size - fitted.size - newline)])


def without_bom(output: TrackedText) -> TrackedText:
    """Drop a byte order mark at the very start, as JavaScript's `TextDecoder` does."""
    if not output.plain.startswith("\ufeff"):
        return output
    (text, hit, is_match), *rest = output.pieces
    return TrackedText((text.removeprefix("\ufeff"), hit, is_match), *rest)
