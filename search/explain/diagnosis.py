"""Whether one call showed a target, and if not, the one cause."""

import os
import unicodedata
from dataclasses import dataclass, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.explain.command_edits import editor_for
from grepglass.search.explain.edits import CallEditor
from grepglass.search.explain.experiments import (
    Obstacle,
    find_obstacle,
    glob_obstacle,
    likely_encoding,
    matches,
)
from grepglass.search.explain.interpretations import WHOLE_LINE
from grepglass.search.explain.target import Target
from grepglass.search.harnesses.translation import values_of
from grepglass.search.model import Call, Cause, Failure, Reply, Row, Rule, Unit
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.ledger import OUTPUT_CUT
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.searches import AreaSearch, LineSearch
from grepglass.search.pipeline.source import Source
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope import text
from grepglass.search.scope.roots import Roots, is_under

_REFUSALS = {
    ErrorKind.BINARY: Cause.BINARY,
    ErrorKind.ENCODING: Cause.ENCODING,
    ErrorKind.REFUSED: Cause.EXCLUDED,
    ErrorKind.LIMIT: Cause.TOO_LARGE,
}
_REFUSED_BY_RULE = (Cause.EXCLUDED, Cause.IGNORED, Cause.TOO_LARGE)
_FILTERED = "a filter further down the pipe does not let it through"
_LONGEST_QUOTE = 200
_FAR_MISSES = (Cause.OUTSIDE_PATH, Cause.NO_MATCH)


@dataclass(frozen=True, slots=True)
class Miss:
    cause: Cause
    rule: Rule | None = None
    detail: str = ""
    obstacle: Obstacle | None = None
    source: Source | None = None
    rank: int | None = None


def row_of(reply: Reply, target: Target, roots: Roots) -> Row | None:
    """The row that shows the target best, if any does."""
    wants_text = target.line is not None and reply.unit is Unit.LINE
    rows = (
        row
        for row in reply.rows
        if (_covers(row, target.line) if row.line else not wants_text) and target.is_in(row, roots)
    )
    return min(rows, key=lambda row: (row.clipped, row.context), default=None)


def _covers(row: Row, line: int | None) -> bool:
    return line is None or (row.line or 0) <= line <= (row.end_line or row.line or 0)


def diagnose(engine: Engine, reply: Reply, context: Context, target: Target) -> Miss | None:
    """None if the target was seen. `context` is from running the reply's call."""
    tool = engine.profile.tool_for(reply.call)
    if row := row_of(reply, target, engine.roots):
        return _flaw_in(row, target, context)
    if tool and tool.kind is ToolKind.SEARCH and not reply.error:
        return _by_rank(engine, reply, context, target)
    if reply.error and _is_misspelled(target, reply.call):
        return Miss(Cause.ENCODING, detail="the call spells its name in another Unicode form")
    refusal = reply.error if tool and tool.kind is ToolKind.READ else None
    for group in reply.groups or ():
        if refusal and group.cause not in _REFUSED_BY_RULE:
            continue
        if group.holds(target.shown, target.line, context.cancel):
            owner = next((s for s in context.sources if target.path in s.reached), None)
            detail = reply.error.message if reply.error and group.cause is Cause.ERROR else ""
            return Miss(group.cause, group.rule, detail, source=owner or _first_search(context))
    if refusal:
        return _by_refusal(refusal, target)
    if tool and tool.kind is ToolKind.READ and not context.sources:
        # As when a harness answers a repeated read from memory, or sends an image.
        asked = values_of(tool, reply.call).get(Role.PATH, "")
        if os.path.basename(asked) == os.path.basename(target.path):
            return Miss(Cause.EXCLUDED, detail=f"it answered “{reply.text[:_LONGEST_QUOTE]}”")
    countable = (source for source in context.sources if source.countable)
    misses = [_by_experiment(engine, source, target, context) for source in countable]
    nearest = min(misses, key=lambda miss: miss.cause in _FAR_MISSES, default=None)
    is_elsewhere = not nearest or nearest.cause is Cause.OUTSIDE_PATH
    if is_elsewhere and (unlisted := _never_handed_over(engine, context, target)):
        return unlisted
    if reply.error and (not nearest or nearest.cause in _FAR_MISSES):
        return Miss(Cause.ERROR, detail=reply.error.message, source=_first_search(context))
    return nearest or Miss(Cause.OUTSIDE_PATH, detail="the call looked at no file")


def _is_misspelled(target: Target, call: Call) -> bool:
    said = " ".join(map(str, call.args.values()))
    return any(
        name not in said and unicodedata.normalize(form, name) in said
        for name in target.shown.split("/")
        for form in ("NFC", "NFD")
    )


def _never_handed_over(engine: Engine, context: Context, target: Target) -> Miss | None:
    """Why the listing that fed `xargs` lacks the target's file."""
    editor = editor_for(engine.profile, context.call, engine.roots.cwd, None)
    if not (feeder := editor.file_listing() if editor else None):
        return None
    reply, its_context = engine.trace(feeder, context.cancel)
    miss = diagnose(engine, reply, its_context, replace(target, line=None))
    if not miss or miss.rule == OUTPUT_CUT:
        return None
    if miss.cause is Cause.NO_MATCH:
        cause = Cause.ARGUMENTS if isinstance(miss.source, LineSearch) else Cause.GLOB
        return Miss(cause, detail="its name never reached xargs", source=miss.source)
    return miss


