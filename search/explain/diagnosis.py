"""Decides whether one call showed a target, and if not, names the one cause."""

import os
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.explain.command_edits import editor_for
from grepglass.search.explain.conversions import likely_encoding
from grepglass.search.explain.edits import CallEditor
from grepglass.search.explain.experiments import Obstacle, PatternExperiment, glob_obstacle
from grepglass.search.explain.interpretations import ACROSS_LINES, WHOLE_LINE
from grepglass.search.explain.lookalikes import as_typed
from grepglass.search.explain.target import Target
from grepglass.search.harnesses.translation import values_of
from grepglass.search.model import Call, Cause, Failure, Reply, Row, Rule, Unit
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.ledger import OUTPUT_CUT
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.searches import AreaSearch, LineSearch
from grepglass.search.pipeline.source import Source
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope import text
from grepglass.search.scope.roots import Roots, ancestors, is_under
from grepglass.search.shell.programs.git_grep_commit import CommitSearch

CAUSE_OF_REFUSAL = {
    ErrorKind.BINARY: Cause.BINARY,
    ErrorKind.ENCODING: Cause.ENCODING,
    ErrorKind.REFUSED: Cause.EXCLUDED,
    ErrorKind.LIMIT: Cause.TOO_LARGE,
}
_REFUSED_BY_RULE = (Cause.EXCLUDED, Cause.IGNORED, Cause.TOO_LARGE)
_FILTERED_LATER = "a filter further down the pipe does not let it through"
_LONGEST_QUOTE = 200
_MOST_PATHS_NAMED = 3
_FAR_MISSES = (Cause.OUTSIDE_PATH, Cause.NO_MATCH)
"""These say that the call came nowhere near the target, so any other cause is preferred."""


@dataclass(frozen=True, slots=True)
class Miss:
    """Why a call did not show a target, with what a search for a remedy can start from."""

    cause: Cause
    rule: Rule | None = None
    detail: str = ""
    obstacle: Obstacle | None = None
    source: Source | None = None
    """The search or read, among those that the call made, that came nearest."""
    rank: int | None = None


def row_of(reply: Reply, target: Target, roots: Roots) -> Row | None:
    """The row that shows the target best, if any does."""
    needs_text = target.line is not None and reply.unit is Unit.LINE

    def shows_line(row: Row) -> bool:
        if not row.line:
            return not needs_text
        return target.line is None or row.line <= target.line <= (row.end_line or row.line)

    rows = (row for row in reply.rows if shows_line(row) and target.is_in(row, roots))
    return min(rows, key=lambda row: (row.clipped, row.context), default=None)


def diagnose(engine: Engine, reply: Reply, context: Context, target: Target) -> Miss | None:
    """None means that the target was seen. `context` comes from running the reply's call."""
    if row := row_of(reply, target, engine.roots):
        return _flaw_in_row(row, target, context)
    tool = engine.profile.tool_for(reply.call)
    if tool and tool.kind is ToolKind.SEARCH and not reply.error:
        return _miss_in_ranking(engine, reply, context, target)
    if reply.error and _has_lookalike_name(reply.call, target):
        detail = "the call spells its name in another Unicode form, or with a lookalike character"
        return Miss(Cause.ENCODING, detail=detail)
    if reply.error and _names_it_in_another_case(reply.error, target):
        return Miss(Cause.CASE, detail="no file has the path that it gave")
    is_read = tool is not None and tool.kind is ToolKind.READ
    miss = _miss_in_ledger(reply, context, target)
    if is_read and reply.error:
        is_by_rule = miss and miss.cause in _REFUSED_BY_RULE
        return miss if is_by_rule else _miss_by_refusal(reply.error, target)
    if not miss and tool and is_read and not context.sources:
        miss = _miss_by_substitute_reply(tool, reply, target)
    return miss or _nearest_miss(engine, reply, context, target)


def _flaw_in_row(row: Row, target: Target, context: Context) -> Miss | None:
    """A row that is garbled or clipped does not count as seen."""
    source = _first_search(context)
    matches_any_line = isinstance(source, LineSearch) and source.pattern.text == WHOLE_LINE
    is_read = not row.spans or matches_any_line
    is_garbled = "\ufffd" in row.text or "\0" in row.text
    if is_read and is_garbled and (encoding := likely_encoding(target)):
        detail = f"it came out garbled; the file looks like {encoding}"
        obstacle = Obstacle(Cause.ENCODING, "", encoding=encoding)
        return Miss(Cause.ENCODING, detail=detail, obstacle=obstacle, source=source)
    return Miss(Cause.LINE_CUT, source=source) if row.clipped else None


def _has_lookalike_name(call: Call, target: Target) -> bool:
    arguments = " ".join(map(str, call.args.values()))
    return any(
        name not in arguments and as_typed(name) in as_typed(arguments)
        for name in target.shown.split("/")
    )


