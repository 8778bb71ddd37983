"""Claude Code's Grep: sorted, paged by lines of output, and saved to a file when large."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.ripgrep_notices import binary_matches
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.claude_code import paths, reply_parser, wording
from grepglass.search.harnesses.kit.arguments import coerce_strings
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
from grepglass.search.harnesses.kit.ignore_rules import hide_denied
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.kit.ripgrep import hide_uncounted, line_counts, named_binary_file
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.model import Cause, Flag, FlagKind, Unit
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.grep_output import GrepLayout
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, joined, quote, without_match
from grepglass.search.scope.area import VCS_FOLDERS, Scope
from grepglass.search.scope.globs import split_globs

_ORDER = Order.CODE_POINT
_NO_FILES = "No files found"
_NO_MATCHES = "No matches found"
_NO_ENTRIES = "No entries at this offset"
_FROM_HERE = re.compile(r"^(!?)(?:\./)+")
_NAMES_CR = re.compile(r"\r|\\r|\\[xuU]\{?0*[dD]")
_ANCHOR = re.compile(r"(\\.|\[\^?]?(?:\\.|[^]\\])*])|\$")
_MOST_LINES = 200_000
_STOPPED = Flag(
    FlagKind.STAND_IN, f"grepglass stopped at {_MOST_LINES:,} lines, so the size is too low"
)
_NOTICE_LOST = Flag(
    FlagKind.MISLEADING,
    'the "full output" is one page, and the paging notice is not in the preview',
)


@dataclass(frozen=True, slots=True)
class ClaudeGrep:
    """The tool's `run`."""

    is_earlier_version: bool = False
    """Earlier versions hide a bad pattern, and tidy part of a context line as if it were a path."""

    def __call__(self, args: Args, context: Context) -> Answer:
        found = _search(args, context)
        failure = found.source.failure
        if self.is_earlier_version and failure and failure.kind is ErrorKind.BAD_PATTERN:
            return Answer(_NO_FILES if args["output_mode"] == FILES else _NO_MATCHES)
        wording.raise_if_rejected(found.source)
        if args["output_mode"] == CONTENT:
            answer = _content(found, args, context, tidies_context=self.is_earlier_version)
        elif args["output_mode"] == FILES:
            answer = _files(found, args, context)
        else:
            answer = _counts(found, args, context)
        return _saved_if_large(answer, args, context)


def _search(args: Args, context: Context) -> Found:
    top = paths.resolve(args["path"], context)
    require_path(top, missing=f"Path does not exist: {args['path']}. {paths.reminder(context)}")
    folder = top if os.path.isdir(top) else os.path.dirname(top)
    globs = tuple(_FROM_HERE.sub(r"\1/", word) for word in split_globs(args["glob"] or ""))
    target = "." if folder == top else top
    area = context.area(target, cwd=folder, globs=globs, types=as_tuple(args["type"]))
    unit = Unit.LINE if args["output_mode"] == CONTENT else Unit.FILE
    found = context.grep(_pattern(args, context), area, unit)
    return hide_denied(found, context) if folder == top else found


def _pattern(args: Args, context: Context) -> Pattern:
    """The built-in ripgrep lets `$` match before a CRLF, unless the pattern names the CR itself."""
    pattern, behaviour = pattern_of(args), context.behaviour
    has_anchor = "$" in pattern.text and not _NAMES_CR.search(pattern.text)
    if not (behaviour.ends_lines_at_crlf and has_anchor):
        return pattern
    if behaviour.matcher is RIPGREP:
        return replace(pattern, flags=("--crlf",))
    return replace(pattern, text=_ANCHOR.sub(lambda found: found[1] or "\r?$", pattern.text))


def _saved_if_large(answer: Answer, args: Args, context: Context) -> Answer:
    size, limit = Measure.UTF16.of(answer.text), context.behaviour.output_limit
    if limit is None or size <= limit:
        return answer
    text = wording.save_and_preview(joined([answer.text]), size, context)
    following = {"offset": args["offset"] + max(1, len(text.hits()))}
    flags = (_NOTICE_LOST,) if answer.says_capped else ()
    return Answer(text, says_capped=True, next_args=following, flags=flags)


def _files(found: Found, args: Args, context: Context) -> Answer:
    if context.behaviour.order in (_ORDER, Order.THREADS):
        found = found.ordered(Order.LOCALE).ordered(Order.NEWEST)
    page = file_page(found, *_offset_and_limit(args), lambda path: paths.shown(path, context))
    paging, count = _paging_words(page, args), len(page.lines)
    if not count:
        return Answer(f"{_NO_ENTRIES}. {_notice(paging)}" if paging else _NO_FILES)
    header = f"Found {plural(count, 'file')} {paging}".rstrip()
    return replace(_answer_for_page(joined([header, *page.lines]), page, args), says_total=count)


