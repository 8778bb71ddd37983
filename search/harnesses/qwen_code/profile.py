"""Qwen Code."""

from collections.abc import Sequence
from dataclasses import replace

from grepglass.search.harnesses.kit.arguments import coerce_types
from grepglass.search.harnesses.kit.repeats import RepeatCounter
from grepglass.search.harnesses.kit.wording import schema_error
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.harnesses.qwen_code.grep import BY_RIPGREP, FALLBACKS, falling_back_to
from grepglass.search.harnesses.qwen_code.listing import GLOB, LIST_DIRECTORY
from grepglass.search.harnesses.qwen_code.read import READ_FILE
from grepglass.search.harnesses.qwen_code.shell import RUN_SHELL_COMMAND
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Answer, Tool
from grepglass.search.pipeline.tracked_text import TrackedText

_REPEATS_THAT_HALT = 5
_HALTED = Flag(FlagKind.MISLEADING, "the fifth identical call in a row halts the run")


def _prepare(params: Sequence[Param], given: Args) -> Args:
    """Text is read as a number, but a fraction is not rounded."""
    fractions = {name: value for name, value in given.items() if isinstance(value, float)}
    return {**coerce_types(params, given), **fractions}


def _finish(answer: Answer, context: Context) -> Answer:
    if context.conversation.memory(RepeatCounter).record(context.call) >= _REPEATS_THAT_HALT:
        answer = replace(answer, flags=(*answer.flags, _HALTED))
    if answer.text:
        return answer
    return replace(
        answer, text=TrackedText(answer.text, f"({context.call.tool} completed with no output)")
    )


def _profile(name: str, grep: Tool, summary: str) -> Profile:
    tools = (grep, GLOB, LIST_DIRECTORY, READ_FILE, RUN_SHELL_COMMAND)
    return Profile(
        name,
        "0.24.4",
        Verification.RECORDED,
        tuple(replace(tool, prepare=_prepare) for tool in tools),
        summary,
        word_bad_argument=schema_error,
        finish=_finish,
    )


PROFILES = (
    _profile("qwen-code", BY_RIPGREP, "with ripgrep"),
    *(
        _profile(
            f"qwen-code.{backend.name}",
            falling_back_to(backend),
            f"without ripgrep, from {backend.name} on",
        )
        for backend in FALLBACKS
    ),
)