def _names_it_in_another_case(error: Failure, target: Target) -> bool:
    """Whether the error is about a missing path that is the target's, but for its letter case."""
    path = target.shown
    is_missing = error.kind is ErrorKind.MISSING
    return is_missing and path not in error.message and path.lower() in error.message.lower()


def _miss_in_ledger(reply: Reply, context: Context, target: Target) -> Miss | None:
    for group in reply.groups or ():
        if group.holds(target.shown, target.line, context.cancel):
            owner = next((s for s in context.sources if target.path in s.reached), None)
            detail = reply.error.message if reply.error and group.cause is Cause.ERROR else ""
            if group.cause is Cause.ENCODING and text.is_utf16(target.path):
                detail = "the file is in UTF-16, which this search cannot read"
            return Miss(group.cause, group.rule, detail, source=owner or _first_search(context))
    return None


def _miss_by_refusal(error: Failure, target: Target) -> Miss:
    cause = CAUSE_OF_REFUSAL.get(error.kind, Cause.ERROR)
    if cause is Cause.BINARY and text.is_utf16(target.path):
        cause = Cause.ENCODING
    return Miss(cause, detail=error.message)


def _miss_by_substitute_reply(tool: Tool, reply: Reply, target: Target) -> Miss | None:
    """A harness may answer a repeated read from memory, or send an image, and show no lines."""
    asked = values_of(tool, reply.call).get(Role.PATH, "")
    if os.path.basename(asked) != os.path.basename(target.path):
        return None
    return Miss(Cause.EXCLUDED, detail=f"it answered “{reply.text[:_LONGEST_QUOTE]}”")


def _miss_in_ranking(engine: Engine, reply: Reply, context: Context, target: Target) -> Miss:
    if os.path.isdir(target.path):
        return Miss(Cause.NO_MATCH, detail="it is a folder")
    args = reply.call.args
    mode = args.get("mode") or "hybrid"
    standing = engine.index.explain(
        args["query"], target.path, context.cancel, path=args.get("path"), mode=mode
    )
    if not (score := standing.score):
        detail = standing.reason or "it was not indexed"
        return Miss(standing.cause or Cause.NO_MATCH, standing.rule, detail)
    detail = f"it ranks {score.rank:,} with a score of {score.total:.3f}"
    if score.rank <= reply.shown:
        return Miss(Cause.LINE_CUT, detail=f"{detail}, but the snippet is another passage")
    return Miss(Cause.RANK, detail=f"{detail}, and the limit is {reply.shown}", rank=score.rank)


def _nearest_miss(engine: Engine, reply: Reply, context: Context, target: Target) -> Miss:
    """Explain a target that no hidden group holds, by experiments on each search."""
    countable = (source for source in context.sources if source.countable)
    misses = [_miss_in_source(engine, source, target, context) for source in countable]
    nearest = min(misses, key=lambda miss: miss.cause in _FAR_MISSES, default=None)
    is_elsewhere = not nearest or nearest.cause is Cause.OUTSIDE_PATH
    if is_elsewhere and (unlisted := _miss_in_file_listing(engine, context, target)):
        return unlisted
    if is_elsewhere and nearest and (unexpanded := _miss_by_shell_glob(engine, context, target)):
        return replace(unexpanded, source=nearest.source)
    if reply.error and (not nearest or nearest.cause in _FAR_MISSES):
        return Miss(Cause.ERROR, detail=reply.error.message, source=_first_search(context))
    return nearest or Miss(Cause.OUTSIDE_PATH, detail="the call looked at no file")


def _miss_in_file_listing(engine: Engine, context: Context, target: Target) -> Miss | None:
    """Why the listing that chose the files to search, as before `xargs`, lacks the target's."""
    editor = editor_for(engine.profile, context.call, engine.roots.cwd, None)
    if not editor or not (listing := editor.file_listing()):
        return None
    reply, its_context = engine.trace(listing, context.cancel)
    miss = diagnose(engine, reply, its_context, replace(target, line=None))
    if not miss or miss.rule == OUTPUT_CUT:
        return None
    if miss.cause is Cause.NO_MATCH:
        cause = Cause.ARGUMENTS if isinstance(miss.source, LineSearch) else Cause.GLOB
        detail = "its name is not among the files that were handed to the search"
        return Miss(cause, detail=detail, source=miss.source)
    return miss


def _miss_by_shell_glob(engine: Engine, context: Context, target: Target) -> Miss | None:
    """The target is in the folder of a glob, but the shell's expansion of the glob left it out."""
    editor = editor_for(engine.profile, context.call, engine.roots.cwd, None)
    for glob in editor.shell_globs if editor else ():
        folder = os.path.dirname(glob.partition("*")[0])
        if not is_under(target.path, folder):
            continue
        typed = os.path.relpath(glob, engine.roots.cwd)
        paths = (target.path, *ancestors(target.path))
        named = (path for path in paths if fnmatchcase(path, glob) and is_under(path, folder))
        if any("/." in path.removeprefix(folder) for path in named):
            return Miss(Cause.DOTFILE, detail=f"the shell's {typed} skips names with a leading dot")
        return Miss(Cause.GLOB, detail=f"it is not among the paths that {typed} expands to")
    return None


