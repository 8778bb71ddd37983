"""Writes a logged call in as few columns as possible, with what it looked for first."""

import re

from textual.content import Content

from grepglass.search.pipeline import Role, ToolKind
from grepglass.search.sessions import AuditedCall
from grepglass.tui.drawing import MUTED, plain, truncate_left

NUMBER_WIDTH = 5
_LONGEST_TITLE = 400
_NARROWEST_PATH = 12


def numbered_title(call: AuditedCall, width: int) -> Content:
    number = plain(f"{call.number:>{NUMBER_WIDTH}} ", MUTED)
    return number + short_title(call, width - number.cell_length)


def short_title(call: AuditedCall, width: int) -> Content:
    """Paths are relative to the project. One that is too long loses its start, not its name."""
    tool, values = call.logged.tool, call.values
    room = max(_NARROWEST_PATH, width - len(tool) - 1)
    if edited := call.logged.edited:
        return plain(f"{tool} {truncate_left(', '.join(map(call.name_of, edited)), room)}", MUTED)
    if call.command:
        command = without_project_folder(call.command, call)
        return plain("$ ", "$primary") + plain(command[:_LONGEST_TITLE])
    name = plain(f"{tool} ", "$primary")
    if call.kind is ToolKind.READ and call.paths:
        lines = _lines_asked_for(values.get(Role.OFFSET), values.get(Role.LIMIT))
        return name + plain(truncate_left(call.paths[0], room - len(lines))) + plain(lines, MUTED)
    if pattern := call.request.pattern:
        scope = [path for path in (*call.paths, call.request.glob) if path not in ("", ".")]
        quoted = plain(f"‹{pattern[:_LONGEST_TITLE]}›").stylize(MUTED, 0, 1).stylize(MUTED, -1)
        where = truncate_left(" ".join(scope), max(_NARROWEST_PATH, room - len(quoted) - 1))
        return name + quoted + plain(f" {where}", MUTED)
    return name + plain(call.title[:_LONGEST_TITLE].partition(" ")[2])


def without_project_folder(text: str, call: AuditedCall) -> str:
    """Shorten a command line of a call, unless it ran outside the project's folder or leaves it."""
    folder = re.escape(call.session_folder.rstrip("/"))
    if call.has_drifted or not call.command or not folder:
        return text
    text = re.sub(rf"""^(\$ )?cd ["']?{folder}/?["']? *(&&|;) *""", r"\1", text)
    if re.search(r"\bcd\s", text):
        return text
    text = re.sub(rf"(?<![\w./]){folder}/(?=[\w.*])", "", text)
    return re.sub(rf"(?<![\w./]){folder}(?![\w.-])", ".", text)


def _lines_asked_for(first: int | None, count: int | None) -> str:
    if count:
        return f":{first or 1}-{(first or 1) + count - 1}"
    return f":{first}-" if first else ""
