"""Claude Code's words for failures, and for output that it saves instead of sending."""

import json
import re
import secrets

from grepglass.search.harnesses.kit.arguments import is_file_tool
from grepglass.search.harnesses.kit.ripgrep import failure_of
from grepglass.search.harnesses.kit.wording import type_name
from grepglass.search.model import Call
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import ArgumentError, ArgumentProblem
from grepglass.search.pipeline.searches import AreaSearch
from grepglass.search.pipeline.tool import Refusal
from grepglass.search.pipeline.tracked_text import TrackedText

REJECTED = "Search failed — ripgrep rejected the pattern, glob, or file type without searching:\n"
SAVED = "<persisted-output>\n"

_PREVIEW = 2000
_ADVICE = {
    "Consider enabling PCRE2": (
        "PCRE2 cannot be turned on here: write the pattern without backreferences and look-around."
    ),
    "Consider enabling multiline": "Set multiline: true to match across lines.",
}
_INSTEAD = {"Grep": "search file contents with `grep`", "Glob": "find files with `find`"}


def tool_error(message: str) -> str:
    return f"<tool_use_error>{message}</tool_use_error>"


def raise_if_rejected(source: AreaSearch) -> None:
    """Report a bad pattern, glob or type. The harness says nothing of an unreadable file."""
    if source.failure and (failed := failure_of(source)):
        kind, stderr = failed
        for ripgrep_advice, own_advice in _ADVICE.items():
            stderr = re.sub(f"(?ms)^{ripgrep_advice}.*", own_advice, stderr)
        raise Refusal(kind, REJECTED + stderr.strip())


def size_name(size: int) -> str:
    amount, unit = size / 1024, "KB"
    for larger in ("MB", "GB"):
        if amount >= 1024:
            amount, unit = amount / 1024, larger
    return f"{amount:.1f}".removesuffix(".0") + unit


def save_and_preview(
    text: TrackedText, size: int, context: Context, kept: int | None = None
) -> TrackedText:
    """Save a text that is too large, and return the preview that the model gets instead.

    `kept` is how much of the text's start the harness has in memory, if not all of it.
    """
    path = context.spill(text, f"tool-results/{secrets.token_hex(5)}.txt")
    text = Measure.UTF16.clip(text, kept)
    preview = Measure.UTF16.head(text, _PREVIEW)
    if len(text) > _PREVIEW and (newline := preview.plain.rfind("\n")) > _PREVIEW // 2:
        preview = preview[:newline]
    notice = f"Output too large ({size_name(size)}). Full output saved to: {path}"
    more = "...\n" if len(text) > _PREVIEW else ""
    return f"{SAVED}{notice}\n\nPreview (first 2KB):\n" + preview + f"\n{more}</persisted-output>"


def unknown_tool(call: Call) -> str | None:
    if not is_file_tool(call.tool):
        return None
    message = f"Error: No such tool available: {call.tool}"
    if instead := _INSTEAD.get(call.tool):
        message += (
            f". {call.tool} is not available in this session — {instead} via the Bash tool instead."
        )
    return tool_error(message)


def bad_argument(error: ArgumentError, call: Call) -> str | None:
    name = error.param.name
    if error.problem is ArgumentProblem.TOO_SMALL and error.param.minimum == 0:
        if name not in ("head_limit", "offset"):
            flag, why = name.replace("context", "-C"), "invalid digit found in string"
            return f"{REJECTED}rg: error parsing flag {flag}: value is not a valid number: {why}"
        hint = " Pass 0 for unlimited." if name == "head_limit" else ""
        return tool_error(f"{name} must be a whole number of 0 or more, got {error.value}.{hint}")
    if error.problem is ArgumentProblem.CHOICE:
        return tool_error(f"InputValidationError: {_bad_choice(name, error.param.choices)}")
    wanted, given = type_name(error.param.type), type_name(type(error.value))
    issue = {
        ArgumentProblem.MISSING: f"The required parameter `{name}` is missing",
        ArgumentProblem.UNKNOWN: f"An unexpected parameter `{name}` was provided",
        ArgumentProblem.TYPE: (
            f"The parameter `{name}` type is expected as `{wanted}` but provided as `{given}`"
        ),
    }.get(error.problem)
    opening = f"InputValidationError: {call.tool} failed due to the following issue:\n"
    return tool_error(opening + issue) if issue else None


def _bad_choice(name: str, choices: tuple[str, ...]) -> str:
    message = "Invalid option: expected one of " + "|".join(map(json.dumps, choices))
    issue = {"code": "invalid_value", "values": choices, "path": [name], "message": message}
    return json.dumps([issue], indent=2)
