"""Kimi Code's Read: one budget of characters, shared by the text and its status."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from typing import Any, NamedTuple

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kimi_code import reply_parser
from grepglass.search.harnesses.kimi_code.decoding import DecodedFile, decode_file
from grepglass.search.harnesses.kimi_code.wording import FAILED
from grepglass.search.harnesses.kit.reading import require_whole_lines
from grepglass.search.harnesses.kit.wording import compact_json, plural
from grepglass.search.model import Failure
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.ledger import OUTPUT_CUT
from grepglass.search.pipeline.params import Args, ArgumentError, ArgumentProblem, Param, Role
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote

_MOST_CHARACTERS = 500_000

_LINE_OFFSET = Param("line_offset", int, role=Role.OFFSET)


class _LineFragment(NamedTuple):
    """The columns that are shown of a line which is too long for the budget."""

    start: int
    stop: int
    width: int

    @property
    def continues(self) -> bool:
        return self.stop < self.width


@dataclass(frozen=True)
class _ReadRequest:
    """The lines that a call wants, and the status for any part of them that it gets."""

    args: Args
    file: DecodedFile
    behaviour: Behaviour
    wanted: range
    budget: int
    is_tail: bool
    fragment: _LineFragment | None = None

    def following(self, shown: range) -> dict[str, Any] | None:
        """The arguments that read on, if the budget left something out."""
        is_midline = self.fragment is not None and self.fragment.continues
        if self.is_tail:
            rest = self.wanted[: len(self.wanted) - len(shown)]
        else:
            rest = self.wanted[len(shown) - 1 if is_midline else len(shown) :]
        if not rest:
            return None
        following = {"path": self.args["path"], "line_offset": self.behaviour.offset_of(rest[0])}
        if self.fragment and is_midline:
            following["column_offset"] = self.fragment.stop
        if self.is_tail or self.args["n_lines"]:
            following["n_lines"] = len(rest)
        return following | {"max_chars": self.budget}

    def status(self, shown: range) -> str:
        return f"\n<system>{' '.join(self._sentences(shown))}</system>"

    def _sentences(self, shown: range) -> Iterator[str]:
        total, fragment, following = len(self.file.lines), self.fragment, self.following(shown)
        if shown:
            count, first = plural(len(shown), "line"), shown[0]
            yield f"{count} read from file starting from line {self.behaviour.offset_of(first)}."
        else:
            yield "No lines read from file."
        yield f"Total lines in file: {total}."
        yield "Character limit reached." if following else "Requested range complete."
        yield f"Effective max_chars: {self.budget}."
        if not self.wanted or (total in shown and not (fragment and fragment.continues)):
            yield "End of file reached."
        if fragment:
            columns = f"columns [{fragment.start}, {fragment.stop}) of {fragment.width}"
            yield f"Line {self.behaviour.offset_of(self.wanted[0])} fragment: {columns}."
            yield "Line continues." if fragment.continues else "Line complete."
        if (asked := self.args["max_chars"] or 0) > self.budget:
            yield f"Requested max_chars={asked} was capped at the configured maximum {self.budget}."
        if following:
            yield "Next Read: " + compact_json(following)
        yield from self.file.remarks

    def prefix(self, line: int) -> str:
        return f"{self.behaviour.offset_of(line)}\t"

    def text_of(self, hit: Hit) -> TrackedText:
        text = hit.text
        if self.file.shows_returns:
            text = (text + hit.ending.removesuffix("\n")).replace("\r", r"\r")
        return Measure.UTF16.clip(quote(hit, text), self.behaviour.line_limit)

    def answer(self, text: Text, shown: range) -> Answer:
        following, total = self.following(shown), len(self.file.lines)
        status = self.status(shown)
        onward = {"line_offset": self.behaviour.offset_of(shown.stop), "column_offset": 0}
        next_args = {"column_offset": 0} | following if following else onward
        # As a footer, the status stays last whatever the harness appends to the text.
        return Answer(text, bool(following), total, next_args=next_args, footer=lambda _: status)


def _run(args: Args, context: Context) -> Answer:
    behaviour, offset, column = context.behaviour, args["line_offset"], args["column_offset"]
    if offset == 0 and behaviour.line_base:
        raise ArgumentError(_LINE_OFFSET, ArgumentProblem.TOO_SMALL, 0, "line_offset must not be 0")
    if (is_tail := offset is not None and offset < 0) and column:
        message = (
            "column_offset is only supported for forward reads. "
            "Use a positive line_offset or the forward Next Read arguments."
        )
        raise Refusal(ErrorKind.BAD_ARGUMENT, message)
    file = decode_file(args["path"], context)
    total, default = len(file.lines), behaviour.output_limit or _MOST_CHARACTERS
    first = max(1, total + 1 + offset) if is_tail else behaviour.line_at(offset)
    wanted = range(first, total + 1)[: args["n_lines"]]
    budget = min(args["max_chars"] or default, max(default, _MOST_CHARACTERS))
    request = _ReadRequest(args, file, behaviour, wanted, budget, is_tail)
    lines = file.lines.hide_first(first - 1).hide_after(args["n_lines"])
    if is_tail:
        most = budget // len("1\t\n") + 1
        return _tail(request, reversed(list(lines.hide_all_but_last(most, OUTPUT_CUT))))
    return _forward(request, iter(lines), column)


def _forward(request: _ReadRequest, hits: Iterator[Hit], column: int) -> Answer:
    hit, first = next(hits, None), request.wanted.start
    whole = require_whole_lines(request.text_of(hit)) if hit else TrackedText()
    if column > (width := Measure.UTF16.of(whole)):
        message = (
            f"column_offset={column} is past the end of the starting line {first}. "
            "Read the line from column 0 to inspect its current contents."
        )
        raise Refusal(ErrorKind.BAD_ARGUMENT, message)
    if not hit:
        return request.answer("", request.wanted)
    opening = Measure.UTF16.tail(whole, width - column) if column else whole
    if column:
        request = replace(request, fragment=_LineFragment(column, width, width))
    rest = (request.prefix(hit.index + 1) + request.text_of(hit) for hit in hits)
    if kept := _fitting(request, chain([request.prefix(first) + opening], rest)):
        return request.answer(joined(kept), request.wanted[: len(kept)])
    return _part_of_a_line(request, opening, column, width)


def _part_of_a_line(request: _ReadRequest, line: TrackedText, column: int, width: int) -> Answer:
    shown, prefix = request.wanted[:1], request.prefix(request.wanted.start)

    def through(stop: int) -> _ReadRequest:
        return replace(request, fragment=_LineFragment(column, stop, width))

    def size(stop: int) -> int:
        return len(prefix) + stop - column + Measure.UTF16.of(through(stop).status(shown))

    if not (count := bisect_right(range(column + 1, width), request.budget, key=size)):
        message = (
            f"max_chars={request.budget} is too small for file text and the Read status. "
            "Increase max_chars."
        )
        raise Refusal(ErrorKind.LIMIT, message)
    part = Measure.UTF16.head(line, count)
    return through(column + Measure.UTF16.of(part)).answer(prefix + part, shown)


def _tail(request: _ReadRequest, backwards: Iterable[Hit]) -> Answer:
    lines = (request.prefix(hit.index + 1) + request.text_of(hit) for hit in backwards)
    kept, wanted = _fitting(request, lines), request.wanted
    answer = request.answer(joined(reversed(kept)), wanted[len(wanted) - len(kept) :])
    if kept or not wanted:
        return answer
    message = "No complete line fits. Continue with the forward Next Read."
    return replace(answer, text=FAILED + message, error=Failure(ErrorKind.LIMIT, message))


def _fitting(request: _ReadRequest, lines: Iterable[Text]) -> list[TrackedText]:
    """The most lines that leave room for their status."""
    kept = fit_lines(lines, size=request.budget, measure=Measure.UTF16).kept
    sizes, wanted = list(accumulate(Measure.UTF16.of(line) + 1 for line in kept)), request.wanted
    for count in range(len(kept), 0, -1):
        shown = wanted[-count:] if request.is_tail else wanted[:count]
        if sizes[count - 1] - 1 + Measure.UTF16.of(request.status(shown)) <= request.budget:
            return kept[:count]
    return []


READ = Tool(
    "Read",
    ToolKind.READ,
    (
        Param("path", role=Role.PATH, required=True),
        _LINE_OFFSET,
        Param("column_offset", int, 0, minimum=0),
        Param("n_lines", int, role=Role.LIMIT, minimum=1),
        Param("max_chars", int, minimum=1),
    ),
    _run,
    Behaviour(output_limit=100_000, says_cap=True, says_total=True),
    strict=True,
    parse_reply=reply_parser.read,
    cap_notices=("limit reached", "lines reached", "bytes reached"),
)