def _counts(found: Found, args: Args, context: Context) -> Answer:
    found = hide_uncounted(found)
    counts = line_counts(found, context)
    page = file_page(
        found, *_offset_and_limit(args), lambda p: f"{paths.shown(p, context)}:{counts[p]}"
    )
    total = plural(sum(counts.values()), "total occurrence")
    summary = f"\n\nFound {total} across {plural(len(found), 'file')}."
    if paging := _paging_words(page, args):
        summary += f" with pagination = {paging}"
    return replace(_answer_for_page(_body(page, args) + summary, page, args), says_total=len(found))


def _content(found: Found, args: Args, context: Context, *, tidies_context: bool) -> Answer:
    source, offset, limit = found.source, args["offset"], args["head_limit"] or _MOST_LINES
    both = args["context"] or args["-C"]
    layout = GrepLayout(
        names=not any(map(source.inventory.is_named, source.reached)),
        numbers=args["-n"],
        before=both or args["-B"] or 0,
        after=both or args["-A"] or 0,
    )
    binary = named_binary_file(source)

    def lines(hit: Hit, prefix: str) -> Iterator[Text]:
        if not binary or b"\0" not in hit.raw:
            text = _tidied_as_path(hit.text) if tidies_context and hit.context else hit.text
            yield from _lines(hit, text, prefix, args, context.behaviour.line_limit)
        elif not hit.context:
            source.drop(Cause.BINARY, None, [hit.slice])

    if not (layout.has_context or args["-o"] or binary or source.cut_short):
        found, offset = found.hide_first(offset), 0
    name_of = partial(paths.shown, context=context)
    printer = MatchPrinter(layout, name_of, lines, lambda p: f"{name_of(p)}:{binary_matches(p)}")
    notices = [binary_matches(binary)] if binary else []
    page = page_of(found, chain(printer.print(found), notices), offset, limit)
    if page.more and not args["head_limit"]:
        context.flags.append(_STOPPED)
        page = page._replace(more=False)
    paging = _paging_words(page, args)
    footer = f"\n\n{_notice(paging)}" if paging else ""
    return _answer_for_page(_body(page, args) + footer, page, args)


def _lines(hit: Hit, line: str, prefix: str, args: Args, width: int | None) -> Iterator[Text]:
    """The output for one line of a file: the line itself or, with `-o`, each of its matches."""
    texts = [line[start:stop] for start, stop in hit.spans] if args["-o"] and hit.spans else [line]
    for text in texts:
        if width is not None and Measure.UTF16.of(text) > width:
            kind = "context" if hit.context else "matching"
            yield prefix + without_match(hit, f"[Omitted long {kind} line]")
        else:
            yield prefix + quote(hit, text)


def _tidied_as_path(line: str) -> str:
    """All that precedes the first colon is taken for a path, so `// TODO:` becomes `/ TODO:`."""
    before, colon, after = line.partition(":")
    if not colon:
        return line
    # The dash stands for the "path-12-" that comes before the line in ripgrep's output.
    return os.path.normpath(f"-{before}").removeprefix("-") + colon + after


def _offset_and_limit(args: Args) -> tuple[int, int | None]:
    return args["offset"], args["head_limit"] or None


def _body(page: OutputPage, args: Args) -> Text:
    if page.lines:
        return joined(page.lines)
    return _NO_ENTRIES if args["offset"] else _NO_MATCHES


def _answer_for_page(text: Text, page: OutputPage, args: Args) -> Answer:
    return Answer(text, page.more, next_args={"offset": args["offset"] + len(page.lines)})


def _paging_words(page: OutputPage, args: Args) -> str:
    parts = {"limit": args["head_limit"] if page.more else None, "offset": args["offset"]}
    return ", ".join(f"{name}: {value}" for name, value in parts.items() if value)


def _notice(paging: str) -> str:
    return f"[Showing results with pagination = {paging}]"


GREP = Tool(
    "Grep",
    ToolKind.GREP,
    (
        *SEARCH_PARAMS,
        Param("output_mode", default=FILES, choices=(CONTENT, FILES, "count")),
        Param("-n", bool, True),
        Param("-o", bool, False),
        *context_params(minimum=0),
        Param("context", int, minimum=0),
        Param("head_limit", int, role=Role.LIMIT, minimum=0),
        Param("offset", int, 0, Role.OFFSET, minimum=0),
    ),
    ClaudeGrep(),
    Behaviour(
        RIPGREP,
        scope=Scope(dotfiles=True, dot_folders=True, excluded_by_default=VCS_FOLDERS),
        order=_ORDER,
        limit=250,
        line_limit=500,
        output_limit=20_000,
        says_cap=True,
        says_total=False,
        ends_lines_at_crlf=True,
    ),
    strict=True,
    prepare=coerce_strings,
    preset={"output_mode": CONTENT},
    parse_reply=reply_parser.grep,
    cap_notices=(*reply_parser.CUT_NOTICES, "limit: "),
    lists_files_by_time=True,
)
