"""pi's read: bare lines, in which a final newline counts as one line more."""

import os
from itertools import chain

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import coerce_types
from grepglass.search.harnesses.kit.file_types import ATTACHED, image_type
from grepglass.search.harnesses.kit.path_checks import require_file
from grepglass.search.harnesses.kit.reading import Lines, count_split_lines, require_whole_lines
from grepglass.search.harnesses.pi import paths, reply_parser
from grepglass.search.harnesses.pi.notices import MAX_BYTES, MAX_LINES, size_name
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Fitted, Measure, fit_lines
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote


def image_answer(path: str) -> Answer | None:
    kind = image_type(path)
    return Answer(f"Read image file [{kind}]", flags=(ATTACHED,)) if kind else None


def _run(args: Args, context: Context) -> Answer:
    path, behaviour = _located(args["path"], context), context.behaviour
    if image := image_answer(path):
        return image
    lines = context.read(path)
    total = count_split_lines(lines)
    start = max(0, behaviour.line_at(args["offset"]) - 1)
    if start >= total:
        message = f"Offset {args['offset']} is beyond end of file ({total} lines total)"
        raise Refusal(ErrorKind.MISSING, message)
    stop = total if context.call.args.get("limit") is None else min(start + args["limit"], total)
    fitted = _page(lines, range(total)[start:stop], start, behaviour)
    text, cap = joined(fitted.kept), behaviour.output_limit or 0
    if fitted.next is not None and not fitted.kept:
        size = Measure.BYTES.of(require_whole_lines(TrackedText(fitted.next)))
        notice = (
            f"[Line {start + 1} is {size_name(size)}, exceeds "
            f"{size_name(cap)} limit. Use bash: sed -n '{start + 1}p' {args['path']} "
            f"| head -c {cap}]"
        )
        return Answer(notice, says_capped=True)
    if fitted.next is not None:
        stop = start + len(fitted.kept)
        notice = f"Showing lines {start + 1}-{stop} of {total}"
        if fitted.by_size:
            notice += f" ({size_name(cap)} limit)"
    elif stop < total:
        notice = f"{total - stop} more lines in file"
    else:
        return Answer(text)
    offset = behaviour.offset_of(stop + 1)
    text += f"\n\n[{notice}. Use offset={offset} to continue.]"
    return Answer(text, says_capped=True, says_total=total, next_args={"offset": offset})


def _located(typed: str, context: Context) -> str:
    path = paths.resolve(typed, context)
    path = path if os.path.exists(path) else next(paths.respellings(path, context), path)
    require_file(
        path,
        missing=f"ENOENT: no such file or directory, access '{path}'",
        is_folder="EISDIR: illegal operation on a directory, read",
        under_a_file=f"ENOTDIR: not a directory, access '{path}'",
    )
    return path


def _page(lines: Lines, wanted: range, start: int, behaviour: Behaviour) -> Fitted:
    """Fit the wanted lines within the caps.

    pi counts an empty line after the file's final newline, but not against the cap on lines.
    """
    after_the_end = [""] if len(lines) in wanted else []
    most = behaviour.limit or len(wanted)
    if after_the_end and len(wanted) == most + 1:
        most += 1
    selected = lines.hide_first(start).hide_after(len(wanted))
    selected.hide_after(most)
    quoted = (quote(hit) + hit.ending.removesuffix("\n") for hit in selected)
    clipped = (Measure.UTF16.clip(line, behaviour.line_limit) for line in quoted)
    return fit_lines(chain(clipped, after_the_end), most=most, size=behaviour.output_limit)


READ = Tool(
    "read",
    ToolKind.READ,
    (
        Param("path", role=Role.PATH, required=True),
        Param("offset", int, role=Role.OFFSET),
        Param("limit", int, role=Role.LIMIT),
    ),
    _run,
    Behaviour(limit=MAX_LINES, output_limit=MAX_BYTES, says_cap=True, says_total=True),
    prepare=coerce_types,
    parse_reply=reply_parser.lines,
    cap_notices=reply_parser.READ_CAP_NOTICES,
)
