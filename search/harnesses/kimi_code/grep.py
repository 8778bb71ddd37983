"""Kimi Code's Grep: ripgrep's own order, paged by lines of output, with the true total."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.ripgrep_notices import binary_matches, stopped_searching
from grepglass.search.harnesses.kimi_code import reply_parser, sensitive
from grepglass.search.harnesses.kimi_code.cut import OUTPUT_LIMIT, save_and_shorten
from grepglass.search.harnesses.kit import ripgrep
from grepglass.search.harnesses.kit.grep_options import (
    CONTENT,
    FILES,
    SEARCH_PARAMS,
    as_tuple,
    context_params,
    pattern_of,
)
from grepglass.search.harnesses.kit.grep_pages import (
    Found,
    MatchPrinter,
    OutputPage,
    file_page,
    page_of,
)
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.model import Cause, Flag, FlagKind, Rule, Unit
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.grep_output import GrepLayout
from grepglass.search.pipeline.order import Order, modified_ns
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.surroundings import with_context
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote
from grepglass.search.scope.rules import file_size

_COUNTS = "count_matches"
_BUFFER_BYTES = 10 * 1024 * 1024
_WIDEST_NUMBER = len(":9999999999:")
_NOTHING = "No non-sensitive matches found"
_OVERFLOWED = (
    f"[Output truncated at {_BUFFER_BYTES} bytes of rg output — the result set is incomplete. "
    "Narrow the pattern, path, or glob filters and re-run to recover complete results.]"
)
_PAST_THE_END = Flag(FlagKind.MISLEADING, "says no matches, but the offset is past their end")


class _GrepPage(NamedTuple):
    page: OutputPage
    total: int
    """How many lines of output there are on all pages."""
    summary: str = ""


def _run(args: Args, context: Context) -> Answer:
    top, mode = sensitive.resolve(args["path"], context), args["output_mode"]
    context = sensitive.with_scope(context, include_ignored=args["include_ignored"])
    area = context.area(top, globs=as_tuple(args["glob"]), types=as_tuple(args["type"]))
    found = context.grep(pattern_of(args), area, Unit.LINE if mode == CONTENT else Unit.FILE)
    _raise_if_failed(found.source, top)
    buffered = _hide_past_buffer(found, _layout(args)) if mode == CONTENT else found
    allowed, withheld = sensitive.hide_sensitive(buffered)
    if mode == _COUNTS:
        listing = _counts(allowed, args, context, is_filtered=bool(withheld))
    else:
        listing = (_content if mode == CONTENT else _files)(allowed, args, context)
    names = [context.roots.display(path) for path in withheld]
    is_partial, page = len(buffered) < len(found), listing.page
    text = _reply_text(listing, args, names, is_partial=is_partial)
    shortened = save_and_shorten(text, context)
    return Answer(
        shortened or text,
        says_capped=page.more or is_partial or bool(shortened),
        says_total=listing.total if page.more and not is_partial else None,
        flags=(_PAST_THE_END,) if allowed and not (page.lines or listing.summary) else (),
        next_args={"offset": args["offset"] + len(page.lines)} if page.more else None,
    )


def _reply_text(
    listing: _GrepPage, args: Args, withheld: list[str], *, is_partial: bool
) -> TrackedText:
    page, limit = listing.page, args["head_limit"]
    filtered = (
        f"Filtered {len(withheld)} sensitive file(s): {', '.join(withheld)}" if withheld else ""
    )
    total = f"{listing.total} of a partial result set" if is_partial else listing.total
    paging = ""
    if page.more:
        paging = (
            f"Results truncated to {limit} lines (total: {total}). "
            f"Use offset={args['offset'] + len(page.lines)} to see more."
        )
    lines: list[Text]
    if listing.summary:
        lines = [listing.summary, paging, *page.lines, filtered]
    else:
        lines = [
            joined(page.lines) or _NOTHING,
            filtered,
            paging,
            _OVERFLOWED if is_partial else "",
        ]
    return joined(filter(None, lines))


def _raise_if_failed(source: LineSearch, top: str) -> None:
    if failed := ripgrep.failure_of(source, top):
        kind, stderr = failed[0], failed[1].strip()
        lines = stderr.split("\n")
        gist = next((line for line in reversed(lines) if line.startswith("error:")), lines[-1])
        raise Refusal(kind, f"Failed to grep: {gist}\n\nripgrep stderr:\n{stderr}")


def _layout(args: Args) -> GrepLayout:
    if args["-C"] is not None:
        return GrepLayout(numbers=args["-n"], before=args["-C"], after=args["-C"])
    return GrepLayout(numbers=args["-n"], before=args["-B"] or 0, after=args["-A"] or 0)


def _hide_past_buffer(found: Found, layout: GrepLayout) -> Found:
    """Hide the matches that lie past the part of ripgrep's output that Kimi keeps."""
    lines_a_match = 1 + layout.before + layout.after
    at_most = sum(
        file_size(path) + (stop - start) * lines_a_match * (len(path) + _WIDEST_NUMBER)
        for path, start, stop in found.slices
    )
    if at_most <= _BUFFER_BYTES:
        return found
    size = count = 0
    for hit in with_context(found, layout.before, layout.after):
        size += len(os.fsencode(f"{hit.path}:{hit.line}:")) + len(hit.raw)
        if size > _BUFFER_BYTES:
            return found.hide_after(count, Rule("the 10 MiB kept of ripgrep's output"))
        if not hit.context:
            count += 1
    return found