def _miss_in_source(engine: Engine, source: Source, target: Target, context: Context) -> Miss:
    if isinstance(source, LineSearch):
        return _miss_in_grep(source, target, context)
    if isinstance(source, AreaSearch):
        editor = editor_for(engine.profile, context.call, engine.roots.cwd, source)
        return _miss_in_listing(source, target, editor, context.cancel)
    if isinstance(source, FileLines) and source.hidden_filter and target.path in source.reached:
        return Miss(Cause.NO_MATCH, detail=_FILTERED_LATER, source=source)
    if isinstance(source, CommitSearch):
        return Miss(Cause.OUTSIDE_PATH, detail=f"the call searched the commit {source.revision}")
    read = source.file.shown if isinstance(source, FileLines) else "something else"
    return Miss(Cause.OUTSIDE_PATH, detail=f"the call read {read}")


def _miss_in_grep(source: LineSearch, target: Target, context: Context) -> Miss:
    if os.path.isdir(target.path):
        return Miss(Cause.NO_MATCH, detail="it is a folder")
    experiment = PatternExperiment(source.matcher, target, context.runner.unlogged())
    if not experiment.matches(source.pattern):
        return _miss_by_obstacle(experiment.find_obstacle(source.pattern), source)
    if not source.inventory.covers(target.path):
        return _miss_by_path(source)
    if not source.inventory.asks_about(target.path):
        return Miss(Cause.GLOB, detail="it matches, but its file is not searched", source=source)
    return _uncounted_miss(source, target, context.cancel)


def _miss_in_listing(
    source: AreaSearch, target: Target, editor: CallEditor | None, cancel: CancelToken
) -> Miss:
    inventory, glob = source.inventory, editor.glob if editor else None
    tops = list(inventory.tops.values())
    if editor and editor.tool.kind is ToolKind.FIND:
        # Some tools search from the pattern's leading folders, which are not the call's path.
        tops = [source.roots.resolve(editor.values.get(Role.PATH, "."), inventory.area.cwd)]
    if not any(is_under(target.path, top) for top in (*tops, *inventory.tops.values())):
        return _miss_by_path(source)
    if glob:
        obstacle = glob_obstacle(glob, target, [*tops, inventory.area.cwd, source.roots.cwd])
        if not obstacle or obstacle.condition:
            return _miss_by_obstacle(obstacle, source)
    if inventory.covers(target.path) and inventory.asks_about(target.path):
        return _uncounted_miss(source, target, cancel)
    if glob:
        return Miss(Cause.GLOB, detail="this tool reads the pattern in its own way", source=source)
    return Miss(Cause.OUTSIDE_PATH, detail="the listing does not reach it", source=source)


def _miss_by_obstacle(obstacle: Obstacle | None, source: Source) -> Miss:
    if not obstacle:
        return Miss(Cause.NO_MATCH, source=source)
    is_in_the_sentence = obstacle.condition == ACROSS_LINES
    detail = "" if is_in_the_sentence else f"it matches {obstacle.condition}"
    return Miss(obstacle.cause, detail=detail, obstacle=obstacle, source=source)


def _miss_by_path(source: AreaSearch) -> Miss:
    tops = source.inventory.searched_paths[:_MOST_PATHS_NAMED]
    searched = ", ".join(map(source.roots.display, tops))
    return Miss(Cause.OUTSIDE_PATH, detail=f"the call searched {searched}", source=source)


def _uncounted_miss(source: AreaSearch, target: Target, cancel: CancelToken) -> Miss:
    """Explain a target that matches and was in the call's path, but is neither shown nor hidden."""
    index = (source.index_of(target.path, target.line, cancel) if target.line else 0) or 0
    if source.hidden_filter and not source.hidden_filter([(target.path, index, index + 1)]):
        return Miss(Cause.NO_MATCH, detail=_FILTERED_LATER, source=source)
    if exclusion := source.inventory.exclusion_of(target.path):
        return Miss(exclusion.cause, exclusion.rule, source=source)
    if os.path.realpath(target.path) != target.path and target.path not in source.reached:
        return Miss(Cause.SYMLINK, source=source)
    if os.path.isdir(target.path):
        return Miss(Cause.ARGUMENTS, detail="the call lists files, not folders", source=source)
    if not os.access(target.path, os.R_OK):
        return Miss(Cause.ERROR, detail="the file cannot be read", source=source)
    return Miss(Cause.ARGUMENTS, detail="it matches, but the call does not print it", source=source)


def _first_search(context: Context) -> Source | None:
    return next((source for source in context.sources if isinstance(source, AreaSearch)), None)
