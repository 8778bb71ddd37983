"""The cut of a long text: its middle is swapped for a notice, mid-line."""

from grepglass.search.pipeline.tracked_text import TrackedText

CLIP_MARK = "<response clipped>"

_CLIPPED = (
    CLIP_MARK + "<NOTE>Due to the max output limit, only part of {} has been shown to you.{}</NOTE>"
)
CLIPPED_RESPONSE = _CLIPPED.format("the full response", "")
CLIPPED_FILE = _CLIPPED.format(
    "this file",
    " You should retry this tool after you have searched inside the file with `grep -n` in order"
    " to find the line numbers of what you are looking for.",
)
CLIPPED_FOLDER = _CLIPPED.format(
    "this directory", " You should use `ls -la` instead to view large directories incrementally."
)


def cut_middle(text: TrackedText, size: int | None, notice: str) -> TrackedText:
    """The notice counts towards `size`. A text that fits is given back itself."""
    if size is None or len(text) <= size:
        return text
    room = max(size - len(notice), 0)
    return text[: (room + 1) // 2] + notice + text[len(text) - room // 2 :]
