"""Grok Build's words for a call that it refuses. They reach the model as ordinary text."""

import json
import os
from collections.abc import Sequence

from grepglass.search.harnesses.kit.arguments import coerce_strings, is_file_tool
from grepglass.search.harnesses.kit.ripgrep import path_argument
from grepglass.search.model import Call
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, ArgumentError, ArgumentProblem, Param

UNPARSED = "Failed to parse arguments for tool "

_GIVEN = {int: "integer `{}`", float: "floating point `{}`", bool: "boolean `{}`", str: "string {}"}


def located(typed: str | None, context: Context) -> tuple[str, str]:
    """Return the path that `typed` names, and how it is echoed: made absolute, but not tidied."""
    if typed is None:
        return context.resolve(None), context.cwd
    return context.resolve(typed), os.path.join(context.cwd, path_argument(typed, context))


def missing(shown: str) -> str:
    return f"Error: {shown} does not exist."


def coerce_all_but_counts(params: Sequence[Param], given: Args) -> Args:
    """A switch or an offset may come as a string. A count may not."""
    return coerce_strings([param for param in params if param.minimum is None], given)


def unknown_tool(call: Call) -> str | None:
    return _unparsed(f"Tool not found: {call.tool}", call) if is_file_tool(call.tool) else None


def bad_argument(error: ArgumentError, call: Call) -> str | None:
    param, value = error.param, error.value
    if error.problem is ArgumentProblem.MISSING:
        return _unparsed(f"missing field `{param.name}`", call)
    if error.problem is ArgumentProblem.CHOICE:
        choices = ", ".join(f"`{choice}`" for choice in param.choices)
        return _unparsed(f"unknown variant `{value}`, expected one of {choices}", call)
    is_count = param.minimum == 0
    wanted = "usize" if is_count else "a string"
    if not (is_count or param.type is str):
        return None
    if type(value) not in _GIVEN or error.problem is ArgumentProblem.TOO_LARGE:
        return None
    given = _GIVEN[type(value)].format(json.dumps(value, ensure_ascii=False))
    fault = "type" if error.problem is ArgumentProblem.TYPE else "value"
    return _unparsed(f"invalid {fault}: {given}, expected {wanted}", call)


def _unparsed(why: str, call: Call) -> str:
    given = json.dumps(dict(call.args), default=str)
    return f"{UNPARSED}`{call.tool}`: {why}\n\nYour original arguments:\n{given}"
