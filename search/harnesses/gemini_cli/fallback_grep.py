"""Gemini CLI's grep_search without ripgrep: by git grep, or else grep, or else JavaScript."""

import os
import re
from dataclasses import replace
from functools import partial
from itertools import groupby

from grepglass.search.backends.choice import GIT_GREP, GREP as SYSTEM_GREP
from grepglass.search.backends.javascript import JAVASCRIPT
from grepglass.search.harnesses.gemini_cli import matches, paths, reply_parser
from grepglass.search.harnesses.gemini_cli.grep import COMMON_PARAMS
from grepglass.search.harnesses.gemini_cli.matches import MatchLine
from grepglass.search.harnesses.kit.fallbacks import fallbacks, falling_back, first_that_works
from grepglass.search.harnesses.kit.max_count import hide_past_max_count
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.surroundings import with_context
from grepglass.search.pipeline.tool import Answer, Tool
from grepglass.search.pipeline.tracked_text import TrackedText, quote
from grepglass.search.shell import git_names

_FALLBACKS = fallbacks(grep_case=CaseSensitivity.INSENSITIVE)
_PRINTED_LINE = re.compile(r"(.+?):(\d+):(.*)", re.DOTALL)
_GARBLED = Flag(FlagKind.MISLEADING, "a file's name is misread from grep's output, so it is wrong")
_TAKEN_FOR_A_FLAG = Flag(
    FlagKind.STAND_IN, "the pattern reaches git and grep as a flag; we assume that both reject it"
)


def _run(args: Args, context: Context) -> Answer:
    matches.check_patterns(args)
    folder = paths.allowed_path(args["dir_path"], context)
    require_folder(
        folder,
        missing=f"Path does not exist: {folder}",
        is_file=f"Path is not a directory: {folder}",
    )
    found = _search(folder, args, context)
    excluded = matches.ExcludedLines(args, found, context)
    printed = hide_past_max_count(found, args["max_matches_per_file"])
    wanted = (hit for hit in printed if hit not in excluded)
    hits = matches.hide_past_limit(wanted, printed, args["total_max_matches"])
    around = matches.automatic_context(len(hits), args, context)
    lines: list[MatchLine] = []
    for path, in_file in groupby(hits, lambda hit: hit.path):
        name = os.path.relpath(path, folder)
        printed_name = git_names.quoted(name) if found.source.matcher is GIT_GREP else name
        if printed_name == name and not _PRINTED_LINE.match(name):
            lines += _with_context_from_file(list(in_file), name, around)
        else:
            context.flags.append(_GARBLED)
            lines += (_misread(hit, printed_name) for hit in in_file)
    where = f'in path "{args["dir_path"]}"' if args["dir_path"] else reply_parser.WORKSPACE
    return matches.answer_with(lines, found.source, args, where, context)


def _search(folder: str, args: Args, context: Context) -> Selection[LineSearch]:
    if re.match("-.", args["pattern"]):
        context.flags.append(_TAKEN_FOR_A_FLAG)
        context = falling_back(context, JAVASCRIPT, _FALLBACKS)
    elif args["max_matches_per_file"] and context.behaviour.backend is GIT_GREP:
        # Gemini puts --max-count after the pattern, where git rejects it.
        context = falling_back(context, SYSTEM_GREP, _FALLBACKS)
    return first_that_works(args["pattern"], args["include_pattern"], folder, context, _FALLBACKS)


def _with_context_from_file(hits: list[Hit], name: str, around: int) -> list[MatchLine]:
    """Gemini reads the context itself, and takes a final newline to start one more line."""
    shown = list(with_context(hits, around, around))
    lines = [matches.match_line(hit, name) for hit in shown]
    last = shown[-1]
    if last.ending and last.number < hits[-1].number + around:
        lines.append(MatchLine(name, last.number + 1, TrackedText(), last.path, is_context=True))
    return lines


def _misread(hit: Hit, printed_name: str) -> MatchLine:
    """Gemini splits grep's line at its first `:digits:`, even if that is inside the file's name."""
    if split := _PRINTED_LINE.match(printed_name):
        return MatchLine(
            split[1], int(split[2]), f"{split[3]}:{hit.number}:" + quote(hit), hit.path
        )
    return matches.match_line(hit, printed_name)


def without_ripgrep(grep: Tool) -> Tool:
    return replace(
        grep,
        params=COMMON_PARAMS,
        run=_run,
        behaviour=replace(grep.behaviour, backend=GIT_GREP, **_FALLBACKS[GIT_GREP]),
        parse_reply=partial(reply_parser.grep, by_ripgrep=False),
    )
