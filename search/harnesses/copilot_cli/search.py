"""Copilot CLI's grep and glob: ripgrep's own output, rewritten when that makes it shorter."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.ripgrep_notices import binary_matches, stopped_searching
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.copilot_cli import match_lists, path_lists, reply_parser, wording
from grepglass.search.harnesses.copilot_cli.match_lists import RipgrepLine
from grepglass.search.harnesses.kit import ripgrep
from grepglass.search.harnesses.kit.arguments import PATTERN
from grepglass.search.harnesses.kit.grep_options import CONTENT, FILES, as_tuple, context_params
from grepglass.search.harnesses.kit.max_count import lines_within_max_count
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.model import Cause, Flag, FlagKind, Unit
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.grep_output import GAP, GrepLayout, LinePosition
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.searches import AreaSearch, LineSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import joined, quote
from grepglass.search.scope.area import Scope
from grepglass.search.scope.roots import is_under

_TYPE_ALIASES = {"tsx": "ts", "jsx": "js"}
_REWRITTEN_BYTES = 1500
_REWRITTEN_PATHS, _REWRITTEN_COUNTS, _REWRITTEN_LINES = 25, 30, 20
_FEW_LINES, _FEW_LINES_BYTES = 8, 4000
_MOST_LINES = 200_000
_FLOOD_MATCHES, _FLOOD_FILES = 10_000, 50
_NEGATIVE_COUNT = (
    "rg: error parsing flag {}: value is not a valid number: invalid digit found in string"
)
_STOPPED = Flag(
    FlagKind.STAND_IN,
    f"grepglass stopped at {_MOST_LINES:,} lines, so the text's counts are too low",
)
_ONLY_COUNTED = Flag(
    FlagKind.STAND_IN, "the text's totals assume that Copilot misreads no line in the later files"
)
_MISREAD = Flag(
    FlagKind.MISLEADING, "a line is split at the wrong digits, so its file and number are wrong"
)
_NO_ORIGINAL = Flag(FlagKind.MISLEADING, 'the "original output" is never named to the model')

PathPrinter = Callable[[str], str]


def _prepare(params: Sequence[Param], given: Args) -> Args:
    """Leave `paths` out of the type check. It may be a list, and any other value means `.`."""
    return {**given, "paths": None}


def _path_printer(typed: Sequence[str], context: Context) -> PathPrinter:
    """ripgrep prints each file under the path that it was given."""
    tops = {context.resolve(path): ripgrep.path_argument(path, context) for path in typed}

    def printed(path: str) -> str:
        top = next(top for top in tops if is_under(path, top))
        return ripgrep.printed_path(path, top, tops[top])

    return printed


def _raise_if_failed(source: AreaSearch) -> None:
    if source.failure and (failed := ripgrep.failure_of(source)):
        raise Refusal(failed[0], f"Error: {failed[1].strip()}")


def _grep(args: Args, context: Context) -> Answer:
    typed = reply_parser.paths_of(context.call.args)
    present = [path for path in typed if os.path.exists(context.resolve(path))]
    missing = ", ".join(path for path in typed if path not in present)
    if not present:
        raise Refusal(ErrorKind.MISSING, f"Error: Search paths do not exist: {missing}")
    found, printed = _search(present, args, context), _path_printer(present, context)
    if args["head_limit"] == 0:
        found = found.hide_after(0)
    if args["output_mode"] == CONTENT:
        answer = _content(found, printed, args, context)
    elif args["output_mode"] == FILES:
        answer = _paths("grep-paths", found, printed, context)
    else:
        answer = _counts(found, printed, args["head_limit"], context)
    text = answer.text or reply_parser.NO_MATCHES
    if missing:
        text += f"{reply_parser.SKIPPED_PATHS} because they do not exist: {missing})"
    return _saved_if_large(replace(answer, text=text), context.call.tool, context)


def _search(paths: list[str], args: Args, context: Context) -> Selection[LineSearch]:
    for name in ("-C", "-A", "-B", "head_limit"):
        if (args[name] or 0) < 0:
            flag = "--max-count" if name == "head_limit" else name
            raise Refusal(ErrorKind.BAD_ARGUMENT, f"Error: {_NEGATIVE_COUNT.format(flag)}")
    pattern = Pattern(args["pattern"], args["-i"], multiline=args["multiline"])
    if args["multiline"] and context.behaviour.matcher is RIPGREP:
        pattern = replace(pattern, flags=("--no-multiline-dotall",))
    file_type = _TYPE_ALIASES.get(args["type"], args["type"])
    area = context.area(*paths, globs=as_tuple(args["glob"]), types=as_tuple(file_type))
    found = context.grep(pattern, area, Unit.LINE if args["output_mode"] == CONTENT else Unit.FILE)
    _raise_if_failed(found.source)
    return found.hide_after(context.behaviour.limit)


def _glob(args: Args, context: Context, *, grep_name: str) -> Answer:
    typed = reply_parser.paths_of(context.call.args)
    for path in typed:
        # ripgrep words a missing path more briefly when it was given several.
        cause = f"IO error for operation on {path}: " if len(typed) == 1 else ""
        message = f"Error: rg: {path}: {cause}No such file or directory (os error 2)"
        require_path(context.resolve(path), missing=message)
    found = context.files(context.area(*typed, globs=as_tuple(args["pattern"])))
    _raise_if_failed(found.source)
    if not found:
        return Answer(reply_parser.NO_FILES)
    page = found.hide_after(context.behaviour.limit)
    answer = _paths("glob", page, _path_printer(typed, context), context)
    return _saved_if_large(answer, grep_name, context)


def _paths(label: str, found: Iterable[Hit], printed: PathPrinter, context: Context) -> Answer:
    files, limit = {printed(hit.path): hit for hit in found}, context.behaviour.output_limit
    size = Measure.BYTES.of("\n".join(files))
    if len(files) >= _REWRITTEN_PATHS and size >= _REWRITTEN_BYTES:
        text = path_lists.grouped_paths(label, files)
        if limit and wording.is_too_large(text, context):
            text = path_lists.sampled_paths(label, files, limit)
        if Measure.BYTES.of(text) < size:
            is_capped = len(text.hits()) < len(files)
            return Answer(text, is_capped, len(files), flags=(_NO_ORIGINAL,) if is_capped else ())
    return Answer(joined(quote(hit, name) for name, hit in files.items()))


def _counts(
    found: Selection[LineSearch], printed: PathPrinter, most: int | None, context: Context
) -> Answer:
    found = ripgrep.hide_uncounted(found)
    true_counts = ripgrep.line_counts(found, context)
    files = {printed(hit.path): hit for hit in found}
    counts = {name: true_counts[hit.path] for name, hit in files.items()}
    if most and max(counts.values(), default=0) > most:
        context.flags.append(Flag(FlagKind.WRONG_COUNT, f"each file's count stops at {most:,}"))
        counts = {name: min(count, most) for name, count in counts.items()}
    plain = joined(quote(hit, f"{name}:{counts[name]}") for name, hit in files.items())
    if len(files) >= _REWRITTEN_COUNTS and Measure.BYTES.of(plain) >= _REWRITTEN_BYTES:
        summary = path_lists.top_counts(files, counts)
        if Measure.BYTES.of(summary) < Measure.BYTES.of(plain):
            return Answer(summary, says_capped=True, says_total=len(files))
    return Answer(plain)


def _content(
    found: Selection[LineSearch], printed: PathPrinter, args: Args, context: Context
) -> Answer:
    fetched, counted = _split_for_speed(found, args["head_limit"])
    lines = list(islice(_printed_lines(fetched, printed, args, context), _MOST_LINES))
    if is_stopped := len(lines) == _MOST_LINES:
        context.flags.append(_STOPPED)
    results = [line for line in lines if line.plain != GAP]
    size = Measure.BYTES.of("\n".join(line.plain for line in lines).rstrip())
    is_long = len(results) >= _REWRITTEN_LINES and size >= _REWRITTEN_BYTES
    is_wide = len(results) >= _FEW_LINES and size >= _FEW_LINES_BYTES
    if (is_long or is_wide) and (groups := match_lists.group_by_file(results)):
        if counted:
            context.flags.append(_ONLY_COUNTED)
            later = {printed(path): count for path, count in counted.items()}
            groups = match_lists.with_unread_files(groups, later)
        text = match_lists.shortest_needed(groups, context.behaviour.output_limit)
        if Measure.BYTES.of(text) < size:
            flags = [_MISREAD] if match_lists.is_misread(groups) else []
            if path_lists.SEE_ORIGINAL in text.plain:
                flags.append(_NO_ORIGINAL)
            total = None if is_stopped else sum(map(match_lists.match_count, groups.values()))
            matches = {line.hit for line in results if line.hit and not line.hit.context}
            is_capped = bool(counted) or not matches <= text.hits().keys()
            return Answer(text, is_capped, total, flags=tuple(flags))
    return Answer(joined(line.tracked() for line in lines).rstrip())


def _split_for_speed(
    found: Selection[LineSearch], most: int | None
) -> tuple[Selection[LineSearch], dict[str, int]]:
    """Split a flood of matches into the first files, to be fetched, and the others' counts.

    A reply that long shows only its first few files, so the lines of the rest are not needed.
    """
    fetched: dict[str, int] = {}
    counted: dict[str, int] = {}
    matches = 0
    for path in found.paths:
        count = min(found.source.counts[path], most or sys.maxsize)
        is_flood = matches > _FLOOD_MATCHES and len(fetched) > _FLOOD_FILES
        if is_flood:
            counted[path] = count
        else:
            fetched[path] = count
        matches += count
    return replace(found, slices=[piece for piece in found.slices if piece[0] in fetched]), counted


def _printed_lines(
    found: Selection[LineSearch], printed: PathPrinter, args: Args, context: Context
) -> Iterator[RipgrepLine]:
    if found and (binary := ripgrep.named_binary_file(found.source)):
        found = found.hide_unless(lambda path: path != binary, Cause.BINARY)
        yield RipgrepLine(f"{printed(binary)}: {binary_matches(binary)}")
    before, after = args["-B"] or 0, args["-A"] or 0
    if args["-C"] is not None:
        before = after = args["-C"]
    layout, previous = GrepLayout(numbers=args["-n"], before=before, after=after), None
    hits = lines_within_max_count(found, args["head_limit"], before, after)
    for path, in_file in groupby(hits, lambda hit: hit.path):
        name = printed(path)
        for hit in in_file:
            position = LinePosition(name, hit.number)
            yield from map(RipgrepLine, layout.lines_between(previous, position))
            prefix = layout.prefix(position, is_context=hit.context)
            yield RipgrepLine(prefix, hit.text[: context.behaviour.line_limit], hit)
            previous = position
        if path in found.source.cut_short:
            yield RipgrepLine(f"{name}: {stopped_searching(path)}")


def _saved_if_large(answer: Answer, grep_name: str, context: Context) -> Answer:
    if not wording.is_too_large(answer.text, context):
        return answer
    return Answer(wording.save_and_preview(answer.text, grep_name, context), says_capped=True)


_PATTERN_AND_PATHS = (
    PATTERN,
    Param("paths", role=Role.PATH),
)
_BEHAVIOUR = Behaviour(
    RIPGREP,
    scope=Scope(dotfiles=True, dot_folders=True, excluded=("**/.git",)),
    order=Order.THREADS,
    output_limit=wording.OUTPUT_LIMIT,
    says_cap=True,
    says_total=True,
)


def grep_tool(name: str) -> Tool:
    """`head_limit` is a limit for each file, and a reply never says that it was reached."""
    return Tool(
        name,
        ToolKind.GREP,
        (
            *_PATTERN_AND_PATHS,
            Param("output_mode", default=FILES, choices=(CONTENT, FILES, "count")),
            Param("glob", role=Role.GLOB),
            Param("type", role=Role.FILE_TYPE),
            Param("-i", bool, False, Role.IGNORE_CASE),
            Param("-n", bool, False),
            *context_params(minimum=None),
            Param("head_limit", int, role=Role.LIMIT),
            Param("multiline", bool, False, Role.MULTILINE),
        ),
        _grep,
        _BEHAVIOUR,
        prepare=_prepare,
        preset={"output_mode": CONTENT, "-n": True},
        parse_reply=reply_parser.grep,
        cap_notices=reply_parser.CAP_NOTICES,
    )


def glob_tool(grep_name: str) -> Tool:
    return Tool(
        "glob",
        ToolKind.FIND,
        _PATTERN_AND_PATHS,
        partial(_glob, grep_name=grep_name),
        _BEHAVIOUR,
        prepare=_prepare,
        parse_reply=reply_parser.glob,
        cap_notices=reply_parser.CAP_NOTICES,
    )
