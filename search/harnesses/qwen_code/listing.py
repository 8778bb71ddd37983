"""Qwen Code's glob and list_directory."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from grepglass.search.backends.choice import PYTHON
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN
from grepglass.search.harnesses.kit.folders import leads_to_folder
from grepglass.search.harnesses.kit.ignore_rules import hide_excluded, workspace_rules
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.harnesses.kit.path_globs import (
    newest_first_flags,
    npm_search,
    npm_walk_key,
    recent_first,
    unless_named,
)
from grepglass.search.harnesses.qwen_code.ignoring import IGNORE_FILES, LISTING_SCOPE
from grepglass.search.harnesses.qwen_code.paths import WORKSPACE, searched_path, truncation_notice
from grepglass.search.harnesses.qwen_code.reply_parser import CAP_NOTICES, parse_glob, parse_listing
from grepglass.search.model import Rule
from grepglass.search.pipeline.behaviour import Behaviour, CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote
from grepglass.search.scope.area import EVERYTHING, Area, Exclusion, Scope
from grepglass.search.scope.inventory import EntryKinds

_MOST_COLLECTED = 1000


def _glob(args: Args, context: Context) -> Answer:
    pattern = args["pattern"]
    if not pattern.strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "The 'pattern' parameter cannot be empty.")
    folder = searched_path(args["path"], context)
    where = f"within {folder}" if args["path"] else WORKSPACE
    found = npm_search(pattern, folder, context)
    if not found:
        return Answer(f'No files found matching pattern "{pattern}" {where}', says_total=0)
    if stopped := len(found) > _MOST_COLLECTED:
        found.source.order_varies = True
        stop = Rule(f"the first {_MOST_COLLECTED:,} files met")
        found = found.ordered(npm_walk_key).hide_after(_MOST_COLLECTED, stop)
    found = recent_first(found, context)
    page = found.hide_after(context.behaviour.limit)
    rows = _fitted((quote(hit, hit.path) for hit in page), context)
    if stopped:
        notice = f"[Results truncated after scanning {len(found)} matching files."
        rows += f"\n---\n{notice} Narrow the pattern or path.]"
    elif rest := len(found) - len(rows.hits()):
        rows += f"\n---\n{truncation_notice(rest, 'file')}"
    count = f"at least {len(found)}" if stopped else len(found)
    header = f'Found {count} file(s) matching "{pattern}" {where}'
    return Answer(
        f"{header}, sorted by modification time (newest first):\n---\n" + rows,
        says_capped=stopped or len(rows.hits()) < len(found),
        says_total=None if stopped else len(found),
        flags=newest_first_flags(page.paths),
    )


def _list(args: Args, context: Context) -> Answer:
    typed = args["path"]
    folder = _listed_folder(typed, context)
    accepts = unless_named(args["ignore"] or ())

    def is_folder(path: str) -> bool:
        return leads_to_folder(path, context)

    area = Area(context.cwd, (folder,), EVERYTHING, accepts=accepts, max_depth=1)
    found = context.files(area, EntryKinds.ALL)
    if not (names := os.listdir(folder)):
        return Answer(f"Directory {typed} is empty.", says_total=0)
    exclusion_of = workspace_rules(_listing_scope(args, context), context)
    exclusions = (exclusion_of(os.path.join(folder, name)) for name in names)
    ignored = Counter(_owner(exclusion) for exclusion in exclusions if exclusion)
    found = hide_excluded(found, exclusion_of).ordered(lambda path: not is_folder(path))
    page = found.hide_after(context.behaviour.limit)
    entries = (
        ("[DIR] " if is_folder(hit.path) else "") + quote(hit, os.path.basename(hit.path))
        for hit in page
    )
    text = f"Listed {len(found)} item(s) in {typed}:\n---\n" + _fitted(entries, context)
    if rest := len(found) - len(text.hits()):
        text += f"\n---\n{truncation_notice(rest, 'item')}"
    if ignored:
        text += f"\n\n({', '.join(f'{n} {owner}-ignored' for owner, n in sorted(ignored.items()))})"
    return Answer(text, says_capped=bool(rest), says_total=len(found))


def _listed_folder(typed: str, context: Context) -> str:
    if not os.path.isabs(typed):
        raise Refusal(ErrorKind.BAD_ARGUMENT, f"Path must be absolute: {typed}")
    folder = context.resolve(typed)
    require_folder(
        folder,
        missing=f"Error listing directory: ENOENT: no such file or directory, stat '{typed}'",
        is_file=f"Error: Path is not a directory: {typed}",
    )
    if not os.access(folder, os.R_OK):
        message = f"Error listing directory: EACCES: permission denied, scandir '{typed}'"
        raise Refusal(ErrorKind.UNREADABLE, message)
    return folder


def _listing_scope(args: Args, context: Context) -> Scope:
    scope, options = context.behaviour.effective_scope, args["file_filtering_options"] or {}
    if options.get("respect_git_ignore") is False:
        excluded = tuple(glob for glob in scope.excluded if glob != ".git")
        scope = replace(scope, gitignore=False, excluded=excluded)
    if options.get("respect_qwen_ignore") is False:
        scope = replace(scope, root_ignore_files=())
    return scope


def _owner(exclusion: Exclusion) -> str:
    return "qwen" if exclusion.rule and exclusion.rule.source in IGNORE_FILES else "git"


def _fitted(rows: Iterator[TrackedText], context: Context) -> TrackedText:
    return joined(fit_lines(rows, size=context.behaviour.output_limit, measure=Measure.UTF16).kept)


_LISTING = Behaviour(
    PYTHON, "Node's readdir", LISTING_SCOPE, order=Order.LOCALE, limit=100, says_cap=True
)

GLOB = Tool(
    "glob",
    ToolKind.FIND,
    (PATTERN, PATH),
    _glob,
    replace(_LISTING, stands_in_for="npm glob", case=CaseSensitivity.INSENSITIVE, says_total=True),
    parse_reply=parse_glob,
    cap_notices=CAP_NOTICES,
)
LIST_DIRECTORY = Tool(
    "list_directory",
    ToolKind.LIST,
    (
        Param("path", role=Role.PATH, required=True, absolute=True),
        Param("ignore", list),
        Param("file_filtering_options", dict),
    ),
    _list,
    replace(_LISTING, says_total=True),
    offered=False,
    parse_reply=parse_listing,
    cap_notices=CAP_NOTICES,
)
