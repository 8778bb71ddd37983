"""Checks a plain read against the file's text, which is far quicker than making the call again.

Anything but a run of whole lines, with no figure in the wording around it, is left to replay.
"""

import sys
from typing import NamedTuple

from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.replay.wording import states_something
from grepglass.search.sessions.trees.files import SessionTree
from grepglass.search.sessions.trees.record.text_edits import split_lines
from grepglass.search.shell.read_ranges import printed_ranges
from grepglass.search.shell.steps import steps_in


class PlainRead(NamedTuple):
    """How many lines of its file a read showed, and how many come before and after those."""

    path: str
    before: int
    shown: int
    after: int


def check_read(call: AuditedCall, tree: SessionTree, dialect: ShellDialect) -> PlainRead | None:
    """None unless the reply is exactly the lines that the call asked for."""
    logged = call.logged
    if call.kind is not ToolKind.READ or logged.is_error or logged.is_reworded or logged.wrapper:
        return None
    if not ((rows := call.rows) and (asked := _lines_asked(call, dialect))):
        return None
    if call.paths != [path := rows[0].path] or not _holds_only_rows(call, len(rows)):
        return None
    lines = split_lines(tree.text_of(path, call.number) or "")
    wanted = lines[asked.start - 1 : asked.stop - 1]
    shown = [(row.path, row.line, row.text) for row in rows]
    if shown[-1] == (path, len(lines) + 1, "") and not call.command:
        shown.pop()  # Some tools number the nothing that follows a file's last newline.
    if not wanted or shown != [(path, *line) for line in enumerate(wanted, asked.start)]:
        return None
    before = asked.start - 1
    return PlainRead(path, before, len(wanted), len(lines) - before - len(wanted))


def _lines_asked(call: AuditedCall, dialect: ShellDialect) -> range | None:
    if not call.command:
        first, limit = call.values.get(Role.OFFSET, 1), call.values.get(Role.LIMIT, sys.maxsize)
        is_plain = isinstance(first, int) and isinstance(limit, int) and min(first, limit) > 0
        return range(first, min(first + limit, sys.maxsize)) if is_plain else None
    step, *others = steps_in(call.command, dialect)
    is_plain = all(command.is_literal and not command.redirects for command in step.commands)
    if others or step.refusal or not (step.is_simple and is_plain):
        return None
    ranges = printed_ranges(step.commands)
    return ranges[0] if ranges and len(ranges) == 1 else None


def _holds_only_rows(call: AuditedCall, count: int) -> bool:
    if not call.command:
        lines, rows = call.text.split("\n"), call.rows or ()
        starts_with_rows = len(lines) >= count and lines[0].endswith(rows[0].text)
        return starts_with_rows and not (call.says_capped or states_something(lines[count:]))
    output = call.tool.unwrap(call.text) if call.tool and call.tool.unwrap else None
    if output and (output.tail is not None or output.unfinished or output.status):
        return False
    return not call.says_capped and len(split_lines(output.head if output else call.text)) == count
