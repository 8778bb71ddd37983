"""What grep_search does whichever program searched: its checks, its limits and its reply."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from grepglass.search.backends.javascript import (
    WHITE_SPACE,
    JavaScriptSyntaxError,
    JavaScriptWalker,
    to_python,
)
from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.model import Cause, Unit
from grepglass.search.pipeline.behaviour import CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.selection import Selection, cap_of
from grepglass.search.pipeline.source import Hit, Slice, ranges_by_file, without
from grepglass.search.pipeline.tool import Answer, Refusal
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote

LIMITED = " (results limited to "
CONTEXT_ARGUMENTS = ("context", "before", "after")

_FEW_MATCHES = 3
_CONTEXT_OF_ONE, _CONTEXT_OF_FEW = 50, 15


class MatchLine(NamedTuple):
    """One line of the reply, under the name of its file."""

    name: str
    number: int
    text: TrackedText
    path: str
    is_context: bool = False


def match_line(hit: Hit, name: str) -> MatchLine:
    return MatchLine(name, hit.number, quote(hit), hit.path, hit.context)


def check_patterns(args: Args) -> None:
    """Both patterns must compile in JavaScript, even where another program will run them."""
    searched = None if args.get("fixed_strings") else args["pattern"]
    for label, pattern in (("", searched), ("exclude ", args["exclude_pattern"])):
        try:
            to_python(pattern or "")
        except JavaScriptSyntaxError as error:
            message = f"Invalid {label}regular expression pattern provided: {pattern}"
            raise Refusal(ErrorKind.BAD_PATTERN, f"{message}. Error: {error.message}") from None


class ExcludedLines:
    """The lines that `exclude_pattern` removes. The call asked for that, so they are not hidden."""

    def __init__(self, args: Args, found: Selection[LineSearch], context: Context) -> None:
        self._context, self._source = context, found.source
        self._pattern = Pattern(args["exclude_pattern"] or "", found.source.pattern.ignore_case)
        self._searched: set[str] = set()
        self._lines: set[tuple[str, int | None]] = set()
        if self._pattern.text:
            self._search(found.paths)
            found.source.hidden_filter = self._not_excluded

    def __contains__(self, hit: Hit) -> bool:
        return (hit.path, hit.line) in self._lines

    def _search(self, paths: Iterable[str]) -> None:
        # The pattern runs in a child process, where one that runs away can be stopped.
        if files := [path for path in paths if path not in self._searched]:
            self._searched.update(files)
            matcher, runner = JavaScriptWalker(reads_utf16=True), self._context.runner.unlogged()
            lines = matcher.lines(self._pattern, files, runner)
            self._lines.update((line.path, line.number) for line in lines)

    def _not_excluded(self, slices: Sequence[Slice]) -> Sequence[Slice]:
        self._search(ranges_by_file(slices))
        hits = self._source.fetch(slices, self._context.cancel)
        return without(slices, ranges_by_file(hit.slice for hit in hits if hit in self))


def hide_past_limit(hits: Iterable[Hit], found: Selection[LineSearch], limit: int) -> list[Hit]:
    """Stop right at match number `limit`, without its trailing context, and hide the rest."""
    kept: list[Hit] = []
    matches: list[Slice] = []
    for hit in hits:
        kept.append(hit)
        if not hit.context:
            matches.append(hit.slice)
        if len(matches) == limit:
            rest = without(found.slices, ranges_by_file(matches))
            found.source.drop(Cause.CAP, cap_of(limit), rest)
            break
    return kept


def automatic_context(match_count: int, args: Args, context: Context) -> int:
    """The lines of context that a few matches get unasked. Any context argument prevents that."""
    if args["names_only"] or any(name in context.call.args for name in CONTEXT_ARGUMENTS):
        return 0
    if match_count == 1:
        return _CONTEXT_OF_ONE
    return _CONTEXT_OF_FEW if 0 < match_count <= _FEW_MATCHES else 0


def answer_with(
    lines: list[MatchLine], search: LineSearch, args: Args, where: str, context: Context
) -> Answer:
    """Word the reply. Its header counts the matches that are shown, never all that there are."""
    asked = f'for pattern "{args["pattern"]}" {where}'
    if args["include_pattern"]:
        asked += f' (filter: "{args["include_pattern"]}")'
    if not lines:
        return Answer(f"No matches found {asked}.", says_total=0)
    count, limit = sum(not line.is_context for line in lines), args["total_max_matches"]
    is_limited = count >= limit
    if is_limited:
        asked += f"{LIMITED}{limit} matches for performance)"
    files: dict[str, list[MatchLine]] = {}
    for line in lines:
        files.setdefault(line.name, []).append(line)
    if args["names_only"]:
        names = _names({line.name: line.path for line in lines}, search, context)
        text = joined([f"Found {len(files)} files with matches {asked}:", *names])
    else:
        header = f"Found {plural(count, 'match', 'es')} {asked}:\n---"
        text = joined([header, *_blocks(files, context.behaviour.line_limit)])
    return Answer(text, is_limited, None if is_limited or args["names_only"] else count)


def _names(shown: Mapping[str, str], search: LineSearch, context: Context) -> list[TrackedText]:
    """List the `shown` files by name, and make the ledger count files in place of lines."""
    context.sources.remove(search)
    same_backend = context.with_behaviour(backend=search.matcher, case=CaseSensitivity.SENSITIVE)
    files = same_backend.grep(search.pattern, search.inventory.area, Unit.FILE)
    unaccounted = set(files.paths) - set(shown.values())
    for cause, rule, slices in search.drops:
        dropped = ranges_by_file(slices).keys()
        files.source.drop(cause, rule, [(path, 0, 1) for path in dropped])
        unaccounted -= dropped
    # Every match in the remaining files was removed by the call's own `exclude_pattern`.
    files.source.filtered_out += [(path, 0, 1) for path in unaccounted]
    names = sorted(shown, key=lambda name: name.encode("utf-16-be", "replace"))
    return [quote(Hit(files.source, shown[name]), name) for name in names]


def _blocks(files: Mapping[str, list[MatchLine]], width: int | None) -> Iterator[Text]:
    for name, lines in files.items():
        yield f"File: {name}"
        for line in lines:
            text = _trimmed(line.text)
            mark = "-" if line.is_context else ":"
            yield f"L{line.number}{mark} " + Measure.CHARACTERS.clip(text, width, "... [truncated]")
        yield "---"


def _trimmed(text: TrackedText) -> TrackedText:
    """Drop trailing white space. A line that is all white space still counts as shown."""
    return (
        text.rstrip(WHITE_SPACE) if text.plain.strip(WHITE_SPACE) else text.map_text(lambda _: "")
    )
