"""Builds a harness's shell tool, whose logged replies are all parsed in one way.

A harness supplies only `unwrap`, which takes its own wrapper off the command's output.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from grepglass.search.harnesses.kit.logged import located
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, LoggedOutput, ParsedReply, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.shell.output_parser import parse_output
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.words import ESCAPE_CODES

REFUSED = LoggedOutput(refused=True)

_CUT_LINE = "\0cut"
_MOST_PLACEHOLDERS = 200_000
_CHANGES_FOLDER = re.compile(r"\bcd\b")

OutputParser = Callable[[str], ParsedReply]


def shell_tool(
    name: str,
    params: tuple[Param, ...],
    run: Callable[[Args, Context], Answer],
    behaviour: Behaviour,
    *,
    shell: ShellSettings | Callable[[Args], ShellSettings],
    unwrap: Callable[[str], LoggedOutput | None],
    **fields: Any,
) -> Tool:
    """`shell` is a function where the call's arguments change it. `fields` go to `Tool`."""
    names = {param.role: param.name for param in params}

    def parse_reply(args: Args, text: str, cwd: str, current: Behaviour) -> ParsedReply | None:
        output, command = unwrap(text), args.get(names[Role.COMMAND])
        if output and output.refused:
            return ParsedReply(failed=True)
        if output is None or not isinstance(command, str):
            return None
        folder = located(cwd, args.get(names.get(Role.WORKDIR, "")))
        if output.folder and not _CHANGES_FOLDER.search(command):
            folder = output.folder
        settings = (shell(args) if callable(shell) else shell).under(current)
        return _parse(output, lambda printed: parse_output(command, printed, folder, settings))

    return Tool(
        name,
        ToolKind.SHELL,
        params,
        run,
        behaviour,
        parse_reply=parse_reply,
        unwrap=unwrap,
        **fields,
    )


def without_escape_codes(output: TrackedText) -> TrackedText:
    """Remove colours and other terminal codes from a command's output."""
    return output.map_text(lambda piece: ESCAPE_CODES.sub("", piece))


def split_at_cut(text: str, mark: str | re.Pattern[str], status: int | None = None) -> LoggedOutput:
    """Split an output at the mark of a cut, if it has one. Lines that the cut broke are dropped."""
    head, *tail = text.split(mark, 1) if isinstance(mark, str) else mark.split(text, 1)
    if not tail:
        return LoggedOutput(text, status=status)
    return LoggedOutput(without_last_fragment(head), without_first_fragment(tail[-1]), status)


def without_last_fragment(text: str) -> str:
    """Drop what follows the last newline."""
    return text[: text.rfind("\n") + 1]


def without_first_fragment(text: str) -> str:
    """Drop the first line, whose start may be missing."""
    return text.partition("\n")[2]


def _parse(output: LoggedOutput, parse: OutputParser) -> ParsedReply:
    parsed = parse(output.head)
    if output.tail is not None:
        rows = _rows_around_cut(output, parsed, parse)
        parsed = replace(parsed, rows=rows or None, says_capped=True, fills_cap=False)
    if output.unfinished and not parsed.rows:
        return ParsedReply(None)
    is_failure = (output.status or 0) > 1 and not parsed.rows
    return replace(parsed, failed=parsed.failed or is_failure)


def _rows_around_cut(
    output: LoggedOutput, head: ParsedReply, parse: OutputParser
) -> tuple[Row, ...]:
    tail = output.tail or ""
    if output.lines_cut and output.lines_cut <= _MOST_PLACEHOLDERS:
        # Placeholders stand for the lost lines, so that the later ones keep their numbers.
        rows = parse(output.head + f"{_CUT_LINE}\n" * output.lines_cut + tail).rows
        return tuple(row for row in rows or () if _CUT_LINE not in row.path + row.text)
    # Otherwise a later line can be placed only if it names its own place, as grep's lines do and
    # cat's do not. Such a line is parsed alike however many lines come before it.
    later, shifted = parse(tail).rows, parse(without_first_fragment(tail)).rows
    if later and shifted and later[-1] == shifted[-1]:
        return (*(head.rows or ()), *later)
    return head.rows or ()
