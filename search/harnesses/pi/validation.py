"""How pi refuses a call that does not fit its tools."""

import json
from collections.abc import Callable, Sequence

from grepglass.search.harnesses.kit.arguments import argument_errors, coerce_types
from grepglass.search.harnesses.kit.wording import type_name
from grepglass.search.model import Call
from grepglass.search.pipeline.params import ArgumentError, ArgumentProblem
from grepglass.search.pipeline.tool import Tool


def not_found(call: Call) -> str:
    return f"Tool {call.tool} not found"


def validation_report(
    tools: Sequence[Tool], fault: Callable[[ArgumentError], str | None]
) -> Callable[[ArgumentError, Call], str | None]:
    """A `Profile.word_bad_argument` that lists every fault, each as `fault` words it."""

    def word(first: ArgumentError, call: Call) -> str | None:
        params = [param for tool in tools if tool.name == call.tool for param in tool.params]
        errors = [*argument_errors(params, coerce_types(params, call.args)), first]
        faults = {error.param.name: fault(error) for error in errors}
        if not all(faults.values()):
            return None
        listed = "\n".join(f"  - {name}: {words}" for name, words in faults.items())
        received = json.dumps(dict(call.args), indent=2, ensure_ascii=False, default=str)
        heading = f'Validation failed for tool "{call.tool}":'
        return f"{heading}\n{listed}\n\nReceived arguments:\n{received}"

    return word


def fault_words(error: ArgumentError) -> str | None:
    if error.problem is ArgumentProblem.TYPE:
        return f"expected {type_name(error.param.type)}, got {type_name(type(error.value))}"
    return "missing" if error.problem is ArgumentProblem.MISSING else None
