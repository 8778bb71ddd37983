"""OpenHands' `view` of a file or a folder. A long view of either loses its middle."""

import os
from collections.abc import Iterator
from dataclasses import replace

from grepglass.search.backends.choice import PYTHON
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.kit.file_types import ATTACHED, is_mostly_controls
from grepglass.search.harnesses.kit.folders import leads_to_folder, with_linked_entries
from grepglass.search.harnesses.kit.reading import guess_and_decode, hide_and_refuse
from grepglass.search.harnesses.openhands.cut import (
    CLIP_MARK,
    CLIPPED_FILE,
    CLIPPED_FOLDER,
    cut_middle,
)
from grepglass.search.harnesses.openhands.reply_parser import parse_view
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit, split
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote
from grepglass.search.scope.area import WITHOUT_IGNORE_FILES
from grepglass.search.scope.inventory import EntryKinds
from grepglass.search.scope.text import UTF16_MARKS, file_status, head_of, looks_binary

_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
_MEGABYTE = 1024 * 1024
_MOST_MEGABYTES = 10
_SNIFF_BYTES = 1024
_CONTROL_BYTES = bytes(range(8))
_MISNUMBERED = Flag(FlagKind.MISLEADING, "the line numbers after the cut are wrong")
_BINARY_GUESS = Flag(
    FlagKind.STAND_IN, "OpenHands guesses at what is binary, and may answer otherwise"
)


def _run(args: Args, context: Context) -> Answer:
    if args["command"] != "view":
        raise GrepglassError(ErrorKind.NOT_REPLAYED, f"not replayed: {args['command']} writes")
    path, wanted = _checked_path(args["path"], context), args["view_range"]
    shown = "/" + "/".join(part for part in args["path"].split("/") if part not in ("", "."))
    if os.path.isdir(path):
        if wanted:
            reason = "The `view_range` parameter is not allowed when `path` points to a directory."
            raise _invalid("view_range", wanted, reason)
        return _view_folder(path, shown, context)
    size = file_status(path, shown).st_size
    if path.lower().endswith(_IMAGES):
        text = f"Image file {shown} read successfully. Displaying image content."
        return Answer(text, flags=(ATTACHED,))
    _check_file(path, shown, size, context)
    return _view_file(context.read(path, _with_plain_newlines), shown, wanted, context)


def _checked_path(typed: str, context: Context) -> str:
    path = context.resolve(typed)
    if not os.path.isabs(typed):
        reason = "The path should be an absolute path."
        if os.path.exists(path):
            reason += f" Maybe you meant {os.path.join(context.cwd, typed)}?"
        raise _invalid("path", typed, reason)
    if not os.path.exists(path):
        reason = f"The path {typed} does not exist. Please provide a valid path."
        raise _invalid("path", typed, reason, ErrorKind.MISSING)
    return path


def _check_file(path: str, shown: str, size: int, context: Context) -> None:
    failed = f"File validation failed for {shown}: File"
    if size > _MOST_MEGABYTES * _MEGABYTE:
        sizes = f"({size / _MEGABYTE:.1f}MB). Maximum allowed size is {_MOST_MEGABYTES}MB."
        hide_and_refuse(path, context, Cause.TOO_LARGE, f"{failed} is too large {sizes}")
    head = head_of(path, _SNIFF_BYTES)
    is_surely_binary = head[:2] not in UTF16_MARKS and is_mostly_controls(head, _CONTROL_BYTES)
    if is_surely_binary or looks_binary(head):
        if not is_surely_binary:
            context.flags.append(_BINARY_GUESS)
        reason = "appears to be binary and this file type cannot be read or edited by this tool."
        hide_and_refuse(path, context, Cause.BINARY, f"{failed} {reason}")


