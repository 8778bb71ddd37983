"""What OpenHands puts around a tool's output on the way to the model."""

import hashlib

ERROR_HEADER = "[An error occurred during execution.]\n"
TERMINAL_LIMIT = 30_000
NO_EXIT_CODE = -1

_CLIPPED = (
    "<response clipped><NOTE>Due to the max output limit, only part of the full response has been"
    " shown to you.{}</NOTE>"
)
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


def cut_terminal_text(text: str, saved_to: str = "") -> str:
    """Swap the middle of an overlong text for a notice. Naming a file shortens only the tail."""
    if len(text) <= TERMINAL_LIMIT:
        return text
    notice = _CLIPPED.format("")
    head = text[: (TERMINAL_LIMIT - len(notice) + 1) // 2]
    if saved_to:
        notice = _CLIPPED.format(_SAVED.format(saved_to, len(head.splitlines()) + 1))
    room = max(TERMINAL_LIMIT - len(head) - len(notice), 0)
    return head + notice + text[len(text) - room :]
