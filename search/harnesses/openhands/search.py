"""OpenHands' grep and glob. They list files, newest first, and never name their backend."""

import os
import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile
from typing import Any, TypeVar

from grepglass.search.backends.choice import GREP, PYTHON, RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.python import PythonWalker
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN
from grepglass.search.harnesses.kit.dash_patterns import flag_error
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.harnesses.kit.path_globs import glob_base, python_glob
from grepglass.search.harnesses.openhands.reply_parser import parse_files
from grepglass.search.model import Cause, Failure, Flag, FlagKind, Unit
from grepglass.search.pipeline.behaviour import Behaviour, CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.searches import FileList, LineSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import joined, quote
from grepglass.search.scope.area import Links, Scope
from grepglass.search.scope.roots import ancestors, is_under

S = TypeVar("S", FileList, LineSearch)

_NO_IGNORE_RULES = Scope(gitignore=False, ignore_files=(), links=Links.ALL)
BY_GREP: dict[str, Any] = {"backend": GREP, "scope": _NO_IGNORE_RULES}
BY_PYTHON: dict[str, Any] = {
    "backend": PythonWalker(reads_utf16=False, whole_file=True),
    "scope": replace(_NO_IGNORE_RULES, links=Links.FILES, binary=True),
}
BY_PYTHON_GLOB: dict[str, Any] = {"backend": PYTHON, "scope": _NO_IGNORE_RULES}

_TRUNCATED = "\n\n[Results truncated to first"
_WILDCARD = re.compile(r"[*?[]")
_NEVER_MATCHES = Flag(
    FlagKind.MISLEADING, "include is tested on base names, with no braces, so this matches nothing"
)


def _grep(args: Args, context: Context) -> Answer:
    pattern, include = args["pattern"], args["include"]
    folder = _folder(args["path"], context)
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise Refusal(ErrorKind.BAD_PATTERN, f"Invalid regex pattern: {error}") from None
    if include and re.search(r"/|\{.*,.*\}|^!", include):
        context.flags.append(_NEVER_MATCHES)
    dash_error = flag_error(pattern, context)
    found = _files_containing(pattern, include, folder, context)
    if context.behaviour.backend is GREP and (dash_error or found.source.failure):
        context.sources.clear()
        dash_error = None
        found = _files_containing(pattern, include, folder, context.with_behaviour(**BY_PYTHON))
    asked = f"containing pattern '{pattern}'"
    filtered = f" (filtered by '{include}')" if include else ""
    if dash_error:
        answer = _file_list(replace(found, slices=[]), asked, folder, filtered, context)
        return replace(answer, silent_error=Failure(ErrorKind.BAD_PATTERN, dash_error))
    return _file_list(found, asked, folder, filtered, context, print_path=context.roots.real_path)


def _files_containing(
    pattern: str, include: str | None, folder: str, context: Context
) -> Selection[LineSearch]:
    scope, backend = context.behaviour.effective_scope, context.behaviour.backend
    is_alias = _alias_test(folder) if scope.links is not Links.NONE else None

    def accepts(path: str) -> bool:
        if is_alias and is_alias(path):
            return False
        return not include or fnmatchcase(os.path.basename(path), include)

    area = context.area(folder, accepts=accepts if include or is_alias else None)
    if include and backend is RIPGREP:
        area = replace(area, globs=(include,))
    elif include:
        area = replace(area, scope=replace(scope, dotfiles=True))
    query = Pattern(pattern, basic=backend is GREP)
    if isinstance(backend, PythonWalker):
        found = context.with_behaviour(order=Order.WALK).grep(query, area, Unit.FILE)
        found = _as_python_walks(found, context)
    else:
        found = context.grep(query, area, Unit.FILE)
    return found.hide_unless(
        lambda path: scope.dot_folders or "/." not in os.path.dirname(path)[len(folder) :],
        Cause.DOTFILE,
    )


def _alias_test(folder: str) -> Callable[[str], bool]:
    """Make a test for links to another place in the folder, which add no result."""
    real_folder = cache(os.path.realpath)

    def is_alias(path: str) -> bool:
        parent = os.path.dirname(path)
        is_linked = real_folder(parent) != parent or os.path.islink(path)
        return is_linked and is_under(os.path.realpath(path), folder)

    return is_alias


