"""What ripgrep prints besides matching lines: its counts, its errors and its paths."""

import json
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
from grepglass.search.pipeline.source import Hit
from grepglass.search.scope.text import is_utf8

_RECORD_OVERHEAD = 118
_MATCH_OVERHEAD = 38
_NOT_COUNTED = Rule("a count, which gives up at the first NUL")


def failure_of(source: AreaSearch, named: str = "") -> tuple[ErrorKind, str] | None:
    """Why ripgrep ended with status 2, and its stderr. `named` is the path that it was given."""
    kind = source.failure.kind if source.failure else ErrorKind.BACKEND
    if kind is ErrorKind.MISSING:
        cause = "No such file or directory (os error 2)"
        return kind, f"rg: {named}: IO error for operation on {named}: {cause}\n"
    if source.status < 2 and not source.failure:
        return None
    return kind, source.stderr or (source.failure.message if source.failure else "")


def named_binary_file(source: LineSearch) -> str | None:
    """The file that was named as the path, if it matches and ripgrep sees that it is binary."""
    if source.inventory.area.scope.binary:
        return None
    named = filter(source.inventory.is_named, source.reached)
    return next(filter(is_plainly_binary, named), None)


def hide_uncounted(found: Selection[LineSearch]) -> Selection[LineSearch]:
    """Hide the files that `--count` leaves out: those that turn out to be binary."""
    return found.hide_unless(
        lambda path: path not in found.source.cut_short, Cause.BINARY, _NOT_COUNTED
    )


def line_counts(found: Selection[LineSearch], context: Context) -> Mapping[str, int]:
    """What `--count` gives for each file: its matching lines, or its matches if they span lines."""
    if found.source.pattern.multiline and isinstance(found.source.matcher, Ripgrep):
        return _run_count("--count", found.source, found.paths, context)
    return {path: found.source.counts[path] for path in found.paths}


def match_counts(found: Selection[LineSearch], context: Context) -> Mapping[str, int]:
    """What `--count-matches` gives for each file."""
    source = found.source
    if isinstance(source.matcher, Ripgrep):
        return _run_count("--count-matches", source, found.paths, context)
    counts: Counter[str] = Counter()
    for line in source.matcher.lines(source.pattern, found.paths, context.runner):
        counts[line.path] += len(line.spans) or 1
    return counts


def printed_path(path: str, top: str, named: str) -> str:
    """How ripgrep prints `path`, which it found under `top` when given that as `named`."""
    return named if path == top else os.path.join(named, path[len(top) :].lstrip("/"))


def is_json_text(hit: Hit) -> bool:
    """Whether `rg --json` gives the path and the line as text, rather than in base 64."""
    return is_utf8(hit.raw) and is_utf8(os.fsencode(hit.path))


def path_argument(typed: str, context: Context) -> str:
    """The path that ripgrep is given: the one typed, unless that resolves to another place."""
    top = context.resolve(typed)
    return typed if os.path.normpath(os.path.join(context.cwd, typed)) == top else top


def json_record_size(hit: Hit, printed: str) -> int:
    """The bytes of a line's record in `rg --json`, to within the digits of its offsets."""
    matches = [hit.text[start:stop] for start, stop in hit.spans or ()]
    texts = [printed, hit.text + hit.ending, *matches]
    quoted = (json.dumps(text, ensure_ascii=False).encode("utf-8", "replace") for text in texts)
    return _RECORD_OVERHEAD + _MATCH_OVERHEAD * len(matches) + sum(map(len, quoted))


def _run_count(
    flag: str, source: LineSearch, paths: Sequence[str], context: Context
) -> Counter[str]:
    argv = ["rg", "--no-config", flag, "--text", "--with-filename", "--null"]
    counts: Counter[str] = Counter()
    for batch in batches(paths):
        done = context.runner.run(
            [*argv, *pattern_flags(source.pattern), "--", *batch], context.cwd
        )
        counts.update(parse_counts(done.stdout))
    return counts
