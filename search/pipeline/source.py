"""Where a call's results come from. A source holds counts, and fetches rows only when asked."""

import sys
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Backend, Cause, Failure, Row, Rule, Span, Unit
from grepglass.search.scope.roots import Roots
from grepglass.search.scope.text import line_text
from grepglass.search.scope.walk import UNREADABLE

ROW_WIDTH = 2000
"""How much of a long line a `Row` keeps, around its first match."""

Slice = tuple[str, int, int]
"""A file, and a range of its results, which count from 0. It is a plain tuple for speed."""


class Drop(NamedTuple):
    """Results that one step or rule left out."""

    cause: Cause
    rule: Rule | None
    slices: Sequence[Slice]


@dataclass(eq=False, slots=True)
class Hit:
    """One result on its way through the steps: a line, or a file.

    Do not change one. It is not frozen only because that makes each three times as slow to build.
    """

    source: "Source" = field(repr=False)
    path: str
    """The file's absolute path."""
    index: int = 0
    """Which of the file's results this is, counting from 0."""
    line: int | None = None
    raw: bytes = b""
    """The line as the backend gave it, with its ending."""
    spans: tuple[Span, ...] | None = None
    """The matches, as offsets into `text`; None where the whole line or file is the result."""
    context: bool = False
    partial: bool = False
    """Only a part of the line is here."""
    text: str = field(init=False, repr=False)
    """The line without its LF or CRLF; bad bytes are U+FFFD."""

    def __post_init__(self) -> None:
        self.text = line_text(self.raw)

    @property
    def ending(self) -> str:
        if self.raw.endswith(b"\r\n"):
            return "\r\n"
        return "\n" if self.raw.endswith(b"\n") else ""

    @property
    def number(self) -> int:
        """The line number as the tool prints it."""
        return (self.line or 1) - 1 + self.source.line_base

    @property
    def slice(self) -> Slice:
        return self.path, self.index, self.index + 1


class Source(ABC):
    """The results of one search or read: those that the tool reached, and those out of scope."""

    unit = Unit.LINE
    line_base = 1

    def __init__(self, roots: Roots, backend: Backend) -> None:
        self.roots, self.backend = roots, backend
        self.reached: Mapping[str, int] = {}
        """How many results each file has, in the order that the backend met the files."""
        self.drops: list[Drop] = []
        """What the steps have left out so far."""
        self.filtered_out: list[Slice] = []
        """Results that a pipeline filtered out or summed up: neither shown nor hidden."""
        self.hidden_filter: Callable[[Sequence[Slice]], Sequence[Slice]] | None = None
        """Picks, from hidden results, those that a pipeline's filters would have let through."""
        self.failure: Failure | None = None
        self.countable = True
        """False where the search could not run at all, so that no count is known."""
        self.order_varies = False
        self.skipped: Counter[str] = Counter()

    @property
    def total_is_exact(self) -> bool:
        """False if the real tool may have found results in a file that we could not search."""
        causes = (UNREADABLE, *self.roots.causes_of_missing_entries)
        return not any(self.skipped[cause] for cause in causes)

    @abstractmethod
    def fetch(self, slices: Sequence[Slice], cancel: CancelToken) -> Iterator[Hit]:
        """Produce the results in these slices, in order."""

    def out_of_scope(self) -> Iterable[Drop]:
        """The results that are out of scope. Finding them can take a second search."""
        return ()

    def counted_as(self, path: str) -> str:
        """The path under which this file's results are counted, where links give it several."""
        return path

    def index_of(self, path: str, line: int, cancel: CancelToken) -> int | None:
        """Which of the file's results `line` is, if it is one."""
        return line - 1 if self.unit is Unit.LINE else 0

    def drop(self, cause: Cause, rule: Rule | None, slices: Sequence[Slice]) -> None:
        """Record in the ledger that these results were left out."""
        if slices:
            self.drops.append(Drop(cause, rule, slices))

    def row(self, hit: Hit) -> Row:
        return line_row(self.roots.display(hit.path), hit.line, hit.text, hit.spans or ())


def line_row(path: str, line: int | None, text: str, spans: tuple[Span, ...]) -> Row:
    """The row for a line. A very long one is cut down to the part around its first match."""
    if len(text) > ROW_WIDTH:
        start, stop = window(text, spans, ROW_WIDTH)
        lead = "…" if start > 0 else ""
        shift = len(lead) - start
        spans = tuple((a + shift, min(b, stop) + shift) for a, b in spans if a < stop)
        text = lead + text[start:stop] + ("…" if stop < len(text) else "")
    return Row(path, line, text, spans)


def window(text: str, spans: Sequence[Span], width: int) -> Span:
    """The `width` characters of a long line that best show its first match."""
    first, end = spans[0] if spans else (0, 0)
    start = 0 if end <= width else max(0, min(first - width // 4, len(text) - width))
    return start, start + width


def size_of(slices: Sequence[Slice]) -> int:
    """How many results the slices hold."""
    return int(sum(map(itemgetter(2), slices)) - sum(map(itemgetter(1), slices)))


def split(slices: Sequence[Slice], count: int) -> tuple[list[Slice], list[Slice]]:
    """The first `count` results, and the rest."""
    for index, (path, start, stop) in enumerate(slices):
        if count < stop - start:
            middle = start + count
            head = [*slices[:index], (path, start, middle)] if count else list(slices[:index])
            return head, [(path, middle, stop), *slices[index + 1 :]]
        count -= stop - start
    return list(slices), []


def without(slices: Sequence[Slice], taken: Mapping[str, Sequence[Span]]) -> Sequence[Slice]:
    """Remove from `slices` the ranges that `taken` lists for each file."""
    # There can be a slice for every file in the tree, so only the affected ones are visited.
    is_affected = map(taken.__contains__, map(itemgetter(0), slices))
    affected = list(compress(range(len(slices)), is_affected)) if taken else []
    if not affected:
        return slices
    left: list[Slice] = []
    gaps: dict[str, list[Span]] = {}
    copied = 0
    for position in affected:
        left += slices[copied:position]
        copied = position + 1
        path, start, stop = slices[position]
        free = gaps.get(path) or gaps.setdefault(path, _gaps_between(taken[path]))
        index = bisect_right(free, start, key=lambda gap: gap[1])
        while index < len(free) and free[index][0] < stop:
            left.append((path, max(start, free[index][0]), min(stop, free[index][1])))
            index += 1
    return [*left, *slices[copied:]]


def _gaps_between(ranges: Iterable[Span]) -> list[Span]:
    gaps, start = [], 0
    for first, last in sorted(ranges):
        if start < first:
            gaps.append((start, first))
        start = max(start, last)
    return [*gaps, (start, sys.maxsize)]


def ranges_by_file(slices: Iterable[Slice]) -> dict[str, list[Span]]:
    """Group the slices by file, joining those that follow on."""
    ranges: dict[str, list[Span]] = {}
    for path, start, stop in slices:
        own = ranges.setdefault(path, [])
        if own and own[-1][1] == start:
            own[-1] = (own[-1][0], stop)
        else:
            own.append((start, stop))
    return ranges
