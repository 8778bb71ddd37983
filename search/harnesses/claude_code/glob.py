"""Claude Code's Glob: it obeys no ignore rules, and lists the oldest files first."""

import os

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.claude_code import paths, reply_parser, wording
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.harnesses.kit.ignore_rules import hide_denied
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.model import Cause
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.searches import FileList
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import joined, quote
from grepglass.search.scope.area import Links, Scope

_LIMIT = 100
_LISTED_WHOLE = 500
_NOTHING = "No files found"
_UPWARD = (
    'A relative pattern with a ".." folder matches nothing. Give the folder to search as `path`.'
)


def run_glob(args: Args, context: Context, *, listed_whole: int = _LISTED_WHOLE) -> Answer:
    """The cap applies only when more than `listed_whole` paths match."""
    typed, pattern = args["path"], args["pattern"]
    top = paths.resolve(typed, context)
    require_folder(
        top,
        missing=f"Directory does not exist: {typed}. {paths.reminder(context)}",
        is_file=f"Path is not a directory: {typed}",
        kind=ErrorKind.NOT_A_FILE,
    )
    is_relative = not os.path.isabs(pattern)
    if is_relative and ".." in pattern.split("/"):
        raise Refusal(ErrorKind.BAD_PATTERN, wording.tool_error(_UPWARD))
    folder = top
    if inner := paths.leading_folders(pattern):
        rest = pattern.removeprefix(inner)
        pattern = f"/{rest}" if is_relative else rest
        folder = context.resolve(inner, top)
    if not os.path.isdir(folder):
        # Listing an empty area gives the reply a ledger, in which nothing is hidden.
        context.files(context.area(top, max_depth=0))
        return Answer(_NOTHING)
    found = context.files(context.area(".", cwd=folder, globs=as_tuple(pattern)))
    wording.raise_if_rejected(found.source)
    real_path = context.roots.real_path
    is_linked = real_path(folder) != os.path.normpath(f"{real_path(top)}/{inner}")
    if is_relative and is_linked and context.behaviour.effective_scope.links is not Links.ALL:
        found = found.hide_unless(lambda _: False, Cause.SYMLINK)
    return _listing(hide_denied(found, context), listed_whole, context)


def _listing(found: Selection[FileList], listed_whole: int, context: Context) -> Answer:
    limit, size = context.behaviour.limit or _LIMIT, context.behaviour.output_limit

    # A custom profile that lowers the cap wants it enforced, so it gets no allowance.
    most = max(limit, listed_whole) if limit >= _LIMIT else limit
    names = (paths.shown(path, context) for path in found.paths)
    overflows = fit_lines(names, most=most, size=size, measure=Measure.UTF16).next is not None
    page = found.hide_after(limit) if overflows else found
    text = joined(quote(hit, paths.shown(hit.path, context)) for hit in page) or _NOTHING
    if not (more := len(found) - len(page)):
        return Answer(text)
    notice = (
        f"\n(Showing {len(page)} of {len(found)} matching files; {more} more are not listed. "
        "Narrow the pattern or path to see the rest.)"
    )
    return Answer(text + notice, says_capped=True, says_total=len(found))


GLOB = Tool(
    "Glob",
    ToolKind.FIND,
    (PATTERN, PATH),
    run_glob,
    Behaviour(
        RIPGREP,
        scope=Scope(dotfiles=True, dot_folders=True, gitignore=False, ignore_files=()),
        order=Order.OLDEST,
        limit=_LIMIT,
        output_limit=40_000,
        says_cap=True,
        says_total=True,
    ),
    strict=True,
    parse_reply=reply_parser.glob,
    cap_notices=(*reply_parser.CUT_NOTICES, "\n(Showing ", "\n(Results are truncated"),
)
