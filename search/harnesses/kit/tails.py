"""For harnesses that decode a command's output as it comes, and keep its end."""

from grepglass.search.pipeline.cuts import Fitted, fit_lines
from grepglass.search.pipeline.tracked_text import TrackedText


def decoded(output: TrackedText) -> TrackedText:
    """JavaScript's `TextDecoder` drops a byte order mark at the very start."""
    if not output.plain.startswith("\ufeff"):
        return output
    first, *rest = output.pieces
    return TrackedText(first._replace(text=first.text.removeprefix("\ufeff")), *rest)


def last_lines(text: TrackedText, *, most: int | None, size: int | None) -> Fitted:
    """The last whole lines within both limits, in order; `size` is in bytes.

    `next` is the line above them or, of a line far over `size`, only its end.
    """
    end = text if size is None else text[-size - 1 :]
    fitted = fit_lines(reversed(end.split()), most=most, size=size)
    return fitted._replace(kept=fitted.kept[::-1])
