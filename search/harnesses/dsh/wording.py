"""dsh's words for a call that it refuses."""

import re

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import is_file_tool
from grepglass.search.harnesses.kit.ripgrep import failure_of
from grepglass.search.model import Call
from grepglass.search.pipeline.params import Args, ArgumentError, ArgumentProblem
from grepglass.search.pipeline.searches import AreaSearch
from grepglass.search.pipeline.tool import Refusal

EXIT_CODE = re.compile(r"\[exit code: (\d{1,3})\]\Z")
ERROR = "Error: "

_TYPES = {str: "a string", int: "a number", list: "an array"}


def check_search(args: Args) -> None:
    if not args["pattern"]:
        raise Refusal(ErrorKind.BAD_ARGUMENT, "pattern must be a non-empty string")
    if args["path"] is not None and not args["path"].strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "path must be a non-empty string when given")


def raise_if_failed(source: AreaSearch, tool: str, typed: str | None) -> None:
    """Status 2 discards any results, even if it only means that one file was unreadable."""
    if failed := failure_of(source, typed or "."):
        kind, stderr = failed[0], failed[1].strip()
        is_rejected = "regex parse error" in stderr or "error parsing glob" in stderr
        what = "pattern rejected by ripgrep" if is_rejected else "search failed (exit 2)"
        raise Refusal(kind, f"{tool} {what}: {stderr}")


def unknown_tool(call: Call) -> str | None:
    return f'{ERROR}unknown tool "{call.tool}"' if is_file_tool(call.tool) else None


def bad_argument(error: ArgumentError, call: Call) -> str | None:
    name, wanted = error.param.name, error.param.type
    if error.problem is ArgumentProblem.MISSING:
        return f'{ERROR}invalid arguments: missing required property "{name}"'
    if error.problem is ArgumentProblem.TOO_SMALL or (
        wanted is int and isinstance(error.value, float)
    ):
        return f"{ERROR}{name} must be a positive integer"
    if error.problem is ArgumentProblem.TYPE:
        return f'{ERROR}invalid arguments: "{name}" must be {_TYPES[wanted]}'
    return None
