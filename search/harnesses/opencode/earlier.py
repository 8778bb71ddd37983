"""opencode's grep and glob as logs up to 1.4 show them, and as its fork, MiMo Code, still has them.

Both list the newest files first. grep searches a named file alone, and gives its total.
"""

import os
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.harnesses.kit.reading import is_valid_utf8
from grepglass.search.harnesses.kit.ripgrep import is_json_text
from grepglass.search.harnesses.opencode import search as opencode
from grepglass.search.harnesses.opencode.arguments import located
from grepglass.search.harnesses.opencode.reply_parser import NOTHING
from grepglass.search.harnesses.profile import EarlierTool
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order, modified_ns
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.tool import Answer, Refusal
from grepglass.search.scope.area import Scope
from grepglass.search.scope.text import is_utf8

_SCOPE = Scope(dotfiles=True, dot_folders=True, excluded_by_default=(".git/*",))


def _grep(args: Args, context: Context) -> Answer:
    pattern, asked = opencode.pattern_of(args), located(args["path"], context)
    folder = _existing(asked if os.path.isdir(asked) else os.path.dirname(asked))
    name = "." if folder == asked else os.path.basename(asked)
    found = context.grep(pattern, context.area(name, cwd=folder, globs=as_tuple(args["include"])))
    if _has_unprintable_match(found, context):
        raise Refusal(ErrorKind.ENCODING, "invalid ripgrep output")
    if not found:
        return Answer(NOTHING)
    page, total = found.hide_after(context.behaviour.limit), len(found)
    if context.behaviour.order is Order.NEWEST:
        found.source.order_varies = _has_ties(found.paths[: len(page.paths) + 1])
    heading, text = f"Found {total} matches", opencode.by_file(page, folder, folder, context)
    if hidden := total - len(page):
        heading += f" (showing first {len(page)})"
        counts = f"showing {len(page)} of {total} matches ({hidden} hidden)"
        text += f"\n\n(Results truncated: {counts}. {opencode.ADVICE})"
    if found.source.status == 2:
        text += "\n\n(Some paths were inaccessible and skipped)"
    return Answer(f"{heading}\n" + text, says_capped=bool(hidden), says_total=total)


def _has_unprintable_match(found: Selection[LineSearch], context: Context) -> bool:
    """Whether any match, even one past the cap, is not UTF-8. Only such files are fetched."""
    suspects = {
        path
        for path in found.paths
        if not (is_utf8(os.fsencode(path)) and is_valid_utf8(path, context))
    }
    theirs = replace(found, slices=[piece for piece in found.slices if piece[0] in suspects])
    return not all(map(is_json_text, theirs))


def _has_ties(paths: list[str]) -> bool:
    """Files from the same millisecond stay in the order of ripgrep's threads."""
    return len({modified_ns(path) // 1_000_000 for path in paths}) < len(paths)


def _glob(args: Args, context: Context) -> Answer:
    folder = _existing(opencode.glob_folder(args, context))
    found = context.files(context.area(".", cwd=folder, globs=as_tuple(args["pattern"])))
    if not found.source.countable:
        raise Refusal(ErrorKind.BAD_PATTERN, found.source.stderr.strip())
    page = found.hide_after(context.behaviour.limit)
    if context.behaviour.order is Order.THREADS:  # It sorts only what survived the cap.
        page = page.ordered(Order.NEWEST)
        found.source.order_varies = len(page) < len(found) or _has_ties(page.paths)
    return opencode.file_list(page, len(page) < len(found), context)


def _existing(folder: str) -> str:
    if not os.path.isdir(folder):
        raise Refusal(ErrorKind.MISSING, f"No such file or directory: '{folder}'")
    return folder


GREP = replace(opencode.GREP, run=_grep).with_behaviour(
    scope=_SCOPE, order=Order.NEWEST, says_total=True
)
GLOB = replace(opencode.GLOB, run=_glob).with_behaviour(scope=_SCOPE)

# Unlike its fork, opencode's own grep went into `.git`.
_GREP_INTO_GIT = GREP.with_scope(excluded_by_default=())
EARLIER_TOOLS = (EarlierTool("1.5", _GREP_INTO_GIT), EarlierTool("1.5", GLOB))
