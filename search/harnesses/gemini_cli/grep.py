"""Gemini CLI's grep_search by ripgrep. It ignores case, and gives a few matches much context."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.harnesses.gemini_cli import additions, matches, paths, reply_parser
from grepglass.search.harnesses.kit.arguments import PATTERN
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.harnesses.kit.ignore_rules import hide_excluded
from grepglass.search.harnesses.kit.max_count import lines_within_max_count
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.kit.ripgrep import failure_of, is_json_text
from grepglass.search.model import Cause
from grepglass.search.pipeline.behaviour import Behaviour, CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.scope.area import Scope

_SKIPPED_FOLDERS = (
    *("node_modules", ".git", "bower_components", ".svn", ".hg"),
    *(".vscode", ".idea", "dist", "build", "coverage", "__pycache__"),
)
_SCOPE = Scope(
    root_ignore_files=paths.IGNORE_FILES,
    excluded=(*(f"**/{name}/**" for name in _SKIPPED_FOLDERS), "*.log", "*.tmp"),
)


def _run(args: Args, context: Context) -> Answer:
    matches.check_patterns(args)
    top = paths.allowed_path(args["dir_path"], context)
    require_path(top, missing=f"Path does not exist: {top}")
    found = _search(top, args, context)
    if found.source.failure and (failed := failure_of(found.source, top)):
        message = f"Error during grep search operation: Process exited with code 2: {failed[1]}"
        raise Refusal(failed[0], message)
    excluded = matches.ExcludedLines(args, found, context)
    # Ignored files are removed only afterwards, so their matches still use up the limit.
    allowed = set(_hide_ignored(found, args, context).paths)

    def lines(searched: Selection[LineSearch], before: int, after: int) -> list[Hit]:
        printed = lines_within_max_count(searched, args["max_matches_per_file"], before, after)
        wanted = (hit for hit in _hide_undecodable(printed) if hit not in excluded)
        within_limit = matches.hide_past_limit(wanted, searched, args["total_max_matches"])
        return [hit for hit in within_limit if hit.path in allowed]

    both = args["context"] or 0
    hits = lines(found, args["before"] or both, args["after"] or both)
    if around := matches.automatic_context(sum(not hit.context for hit in hits), args, context):
        # Gemini searches the matching files again, with context.
        files = {hit.path for hit in hits}
        again = replace(found, slices=[piece for piece in found.slices if piece[0] in files])
        hits = lines(again, around, around)
    folder = top if os.path.isdir(top) else os.path.dirname(top)
    shown = [matches.match_line(hit, os.path.relpath(hit.path, folder)) for hit in hits]
    return matches.answer_with(
        shown, found.source, args, f'in path "{args["dir_path"] or "."}"', context
    )


def _search(top: str, args: Args, context: Context) -> Selection[LineSearch]:
    if args["case_sensitive"]:
        context = context.with_behaviour(case=CaseSensitivity.SENSITIVE)
    area = context.area(top, globs=as_tuple(args["include_pattern"]))
    if args["no_ignore"]:
        scope = replace(
            area.scope, gitignore=False, ignore_files=(), root_ignore_files=(), excluded=()
        )
        area = replace(area, scope=scope)
    return context.grep(Pattern(args["pattern"], literal=args["fixed_strings"]), area)


def _hide_ignored(
    found: Selection[LineSearch], args: Args, context: Context
) -> Selection[LineSearch]:
    if args["no_ignore"]:
        return found
    own = context.behaviour.effective_scope
    scope = replace(
        paths.IGNORE_RULES, gitignore=own.gitignore, root_ignore_files=own.root_ignore_files
    )
    return hide_excluded(found, paths.ignore_test({}, scope, context))


def _hide_undecodable(hits: Iterable[Hit]) -> Iterator[Hit]:
    """Gemini skips each line that ripgrep gives it in base 64."""
    for hit in hits:
        if is_json_text(hit):
            yield hit
        elif not hit.context:
            hit.source.drop(Cause.ENCODING, None, [hit.slice])


COMMON_PARAMS = (
    PATTERN,
    Param("dir_path", role=Role.PATH),
    Param("include_pattern", role=Role.GLOB),
    Param("exclude_pattern"),
    Param("names_only", bool, False),
    Param("max_matches_per_file", int, minimum=1),
    Param("total_max_matches", int, role=Role.LIMIT, minimum=1),
)

GREP_SEARCH = Tool(
    "grep_search",
    ToolKind.GREP,
    (
        *COMMON_PARAMS,
        Param("case_sensitive", bool, False),
        Param("fixed_strings", bool, False, Role.LITERAL),
        Param("context", int, role=Role.CONTEXT, minimum=0),
        Param("before", int, minimum=0),
        Param("after", int, minimum=0),
        Param("no_ignore", bool, False, Role.INCLUDE_IGNORED),
    ),
    _run,
    Behaviour(
        RIPGREP,
        scope=_SCOPE,
        case=CaseSensitivity.INSENSITIVE,
        order=Order.THREADS,
        limit=100,
        line_limit=2000,
        output_limit=additions.OUTPUT_LIMIT,
        says_cap=True,
        says_total=False,
    ),
    aliases=("search_file_content",),
    parse_reply=partial(reply_parser.grep, by_ripgrep=True),
    cap_notices=(matches.LIMITED, additions.CUT_NOTICE),
)
