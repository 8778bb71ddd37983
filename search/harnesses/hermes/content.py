"""Hermes's search_files over contents. It pipes a grep through `head`, and parses what is left."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import groupby, islice
from typing import Any, NamedTuple

from grepglass.search.backends.choice import GREP, RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.hermes.names import file_outcome
from grepglass.search.harnesses.hermes.payload import TrackedNumber
from grepglass.search.harnesses.hermes.privacy import SECRET_FILES, is_secret_file, mask_secrets
from grepglass.search.harnesses.hermes.reply_parser import CAP_NOTICES, parse_search
from grepglass.search.harnesses.hermes.search import (
    PARAMS,
    SearchOutcome,
    SearchQuery,
    as_tool_run,
    searches_names,
)
from grepglass.search.harnesses.kit.dash_patterns import flag_error
from grepglass.search.harnesses.kit.grep_pages import Found
from grepglass.search.harnesses.kit.ripgrep import hide_uncounted, named_binary_file
from grepglass.search.model import Cause, Failure, Flag, FlagKind, Rule, Unit
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, record_dropped
from grepglass.search.pipeline.grep_output import GrepLayout, LinePosition
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Param, Role
from grepglass.search.pipeline.selection import cap_of
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.surroundings import with_context, with_gaps
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote, without_match
from grepglass.search.scope.area import Scope
from grepglass.search.scope.text import first_nul

BY_GREP: dict[str, Any] = {
    "backend": GREP,
    "scope": Scope(dotfiles=True, gitignore=False, ignore_files=()),
    "order": Order.WALK,
}

_SPARE_LINES = 200
_GROUPED_FROM = 5
_GROUPED = (
    "path-grouped: each file path on its own line, followed by indented '<line>: <content>' rows"
    " for matches in that file"
)
_NEWLINE = re.compile(r"\n|(?<!\\)(?:\\\\)*\\n")
_LINE_ORIENTED = (
    "0 results found. Note: search_files content search is line-oriented and does not run ripgrep"
    r" with -U/--multiline, so `\n` in the regex does not match line breaks. Use context=N to"
    r" inspect neighboring lines, or escape as `\\n` when searching for a literal backslash+n."
)
_LOOKS_LIKE_A_RESULT = re.compile(r"\S+$|\S.*[:-]\d")
_SPACED = Rule("the filter on output lines", None, "a name with white space")
_DOT_FOLDERS = Rule("built-in rule", None, "--exclude-dir='.*'")
_EXCLUDES_ITSELF = Flag(FlagKind.MISLEADING, "grep's --exclude-dir='.*' excludes the path itself")
_BINARY_COUNT = Flag(FlagKind.STAND_IN, "grep also ends a binary file's lines at NUL; we do not")
_GARBLED = Flag(
    FlagKind.MISLEADING, "a row is split at the wrong digits: its path and line are wrong"
)


class _ParsedRow(NamedTuple):
    """One line of the grep's output, as Hermes splits it."""

    path: str
    line: TrackedText
    content: TrackedText


def _search(query: SearchQuery, context: Context) -> SearchOutcome:
    mode = {"files_only": _files, "count": _counts}.get(query.args["output_mode"])
    dash_error = flag_error(query.args["pattern"], context)
    found = _run_grep(query, context, Unit.FILE if mode else Unit.LINE)
    failure = Failure(ErrorKind.BAD_PATTERN, dash_error) if dash_error else found.source.failure
    if failure:
        words = "\n".join(line for line in failure.message.split("\n") if line.strip())
        outcome = SearchOutcome(error=replace(failure, message=f"Search failed: {words}"))
    else:
        outcome = (mode or _lines)(found, query, context)
    is_other_failure = failure and "not allowed" not in failure.message
    if outcome.total or is_other_failure or not _NEWLINE.search(query.args["pattern"]):
        return outcome
    return replace(outcome, fields={**outcome.fields, "warning": _LINE_ORIENTED}, error=None)


def _run_grep(query: SearchQuery, context: Context, unit: Unit) -> Found:
    args, area, backend = query.args, query.area(context), context.behaviour.backend
    if (glob := args["file_glob"]) and backend is GREP:
        area = replace(area, accepts=lambda path: fnmatchcase(os.path.basename(path), glob))
    elif glob:
        area = replace(area, globs=(glob,))
    if backend is GREP and unit is Unit.FILE:  # With no line to print, it reads binary files too.
        area = replace(area, scope=replace(area.scope, binary=True))
    found = context.grep(Pattern(args["pattern"], basic=backend is GREP), area, unit)
    if _excludes_itself(query, context):
        context.flags.append(_EXCLUDES_ITSELF)
        return found.hide_unless(lambda path: False, Cause.EXCLUDED, _DOT_FOLDERS)
    return found


def _excludes_itself(query: SearchQuery, context: Context) -> bool:
    is_dotted = "/." in f"/{query.args['path']}" and os.path.isdir(query.top)
    skips_dotted = not context.behaviour.effective_scope.dot_folders
    return context.behaviour.backend is GREP and is_dotted and skips_dotted


