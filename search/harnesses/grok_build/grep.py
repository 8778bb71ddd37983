"""Grok Build's grep: a budget in lines of ripgrep's output, whose only sign is "at least"."""

from collections.abc import Callable, Iterator

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.ripgrep_notices import binary_matches, stopped_searching
from grepglass.search.harnesses.grok_build import reply_parser, wording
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
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.model import Cause, Unit
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.grep_output import GrepLayout
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote
from grepglass.search.scope.area import Scope

_LINES, _MOST_LINES = 200, 2000
_FILES, _MOST_FILES = 500, 10_000

PathPrinter = Callable[[str], str]


def _run(args: Args, context: Context) -> Answer:
    top, named = wording.located(args["path"] or None, context)
    require_path(top, missing=wording.missing(named))
    is_content = args["output_mode"] == CONTENT
    area = context.area(named, globs=as_tuple(args["glob"]), types=as_tuple(args["type"]))
    found = context.grep(pattern_of(args), area, Unit.LINE if is_content else Unit.FILE)
    if failed := ripgrep.failure_of(found.source, named):
        raise Refusal(failed[0], f"Error calling tool: {failed[1]} (exit 2, root: {context.cwd})")
    if not found:
        return Answer(_wrapped(["No matches found"], context))
    listing = _content if is_content else _files
    header, page = listing(
        found, args, context, lambda path: ripgrep.printed_path(path, top, named)
    )
    width = context.behaviour.line_limit
    clipped = (
        Measure.CHARACTERS.clip(line, width, f" [... truncated ({len(line)} chars total)]")
        for line in page.lines
    )
    kept = fit_lines(clipped, size=context.behaviour.output_limit, gap=0).kept
    lines: list[Text] = [header, *kept]
    if lost := page.lines[len(kept) :]:
        count = _count_matching(lost) if is_content else len(lost)
        lines.append(f"... [{_at_least(page)}{count} lines truncated] ...")
    return Answer(_wrapped(lines, context), says_capped=page.more or bool(lost))


def _wrapped(lines: list[Text], context: Context) -> TrackedText:
    opening = f'<workspace_result workspace_path="{context.cwd}">'
    return joined([opening, *lines, "</workspace_result>"])


def _content(
    found: Found, args: Args, context: Context, name: PathPrinter
) -> tuple[str, OutputPage]:
    behaviour = context.behaviour
    budget = min(args["head_limit"], max(_MOST_LINES, behaviour.limit or 0))

    def lines(hit: Hit, prefix: str) -> Iterator[Text]:
        text, width = quote(hit), behaviour.line_limit
        # ripgrep measures the line in bytes, and then cuts it in characters.
        if width and len(hit.raw) > width:
            text = text[:width] + " [... omitted end of long line]"
        yield prefix + text

    if binary := ripgrep.named_binary_file(found.source):
        notice = f"{name(binary)}: {binary_matches(binary)}"
        page = page_of(found.hide_unless(lambda _: False, Cause.BINARY), [notice], 0, budget)
    else:
        before, after = args["-B"] or args["-C"] or 0, args["-A"] or args["-C"] or 0
        layout = GrepLayout(before=before, after=after, heading=True)
        printer = MatchPrinter(layout, name, lines, lambda p: f"{name(p)}: {stopped_searching(p)}")
        page = page_of(found, printer.print(found), 0, budget)
    return f"Found {_at_least(page)}{_count_matching(page.lines)} matching lines", page


def _files(found: Found, args: Args, context: Context, name: PathPrinter) -> tuple[str, OutputPage]:
    is_default = context.call.args.get("head_limit") is None and args["head_limit"] == _LINES
    budget = _FILES if is_default else min(args["head_limit"], _MOST_FILES)
    if args["output_mode"] == FILES:
        page = file_page(found, 0, budget, name)
        return f"Found {_at_least(page)}{len(page.lines)} files", page
    found = ripgrep.hide_uncounted(found)
    counts = ripgrep.line_counts(found, context)
    page = file_page(found, 0, budget, lambda path: f"{name(path)}:{counts[path]}")
    total = sum(counts[path] for path in found.paths[:budget])
    return f"Found {total} across {_at_least(page)}{len(page.lines)} files", page


def _at_least(page: OutputPage) -> str:
    return "at least " if page.more else ""


def _count_matching(lines: list[TrackedText]) -> int:
    return sum(not hit.context for line in lines for hit in line.hits())


GREP = Tool(
    "grep",
    ToolKind.GREP,
    (
        *SEARCH_PARAMS,
        *context_params(minimum=0),
        Param("head_limit", int, role=Role.LIMIT, minimum=0),
        Param("output_mode", default=CONTENT, choices=(CONTENT, FILES, "count")),
    ),
    _run,
    Behaviour(
        RIPGREP,
        scope=Scope(max_size=5 * 1024 * 1024),
        order=Order.THREADS,
        limit=_LINES,
        line_limit=1000,
        output_limit=40_000,
        says_cap=True,
        says_total=False,
    ),
    prepare=wording.coerce_all_but_counts,
    parse_reply=reply_parser.grep,
    cap_notices=(" at least ", " lines truncated] ..."),
)
