"""Grok Build's words for a call that it refuses. They reach the model as ordinary text."""

import json
import os
from collections.abc import Sequence

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.coercion import unquoted
from grepglass.search.harnesses.kit.ripgrep_facts import as_named
from grepglass.search.harnesses.kit.tool_names import is_file_tool
from grepglass.search.model import Call
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, ArgumentError, ArgumentProblem, Param
from grepglass.search.pipeline.tool import Refusal

UNPARSED = "Failed to parse arguments for tool "

_GIVEN = {int: "integer `{}`", float: "floating point `{}`", bool: "boolean `{}`", str: "string {}"}


def located(typed: str | None, context: Context) -> tuple[str, str]:
    """The place that `typed` names, and that path as it is echoed: joined, but not tidied."""
    path = context.resolve(typed)
    return path, context.cwd if typed is None else os.path.join(
        context.cwd, as_named(typed, context)
    )


def missing(shown: str) -> Refusal:
    return Refusal(ErrorKind.MISSING, f"Error: {shown} does not exist.")


def lenient(params: Sequence[Param], given: Args) -> Args:
    """A switch or an offset may come as a string. A count may not."""
    return unquoted([param for param in params if param.minimum is None], given)


def unknown_tool(call: Call) -> str | None:
    return _unparsed(f"Tool not found: {call.tool}", call) if is_file_tool(call.tool) else None


def bad_argument(error: ArgumentError, call: Call) -> str | None:
    param, value = error.param, error.value
    if error.problem is ArgumentProblem.MISSING:
        return _unparsed(f"missing field `{param.name}`", call)
    if error.problem is ArgumentProblem.CHOICE:
        choices = ", ".join(f"`{choice}`" for choice in param.choices)
        return _unparsed(f"unknown variant `{value}`, expected one of {choices}", call)
    wanted = "usize" if param.minimum == 0 else "a string" * (param.type is str)
    if not wanted or type(value) not in _GIVEN or error.problem is ArgumentProblem.TOO_LARGE:
        return None
    given = _GIVEN[type(value)].format(json.dumps(value, ensure_ascii=False))
    fault = "type" if error.problem is ArgumentProblem.TYPE else "value"
    return _unparsed(f"invalid {fault}: {given}, expected {wanted}", call)


def _unparsed(why: str, call: Call) -> str:
    given = json.dumps(dict(call.args), default=str)
    return f"{UNPARSED}`{call.tool}`: {why}\n\nYour original arguments:\n{given}"