def _files(found: Found, query: SearchQuery, context: Context) -> SearchOutcome:
    fetched = found.hide_after(query.end, cap_of(query.limit)).hide_unless(
        lambda path: bool(_LOOKS_LIKE_A_RESULT.match(query.printed(path))), Cause.ERROR, _SPACED
    )
    whole_names = context.with_behaviour(line_limit=None)
    return file_outcome(fetched.hide_first(query.offset), len(fetched), query, whole_names)


def _counts(found: Found, query: SearchQuery, context: Context) -> SearchOutcome:
    source, found = found.source, hide_uncounted(found)
    paths, true_total = found.paths, sum(source.counts[path] for path in found.paths)
    if context.behaviour.backend is GREP and not _excludes_itself(query, context):
        matching = set(paths)  # grep also prints each file that has no match.
        paths = [p for p in source.inventory.entries if p in matching or source.counts.get(p) == 0]
    fetched = {path: source.counts[path] for path in paths[: query.end]}
    if context.behaviour.backend is GREP and any(
        count and first_nul(path) is not None for path, count in fetched.items()
    ):
        context.flags.append(_BINARY_COUNT)
    shown = [path for path in fetched if not is_secret_file(path)]
    found = found.hide_unless(fetched.__contains__, Cause.CAP, cap_of(query.end))
    hits = {
        hit.path: hit for hit in found.hide_unless(shown.__contains__, Cause.EXCLUDED, SECRET_FILES)
    }
    counts: dict[Text, int] = {}
    for path in shown:
        name = query.printed(path)
        counts[quote(hits[path], name) if path in hits else name] = fetched[path]
    if (total := sum(fetched.values())) != true_total:
        message = f"says {total:,} lines, there are {true_total:,}"
        context.flags.append(Flag(FlagKind.WRONG_COUNT, message))
    return SearchOutcome(
        total, {"counts": counts}, omitted=len(fetched) - len(shown), claims_total=False
    )


def _lines(found: Found, query: SearchQuery, context: Context) -> SearchOutcome:
    binary = named_binary_file(found.source)
    found = found.hide_unless(lambda path: path != binary, Cause.BINARY)
    around = max(query.args["context"], 0)
    if around:
        found.source.drop(Cause.CAP, cap_of(query.limit), found.slices)
        lines = with_gaps(with_context(found, around, around))
        fetched = [hit for hit in islice(lines, query.end + _SPARE_LINES) if hit]
        skipped = [hit.slice for hit in fetched[: query.offset] if not hit.context]
        found.source.drop(Cause.OFFSET, None, skipped)
        total, page = len(fetched), fetched[query.offset : query.end]
    else:
        total = min(len(found), query.end)
        page = list(found.hide_first(query.offset).hide_after(query.limit))
    secret = set(filter(is_secret_file, {hit.path for hit in page}))
    record_dropped((quote(h) for h in page if h.path in secret), Cause.EXCLUDED, SECRET_FILES)
    last = page[-1] if page and total <= query.end else None
    rows = [_parsed_row(h, query, context, is_last=h is last) for h in page if h.path not in secret]
    return SearchOutcome(total, _match_fields(rows), total > query.end, len(page) - len(rows))


def _parsed_row(hit: Hit, query: SearchQuery, context: Context, *, is_last: bool) -> _ParsedRow:
    """Hermes finds the path and the line again in the printed row, and can get them wrong."""
    path = query.printed(hit.path)
    content = quote(hit) + hit.ending.removesuffix("\n")
    if is_last:
        content = content.rstrip()
    prefix = GrepLayout().prefix(LinePosition(path, hit.number), is_context=hit.context)
    printed, line = prefix + content.plain, str(hit.number)
    split = re.match(r"(.*?):(\d+):", printed) or re.match(r"(.*)-(\d+)-", printed)
    if split and split.end() != len(prefix):
        context.flags.append(_GARBLED)
        path, line = split[1], split[2].lstrip("0") or "0"
        content = (prefix + content)[split.end() :]
    content = mask_secrets(Measure.CHARACTERS.clip(content, context.behaviour.line_limit), context)
    return _ParsedRow(path, without_match(hit, line), content)


def _match_fields(rows: list[_ParsedRow]) -> dict[str, object]:
    if len(rows) < _GROUPED_FROM:
        matches = [
            {"path": r.path, "line": TrackedNumber(r.line), "content": r.content} for r in rows
        ]
        return {"matches": matches}
    groups = (_group(path, own) for path, own in groupby(rows, lambda row: row.path))
    return {"matches_format": _GROUPED, "matches_text": joined(groups)}


def _group(path: str, rows: Iterable[_ParsedRow]) -> TrackedText:
    return joined([path, *("  " + row.line + ": " + row.content.rstrip() for row in rows)])


BY_CONTENT = Tool(
    "search_files",
    ToolKind.GREP,
    (
        *PARAMS,
        Param("file_glob", role=Role.GLOB),
        Param("output_mode", default="content"),
        Param("context", int, 0, Role.CONTEXT),
    ),
    as_tool_run(_search),
    Behaviour(
        RIPGREP,
        order=Order.THREADS,
        limit=50,
        line_limit=500,
        output_limit=100_000,
        says_cap=False,
        says_total=False,
    ),
    handles=lambda args: not searches_names(args),
    parse_reply=parse_search,
    cap_notices=CAP_NOTICES,
)
