"""The cut of a long text: its middle is swapped for a notice, mid-line."""

from grepglass.search.harnesses.kit.truncation import keep_halves
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.tracked_text import TrackedText

CLIP_MARK = "<response clipped>"

CLIPPED = (
    CLIP_MARK + "<NOTE>Due to the max output limit, only part of {} has been shown to you.{}</NOTE>"
)
CLIPPED_RESPONSE = CLIPPED.format("the full response", "")
CLIPPED_FILE = CLIPPED.format(
    "this file",
    " You should retry this tool after you have searched inside the file with `grep -n` in order"
    " to find the line numbers of what you are looking for.",
)
CLIPPED_FOLDER = CLIPPED.format(
    "this directory", " You should use `ls -la` instead to view large directories incrementally."
)


def cut_middle(text: TrackedText, size: int | None, notice: str) -> TrackedText:
    """Cut a text to `size`, notice included. A text that fits is returned as the same object."""
    if size is None or len(text) <= size:
        return text
    room = max(size - len(notice), 0)
    return keep_halves(text, room, Measure.CHARACTERS).around(notice)
