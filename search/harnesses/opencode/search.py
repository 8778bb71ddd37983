"""opencode's grep and glob: the first results that ripgrep happens to print."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN, reject_nulls
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.harnesses.kit.path_checks import is_under_a_file
from grepglass.search.harnesses.kit.ripgrep import is_json_text, json_record_size
from grepglass.search.harnesses.opencode import reply_parser
from grepglass.search.harnesses.opencode.arguments import located
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote
from grepglass.search.scope.area import Scope

ADVICE = "Consider using a more specific path or pattern."

_LARGEST_RECORD = 65_536
_GIT = ("**/.git/**",)
REGEX_ERRORS = ("regex parse error", "error parsing regex")


def pattern_of(args: Args) -> Pattern:
    if not args["pattern"]:
        raise Refusal(ErrorKind.BAD_ARGUMENT, "pattern is required")
    return Pattern(args["pattern"])


def by_file(hits: Iterable[Hit], folder: str, shown_as: str, context: Context) -> TrackedText:
    """Print a heading for each file and then its lines, which keep their own endings."""

    def lines() -> Iterator[Text]:
        for place, (path, own) in enumerate(groupby(hits, lambda hit: hit.path)):
            if place:
                yield ""
            yield os.path.join(shown_as, os.path.relpath(path, folder)) + ":"
            for hit in own:
                line = Measure.UTF16.clip(quote(hit) + hit.ending, behaviour.line_limit, "...")
                yield f"  Line {hit.number}: " + line

    behaviour = context.behaviour
    return Measure.BYTES.clip(joined(lines()), behaviour.output_limit)


def file_list(hits: Iterable[Hit], is_truncated: bool, context: Context) -> Answer:
    behaviour = context.behaviour
    text = Measure.BYTES.clip(joined(quote(hit, hit.path) for hit in hits), behaviour.output_limit)
    if is_truncated:
        text += f"\n\n(Results are truncated: showing first {behaviour.limit} results. {ADVICE})"
    return Answer(text or reply_parser.NOTHING, says_capped=is_truncated)


def glob_folder(args: Args, context: Context) -> str:
    folder = located(args["path"], context)
    if os.path.isfile(folder):
        raise Refusal(ErrorKind.BAD_ARGUMENT, f"glob path must be a directory: {folder}")
    return folder


def _grep(args: Args, context: Context) -> Answer:
    pattern, asked = pattern_of(args), located(args["path"], context)
    folder, shown_as = _searched_folder(asked, context)
    found = context.grep(pattern, context.area(".", cwd=folder, globs=as_tuple(args["include"])))
    if not found.source.countable and any(s in found.source.stderr for s in REGEX_ERRORS):
        raise Refusal(ErrorKind.BAD_PATTERN, found.source.stderr.strip())
    limit = context.behaviour.limit or len(found) + 1
    found.hide_after(limit)
    hits = [_checked(hit, folder) for hit in islice(found, limit + 1)][:limit]
    flags = () if folder == asked else (_wrong_folder(asked, folder, context),)
    if not hits:
        return Answer(reply_parser.NOTHING, flags=flags)
    text = by_file(hits, folder, shown_as, context)
    if len(hits) < limit:
        return Answer(f"Found {len(hits)} matches\n" + text, says_total=len(hits), flags=flags)
    text = f"Found {limit} matches (more matches available)\n" + text
    return Answer(text + f"\n\n(Results truncated. {ADVICE})", says_capped=True, flags=flags)


def _searched_folder(asked: str, context: Context) -> tuple[str, str]:
    """Where ripgrep runs, and the folder that its results are printed under."""
    if os.path.isdir(asked):
        return asked, asked
    if is_under_a_file(asked):
        raise Refusal(ErrorKind.MISSING, f"ENOTDIR: not a directory, lstat '{asked}'")
    parent = context.resolve(os.path.dirname(context.roots.real_path(asked)))
    return _existing(parent), os.path.dirname(asked)


def _wrong_folder(asked: str, folder: str, context: Context) -> Flag:
    state = "is a file" if os.path.exists(asked) else "does not exist"
    show = context.roots.display
    return Flag(FlagKind.MISLEADING, f"{show(asked)} {state}, so {show(folder)}/ was searched")


def _checked(hit: Hit, folder: str) -> Hit:
    """Fail the whole search if opencode cannot parse this match's record."""
    if json_record_size(hit, "./" + os.path.relpath(hit.path, folder)) > _LARGEST_RECORD:
        raise Refusal(ErrorKind.LIMIT, f"Ripgrep JSON record exceeded {_LARGEST_RECORD} bytes")
    if not is_json_text(hit):
        raise Refusal(ErrorKind.ENCODING, "Invalid ripgrep match output")
    return hit


def _glob(args: Args, context: Context) -> Answer:
    folder = _existing(glob_folder(args, context))
    found = context.files(context.area(".", cwd=folder, globs=as_tuple(args["pattern"])))
    page = found.hide_after(context.behaviour.limit)
    return file_list(page, len(page) == context.behaviour.limit, context)


def _existing(folder: str) -> str:
    if not os.path.isdir(folder):
        raise Refusal(ErrorKind.MISSING, "ripgrep execution failed")
    return folder


GREP = Tool(
    "grep",
    ToolKind.GREP,
    (PATTERN, PATH, Param("include", role=Role.GLOB)),
    _grep,
    Behaviour(
        backend=RIPGREP,
        scope=Scope(dotfiles=True, dot_folders=True, excluded=_GIT),
        order=Order.THREADS,
        limit=100,
        line_limit=2000,
        says_cap=True,
        says_total=False,
    ),
    prepare=reject_nulls,
    parse_reply=reply_parser.grep,
    cap_notices=reply_parser.SEARCH_CAP_NOTICES,
)

GLOB = Tool(
    "glob",
    ToolKind.FIND,
    (PATTERN, PATH),
    _glob,
    Behaviour(
        backend=RIPGREP,
        scope=Scope(excluded=_GIT),
        order=Order.THREADS,
        limit=100,
        says_cap=True,
        says_total=False,
    ),
    prepare=reject_nulls,
    parse_reply=reply_parser.glob,
    cap_notices=reply_parser.SEARCH_CAP_NOTICES,
)
