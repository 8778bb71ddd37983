"""opencode 2's grep and glob, which announce a cap only when it left something out."""

import os
from dataclasses import replace
from itertools import islice

from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.harnesses.kit.path_checks import require_folder, require_path
from grepglass.search.harnesses.kit.ripgrep import is_json_text
from grepglass.search.harnesses.opencode import search as version_1
from grepglass.search.harnesses.opencode_2 import reply_parser
from grepglass.search.harnesses.opencode_2.paths import resolve
from grepglass.search.harnesses.opencode_2.wording import mend
from grepglass.search.model import Cause
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, ArgumentError, ArgumentProblem, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote

_LIMIT = Param("limit", int, role=Role.LIMIT, minimum=1)
_DECODED_PAST_LIMIT = 2


def _grep(args: Args, context: Context) -> Answer:
    if not args["pattern"]:
        raise ArgumentError(PATTERN, ArgumentProblem.TOO_SMALL, "", "Pattern must not be empty")
    top = resolve(args["path"], context)
    require_path(top, missing=f"Search path does not exist: {args['path']}")
    folder = top if os.path.isdir(top) else os.path.dirname(top)
    target = "." if folder == top else top
    pattern = Pattern(args["pattern"], not args["caseSensitive"], args["literal"])
    found = context.grep(pattern, context.area(target, cwd=folder, globs=as_tuple(args["include"])))
    stderr = found.source.stderr.strip()
    if not found.source.countable and any(error in stderr for error in version_1.REGEX_ERRORS):
        raise Refusal(ErrorKind.BAD_PATTERN, f"Invalid regex pattern: {stderr}")
    limit = args["limit"]
    found.hide_after(limit)
    hits = list(islice(found, limit + _DECODED_PAST_LIMIT))
    if not all(map(is_json_text, hits)):
        raise Refusal(ErrorKind.ENCODING, "Invalid ripgrep match output")
    if not hits:
        return Answer(reply_parser.NO_MATCHES)
    shown = hits[:limit]
    text = f"Found {len(shown)} matches\n" + version_1.by_file(shown, folder, folder, context)
    return _answer(text, len(found), limit)


def _glob(args: Args, context: Context) -> Answer:
    typed = None if args["path"] in ("undefined", "null") else args["path"]
    folder = resolve(typed, context)
    require_folder(
        folder,
        missing=f"Search path does not exist: {typed}",
        is_file=f"Search path is not a directory: {typed}",
    )
    area = context.area(".", cwd=folder, globs=as_tuple(args["pattern"]))
    if args["hidden"]:
        area = replace(area, scope=replace(area.scope, dotfiles=True, dot_folders=True))
    found = context.files(area)
    if not area.scope.dotfiles:
        # A glob can bring a dot name back, so opencode adds a glob of its own against them.
        found = found.hide_unless(lambda path: "/." not in path[len(folder) :], Cause.DOTFILE)
    if not found:
        return Answer(reply_parser.NO_FILES)
    names = joined(quote(hit, hit.path) for hit in found.hide_after(args["limit"]))
    text = Measure.BYTES.clip(names, context.behaviour.output_limit)
    return _answer(text, len(found), args["limit"])


def _answer(text: TrackedText, total: int, limit: int) -> Answer:
    if total <= limit:
        return Answer(text, says_total=total)
    notice = f"\n\n(Results are truncated: showing first {limit} results. {version_1.ADVICE})"
    return Answer(text + notice, says_capped=True, next_args={"limit": total})


GREP = replace(
    version_1.GREP,
    params=(
        PATTERN,
        PATH,
        Param("include", role=Role.GLOB),
        Param("literal", bool, False, Role.LITERAL),
        Param("caseSensitive", bool, True),
        _LIMIT,
    ),
    run=_grep,
    prepare=mend,
    parse_reply=reply_parser.grep,
)
GLOB = replace(
    version_1.GLOB,
    params=(PATTERN, PATH, Param("hidden", bool, False), _LIMIT),
    run=_glob,
    prepare=mend,
    parse_reply=reply_parser.glob,
)
