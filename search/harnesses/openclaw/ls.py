"""OpenClaw's ls: quoted names, paged by the last one shown."""

import json
import os
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import PATH, coerce_types
from grepglass.search.harnesses.kit.folders import LISTING, entries_of
from grepglass.search.harnesses.kit.path_checks import is_under_a_file
from grepglass.search.harnesses.openclaw import budget, reply_parser
from grepglass.search.harnesses.pi import paths
from grepglass.search.harnesses.pi.notices import MAX_BYTES
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import joined, quote

_NOT_EMPTY = Flag(FlagKind.MISLEADING, "says empty, but `after` is only past the last entry")


def _run(args: Args, context: Context) -> Answer:
    everything, after = entries_of(_folder(args["path"], context), context), args["after"] or ""
    entries = everything.hide_unless(lambda path: os.path.basename(path) > after, Cause.OFFSET)
    if not entries:
        return Answer("(empty directory)", flags=(_NOT_EMPTY,) if everything else ())
    page, folders = entries.hide_after(max(1, args["limit"])), entries.source.inventory.folders
    names = [os.path.basename(path) for path in page.paths]
    quoted = (
        quote(hit, _quoted(f"{name}/" if hit.path in folders else name))
        for hit, name in zip(page, names, strict=True)
    )
    kept, characters = fit_lines(quoted, size=MAX_BYTES).kept, context.behaviour.output_limit
    for count in range(len(kept), 0, -1):
        has_more, last = count < len(entries), names[count - 1]
        notice = f"\n\n[More entries. Continue with the same path and after={_quoted(last)}.]"
        notice = notice if has_more else ""
        plain = "\n".join(line.plain for line in kept[:count]) + notice
        fits_budget = budget.weight(plain) <= (characters or MAX_BYTES)
        if Measure.BYTES.of(plain) <= MAX_BYTES and fits_budget:
            text = joined(kept[:count]) + notice
            return Answer(text, says_capped=has_more, next_args={"after": last})
    message = "A directory entry cannot fit within the listing output budget."
    raise Refusal(ErrorKind.LIMIT, message)


def _folder(typed: str | None, context: Context) -> str:
    path = paths.resolve(typed, context)
    if os.path.isdir(path):
        return path
    if os.path.exists(path) or is_under_a_file(path):
        raise Refusal(ErrorKind.BAD_ARGUMENT, f"ENOTDIR: not a directory, scandir '{path}'")
    raise Refusal(ErrorKind.MISSING, f"ENOENT: no such file or directory, scandir '{path}'")


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


LS = Tool(
    "ls",
    ToolKind.LIST,
    (PATH, Param("limit", int, role=Role.LIMIT), Param("after")),
    _run,
    replace(
        LISTING,
        order=Order.CODE_POINT,
        limit=500,
        output_limit=budget.LARGEST_BUDGET,
        says_cap=True,
        says_total=False,
    ),
    prepare=coerce_types,
    parse_reply=reply_parser.names,
    cap_notices=("[More entries. ",),
)