def _files(found: Found, args: Args, context: Context) -> _GrepPage:
    if context.behaviour.order is Order.THREADS:
        seconds = {path: modified_ns(path) // 10**9 for path in found.paths}
        found = found.ordered(lambda path: -seconds[path])
        found.source.order_varies = len(set(seconds.values())) < len(seconds)
    page = file_page(found, args["offset"], args["head_limit"] or None, context.roots.display)
    return _GrepPage(page, len(found))


def _counts(found: Found, args: Args, context: Context, *, is_filtered: bool) -> _GrepPage:
    found = ripgrep.hide_uncounted(found)
    counts, limit = ripgrep.match_counts(found, context), args["head_limit"] or None
    page = file_page(
        found, args["offset"], limit, lambda path: f"{context.roots.display(path)}:{counts[path]}"
    )
    noun = "total non-sensitive occurrence" if is_filtered else "total occurrence"
    total = plural(sum(counts.values()), noun)
    summary = f"Found {total} across {plural(len(found), 'file')}."
    return _GrepPage(page, len(found), summary if found else "")


def _content(found: Found, args: Args, context: Context) -> _GrepPage:
    shown, offset, limit = context.roots.display, args["offset"], args["head_limit"] or None
    if found and (binary := ripgrep.named_binary_file(found.source)):
        notice = f"{shown(binary)}: {binary_matches(binary)}"
        return _GrepPage(
            page_of(found.hide_unless(lambda _: False, Cause.BINARY), [notice], offset, 1), 1
        )

    def lines(hit: Hit, prefix: str) -> Iterator[Text]:
        # Without numbers, Kimi marks a context line as it does a match.
        start = prefix if args["-n"] else f"{shown(hit.path)}:"
        yield start + Measure.UTF16.clip(quote(hit), context.behaviour.line_limit)

    printer = MatchPrinter(
        _layout(args), shown, lines, lambda p: f"{shown(p)}: {stopped_searching(p)}"
    )
    if printer.layout.has_context or found.source.cut_short:
        total = sum(1 for _ in printer._replace(lines=lambda *_: [""]).print(found))
        return _GrepPage(page_of(found, printer.print(found), offset, limit), total)
    rest = found.hide_first(offset)
    return _GrepPage(page_of(rest, printer.print(rest), 0, limit), len(found))


GREP = Tool(
    "Grep",
    ToolKind.GREP,
    (
        *SEARCH_PARAMS,
        Param("output_mode", default=FILES, choices=(CONTENT, FILES, _COUNTS)),
        Param("-n", bool, True),
        *context_params(minimum=0),
        Param("head_limit", int, role=Role.LIMIT, minimum=0),
        Param("offset", int, 0, Role.OFFSET, minimum=0),
        Param("include_ignored", bool, False, Role.INCLUDE_IGNORED),
    ),
    _run,
    Behaviour(
        RIPGREP,
        scope=sensitive.SCOPE,
        order=Order.THREADS,
        limit=250,
        output_limit=OUTPUT_LIMIT,
        says_cap=True,
        says_total=True,
    ),
    strict=True,
    preset={"output_mode": CONTENT},
    parse_reply=reply_parser.grep,
    cap_notices=(*reply_parser.CUT_NOTICES, "Results truncated to "),
)
