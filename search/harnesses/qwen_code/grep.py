"""Qwen Code's grep_search: by ripgrep, or else by git grep, grep and JavaScript in turn."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.javascript import WHITE_SPACE, JavaScriptSyntaxError, to_python
from grepglass.search.backends.matcher import Matcher, Pattern
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN
from grepglass.search.harnesses.kit.fallbacks import fallbacks, first_that_works
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.harnesses.kit.ignore_rules import hide_excluded, workspace_rules
from grepglass.search.harnesses.kit.truncation import fill_with_lines
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.harnesses.qwen_code.cut import ELLIPSIS, cut_to_ends, start_of_line
from grepglass.search.harnesses.qwen_code.ignoring import IGNORE_FILES, OWN_RULES
from grepglass.search.harnesses.qwen_code.paths import WORKSPACE, searched_path, truncation_notice
from grepglass.search.harnesses.qwen_code.reply_parser import (
    CAP_NOTICES,
    parse_grouped,
    parse_ripgrep,
)
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour, CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote, without_match
from grepglass.search.scope.area import Scope
from grepglass.search.scope.text import is_utf8

Found = Selection[LineSearch]

_HARNESS_SHARE = 0.8
"""The harness cuts again, at this share of the tool's own limit."""
_MATCHES_THAT_MAY_OVERFLOW = 60_000
_OVERFLOW = Flag(
    FlagKind.STAND_IN, "Qwen stops at 20 MB of ripgrep's output, and may then give a lower count"
)

FALLBACKS = fallbacks(grep_case=CaseSensitivity.SENSITIVE)


def _run_ripgrep(args: Args, context: Context) -> Answer:
    path = _checked_path(args, context, files_too=True)
    area = context.area(path, globs=as_tuple(args["glob"]))
    found = context.grep(Pattern(args["pattern"]), area)
    if (failure := found.source.failure) and found.source.matcher is RIPGREP:
        failed = f"Command failed: {_command(args, path, context)}\n{found.source.stderr}"
        raise Refusal(failure.kind, f"Error during grep search operation: {failed}")
    found = hide_excluded(found, workspace_rules(OWN_RULES, context))
    if len(found) > _MATCHES_THAT_MAY_OVERFLOW:
        context.flags.append(_OVERFLOW)
    size = context.behaviour.output_limit
    lines = (_flat_row(hit, context) for hit in _page(found, args, context))
    fitted = fill_with_lines(lines, size, partial(start_of_line, mark=ELLIPSIS))
    kept = fitted.kept
    shown = len(kept) if fitted.next is None else len(kept) - 1
    notice = f"\n---\n{truncation_notice(len(found) - shown, 'line')}" if shown < len(found) else ""
    return _answer(args, context, len(found), joined(kept), notice)


def _run_fallback(args: Args, context: Context) -> Answer:
    folder = _checked_path(args, context, files_too=False)
    found = first_that_works(args["pattern"], args["glob"], folder, context, FALLBACKS)
    size = context.behaviour.output_limit
    pieces = _grouped_rows(_page(found, args, context), folder, context)
    kept, overflowing, _, used = fit_lines(pieces, size=size, measure=Measure.UTF16, gap=0)
    shown = len(TrackedText(*kept, overflowing or "").hits())
    if size and overflowing is not None:
        kept.append(Measure.UTF16.head(overflowing, size - used) + ELLIPSIS)
    is_cut = shown < len(found) or overflowing is not None
    notice = f" {truncation_notice(len(found) - shown, 'line')}" if is_cut else ""
    return _answer(args, context, len(found), TrackedText(*kept), notice)


def _checked_path(args: Args, context: Context, *, files_too: bool) -> str:
    try:
        to_python(args["pattern"])
    except JavaScriptSyntaxError as error:
        message = f"Invalid regular expression pattern: {args['pattern']}. Error: {error.message}"
        raise Refusal(ErrorKind.BAD_PATTERN, message) from None
    return searched_path(args["path"], context, files_too=files_too)


def _command(args: Args, path: str, context: Context) -> str:
    present = sorted(filter(os.path.isfile, (f"{context.cwd}/{name}" for name in IGNORE_FILES)))
    words = [
        f"rg --json --no-messages --path-separator / --ignore-case --regexp {args['pattern']}",
        *(f"--ignore-file {file}" for file in present),
        *(f"--glob {glob}" for glob in as_tuple(args["glob"])),
        f"--threads 4 {path}",
    ]
    return " ".join(words)


def _page(found: Found, args: Args, context: Context) -> Found:
    return found.hide_after(min(args["limit"], context.behaviour.limit or args["limit"]))


def _flat_row(hit: Hit, context: Context) -> TrackedText:
    place = f"{hit.path}:{hit.number}:"
    if not is_utf8(hit.raw):  # ripgrep's JSON has such a line as bytes, which Qwen never reads.
        return without_match(hit, place)
    return place + Measure.UTF16.clip(quote(hit), context.behaviour.line_limit, ELLIPSIS)


def _grouped_rows(page: Found, folder: str, context: Context) -> Iterator[Text]:
    for path, hits in groupby(page, lambda hit: hit.path):
        yield f"File: {os.path.relpath(path, folder)}\n"
        for hit in hits:
            text = quote(hit, hit.text.strip(WHITE_SPACE))
            yield (
                f"L{hit.number}: "
                + Measure.UTF16.clip(text, context.behaviour.line_limit, "...")
                + "\n"
            )
        yield "---\n"


def _answer(args: Args, context: Context, total: int, rows: TrackedText, notice: str) -> Answer:
    where = f'in path "{args["path"]}"' if args["path"] else WORKSPACE
    asked = f'for pattern "{args["pattern"]}" {where}'
    asked += f' (filter: "{args["glob"]}")' if args["glob"] else ""
    if not total:
        return Answer(f"No matches found {asked}.", says_total=0)
    text = f"Found {plural(total, 'match', 'es')} {asked}:\n---\n" + rows + notice
    answer = Answer(text.rstrip(WHITE_SPACE), says_capped=bool(notice), says_total=total)
    if (size := context.behaviour.output_limit) is None:
        return answer
    room = int(size * _HARNESS_SHARE)
    cut = cut_to_ends(answer, context, over=room, room=room)
    if notice and cut is not answer:
        twice = "cut twice: the count of truncated lines leaves out the middle"
        return replace(cut, flags=(Flag(FlagKind.MISLEADING, twice),))
    return cut


BY_RIPGREP = Tool(
    "grep_search",
    ToolKind.GREP,
    (PATTERN, PATH, Param("glob", role=Role.GLOB), Param("limit", int, role=Role.LIMIT, minimum=1)),
    _run_ripgrep,
    Behaviour(
        backend=RIPGREP,
        scope=Scope(root_ignore_files=IGNORE_FILES),
        case=CaseSensitivity.INSENSITIVE,
        order=Order.THREADS,
        counts_as_read=True,
        limit=1000,
        output_limit=25_000,
        says_cap=True,
        says_total=True,
    ),
    parse_reply=parse_ripgrep,
    cap_notices=CAP_NOTICES,
)


def falling_back_to(backend: Matcher) -> Tool:
    behaviour = replace(BY_RIPGREP.behaviour, backend=backend, **FALLBACKS[backend])
    return replace(BY_RIPGREP, run=_run_fallback, behaviour=behaviour, parse_reply=parse_grouped)
