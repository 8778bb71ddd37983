"""Hermes Agent."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import replace

from grepglass.search.harnesses.hermes.content import BY_CONTENT, BY_GREP
from grepglass.search.harnesses.hermes.names import BY_FIND, BY_NAME
from grepglass.search.harnesses.hermes.read import READ_FILE
from grepglass.search.harnesses.hermes.reply_parser import SPILLED
from grepglass.search.harnesses.hermes.state import with_loop_warning
from grepglass.search.harnesses.hermes.terminal import TERMINAL_TOOL
from grepglass.search.harnesses.kit.arguments import coerce_types
from grepglass.search.harnesses.kit.wording import kilobytes_or_megabytes
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Answer, ToolKind
from grepglass.search.pipeline.tracked_text import TrackedText

_PREVIEW = 1500


def _prepare(params: Sequence[Param], given: Args) -> Args:
    """Drop a value that cannot be read as a number, so that the default applies."""
    numbers = {param.name for param in params if param.type is int}
    args = coerce_types(params, given)
    return {
        name: value for name, value in args.items() if name not in numbers or isinstance(value, int)
    }


def _finish(answer: Answer, context: Context) -> Answer:
    answer = with_loop_warning(answer, context)
    text, most = TrackedText(answer.text), context.behaviour.output_limit
    if context.call.tool != BY_CONTENT.name or most is None or len(text) <= most:
        return answer
    path = context.spill(text, f"hermes-results/call_{secrets.token_hex(6)}.txt")
    size = kilobytes_or_megabytes(len(text))
    notice = (
        f"{SPILLED}\nThis tool result was too large ({len(text):,} characters, {size}).\n"
        f"Full output saved to: {path}\n"
        "Use the read_file tool with offset and limit to access specific sections of this output."
        f"\n\nPreview (first {_PREVIEW} chars):\n"
    )
    preview = notice + text[:_PREVIEW] + "\n...\n</persisted-output>"
    return replace(answer, text=preview, says_capped=True, next_args=None)


_HERMES = Profile(
    "hermes",
    "0.19.0",
    Verification.RECORDED,
    tuple(
        replace(tool, prepare=_prepare) for tool in (BY_CONTENT, BY_NAME, READ_FILE, TERMINAL_TOOL)
    ),
    "with ripgrep",
    word_refusal=lambda refusal, call: json.dumps({"error": refusal.message}),
    finish=_finish,
)

PROFILES = (
    _HERMES,
    _HERMES.with_behaviour(
        {ToolKind.GREP: BY_GREP, ToolKind.FIND: BY_FIND},
        name="hermes.no-ripgrep",
        summary="with grep and find",
    ),
)
