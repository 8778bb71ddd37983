"""How opencode 2 mends a call's arguments, and the line of JSON in which it reports a failure."""

import json
from collections.abc import Sequence

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import argument_errors, coerce_strings, is_file_tool
from grepglass.search.harnesses.kit.wording import compact_json
from grepglass.search.model import Call
from grepglass.search.pipeline.params import Args, ArgumentError, ArgumentProblem, Param
from grepglass.search.pipeline.tool import Refusal, Tool

FAILURE_START = '{"error":{"type":'

_TYPED = "tool.execution"
_FAILURE_TYPES = {
    ErrorKind.BINARY: "unknown",
    ErrorKind.ENCODING: "unknown",
    ErrorKind.REFUSED: "permission.rejected",
}


class UntypedRefusal(Refusal):
    """A failure that opencode gives the type "unknown", whatever its kind."""


def mend(params: Sequence[Param], given: Args) -> Args:
    """Drop unknown keys and empty optional values, and read numbers and booleans out of text."""
    required = {param.name: param.required for param in params}
    known = {name: value for name, value in given.items() if name in required}
    kept = {
        name: value for name, value in known.items() if required[name] or value not in (None, {})
    }
    return coerce_strings(params, kept)


def word_refusal(refusal: Refusal, call: Call) -> str:
    if isinstance(refusal, UntypedRefusal):
        return _failure("unknown", refusal.message)
    return _failure(_FAILURE_TYPES.get(refusal.kind, _TYPED), refusal.message)


def word_unknown_tool(call: Call) -> str | None:
    if not is_file_tool(call.tool):
        return None
    advice = "Please use a tool from the available tool list."
    return _failure(_TYPED, f'No tool named "{call.tool}" is currently available. {advice}')


def word_bad_arguments(tools: Sequence[Tool], first: ArgumentError, call: Call) -> str | None:
    """List every fault in the call, and then its arguments as they were mended."""
    tool = next(tool for tool in tools if call.tool in (tool.name, *tool.aliases))
    given = mend(tool.params, call.args)
    errors = list(argument_errors(tool.params, given)) or [first]
    if any(error.problem is ArgumentProblem.TOO_LARGE for error in errors):
        return None
    faults = "\n".join(f"- {error.param.name}: {_fault(error, given)}" for error in errors)
    provided = json.dumps(given, indent=2, ensure_ascii=False, default=str)
    return _failure(
        _TYPED,
        f'Invalid arguments for tool "{tool.name}":\n{faults}\n\nArguments provided:\n{provided}'
        "\n\nUpdate the arguments and call the tool again.",
    )


def _fault(error: ArgumentError, given: Args) -> str:
    param = error.param
    if param.name not in given:
        return "Missing key"
    if error.problem is ArgumentProblem.TOO_SMALL:
        if param.type is str:
            return error.message
        return f"Expected a value greater than {'0' if param.minimum else 'or equal to 0'}"
    if param.type is int:
        return "Expected an integer" if isinstance(error.value, float) else "Expected number"
    return f"Expected {param.json_type}"


def _failure(failure_type: str, message: str) -> str:
    failure = {"error": {"type": failure_type, "message": message}, "content": []}
    return compact_json(failure)
