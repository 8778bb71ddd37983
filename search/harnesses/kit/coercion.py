"""For harnesses that read an argument of the wrong type as the right one."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from grepglass.search.pipeline.params import Args, Param

_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}


def coerced(params: Sequence[Param], given: Args) -> Args:
    """A `Tool.prepare`: `"2"` and `2.5` become 2, `"true"` becomes true, and 5 becomes `"5"`."""
    types = {param.name: param.type for param in params}
    return {name: _as_type(types.get(name), value) for name, value in given.items()}


def _as_type(wanted: type | None, value: Any) -> Any:
    if wanted is int and isinstance(value, str | float | bool):
        with suppress(ValueError, OverflowError):
            return math.floor(float(value))
    if wanted is bool and isinstance(value, str | int):
        return _BOOLEANS.get(str(value), value)
    if wanted is str and isinstance(value, int | float):
        return json.dumps(value)
    return value


def unquoted(params: Sequence[Param], given: Args) -> Args:
    """A `Tool.prepare` that only reads a number or boolean out of a string."""
    return coerced([param for param in params if isinstance(given.get(param.name), str)], given)
