"""The `view` command of dsh's editor: a file with numbers, or two levels of a folder."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.dsh import reply_parser
from grepglass.search.harnesses.dsh.read import text_lines
from grepglass.search.harnesses.kit.folders import LISTING, leads_to_folder, with_linked_entries
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.kit.reading import count_split_lines, window_of
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote
from grepglass.search.scope.area import Scope
from grepglass.search.scope.inventory import EntryKinds
from grepglass.search.shell.syntax.nodes import NotReplayed

_CLIPPED = (
    f"{reply_parser.CLIPPED}<NOTE>To save on context only part of this file has been shown to you. "
    "You should retry this tool after you have searched inside the file with `grep -n` in order "
    "to find the line numbers of what you are looking for.</NOTE>"
)
_LIMIT = 16_000


def _run(args: Args, context: Context) -> Answer:
    if args["command"] != "view":
        raise NotReplayed(f"the editor's {args['command']} command writes")
    if not (typed := args["path"]).strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "path must be a non-empty string")
    if not os.path.isabs(typed):
        message = "is not an absolute path, it should start with `/`. Maybe you meant"
        raise Refusal(ErrorKind.BAD_ARGUMENT, f"The path {typed} {message} /{typed}?")
    path = context.resolve(typed)
    require_path(path, missing=f"The path {path} does not exist. Please provide a valid path.")
    if not os.path.isdir(path):
        return _file(path, args["view_range"], context)
    if args["view_range"] is not None:
        message = "The `view_range` parameter is not allowed when `path` points to a directory."
        raise Refusal(ErrorKind.BAD_ARGUMENT, message)
    return _folder(path, context)


def _file(path: str, wanted: list[object] | None, context: Context) -> Answer:
    lines = text_lines(path, context)
    first, last = _range(wanted, total := count_split_lines(lines))
    window = window_of(lines, first, last - first + 1)
    opening = f"Here's the content of {path} with line numbers (which has a total of {total} lines)"

    def numbered() -> Iterator[Text]:
        yield opening + (f" with view_range={wanted}:\n" if wanted else ":\n")
        for hit in window.lines:
            yield f"{hit.line:6}  " + quote(hit) + (hit.ending or "\n")
        if window.empty_last:
            yield f"{window.empty_last:6}  \n"

    text, is_cut = _clipped(numbered(), context)
    whole_lines = len(text.hits()) - 1 if is_cut else len(text.hits())
    resumes = first + max(1, whole_lines)
    is_capped = is_cut or last < len(lines)
    return Answer(text, is_capped, next_args={"view_range": [resumes, -1]})


def _range(wanted: list[object] | None, total: int) -> tuple[int, int]:
    match wanted:
        case None:
            return 1, total
        case [int(first), int(last)]:
            if not 1 <= first <= total:
                fault = f"first element `{first}` should be within the range of lines of the file: "
                fault += f"[1, {total}]"
            elif last > total:
                fault = f"second element `{last}` should be smaller than the number of lines in "
                fault += f"the file: `{total}`"
            elif last != -1 and last < first:
                fault = f"second element `{last}` should be larger or equal than its first "
                fault += f"`{first}`"
            else:
                return first, total if last == -1 else last
            raise Refusal(ErrorKind.BAD_ARGUMENT, f"Invalid `view_range`: {wanted}. Its {fault}")
    message = "Invalid `view_range`. It should be a list of two integers."
    raise Refusal(ErrorKind.BAD_ARGUMENT, message)


def _folder(path: str, context: Context) -> Answer:
    found = context.files(context.area(path, max_depth=2), EntryKinds.ALL)
    hits = with_linked_entries(found.hide_after(context.behaviour.limit), path, context)
    if context.behaviour.order is Order.CODE_POINT:
        hits.sort(key=lambda hit: hit.path)
    entries = (
        f"{'d' if leads_to_folder(hit.path, context) else 'f'}\t" + quote(hit, hit.path) + "\n"
        for hit in hits
    )
    listing, is_cut = _clipped(chain([f"d\t{path}\n"], entries), context)
    opening = (
        f"Here're the files and directories up to 2 levels deep in {path}, excluding hidden "
        "items, node_modules, and Python cache directories:\n"
    )
    return Answer(opening + listing + "\n", says_capped=is_cut)


def _clipped(parts: Iterable[Text], context: Context) -> tuple[TrackedText, bool]:
    size = context.behaviour.output_limit
    fitted = fit_lines(parts, size=size, measure=Measure.UTF16, gap=0)
    text = joined([*fitted.kept, fitted.next or ""], "")
    return Measure.UTF16.clip(text, size, _CLIPPED), fitted.next is not None


def _is_folder_view(args: Args) -> bool:
    path = args.get("path")
    return isinstance(path, str) and os.path.isabs(path) and os.path.isdir(path)


VIEW_FOLDER = Tool(
    "str_replace_editor",
    ToolKind.LIST,
    (
        Param("command", required=True),
        Param("path", role=Role.PATH, required=True, absolute=True),
        Param("view_range", list, role=Role.RANGE),
    ),
    _run,
    replace(
        LISTING,
        scope=Scope(gitignore=False, ignore_files=(), excluded=("node_modules", "__pycache__")),
        order=Order.CODE_POINT,
        output_limit=_LIMIT,
        says_cap=True,
        says_total=False,
    ),
    preset={"command": "view"},
    handles=_is_folder_view,
    parse_reply=reply_parser.view,
    cap_notices=(reply_parser.CLIPPED,),
)

VIEW_FILE = replace(
    VIEW_FOLDER,
    kind=ToolKind.READ,
    behaviour=Behaviour(output_limit=_LIMIT, says_cap=True, says_total=True),
    handles=None,
)
