"""dsh's read: 2,000 lines or 50 KB, and a footer that says which."""

import os

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.dsh import reply_parser
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.kit.reading import (
    Lines,
    hide_and_refuse,
    is_valid_utf8,
    read_without_bom,
)
from grepglass.search.model import Cause
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import joined, quote
from grepglass.search.scope.text import head_of

_SNIFFED_BYTES = 8192


def text_lines(path: str, context: Context) -> Lines:
    """The lines of a file that is UTF-8 text. Any other is refused."""
    cannot = f'cannot read "{path}": '
    require_path(
        path,
        missing=cannot + "not found",
        under_a_file=f'cannot resolve "{path}": a parent path segment is not a directory',
    )
    if not os.path.isfile(path):
        raise Refusal(ErrorKind.NOT_A_FILE, cannot + "not a regular file")
    if b"\0" in head_of(path, _SNIFFED_BYTES):
        hide_and_refuse(path, context, Cause.BINARY, cannot + "binary file")
    if not is_valid_utf8(path, context):
        hide_and_refuse(path, context, Cause.ENCODING, cannot + "invalid UTF-8 text")
    return read_without_bom(path, context)


def _run(args: Args, context: Context) -> Answer:
    behaviour, first = context.behaviour, context.behaviour.line_at(args["offset"])
    _check(args, behaviour)
    lines = text_lines(path := context.resolve(args["file_path"]), context)
    if first > max(1, total := len(lines)):
        message = f'offset {args["offset"]} is out of range for "{path}" ({total} lines)'
        raise Refusal(ErrorKind.MISSING, message)
    width = behaviour.line_limit
    clipped = (
        Measure.UTF16.clip(quote(hit), width, f"... (line truncated to {width} chars)")
        for hit in lines.hide_first(first - 1).hide_after(args["limit"])
    )
    fitted, start = fit_lines(clipped, size=behaviour.output_limit), behaviour.offset_of(first)
    numbered = joined((f"{n}: " + line + "\n" for n, line in enumerate(fitted.kept, start)), "")
    following, is_capped = start + len(fitted.kept), first + len(fitted.kept) <= total
    showing = f"Showing lines {start}-{following - 1}"
    advice = f"Use offset={following} to continue."
    if fitted.by_size:
        footer = f"Output capped. {showing}. {advice}"
    elif is_capped:
        footer = f"{showing} of {total}. {advice}"
    else:
        footer = f"End of file - total {total} lines"
    opening = f"<path>{path}</path>\n<type>file</type>\n<content>\n"
    gap = "\n" if numbered else ""
    text = opening + numbered + f"{gap}({footer})\n</content>"
    return Answer(text, is_capped, next_args={"offset": following})


def _check(args: Args, behaviour: Behaviour) -> None:
    if not args["file_path"].strip():
        fault = "file_path must be a non-empty string"
    elif behaviour.line_at(args["offset"]) < 1:
        fault = "offset must be a positive integer"
    elif behaviour.limit and args["limit"] > behaviour.limit:
        fault = f"limit must be less than or equal to {behaviour.limit}"
    else:
        return
    raise Refusal(ErrorKind.BAD_ARGUMENT, fault)


READ = Tool(
    "read",
    ToolKind.READ,
    (
        Param("file_path", role=Role.PATH, required=True),
        Param("offset", int, role=Role.OFFSET),
        Param("limit", int, role=Role.LIMIT, minimum=1),
    ),
    _run,
    Behaviour(limit=2000, line_limit=2000, output_limit=51_200, says_cap=True, says_total=True),
    parse_reply=reply_parser.read,
    cap_notices=(" to continue.)",),
)
