"""dsh's grep: it collects every match, shows the first 250 by file, and saves them all."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.dsh import reply_parser, wording
from grepglass.search.harnesses.dsh.paths import path_printer
from grepglass.search.harnesses.dsh.spills import OUTPUT_LIMIT, save_and_point
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.harnesses.kit.ripgrep import json_record_size
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, joined, quote, without_match
from grepglass.search.scope.text import is_utf8

_RAW_LIMIT = 20_000_000
_FILE_OVERHEAD = 270
"""The bytes of the records that begin and end a file's matches, less its path."""
_SMALLEST_RECORD = 150
_BRACES = re.compile(r"\{[^{}]*\}")


def _run(args: Args, context: Context) -> Answer:
    wording.check_search(args)
    _check_include(args["include"])
    area = context.area(*as_tuple(args["path"]), globs=as_tuple(args["include"]))
    found = context.grep(Pattern(args["pattern"]), area)
    wording.raise_if_failed(found.source, "grep", args["path"])
    if not found:
        return Answer("No matches found")
    if len(found) * _SMALLEST_RECORD > _RAW_LIMIT:
        raise _raw_limit_error()
    name, width = path_printer(args["path"], context), context.behaviour.line_limit
    hits = list(_within_raw_limit(found, name))
    shown, total = len(found.hide_after(context.behaviour.limit)), len(found)
    everything = f"Found {plural(total, 'match', 'es')}"
    if shown == total:
        return Answer(joined([everything, *_grouped(hits, name, width)]), says_total=total)
    where = save_and_point(
        joined([everything, *_grouped(hits, name, width)]), "grep-results.txt", context
    )
    page = _grouped(hits[:shown], name, width)
    text = joined([f"Found {shown} of {total} matches", *page, "", f"(Full grep result {where})"])
    return Answer(text, says_capped=True, says_total=total)


def _check_include(glob: str | None) -> None:
    if glob is None:
        return
    if not glob.strip():
        rule = "a non-empty glob when given"
    elif glob.startswith("!"):
        rule = 'a positive glob filter; negated patterns ("!…") are not supported'
    elif "," in _outside_braces(glob):
        rule = "one glob, not a comma-separated list (use {a,b} alternation instead)"
    else:
        return
    raise Refusal(ErrorKind.BAD_ARGUMENT, f"include must be {rule}")


def _outside_braces(glob: str) -> str:
    while _BRACES.search(glob):
        glob = _BRACES.sub("", glob)
    return glob


def _within_raw_limit(hits: Iterable[Hit], name: Callable[[str], str]) -> Iterator[Hit]:
    size = 0
    for path, own in groupby(hits, lambda hit: hit.path):
        size += _FILE_OVERHEAD + 2 * len(printed := name(path))
        for hit in own:
            if (size := size + json_record_size(hit, printed)) > _RAW_LIMIT:
                raise _raw_limit_error()
            yield hit


def _raw_limit_error() -> Refusal:
    message = (
        f"grep produced more raw output than the subprocess seam retained within the {_RAW_LIMIT}-"
        "byte cap; narrow pattern, path, or include and retry"
    )
    return Refusal(ErrorKind.LIMIT, message)


def _grouped(hits: Iterable[Hit], name: Callable[[str], str], width: int | None) -> Iterator[Text]:
    for path, own in groupby(hits, lambda hit: hit.path):
        yield f"\n{name(path)}"
        for hit in own:
            if is_utf8(hit.raw):
                text = Measure.BYTES.clip(quote(hit), width, " (line truncated)")
            else:
                text = without_match(hit, "(line is not valid UTF-8)")
            yield f"Line {hit.number}: " + text


GREP = Tool(
    "grep",
    ToolKind.GREP,
    (PATTERN, PATH, Param("include", role=Role.GLOB)),
    _run,
    Behaviour(
        RIPGREP,
        order=Order.THREADS,
        limit=250,
        line_limit=2000,
        output_limit=OUTPUT_LIMIT,
        says_cap=True,
        says_total=True,
    ),
    parse_reply=reply_parser.grep,
    cap_notices=(reply_parser.OMITTED, "(Full grep result "),
)
