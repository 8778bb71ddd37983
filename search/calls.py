"""Reads a call from JSON, in our own form or as pasted from a log or an API request."""

import json
from typing import Any

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Call
from grepglass.search.words import size_text

MAX_CALL_BYTES = 32 * 1024 * 1024

_EXPECTED_FORM = 'a call looks like {"tool": "grep", "args": {"pattern": "..."}}'


def parse_call(text: str | bytes) -> tuple[Call, str | None]:
    """Give the call, and the target that its `why` field names, if it has one."""
    if len(text) > MAX_CALL_BYTES:
        raise _bad_call(f"the call is over the limit of {size_text(MAX_CALL_BYTES)}")
    outer = _parse_object(text, "the call")
    fields = outer["function"] if isinstance(outer.get("function"), dict) else outer
    tool = fields.get("tool", fields.get("name"))
    args: object = next(
        (fields[key] for key in ("args", "arguments", "input") if fields.get(key)), {}
    )
    if not isinstance(tool, str):
        raise _bad_call(f"the call names no tool; {_EXPECTED_FORM}")
    if not isinstance(args, dict | str):
        raise _bad_call(f"args must be an object; {_EXPECTED_FORM}")
    if not isinstance(target := outer.get("why"), str | None):
        raise _bad_call('why must be text, such as "src/app.py:12"')
    return Call(tool, _parse_object(args, "args") if isinstance(args, str) else args), target


def _parse_object(text: str | bytes, what: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except RecursionError:
        raise _bad_call(f"{what} is nested too deeply") from None
    except UnicodeDecodeError:
        raise _bad_call(f"{what} is not UTF-8") from None
    except ValueError as error:
        raise _bad_call(f"{what} is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise _bad_call(f"{what} is not a JSON object; {_EXPECTED_FORM}")
    return value


def _bad_call(message: str) -> GrepglassError:
    return GrepglassError(ErrorKind.BAD_CALL, message)
