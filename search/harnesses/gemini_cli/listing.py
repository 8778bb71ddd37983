"""Gemini CLI's glob and list_directory. Both count the ignored files that they leave out."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace

from grepglass.search.backends.choice import PYTHON
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.gemini_cli import additions, paths, reply_parser
from grepglass.search.harnesses.kit.arguments import PATTERN
from grepglass.search.harnesses.kit.fallbacks import SKIPPED_FOLDERS
from grepglass.search.harnesses.kit.folders import entries_of
from grepglass.search.harnesses.kit.ignore_rules import hide_excluded
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.harnesses.kit.path_globs import (
    newest_first_flags,
    npm_search,
    recent_first,
    unless_named,
)
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.behaviour import Behaviour, CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.searches import FileList
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote
from grepglass.search.scope.area import EVERYTHING


def _glob(args: Args, context: Context) -> Answer:
    folder, pattern = paths.allowed_path(args["dir_path"], context), args["pattern"]
    require_folder(
        folder,
        missing=f"Search path does not exist {folder}",
        is_file=f"Search path is not a directory: {folder}",
    )
    if not pattern.strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "The 'pattern' parameter cannot be empty.")
    found = _matching_files(pattern, folder, args, context)
    real = {path: paths.real_path(path, context) for path in found.paths}
    ignore_test = paths.ignore_test(context.call.args, context.behaviour.effective_scope, context)
    not_ignored = hide_excluded(found, lambda path: ignore_test(real[path]))
    ignored = len(found) - len(not_ignored)
    allowed = hide_excluded(not_ignored, lambda path: paths.blocked(real[path], context))
    page = recent_first(_once_each(allowed, real), context).hide_after(context.behaviour.limit)
    if not page:
        note = f" ({ignored} files were ignored)" if ignored else ""
        text = f'No files found matching pattern "{pattern}" within {folder}{note}'
        return Answer(text, says_total=0)
    note = f" ({ignored} additional files were ignored)" if ignored else ""
    header = (
        f'Found {len(page)} file(s) matching "{pattern}" within {folder}{note}, '
        "sorted by modification time (newest first):"
    )
    names = (quote(hit, real[hit.path]) for hit in page)
    return Answer(
        joined([header, *names]), says_total=len(page), flags=newest_first_flags(page.paths)
    )


def _matching_files(pattern: str, folder: str, args: Args, context: Context) -> Selection[FileList]:
    """Ignored files are walked too, since Gemini counts them before it removes them."""
    behaviour = context.behaviour
    scope = replace(behaviour.effective_scope, gitignore=False, root_ignore_files=())
    case = CaseSensitivity.SENSITIVE if args["case_sensitive"] else behaviour.case
    return npm_search(pattern, folder, context.with_behaviour(scope=scope, case=case))


def _once_each(found: Selection[FileList], real: Mapping[str, str]) -> Selection[FileList]:
    """A link is printed as its target, so a file is listed once, under its first name."""
    first_names: dict[str, str] = {}
    for path in sorted(found.paths, key=lambda path: path.count("/")):
        first_names.setdefault(real[path], path)
    return _filtered(found, lambda path: first_names[real[path]] == path)


def _filtered(found: Selection[FileList], wanted: Callable[[str], bool]) -> Selection[FileList]:
    """Keep the `wanted` files. The others were not asked for, so they do not count as hidden."""
    found.source.filtered_out += [piece for piece in found.slices if not wanted(piece[0])]
    return replace(found, slices=[piece for piece in found.slices if wanted(piece[0])])


def _list(args: Args, context: Context) -> Answer:
    folder = paths.allowed_path(args["dir_path"], context, resolves_links=False)
    require_folder(
        folder,
        missing=f"Error listing directory: ENOENT: no such file or directory, stat '{folder}'",
        is_file=f"Error: Path is not a directory: {folder}",
    )
    found = entries_of(folder, context.with_behaviour(scope=EVERYTHING))
    if not found:
        return Answer(f"Directory {folder} is empty.", says_total=0)
    switches = args["file_filtering_options"] or {}
    scope = context.behaviour.effective_scope
    not_ignored = hide_excluded(found, paths.ignore_test(switches, scope, context))
    allowed = hide_excluded(
        not_ignored, lambda path: paths.blocked(paths.real_path(path, context), context)
    ).hide_unless(
        lambda path: context.roots.contains(path) and os.path.exists(path),
        Cause.SYMLINK,
        Rule("a link that is broken or leaves the workspace"),
    )
    entries = _filtered(allowed, unless_named(args["ignore"] or ())).ordered(
        lambda path: not os.path.isdir(path)
    )
    page = entries.hide_after(context.behaviour.limit)
    text = f"Directory listing for {folder}:\n" + joined(map(_entry, page))
    if ignored := len(found) - len(not_ignored):
        text += f"\n\n({ignored} ignored)"
    return Answer(text + additions.project_context(os.path.join(folder, "."), context))


def _entry(hit: Hit) -> TrackedText:
    name = quote(hit, os.path.basename(hit.path))
    if os.path.isdir(hit.path):
        return "[DIR] " + name
    return name + f" ({os.path.getsize(hit.path)} bytes)"


_LISTING = Behaviour(
    PYTHON,
    "Node's readdir",
    paths.IGNORE_RULES,
    order=Order.LOCALE,
    output_limit=additions.OUTPUT_LIMIT,
    says_cap=True,
    says_total=False,
)

GLOB = Tool(
    "glob",
    ToolKind.FIND,
    (
        PATTERN,
        Param("dir_path", role=Role.PATH),
        Param("case_sensitive", bool, False),
        Param("respect_git_ignore", bool, True),
        Param("respect_gemini_ignore", bool, True),
    ),
    _glob,
    replace(
        _LISTING,
        stands_in_for="npm glob",
        scope=replace(paths.IGNORE_RULES, excluded=SKIPPED_FOLDERS),
        case=CaseSensitivity.INSENSITIVE,
        says_total=True,
    ),
    parse_reply=reply_parser.glob,
    cap_notices=(additions.CUT_NOTICE,),
)
LIST_DIRECTORY = Tool(
    "list_directory",
    ToolKind.LIST,
    (
        Param("dir_path", role=Role.PATH, required=True),
        Param("ignore", list),
        Param("file_filtering_options", dict),
    ),
    _list,
    _LISTING,
    parse_reply=reply_parser.listing,
    cap_notices=(additions.CUT_NOTICE,),
)
