"""The default profile's grep."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.default.notices import closing_notice, raise_if_failed
from grepglass.search.harnesses.default.shared_params import LIMIT, OFFSET, PATH, searched_paths
from grepglass.search.harnesses.kit.grep_pages import MatchPrinter
from grepglass.search.model import Cause, Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import fit_lines
from grepglass.search.pipeline.grep_output import GrepLayout
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.searches import spans_in_text
from grepglass.search.pipeline.source import Hit, line_row, window
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, joined, quote
from grepglass.search.scope.area import Area
from grepglass.search.scope.text import line_text


def _run(args: Args, context: Context) -> Answer:
    found = context.grep(_pattern(args), _area(args, context))
    source = found.source
    raise_if_failed(source)

    def is_text(path: str) -> bool:
        scope = source.inventory.area.scope
        return not source.inventory.is_named(path) or not source.matcher.skip_cause(path, scope)

    if any(top in source.reached for top in source.inventory.tops.values()):
        found = found.hide_unless(is_text, Cause.BINARY)
    page = found.hide_first(args["offset"]).hide_after(args["limit"])
    layout = GrepLayout(before=args["context"], after=args["context"])
    width = context.behaviour.line_limit
    printer = MatchPrinter(
        layout, context.roots.display, lambda hit, prefix: [prefix + _clipped(hit, width)]
    )
    lines = printer.print(page)
    text = joined(fit_lines(lines, size=context.behaviour.output_limit).kept)
    shown = sum(not hit.context for hit in text.hits())
    if page and not shown:
        message = "the first match and its context do not fit in one reply; ask for less context"
        raise GrepglassError(ErrorKind.LIMIT, message)
    following = {"offset": args["offset"] + shown}
    return Answer(text, next_args=following, footer=closing_notice("matching line"))


def _preview(args: Args, context: Context) -> Iterator[Row]:
    if context.behaviour.order is not Order.PATH or args["context"]:
        return
    lines = context.first_lines(_pattern(args), _area(args, context))
    for line in islice(lines, args["offset"], args["offset"] + args["limit"]):
        path = context.roots.display(line.path)
        yield line_row(path, line.number, line_text(line.raw), spans_in_text(line))


def _pattern(args: Args) -> Pattern:
    return Pattern(args["pattern"], args["ignore_case"], args["literal"])


def _area(args: Args, context: Context) -> Area:
    glob = re.sub(r"^(!?)\./", r"\1/", args["glob"] or "")
    area = context.area(*searched_paths(args, context), only=glob or None)
    if (files := args["files"]) is None:
        return area
    if not files or not all(isinstance(name, str) for name in files):
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, "files must be a list of one or more paths")
    if args["path"] not in (None, "", "."):
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, "give path or files, not both")
    return replace(area, paths=tuple(files))


def _clipped(hit: Hit, width: int | None) -> Text:
    text = quote(hit)
    if width and len(text) > width:
        start, stop = window(hit.text, hit.spans or (), width)
        before = "…" if start > 0 else ""
        after = "…" if stop < len(text) else ""
        text = before + text[start:stop] + f"{after} [line of {len(text):,} characters]"
    return text


GREP = Tool(
    "grep",
    ToolKind.GREP,
    (
        Param("pattern", role=Role.PATTERN, required=True, help="A regular expression."),
        PATH,
        Param("glob", role=Role.GLOB, help="Only files that match, such as *.py or src/**/*.ts."),
        Param("files", list, role=Role.FILES, help="Exactly these files, in place of path."),
        Param("ignore_case", bool, False, Role.IGNORE_CASE, help="Match either case."),
        Param("literal", bool, False, Role.LITERAL, help="The pattern is plain text."),
        Param("context", int, 0, Role.CONTEXT, minimum=0, help="Lines to show around each match."),
        LIMIT,
        OFFSET,
    ),
    _run,
    Behaviour(limit=100, line_limit=500, says_cap=True, says_total=True),
    "Search the text of files. The reply counts what it leaves out: matches past the limit, "
    "and those in ignored, hidden and binary files.",
    strict=True,
    preview=_preview,
)