def _with_plain_newlines(data: bytes) -> bytes:
    return guess_and_decode(data).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _view_file(
    lines: Selection[FileLines], shown: str, wanted: list[object] | None, context: Context
) -> Answer:
    behaviour, total, note = context.behaviour, len(lines), ""
    first, last = _range(wanted, total, behaviour) if wanted else (1, total)
    if last > total:
        note = f"NOTE: We only show up to {total} since there're only {total} lines in this file.\n"
    page = lines.hide_first(first - 1).hide_after(last - first + 1).hide_after(behaviour.limit)
    whole = TrackedText(
        *(
            Measure.CHARACTERS.clip(quote(hit), behaviour.line_limit) + hit.ending
            for hit in _ends(page, behaviour.output_limit)
        )
    )
    text = cut_middle(whole, behaviour.output_limit, CLIPPED_FILE)
    rows = text.split()
    if not rows[-1] and not rows[-1].hits():
        rows.pop()
    numbered = (f"{n:6}\t" + row + "\n" for n, row in enumerate(rows, behaviour.offset_of(first)))
    is_cut = text is not whole
    # After a cut, the next call starts at the line that the cut broke.
    end = first + (len(text.plain.partition(CLIPPED_FILE)[0].split("\n")) - 1 or 1)
    following = [behaviour.offset_of(end), behaviour.offset_of(2 * end - first - 1)]
    return Answer(
        TrackedText(f"{note}Here's the result of running `cat -n` on {shown}:\n", *numbered),
        says_capped=is_cut or last < total,
        next_args={"view_range": following},
        flags=(_MISNUMBERED,) if is_cut and len(rows) < len(page) else (),
    )


def _range(wanted: list[object], total: int, behaviour: Behaviour) -> tuple[int, int]:
    match wanted:
        case [int(first), int(last)]:
            if not 1 <= behaviour.line_at(first) <= total:
                lines = f"the range of lines of the file: {[1, total]}."
                raise _invalid(
                    "view_range", wanted, f"Its first element `{first}` should be within {lines}"
                )
            if last != -1 and last < first:
                least = f"greater than or equal to the first element `{first}`."
                raise _invalid(
                    "view_range", wanted, f"Its second element `{last}` should be {least}"
                )
            return behaviour.line_at(first), total if last == -1 else behaviour.line_at(last)
    raise _invalid("view_range", wanted, "It should be a list of two integers.")


def _ends(page: Selection[FileLines], size: int | None) -> Iterator[Hit]:
    """Fetch only the lines at each end that could survive a cut to `size`, and a few more."""
    most = len(page) if size is None else size // 2 + 2
    head, rest = split(page.slices, most)
    _, tail = split(rest, max(len(page) - 2 * most, 0))
    return iter(replace(page, slices=[*head, *tail]))


def _view_folder(folder: str, shown: str, context: Context) -> Answer:
    lister = context.with_behaviour(backend=PYTHON, scope=WITHOUT_IGNORE_FILES)
    found = lister.files(lister.area(folder, max_depth=2), EntryKinds.ALL)
    rows = []
    for hit in sorted(with_linked_entries(found, folder, lister), key=lambda hit: hit.path):
        slash = "/" if leads_to_folder(hit.path, context) else ""
        rows.append(quote(hit, shown + hit.path.removeprefix(folder)) + slash)
    header = f"Here's the files and directories up to 2 levels deep in {shown}"
    names = os.listdir(folder) if os.access(folder, os.R_OK) else []
    whole = joined([f"{header}, excluding hidden items:", f"{shown}/", *rows])
    if hidden := sum(name.startswith(".") for name in names):
        whole += (
            f"\n\n{hidden} hidden files/directories in this directory are excluded."
            f" You can use 'ls -la {shown}' to see them."
        )
    text = cut_middle(whole, context.behaviour.output_limit, CLIPPED_FOLDER)
    return Answer(text, says_capped=text is not whole)


def _invalid(
    name: str, value: object, reason: str, kind: ErrorKind = ErrorKind.BAD_ARGUMENT
) -> Refusal:
    return Refusal(kind, f"Invalid `{name}` parameter: {value}. {reason}")


FILE_EDITOR = Tool(
    "file_editor",
    ToolKind.READ,
    (
        Param(
            "command",
            required=True,
            choices=("view", "create", "str_replace", "insert", "undo_edit"),
        ),
        Param("path", role=Role.PATH, required=True, absolute=True),
        Param("view_range", list, role=Role.RANGE),
    ),
    _run,
    Behaviour(output_limit=16_000, says_cap=True, says_total=False),
    preset={"command": "view"},
    parse_reply=parse_view,
    cap_notices=(CLIP_MARK,),
)
