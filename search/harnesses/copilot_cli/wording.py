"""Copilot CLI's words for a bad call, and for output that it saves instead of sending."""

import secrets

from grepglass.search.harnesses.kit.wording import one_decimal, type_name
from grepglass.search.model import Call
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import ArgumentError, ArgumentProblem
from grepglass.search.pipeline.tracked_text import Text, TrackedText

OUTPUT_LIMIT = 20_480
TOO_LARGE = "Output too large to read at once ("
PREVIEW = "\n\nPreview (first 500 chars):\n"

_PREVIEW_CHARACTERS = 500


def size_name(size: int) -> str:
    """A size as Copilot writes it, such as `48.2 KB`."""
    if size < 1024**2:
        return f"{one_decimal(size / 1024)} KB"
    return f"{one_decimal(size / 1024**2)} MB"


def is_too_large(text: Text, context: Context) -> bool:
    limit = context.behaviour.output_limit
    return limit is not None and Measure.BYTES.of(text) > limit


def save_and_preview(text: Text, grep_name: str, context: Context) -> TrackedText:
    """Save a text that is too large, and return the preview that the model gets instead."""
    path = context.spill(text, f"copilot-tool-output-{secrets.token_hex(6)}.txt")
    notice = (
        f"{TOO_LARGE}{size_name(Measure.BYTES.of(text))}). Saved to: {path}\n"
        f"Consider using tools like {grep_name} (for searching), head/tail (for viewing start/end),"
        " view with view_range (for specific sections), or jq (for JSON) to examine portions of the"
        " output."
    )
    return notice + PREVIEW + Measure.CHARACTERS.head(text, _PREVIEW_CHARACTERS)


def word_bad_argument(error: ArgumentError, call: Call) -> str | None:
    param = error.param
    if param.required:
        fault = "Required"
    elif param.choices:
        fault = "Invalid enum value"
    elif error.problem is not ArgumentProblem.TYPE or isinstance(error.value, float):
        return None
    elif param.type is int:
        fault = f"Expected number, received {type_name(type(error.value))}"
    else:
        fault = f"Expected {param.json_type}"
    return f'Invalid input: "{param.name}": {fault}'
