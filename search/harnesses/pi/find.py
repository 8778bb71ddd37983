"""pi's find and ls."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from grepglass.search.harnesses.kit.arguments import PATH, PATTERN, coerce_types
from grepglass.search.harnesses.kit.folders import LISTING, entries_of, name_with_slash
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.harnesses.pi import fd, paths, reply_parser
from grepglass.search.harnesses.pi.notices import MAX_BYTES, CappedLines
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order, locale_key
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import quote
from grepglass.search.scope.globs import escape_glob

_PATH_AND_LIMIT = (PATH, Param("limit", int, role=Role.LIMIT))


def _under_the_folder(pattern: str, folder: str) -> str:
    glob = re.sub(r"^(?:\./)+", "", pattern)
    is_relative_path = "/" in glob and not glob.startswith("/")
    return f"{escape_glob(folder.rstrip('/'))}/{glob}" if is_relative_path else glob


@dataclass(frozen=True, slots=True)
class PiFind:
    """The tool's `run`. Its forks differ in the glob that they make of a pattern and a folder."""

    glob: Callable[[str, str], str] = _under_the_folder

    def __call__(self, args: Args, context: Context) -> Answer:
        folder, limit = paths.resolve(args["path"], context), max(1, args["limit"])
        ignore_case = context.behaviour.case.ignored_in(args["pattern"])
        glob = self.glob(args["pattern"], folder)
        found = fd.search(folder, glob, context, ignore_case=ignore_case)
        if not found:
            return Answer("No files found matching pattern")
        folders = found.source.inventory.folders
        lines = (
            quote(hit, os.path.relpath(hit.path, folder) + ("/" if hit.path in folders else ""))
            for hit in found.hide_after(limit)
        )
        capped = CappedLines.within(context.behaviour.output_limit, lines)
        flags = paths.base_flags(folder, context)
        return capped.answer("results", limit if len(found) > limit else None, flags=flags)


def _ls(args: Args, context: Context) -> Answer:
    folder, limit = paths.resolve(args["path"], context), max(1, args["limit"])
    require_folder(
        folder, missing=f"Path not found: {folder}", is_file=f"Not a directory: {folder}"
    )
    entries = entries_of(folder, context).hide_unless(
        lambda path: not context.roots.contains(path) or os.path.exists(path),
        Cause.SYMLINK,
        Rule("a broken link"),
    )
    if not entries:
        return Answer("(empty directory)")
    if context.behaviour.order is Order.LOCALE:
        entries = entries.ordered(lambda path: locale_key(path.lower()))
    lines = (quote(hit, name_with_slash(hit.path, context)) for hit in entries.hide_after(limit))
    capped = CappedLines.within(context.behaviour.output_limit, lines)
    return capped.answer("entries", limit if len(entries) > limit else None)


FIND = Tool(
    "find",
    ToolKind.FIND,
    (PATTERN, *_PATH_AND_LIMIT),
    PiFind(),
    replace(fd.FD, limit=1000, output_limit=MAX_BYTES, says_cap=True, says_total=False),
    offered=False,
    prepare=coerce_types,
    parse_reply=reply_parser.names,
    cap_notices=(reply_parser.LIMIT_REACHED,),
)

LS = Tool(
    "ls",
    ToolKind.LIST,
    _PATH_AND_LIMIT,
    _ls,
    replace(
        LISTING,
        order=Order.LOCALE,
        limit=500,
        output_limit=MAX_BYTES,
        says_cap=True,
        says_total=False,
    ),
    offered=False,
    prepare=coerce_types,
    parse_reply=reply_parser.names,
    cap_notices=(reply_parser.LIMIT_REACHED,),
)
