"""A tool's arguments: their names, types and meanings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any

from grepglass.search.errors import ErrorKind, GrepglassError

Args = Mapping[str, Any]

_JSON_TYPES = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object"}
LARGEST_NUMBER = 2**53


class Role(StrEnum):
    """What an argument means, whatever its harness calls it. Compare and `why` go by these."""

    PATTERN = "pattern"
    PATH = "path"
    GLOB = "glob"
    """A grep's file filter."""
    FILES = "files"
    FILE_TYPE = "file-type"
    IGNORE_CASE = "ignore-case"
    LITERAL = "literal"
    MULTILINE = "multiline"
    CONTEXT = "context"
    INCLUDE_IGNORED = "include-ignored"
    LIMIT = "limit"
    OFFSET = "offset"
    """Results to skip; for a read, the first line, counted from the tool's `line_base`."""
    PAGE = "page"
    RANGE = "range"
    """A read's `[first, last]`."""
    LAST_LINE = "last-line"
    """The number of a read's last line."""
    COMMAND = "command"
    WORKDIR = "workdir"


class Switch(Enum):
    """An option that some tools have, whatever they call it."""

    IGNORE_CASE = auto()
    LITERAL = auto()
    MULTILINE = auto()
    EXTENDED = auto()
    PERL = auto()
    CRLF = auto()
    IGNORED = auto()
    DOTFILES = auto()
    LINKS = auto()
    BINARY = auto()
    NO_COLOUR = auto()


@dataclass(frozen=True, slots=True)
class Param:
    """One argument of a tool."""

    name: str
    type: type = str
    default: Any = None
    role: Role | None = None
    required: bool = False
    choices: tuple[str, ...] = ()
    minimum: int | None = None
    maximum: int | None = None
    absolute: bool = False
    """A path that the tool takes only in full."""
    help: str = ""

    @property
    def json_type(self) -> str:
        return _JSON_TYPES[self.type]


class ArgumentProblem(StrEnum):
    """The ways in which an argument can be wrong."""

    MISSING = "missing"
    UNKNOWN = "unknown"
    TYPE = "type"
    CHOICE = "choice"
    TOO_SMALL = "too-small"
    TOO_LARGE = "too-large"


class ArgumentError(GrepglassError):
    """A wrong argument, with the details that a harness needs to word its own refusal."""

    def __init__(self, param: Param, problem: ArgumentProblem, value: object, message: str) -> None:
        super().__init__(ErrorKind.BAD_ARGUMENT, message)
        self.param, self.problem, self.value = param, problem, value


def read_arguments(params: Sequence[Param], given: Args, *, strict: bool) -> dict[str, Any]:
    """Check the arguments, and give each parameter's value or default. A null is not a value."""
    names = [param.name for param in params]
    for name in given:
        if strict and name not in names:
            message = f"unknown argument {name!r}; the arguments are {', '.join(names)}"
            raise ArgumentError(Param(name), ArgumentProblem.UNKNOWN, given[name], message)
    return {param.name: _checked_value(param, given.get(param.name)) for param in params}


def _checked_value(param: Param, value: Any) -> Any:
    if value is None and not param.required:
        return param.default
    if param.type is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if param.type is list and isinstance(value, tuple):
        value = list(value)
    if found := _problem_with(param, value):
        problem, wanted = found
        got = "" if value is None else f", not {value!r:.80}"
        raise ArgumentError(param, problem, value, f"{param.name} {wanted}{got}")
    return value


def _problem_with(param: Param, value: Any) -> tuple[ArgumentProblem, str] | None:
    if value is None:
        return ArgumentProblem.MISSING, "is required"
    if not isinstance(value, param.type) or (param.type is int and isinstance(value, bool)):
        return ArgumentProblem.TYPE, f"must be of type {param.json_type}"
    if param.choices and value not in param.choices:
        return ArgumentProblem.CHOICE, f"must be one of {', '.join(param.choices)}"
    if isinstance(value, int):
        least = -LARGEST_NUMBER if param.minimum is None else param.minimum
        most = LARGEST_NUMBER if param.maximum is None else param.maximum
        if value < least:
            return ArgumentProblem.TOO_SMALL, f"must be at least {least:,}"
        if value > most:
            return ArgumentProblem.TOO_LARGE, f"must be at most {most:,}"
    return None
