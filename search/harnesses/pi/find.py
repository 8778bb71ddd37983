"""pi's find and ls."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.coercion import coerced
from grepglass.search.harnesses.kit.folders import LISTING, entries_of, leads_to_folder
from grepglass.search.harnesses.pi import fd, paths, reply_parser
from grepglass.search.harnesses.pi.notices import MAX_BYTES, Listed
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order, locale_key
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import quote
from grepglass.search.scope.globs import escape_glob

_PATH_AND_LIMIT = (Param("path", role=Role.PATH), Param("limit", int, role=Role.LIMIT))


def _under_the_folder(pattern: str, folder: str) -> str:
    glob = re.sub(r"^(?:\./)+", "", pattern)
    is_relative_path = "/" in glob and not glob.startswith("/")
    return f"{escape_glob(folder.rstrip('/'))}/{glob}" if is_relative_path else glob


@dataclass(frozen=True, slots=True)
class Find:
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
            quote(hit, os.path.relpath(hit.path, folder) + "/" * (hit.path in folders))
            for hit in found.hide_after(limit)
        )
        listed = Listed.within(context.behaviour.output_limit, lines)
        flags = paths.base_flags(folder, context)
        return listed.answer("results", limit if len(found) > limit else None, flags=flags)


def _ls(args: Args, context: Context) -> Answer:
    folder, limit = paths.resolve(args["path"], context), max(1, args["limit"])
    if not os.path.exists(folder):
        raise Refusal(ErrorKind.MISSING, f"Path not found: {folder}")
    if not os.path.isdir(folder):
        raise Refusal(ErrorKind.BAD_ARGUMENT, f"Not a directory: {folder}")
    entries = entries_of(folder, context).hide_unless(
        lambda path: not context.roots.contains(path) or os.path.exists(path),
        Cause.SYMLINK,
        Rule("a broken link"),
    )
    if not entries:
        return Answer("(empty directory)")
    if context.behaviour.order is Order.LOCALE:
        entries = entries.ordered(lambda path: locale_key(path.lower()))
    lines = (
        quote(hit, os.path.basename(hit.path) + "/" * leads_to_folder(hit.path, context))
        for hit in entries.hide_after(limit)
    )
    listed = Listed.within(context.behaviour.output_limit, lines)
    return listed.answer("entries", limit if len(entries) > limit else None)


FIND = Tool(
    "find",
    ToolKind.FIND,
    (Param("pattern", role=Role.PATTERN, required=True), *_PATH_AND_LIMIT),
    Find(),
    replace(fd.FD, limit=1000, output_limit=MAX_BYTES, says_cap=True, says_total=False),
    offered=False,
    prepare=coerced,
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
    prepare=coerced,
    parse_reply=reply_parser.names,
    cap_notices=(reply_parser.LIMIT_REACHED,),
)
