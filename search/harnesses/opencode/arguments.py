"""How opencode takes a call's arguments, and how it refuses them."""

import json
import os
from collections.abc import Collection

from grepglass.search.model import Call
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import ArgumentError, ArgumentProblem

_TOOL_NAMES = "bash, edit, glob, grep, invalid, read, skill, task, todowrite, webfetch, write"
_OFFERED_AT_TIMES = ("apply_patch", "question", "websearch", "lsp")


def located(typed: str | None, context: Context) -> str:
    return context.resolve(os.path.normpath(typed or "."))


def word_bad_argument(error: ArgumentError, call: Call) -> str | None:
    param, got = error.param, json.dumps(error.value, ensure_ascii=False, default=str)
    if error.problem is ArgumentProblem.MISSING:
        fault = "Missing key"
    elif error.problem is ArgumentProblem.TOO_SMALL and param.minimum is not None:
        fault = f"Expected a value greater than or equal to {param.minimum}, got {got}"
    elif error.problem is not ArgumentProblem.TYPE:
        return None
    elif param.type is int and isinstance(error.value, float):
        fault = f"Expected an integer, got {got}"
    else:
        wanted = "number" if param.type is int else param.json_type
        fault = f"Expected {wanted}{'' if param.required else ' | undefined'}, got {got}"
    return (
        f"The {call.tool} tool was called with invalid arguments: SchemaError({fault}\n"
        f'  at ["{param.name}"]).\nPlease rewrite the input so it satisfies the expected schema.'
    )


def word_unknown_tool(call: Call) -> str | None:
    if call.tool.lower() in (*_TOOL_NAMES.split(", "), *_OFFERED_AT_TIMES):
        return None
    return unavailable_tool(call.tool)


def unavailable_tool(name: str, disabled: Collection[str] = ()) -> str:
    available = ", ".join(tool for tool in _TOOL_NAMES.split(", ") if tool not in disabled)
    return (
        "The arguments provided to the tool are invalid: "
        f"Model tried to call unavailable tool '{name}'. Available tools: {available}."
    )