def _glob(args: Args, context: Context) -> Answer:
    typed, pattern = args["path"], args["pattern"]
    if not typed and os.path.isabs(pattern):
        plain = "/".join(takewhile(lambda part: not _WILDCARD.search(part), pattern.split("/")))
        typed, pattern = plain or "/", pattern[len(plain) + 1 :] or "**/*"
    folder, asked = _folder(typed, context), f"matching pattern '{args['pattern']}'"
    if context.behaviour.backend is not RIPGREP:
        return _file_list(_by_python_glob(pattern, folder, context), asked, folder, "", context)
    found = context.files(context.area(folder, globs=(pattern,) if pattern else ()))
    if "/" in pattern.removeprefix("**/") and folder != context.cwd and not found:
        anchored = "a pattern with a slash starts at the working folder, not at path"
        context.flags.append(Flag(FlagKind.MISLEADING, anchored))
    return _file_list(found, asked, folder, "", context, warns_when_full=True)


def _by_python_glob(pattern: str, folder: str, context: Context) -> Selection[FileList]:
    pattern = context.cased_glob(pattern if "**" in pattern else f"**/{pattern}")
    base = context.resolve(glob_base(pattern, folder))
    area = context.area(base, accepts=python_glob(pattern, folder, dot_names=True))
    names_dot_path = "/." in f"/{pattern}" and not area.scope.dotfiles
    if names_dot_path:
        area = replace(area, scope=replace(area.scope, dotfiles=True, dot_folders=True))
    found = context.with_behaviour(order=Order.WALK).files(area)
    if names_dot_path:
        found = found.hide_unless(python_glob(pattern, folder), Cause.DOTFILE)
    return _as_python_walks(found, context)


def _as_python_walks(found: Selection[S], context: Context) -> Selection[S]:
    """Python meets a folder's own files before those below it, which settles ties in time."""
    met = dict.fromkeys(up for path in found.paths for up in reversed(ancestors(path)))
    ranks = {parent: place for place, parent in enumerate(met)}
    return found.ordered(lambda path: ranks[os.path.dirname(path)]).ordered(context.behaviour.order)


def _folder(typed: str | None, context: Context) -> str:
    folder = context.roots.real_path(context.resolve(typed))
    invalid = f"Search path '{folder}' is not a valid directory"
    require_folder(folder, missing=invalid, is_file=invalid)
    return folder


def _file_list(
    found: Selection[Any],
    asked: str,
    folder: str,
    filtered: str,
    context: Context,
    *,
    print_path: Callable[[str], str] = str,
    warns_when_full: bool = False,
) -> Answer:
    if not found:
        return Answer(f"No files found {asked} in directory '{folder}'{filtered}")
    behaviour, units = context.behaviour, Measure.CHARACTERS
    page = found.hide_after(behaviour.limit)
    names = (units.clip(quote(hit, print_path(hit.path)), behaviour.line_limit) for hit in page)
    rows = fit_lines(names, size=behaviour.output_limit, measure=units).kept
    text = f"Found {len(rows)} file(s) {asked} in '{folder}'{filtered}:\n" + joined(rows)
    if is_capped := len(rows) < len(found) or (warns_when_full and len(rows) == behaviour.limit):
        text += f"{_TRUNCATED} {len(rows)} files."
        text += " Consider using a more specific pattern.]"
    return Answer(text, says_capped=is_capped, says_total=len(rows))


_PARAMS = (PATTERN, PATH)
_BEHAVIOUR = Behaviour(RIPGREP, order=Order.NEWEST, limit=100, says_cap=True, says_total=False)

GREP_TOOL = Tool(
    "grep",
    ToolKind.GREP,
    (*_PARAMS, Param("include", role=Role.GLOB)),
    _grep,
    replace(_BEHAVIOUR, case=CaseSensitivity.INSENSITIVE),
    offered=False,
    parse_reply=parse_files,
    cap_notices=(_TRUNCATED,),
)
GLOB_TOOL = Tool(
    "glob",
    ToolKind.FIND,
    _PARAMS,
    _glob,
    _BEHAVIOUR,
    offered=False,
    parse_reply=parse_files,
    cap_notices=(_TRUNCATED,),
)
