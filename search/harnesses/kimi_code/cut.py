"""Kimi Code's limit on any result but a read's: long lines are cut, or else the middle."""

import secrets

from grepglass.search.harnesses.kit.truncation import keep_ends
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.tracked_text import TrackedText, joined

OUTPUT_LIMIT = 50_000
LINE_MARK = "[...truncated]"
POINTER = "[Per-line truncation occurred; the complete output was saved to a file."

_LINE, _HEAD, _TAIL = 2000, 4096, 1024
_NEXT_STEP = (
    "next_step: Use Read with output_path to page through the saved output, or Grep to search it."
)


def save_and_shorten(
    text: TrackedText, context: Context, log: tuple[TrackedText, str] | None = None
) -> TrackedText | None:
    """Save a text that is too large, and return what the model gets. Return None if it fits.

    A command's `log` is its bare output and a name for it. That is saved in place of the text.
    """
    limit, tool = context.behaviour.output_limit, context.call.tool
    if limit is None or (size := Measure.UTF16.of(text)) <= limit:
        return None
    saved, name = log or (text, f"tool-results/{tool}-{secrets.token_hex(8)}.txt")
    path = context.spill(saved, name)
    pointer = f"output_path: {path}\n{_NEXT_STEP}"
    if (shortened := _with_short_lines(text, limit)) is not None:
        return shortened.removesuffix("\n") + f"\n{POINTER}\n{pointer}]"
    first, last = min(_HEAD, limit * 4 // 5), size - min(_TAIL, limit // 5)
    sizes = f"output_size_chars: {Measure.UTF16.of(saved)}\n"
    if len(saved) == len(text):
        sizes += f"output_size_bytes: {Measure.BYTES.of(text)}\n"
    return TrackedText(
        f"Tool output exceeded {limit} characters; the full output was saved to a file.\n"
        f"tool_name: {tool}\ntool_call_id: call_0000\n{sizes}{pointer}\n\n"
        f"[preview: chars [0, {first})]\n",
        keep_ends(text, first, size - last, Measure.UTF16).around(
            f"\n\n[elided: chars [{first}, {last})]\n\n[preview: chars [{last}, {size})]\n"
        ),
    )


def _with_short_lines(text: TrackedText, limit: int) -> TrackedText | None:
    # Most large outputs have no long line, and are not worth splitting.
    if sum(min(len(line) + 1, _LINE) for line in text.plain.split("\n")) > limit + 1:
        return None
    *ended, last = text.split()
    lines = [*(_short(line, _LINE - 1) for line in ended), _short(last, _LINE)]
    fitted = fit_lines(lines, size=limit, measure=Measure.UTF16)
    return joined(fitted.kept) if fitted.next is None else None


def _short(line: TrackedText, width: int) -> TrackedText:
    return (
        line
        if Measure.UTF16.of(line) <= width
        else Measure.UTF16.head(line, width - len(LINE_MARK)) + LINE_MARK
    )
