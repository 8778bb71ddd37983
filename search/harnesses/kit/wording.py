"""Counts, sizes and schema errors as harnesses write them."""

import json
import math

from grepglass.search.model import Call
from grepglass.search.pipeline.params import ArgumentError, ArgumentProblem

_JS_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array"}


def plural(count: int, noun: str, ending: str = "s") -> str:
    """`1 file` or `2500 files`. Unlike our own counts, these have no commas."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}{ending}"


def schema_error(error: ArgumentError, call: Call) -> str | None:
    """Word a bad argument as Ajv, the JSON Schema checker, does."""
    param = error.param
    if error.problem is ArgumentProblem.MISSING:
        return f"params must have required property '{param.name}'"
    if error.problem is ArgumentProblem.TYPE:
        return f"params/{param.name} must be {param.json_type}"
    if error.problem is ArgumentProblem.TOO_SMALL and param.minimum is not None:
        return f"params/{param.name} must be >= {param.minimum}"
    return None


def type_name(kind: type) -> str:
    """What JavaScript calls the values of a type."""
    return _JS_TYPES.get(kind, "object")


def compact_json(value: object) -> str:
    """JavaScript's `JSON.stringify`."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def one_decimal(amount: float) -> str:
    """JavaScript's `toFixed(1)`, which rounds an exact half upwards."""
    return f"{math.floor(amount * 10 + 0.5) / 10:.1f}"


def kilobytes_or_megabytes(size: int) -> str:
    """`1.5 KB` or `2.0 MB`, in units of 1,024."""
    return f"{size / 1024:.1f} KB" if size < 1024**2 else f"{size / 1024**2:.1f} MB"
