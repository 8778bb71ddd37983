"""What OpenHands puts around a tool's output on the way to the model."""

import hashlib

from grepglass.search.harnesses.kit.truncation import keep_ends
from grepglass.search.harnesses.openhands.cut import CLIPPED, CLIPPED_RESPONSE
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.tracked_text import Text, TrackedText

ERROR_HEADER = "[An error occurred during execution.]\n"
TERMINAL_LIMIT = 30_000
NO_EXIT_CODE = -1

_SAVED = (
    " The complete output has been saved to {} - you can use other tools to view the full content"
    " (truncated part starts around line {})."
)


def terminal_footer(folder: str, python: str, exit_code: int) -> str:
    lines = (
        f"\n[Current working directory: {folder}]" if folder else "",
        f"\n[Python interpreter: {python}]" if python else "",
        f"\n[Command finished with exit code {exit_code}]" if exit_code != NO_EXIT_CODE else "",
    )
    return "".join(lines)


def spill_name(text: str) -> str:
    """The name of the file that a terminal's overlong text is saved in."""
    return f"terminal_output_{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}.txt"


def cut_terminal_text(text: Text, saved_to: str = "") -> TrackedText:
    """Swap the middle of an overlong text for a notice. Naming a file shortens only the tail."""
    whole = TrackedText(text)
    if len(whole) <= TERMINAL_LIMIT:
        return whole
    notice = CLIPPED_RESPONSE
    head = (TERMINAL_LIMIT - len(notice) + 1) // 2
    if saved_to:
        first_line_cut = len(whole.plain[:head].splitlines()) + 1
        notice = CLIPPED.format("the full response", _SAVED.format(saved_to, first_line_cut))
    tail = TERMINAL_LIMIT - head - len(notice)
    return keep_ends(whole, head, tail, Measure.CHARACTERS).around(notice)
