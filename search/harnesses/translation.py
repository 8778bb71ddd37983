"""Turns one request into a call of any profile, going by the roles of the arguments."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.profile import Profile
from grepglass.search.model import Call
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import Tool, ToolKind

Values = Mapping[Role, Any]
"""A request, free of any harness's names. A read's `OFFSET` is its first line, from 1."""

_SHELL_PAGE_LINES = 200
_SWITCHES = {Role.IGNORE_CASE: "-i", Role.LITERAL: "-F", Role.MULTILINE: "-U"}
_RG_OPTIONS = {Role.GLOB: "-g", Role.FILE_TYPE: "-t", Role.CONTEXT: "-C"}
_GREP_OPTIONS = {Role.CONTEXT: "-C"}
_NAME_GLOB = re.compile(r"(?:\*\*/)?([^/{!]*)")
"""A glob on a file's name alone, which `find -name` and `grep --include` can take."""


class Translation(NamedTuple):
    """A request as one profile's call."""

    call: Call
    lost: tuple[Role, ...]
    """The parts of the request for which the tool has no argument."""


def values_of(tool: Tool, call: Call) -> dict[Role, Any]:
    """The arguments that a call gives, by role."""
    values: dict[Role, Any] = {}
    for param in tool.params:
        value = call.args.get(param.name)
        has_right_type = isinstance(value, (list, tuple) if param.type is list else param.type)
        if param.role and has_right_type and value != "" and value is not False:
            values[param.role] = value
        elif param.role is Role.PATH and value and isinstance(value, list):
            values[Role.FILES] = value  # Some tools take several paths in place of one.
    if tool.kind is ToolKind.READ and Role.OFFSET in values:
        values[Role.OFFSET] = tool.behaviour.line_at(values[Role.OFFSET])
    if (last := values.pop(Role.LAST_LINE, None)) and last >= values.get(Role.OFFSET, 1):
        values[Role.LIMIT] = last - values.get(Role.OFFSET, 1) + 1
    match values.pop(Role.RANGE, None):
        case [int(first), int(last)]:
            values[Role.OFFSET] = first
            values |= {Role.LIMIT: last - first + 1} if last >= first else {}
    return values


def translate(profile: Profile, kind: ToolKind, values: Values, root: str) -> Translation:
    """Make a call to the profile's tool of this kind or, if it has none, to its shell."""
    if tool := profile.tool(kind):
        return call_for(tool, values, root)
    shell = profile.tool(ToolKind.SHELL)
    if not shell or kind not in (ToolKind.GREP, ToolKind.FIND, ToolKind.READ, ToolKind.SHELL):
        raise GrepglassError(ErrorKind.UNKNOWN_TOOL, f"{profile.name} has no {kind} tool")
    line = command_line(kind, values, prefers_grep=profile.prefers_grep)
    return call_for(shell, {Role.COMMAND: line}, root)


def call_for(tool: Tool, values: Values, root: str) -> Translation:
    """Make a call to one tool, in its own names and with its own line numbering."""
    args: dict[str, Any] = dict(tool.preset)
    left = dict(values)
    if (
        tool.kind is ToolKind.READ
        and tool.param(Role.RANGE)
        and left.keys() & {Role.OFFSET, Role.LIMIT}
    ):
        first, count = left.pop(Role.OFFSET, 1), left.pop(Role.LIMIT, None)
        left[Role.RANGE] = [first, -1 if count is None else first + count - 1]
    if tool.param(Role.LAST_LINE) and Role.LIMIT in left:
        left[Role.LAST_LINE] = left.get(Role.OFFSET, 1) + left.pop(Role.LIMIT) - 1
    if tool.kind is ToolKind.READ and Role.OFFSET in left:
        left[Role.OFFSET] = tool.behaviour.offset_of(left[Role.OFFSET])
    for param in tool.params:
        if param.role is Role.PATH and param.required:
            left.setdefault(Role.PATH, ".")
        if param.role and param.role in left:
            value = left.pop(param.role)
            args[param.name] = (
                os.path.normpath(os.path.join(root, value)) if param.absolute else value
            )
        elif param.required and param.role is None and param.type is str:
            args.setdefault(param.name, tool.kind.value)  # Such as a shell call's description.
    return Translation(Call(tool.name, args), tuple(left))


def command_line(kind: ToolKind, values: Values, *, prefers_grep: bool = False) -> str:
    """What an agent with only a shell would type. Any agent uses `rg` for what only it can do."""
    path = str(values.get(Role.PATH, "."))
    path = "./" + path if path.startswith("-") else path
    first, limit = values.get(Role.OFFSET), values.get(Role.LIMIT)
    if kind is ToolKind.READ:
        if first is None and limit is None:
            return shlex.join(["cat", path])
        last = (first or 1) + (limit or _SHELL_PAGE_LINES) - 1
        return shlex.join(["sed", "-n", f"{first or 1},{last}p", path])
    if kind is ToolKind.FIND:
        words = _listing_words(values.get(Role.PATTERN) or "", path, prefers_grep)
    else:
        words = _search_words(values, path, prefers_grep)
    paging = [f"tail -n +{first + 1}"] if first else []
    return " | ".join([shlex.join(words), *paging, *([f"head -n {limit}"] if limit else [])])


def _listing_words(glob: str, path: str, prefers_grep: bool) -> list[str]:
    if prefers_grep and (name := _NAME_GLOB.fullmatch(glob)):
        return ["find", path, "-type", "f", *(["-name", name[1]] if name[1] else [])]
    return ["rg", "--files", *(["-g", glob] if glob else []), path]


def _search_words(values: Values, path: str, prefers_grep: bool) -> list[str]:
    pattern, name = values.get(Role.PATTERN, ""), _NAME_GLOB.fullmatch(values.get(Role.GLOB) or "")
    words, options = ["rg", "-n"], _RG_OPTIONS
    if prefers_grep and name and not (values.get(Role.MULTILINE) or values.get(Role.FILE_TYPE)):
        words, options = ["grep", "-rn" if values.get(Role.LITERAL) else "-rnE"], _GREP_OPTIONS
        words += [f"--include={name[1]}"] if name[1] else []
    words += [flag for role, flag in _SWITCHES.items() if values.get(role)]
    for role, flag in options.items():
        words += [flag, str(values[role])] if values.get(role) else []
    if pattern.startswith("-"):
        words.append("--")
    return [*words, pattern, *values.get(Role.FILES, [path])]
