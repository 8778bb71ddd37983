"""OpenHands."""

from collections.abc import Sequence
from dataclasses import replace

from grepglass.search.harnesses.kit.arguments import is_file_tool
from grepglass.search.harnesses.kit.repeats import RepeatCounter
from grepglass.search.harnesses.openhands.search import (
    BY_GREP,
    BY_PYTHON,
    BY_PYTHON_GLOB,
    GLOB_TOOL,
    GREP_TOOL,
)
from grepglass.search.harnesses.openhands.terminal import TERMINAL
from grepglass.search.harnesses.openhands.view import FILE_EDITOR
from grepglass.search.harnesses.openhands.wrapper import ERROR_HEADER
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.model import Call, Flag, FlagKind
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import plain_text
from grepglass.search.pipeline.params import Args, ArgumentError, ArgumentProblem, Param
from grepglass.search.pipeline.tool import Answer, ToolKind

_TOOLS = (GREP_TOOL, GLOB_TOOL, FILE_EDITOR, TERMINAL)
_UNUSED_ARGUMENTS = (
    "summary",
    "security_risk",
    "timeout",
    "file_text",
    "old_str",
    "new_str",
    "insert_line",
)
_REPEATS_THAT_STOP = 4
_STUCK = Flag(FlagKind.MISLEADING, "never sent: a fourth identical call and result stops the run")
_LONGEST_ECHO = 50


def _prepare(params: Sequence[Param], given: Args) -> Args:
    return {name: value for name, value in given.items() if name not in _UNUSED_ARGUMENTS}


def _word_bad_argument(error: ArgumentError, call: Call) -> str | None:
    """Word the error as Pydantic does."""
    value, choices = error.value, [repr(choice) for choice in error.param.choices]
    if error.problem is ArgumentProblem.UNKNOWN:
        code, problem = "extra_forbidden", "Extra inputs are not permitted"
    elif error.problem is ArgumentProblem.MISSING:
        code, problem, value = "missing", "Field required", _prepare((), call.args)
    elif error.problem is ArgumentProblem.CHOICE:
        code = "literal_error"
        problem = f"Input should be {', '.join(choices[:-1])} or {choices[-1]}"
    elif error.problem is ArgumentProblem.TYPE and error.param.type is str:
        code, problem = "string_type", "Input should be a valid string"
    else:
        return None
    if len(echo := repr(value)) > _LONGEST_ECHO:
        echo = f"{echo[: _LONGEST_ECHO // 2]}...{echo[1 - _LONGEST_ECHO // 2 :]}"
    action = call.tool.title().replace("_", "") + "Action"
    return (
        f"Error validating tool '{call.tool}': 1 validation error for {action}\n"
        f"{error.param.name}\n"
        f"  {problem} [type={code}, input_value={echo}, input_type={type(value).__name__}]\n"
        f"    For further information visit https://errors.pydantic.dev/2.14/v/{code}."
        f" Parameters provided: {list(call.args)}"
    )


def _word_unknown_tool(call: Call) -> str | None:
    names = [*(tool.name for tool in _TOOLS), "finish", "think"]
    return f"Tool '{call.tool}' not found. Available: {names}" if is_file_tool(call.tool) else None


def _finish(answer: Answer, context: Context) -> Answer:
    repeats = context.conversation.memory(RepeatCounter).record(
        (context.call, plain_text(answer.text))
    )
    return (
        replace(answer, flags=(*answer.flags, _STUCK)) if repeats >= _REPEATS_THAT_STOP else answer
    )


_OPENHANDS = Profile(
    "openhands",
    "1.58.2",
    Verification.RECORDED,
    tuple(replace(tool, strict=True, prepare=_prepare) for tool in _TOOLS),
    "with ripgrep",
    word_refusal=lambda refusal, call: f"{ERROR_HEADER}\n{refusal.message}",
    word_bad_argument=_word_bad_argument,
    word_unknown_tool=_word_unknown_tool,
    finish=_finish,
)

PROFILES = (
    _OPENHANDS,
    _OPENHANDS.with_behaviour(
        {ToolKind.GREP: BY_GREP, ToolKind.FIND: BY_PYTHON_GLOB},
        name="openhands.grep",
        summary="with grep but no ripgrep",
    ),
    _OPENHANDS.with_behaviour(
        {ToolKind.GREP: BY_PYTHON, ToolKind.FIND: BY_PYTHON_GLOB},
        name="openhands.python",
        summary="with neither ripgrep nor grep",
    ),
)
