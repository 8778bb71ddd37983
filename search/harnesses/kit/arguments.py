"""The usual arguments, and how harnesses read a call.

The first three functions serve as a `Tool.prepare`.
"""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from grepglass.search.pipeline.params import (
    Args,
    ArgumentError,
    ArgumentProblem,
    Param,
    Role,
    read_arguments,
)

COMMAND = Param("command", role=Role.COMMAND, required=True)
PATTERN = Param("pattern", role=Role.PATTERN, required=True)
PATH = Param("path", role=Role.PATH)

_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}
_FILE_TOOLS = ("bash", "find", "glob", "grep", "list", "list_dir", "ls", "read", "read_file")


def coerce_types(params: Sequence[Param], given: Args) -> Args:
    """Convert each value to its parameter's type: `"2"` and `2.5` become 2, and 5 becomes `"5"`."""
    types = {param.name: param.type for param in params}
    return {name: _as_type(types.get(name), value) for name, value in given.items()}


def coerce_strings(params: Sequence[Param], given: Args) -> Args:
    """Convert only the strings that spell a number or a boolean."""
    given_as_text = [param for param in params if isinstance(given.get(param.name), str)]
    return coerce_types(given_as_text, given)


def reject_nulls(params: Sequence[Param], given: Args) -> Args:
    """Take a null for a value of the wrong type, rather than for an argument left out."""
    for param in params:
        if param.name in given and given[param.name] is None:
            raise ArgumentError(param, ArgumentProblem.TYPE, None, f"{param.name} cannot be null")
    return given


def argument_errors(params: Sequence[Param], given: Args) -> Iterator[ArgumentError]:
    """Every fault in a call, for a harness that reports them all at once."""
    for param in params:
        try:
            read_arguments([param], given, strict=False)
        except ArgumentError as error:
            yield error


def is_file_tool(name: str) -> bool:
    """Whether this is a usual name for a file tool.

    A profile has all its harness's file tools, so the harness lacks any such tool that the profile
    lacks. A tool of another name may well exist there.
    """
    return name.lower() in _FILE_TOOLS


def _as_type(wanted: type | None, value: Any) -> Any:
    if wanted is int and isinstance(value, str | float | bool):
        with suppress(ValueError, OverflowError):
            return math.floor(float(value))
    if wanted is bool and isinstance(value, str | int):
        return _BOOLEANS.get(str(value), value)
    if wanted is str and isinstance(value, int | float):
        return json.dumps(value)
    return value