def _first_search(context: Context) -> Source | None:
    return next((source for source in context.sources if isinstance(source, AreaSearch)), None)


def _flaw_in(row: Row, target: Target, context: Context) -> Miss | None:
    source = _first_search(context)
    is_read = not row.spans or (
        isinstance(source, LineSearch) and source.pattern.text == WHOLE_LINE
    )
    is_garbled = is_read and not set(row.text).isdisjoint("\ufffd\0")
    if is_garbled and (encoding := likely_encoding(target)):
        detail = f"it came out garbled; the file looks like {encoding}"
        return Miss(
            Cause.ENCODING, None, detail, Obstacle(Cause.ENCODING, "", None, encoding), source
        )
    return Miss(Cause.LINE_CUT, source=source) if row.clipped else None


def _by_refusal(error: Failure, target: Target) -> Miss:
    cause = _REFUSALS.get(error.kind, Cause.ERROR)
    if cause is Cause.BINARY and text.is_utf16(target.path):
        cause = Cause.ENCODING
    return Miss(cause, detail=error.message)


def _by_rank(engine: Engine, reply: Reply, context: Context, target: Target) -> Miss:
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


def _by_experiment(engine: Engine, source: Source, target: Target, context: Context) -> Miss:
    if isinstance(source, LineSearch):
        return _in_a_grep(source, target, context)
    if isinstance(source, AreaSearch):
        editor = editor_for(engine.profile, context.call, engine.roots.cwd, source)
        return _in_a_listing(source, target, editor, context.cancel)
    if isinstance(source, FileLines) and source.hidden_filter and target.path in source.reached:
        return Miss(Cause.NO_MATCH, detail=_FILTERED, source=source)
    read = source.file.shown if isinstance(source, FileLines) else "something else"
    return Miss(Cause.OUTSIDE_PATH, detail=f"the call read {read}")


def _in_a_grep(source: LineSearch, target: Target, context: Context) -> Miss:
    runner = context.runner.unlogged()
    if os.path.isdir(target.path):
        return Miss(Cause.NO_MATCH, detail="it is a folder")
    if not matches(source.matcher, source.pattern, target, runner):
        if not (obstacle := find_obstacle(source.matcher, source.pattern, target, runner)):
            return Miss(Cause.NO_MATCH, source=source)
        return Miss(obstacle.cause, None, f"it matches {obstacle.condition}", obstacle, source)
    if not source.inventory.covers(target.path):
        return _elsewhere(source)
    if not source.inventory.asks_about(target.path):
        return Miss(Cause.GLOB, detail="the call's filter leaves the file out", source=source)
    return _left_uncounted(source, target, context.cancel)


def _in_a_listing(
    source: AreaSearch, target: Target, editor: CallEditor | None, cancel: CancelToken
) -> Miss:
    inventory, glob = source.inventory, editor.glob if editor else None
    tops = list(inventory.tops.values())
    if editor and editor.tool.kind is ToolKind.FIND:
        # Some tools take the pattern's leading folders for the path. That is not the call's path.
        tops = [source.roots.resolve(editor.values.get(Role.PATH, "."))]
    if not any(is_under(target.path, top) for top in (*tops, *inventory.tops.values())):
        return _elsewhere(source)
    is_asked_about = inventory.covers(target.path) and inventory.asks_about(target.path)
    if not glob:
        return _left_uncounted(source, target, cancel) if is_asked_about else _too_deep(source)
    if not (obstacle := glob_obstacle(glob, target, [*tops, inventory.area.cwd, source.roots.cwd])):
        return Miss(Cause.NO_MATCH, source=source)
    if obstacle.condition:
        return Miss(obstacle.cause, None, f"it matches {obstacle.condition}", obstacle, source)
    if is_asked_about:
        return _left_uncounted(source, target, cancel)
    return Miss(Cause.GLOB, detail="this tool reads the pattern in its own way", source=source)


def _elsewhere(source: AreaSearch) -> Miss:
    searched = ", ".join(map(source.roots.display, list(source.inventory.tops.values())[:3]))
    return Miss(Cause.OUTSIDE_PATH, detail=f"the call searched {searched}", source=source)


def _too_deep(source: AreaSearch) -> Miss:
    return Miss(Cause.OUTSIDE_PATH, detail="the listing does not reach it", source=source)


def _left_uncounted(source: AreaSearch, target: Target, cancel: CancelToken) -> Miss:
    """It was asked about and it matches, yet the ledger has no place for it."""
    place = (source.index_of(target.path, target.line, cancel) if target.line else 0) or 0
    if source.hidden_filter and not source.hidden_filter([(target.path, place, place + 1)]):
        return Miss(Cause.NO_MATCH, detail=_FILTERED, source=source)
    if verdict := source.inventory.exclusion_of(target.path):
        return Miss(verdict.cause, verdict.rule, source=source)
    if os.path.realpath(target.path) != target.path and target.path not in source.reached:
        return Miss(Cause.SYMLINK, source=source)
    if os.path.isdir(target.path):
        return Miss(Cause.ARGUMENTS, detail="the call lists files, not folders", source=source)
    if not os.access(target.path, os.R_OK):
        return Miss(Cause.ERROR, detail="the file cannot be read", source=source)
    return Miss(Cause.ARGUMENTS, detail="it matches, but the call does not print it", source=source)
