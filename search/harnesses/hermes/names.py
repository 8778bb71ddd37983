"""Hermes's search_files over file names, by ripgrep or else by find."""

import os
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from grepglass.search.backends.choice import PYTHON, RIPGREP
from grepglass.search.harnesses.hermes.privacy import SECRET_FILES, is_secret_file
from grepglass.search.harnesses.hermes.reply_parser import CAP_NOTICES, parse_search
from grepglass.search.harnesses.hermes.search import (
    PARAMS,
    SearchOutcome,
    SearchQuery,
    as_tool_run,
    searches_names,
)
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.pipeline.tracked_text import quote
from grepglass.search.scope.area import WITHOUT_IGNORE_FILES

BY_FIND: dict[str, Any] = {
    "backend": PYTHON,
    "stands_in_for": "find",
    "scope": WITHOUT_IGNORE_FILES,
    "says_cap": False,
}

_FOLDERS_DROPPED = Flag(FlagKind.MISLEADING, "the pattern's folders are thrown away")


def file_outcome(
    page: Selection[Any], total: int, query: SearchQuery, context: Context
) -> SearchOutcome:
    shown = page.hide_unless(lambda path: not is_secret_file(path), Cause.EXCLUDED, SECRET_FILES)
    width = context.behaviour.line_limit
    files = [Measure.CHARACTERS.clip(quote(hit, query.printed(hit.path)), width) for hit in shown]
    return SearchOutcome(total, {"files": files}, omitted=len(page) - len(shown))


def _search(query: SearchQuery, context: Context) -> SearchOutcome:
    folders, _, name = query.args["pattern"].rpartition("/")
    if folders.strip("*."):
        context.flags.append(_FOLDERS_DROPPED)
    if context.behaviour.backend is not RIPGREP:
        return _by_find(context.cased_glob(name), query, context)
    glob = name if name.startswith("*") else f"*{name}"
    found = context.files(replace(query.area(context), globs=(glob,)))
    page = found.hide_first(query.offset).hide_after(query.limit)
    outcome = file_outcome(page, min(len(found), query.end), query, context)
    return replace(outcome, truncated=len(found) >= query.end)


def _by_find(name: str, query: SearchQuery, context: Context) -> SearchOutcome:
    def accepts(path: str) -> bool:
        return fnmatchcase(os.path.basename(path), name)

    found = context.with_behaviour(order=Order.CODE_POINT).files(
        replace(query.area(context), accepts=accepts)
    )
    if context.behaviour.order is Order.NEWEST:  # `sort -rn` reverses ties as well.
        found = replace(found, slices=found.slices[::-1])
    page = found.ordered(context.behaviour.order).hide_first(query.offset).hide_after(query.limit)
    return file_outcome(page, len(page), query, context)


BY_NAME = Tool(
    "search_files",
    ToolKind.FIND,
    PARAMS,
    as_tool_run(_search),
    Behaviour(
        RIPGREP, order=Order.NEWEST, limit=50, output_limit=100_000, says_cap=True, says_total=False
    ),
    preset={"target": "files"},
    handles=searches_names,
    parse_reply=parse_search,
    cap_notices=CAP_NOTICES,
)
