"""The harness's own cut: a long reply is saved, and the model gets its two ends."""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace

from grepglass.search.harnesses.kit.truncation import TextEnds
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.tool import Answer
from grepglass.search.pipeline.tracked_text import TrackedText, joined

OPENING = "Tool output was too large and has been truncated.\n"
LEAD_IN = "Truncated part of the output:\n"
SEPARATOR = "\n\n---\n... [CONTENT TRUNCATED] ...\n---\n\n"
ELLIPSIS = "..."

_PREAMBLE = (
    OPENING + "The full output has been saved to: {}\n"
    "To read the complete output, use the read_file tool with the absolute file path above.\n"
    "The truncated output below shows the beginning and end of the content. The marker"
    " '... [CONTENT TRUNCATED] ...' indicates where content was removed.\n\n" + LEAD_IN
)
_HEAD_SHARE = 5
_LEAST_OF_A_LINE = 10


def cut_to_ends(answer: Answer, context: Context, *, over: int | None, room: int) -> Answer:
    """Save a reply that is longer than `over`, and keep whole lines from each end within `room`."""
    text = TrackedText(answer.text)
    if over is None or Measure.UTF16.of(text) <= over:
        return answer
    lines, room = text.split(), room - len(SEPARATOR)
    head_lines = max(len(lines) // _HEAD_SHARE, 1)
    head, used = _fill(
        lines[:head_lines],
        room // _HEAD_SHARE,
        lambda line, n: Measure.UTF16.head(line, n) + ELLIPSIS,
    )
    tail, _ = _fill(
        reversed(lines[head_lines:]),
        room - used,
        lambda line, n: ELLIPSIS + Measure.UTF16.tail(line, n),
    )
    ends = TextEnds(joined(head), joined(reversed(tail))).around(SEPARATOR)
    name = f"{context.call.tool}_{secrets.token_hex(6)}.output"
    if Measure.UTF16.of(ends) + len(_PREAMBLE) + _usual_path_length(name) >= Measure.UTF16.of(text):
        return answer
    preamble = _PREAMBLE.format(context.spill(text, name))
    return replace(answer, text=preamble + ends, says_capped=True)


def start_of_line(line: TrackedText, room: int, *, mark: str) -> TrackedText:
    """What a tool keeps of the line that overflows its own limit."""
    return Measure.UTF16.head(line, max(room, _LEAST_OF_A_LINE)) + mark


def _fill(
    lines: Iterable[TrackedText], room: int, shorten: Callable[[TrackedText, int], TrackedText]
) -> tuple[list[TrackedText], int]:
    """Each line costs its newline too. The first that overflows takes the room that is left."""
    fitted = fit_lines(lines, size=room - 1, measure=Measure.UTF16)
    used = fitted.size + 1 if fitted.kept else 0
    if fitted.next is None or used >= room:
        return fitted.kept, used
    return [*fitted.kept, shorten(fitted.next, room - used - len(ELLIPSIS))], room


def _usual_path_length(name: str) -> int:
    """The real file lies in a folder that is named by a SHA-256, under the user's home."""
    return len(f"/home/user/.qwen/tmp/{'0' * 64}/{name}")
