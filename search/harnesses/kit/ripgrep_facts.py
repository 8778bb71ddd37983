"""What ripgrep prints besides matching lines: its counts, its complaints, its paths."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence

from grepglass.search.backends.matcher import parse_counts
from grepglass.search.backends.ripgrep import Ripgrep
from grepglass.search.backends.ripgrep_flags import pattern_flags
from grepglass.search.backends.ripgrep_notices import is_plainly_binary
from grepglass.search.backends.runner import batches
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.searches import AreaSearch, LineSearch
from grepglass.search.pipeline.selection import Selection

_NOT_COUNTED = Rule("a count, which gives up at the first NUL")


def complaint(source: AreaSearch, named: str = "") -> tuple[ErrorKind, str] | None:
    """Why ripgrep ended with status 2, and its stderr. `named` is the path that it was given."""
    kind = source.failure.kind if source.failure else ErrorKind.BACKEND
    if kind is ErrorKind.MISSING:
        cause = "No such file or directory (os error 2)"
        return kind, f"rg: {named}: IO error for operation on {named}: {cause}\n"
    if source.status < 2 and not source.failure:
        return None
    return kind, source.stderr or (source.failure.message if source.failure else "")


def named_binary(source: LineSearch) -> str | None:
    """The file that was named as the path, if it matches and ripgrep sees that it is binary."""
    named = (
        ()
        if source.inventory.area.scope.binary
        else filter(source.inventory.is_named, source.reached)
    )
    return next(filter(is_plainly_binary, named), None)


def countable(found: Selection[LineSearch]) -> Selection[LineSearch]:
    """The files that `--count` reports."""
    return found.hide_unless(
        lambda path: path not in found.source.cut_short, Cause.BINARY, _NOT_COUNTED
    )


def line_counts(found: Selection[LineSearch], context: Context) -> Mapping[str, int]:
    """`--count`: matching lines by file, but matches where the pattern can span lines."""
    if found.source.pattern.multiline and isinstance(found.source.matcher, Ripgrep):
        return _counted("--count", found.source, found.paths, context)
    return {path: found.source.counts[path] for path in found.paths}


def match_counts(found: Selection[LineSearch], context: Context) -> Mapping[str, int]:
    """`--count-matches`."""
    source = found.source
    if isinstance(source.matcher, Ripgrep):
        return _counted("--count-matches", source, found.paths, context)
    counts: Counter[str] = Counter()
    for line in source.matcher.lines(source.pattern, found.paths, context.runner):
        counts[line.path] += len(line.spans) or 1
    return counts


def spelled(path: str, top: str, named: str) -> str:
    """How ripgrep prints `path`, which it met under `top` when given that as `named`."""
    return named if path == top else os.path.join(named, path[len(top) :].lstrip("/"))


def as_named(typed: str, context: Context) -> str:
    """The path to spell results with: as it was typed, unless it resolves to another place."""
    top = context.resolve(typed)
    return typed if os.path.normpath(os.path.join(context.cwd, typed)) == top else top


def _counted(flag: str, source: LineSearch, paths: Sequence[str], context: Context) -> Counter[str]:
    argv = ["rg", "--no-config", flag, "--text", "--with-filename", "--null"]
    counts: Counter[str] = Counter()
    for batch in batches(paths):
        done = context.runner.run(
            [*argv, *pattern_flags(source.pattern), "--", *batch], context.cwd
        )
        counts.update(parse_counts(done.stdout))
    return counts
