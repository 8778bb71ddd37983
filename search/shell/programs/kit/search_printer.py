"""Prints a finished search as rg, grep or git grep would, operand by operand."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import takewhile
from typing import Any, NamedTuple

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.grep_output import LinePosition
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.searches import AreaSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit, Slice
from grepglass.search.pipeline.surroundings import with_context
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.shell.invocation import ErrorText, Invocation
from grepglass.search.shell.pipes import FILTERED_OUT, OutputLine, Pipe
from grepglass.search.shell.programs.kit.line_printer import LinePrinter, SelectedLine
from grepglass.search.shell.programs.kit.listing import open_listing, printed_path
from grepglass.search.shell.programs.kit.searching import OutputMode

BinaryNotice = Callable[[str], OutputLine | ErrorText]
"""Makes what follows a binary file's matches, from the file's name."""


class SearchedPath(NamedTuple):
    """One operand of a search."""

    typed: str
    """As the program prints it. It is empty if the program was given no path."""
    top: str
    """The absolute path that it names."""


@dataclass(frozen=True)
class SearchPrinter:
    call: Invocation
    found: Selection[Any]
    printer: LinePrinter
    mode: OutputMode
    operands: Sequence[SearchedPath]
    errors: Mapping[str, ErrorText] = field(default_factory=dict)
    """For each absolute path that cannot be searched, what is said when the search gets there."""
    notices: Mapping[str, BinaryNotice] = field(default_factory=dict)
    order: Order = Order.WALK
    backwards: bool = False
    prints_zero_for: Callable[[str], bool] | None = None
    """Picks the files that get a count although they have no match."""
    counts: Mapping[str, int] | None = None
    """The number to print for each file, where that is not its number of matching lines."""
    text_of: Callable[[Hit], bytes] = lambda hit: hit.raw
    marks_surplus_matches: bool = False
    """Whether a match past `-m` that falls in the last one's context is printed as a match."""
    measure: Callable[[Mapping[str, str], list[Slice]], list[int]] | None = None
    """Takes each file's printed name, and makes a function that measures the files' output."""

    def parts(self) -> Iterator[Pipe | ErrorText]:
        if self.mode is OutputMode.QUIET:
            yield from self._errors_before_a_match()
        elif self.mode is OutputMode.LINES:
            yield from self._matching_lines()
        else:
            yield from self._files()
        self.call.declare_format(self.found.source, self.print_hidden)

    def print_hidden(self, hits: Iterable[Hit]) -> Iterator[OutputLine]:
        """How hidden results would have been printed, without any context."""
        if self.mode is OutputMode.LINES:
            layout = replace(self.printer.layout, before=0, after=0)
            bare = replace(self, printer=replace(self.printer, layout=layout))
            return bare._laid_out(hits, self._name_of)
        counts = self.found.source.counts
        return (self._file_line(self._name_of(h.path), counts.get(h.path, 1), h) for h in hits)

    @cached_property
    def _most(self) -> int | None:
        return self.call.command.count("--max-count")

    def _errors_before_a_match(self) -> Iterator[ErrorText]:
        FILTERED_OUT.record(self.found.source, list(self.found.slices))
        paths = (path for _, path in self._visits(self.found.paths))
        return (self.errors[path] for path in takewhile(self.errors.__contains__, paths))

    def _matching_lines(self) -> Iterator[Pipe | ErrorText]:
        slices = self._drop_past_max_count()
        has_printed = False
        for part in self._batches_and_messages(slices):
            if isinstance(part, Pipe | ErrorText):
                yield part
                continue
            if has_printed:
                yield Pipe(self.printer.between_files())
            yield self._lines_of([piece for path in part for piece in slices[path]], part)
            has_printed = True

    def _batches_and_messages(
        self, matched: Mapping[str, object]
    ) -> Iterator[dict[str, str] | Pipe | ErrorText]:
        """The errors and notices in order, and between them the files, with their printed names.

        Files that follow one another form a batch, so that their lines are fetched together.
        """
        batch: dict[str, str] = {}
        for name, path in self._visits([*matched, *self.notices]):
            if path in matched and path not in batch and path not in self.notices:
                batch[path] = name
                continue
            if batch:
                yield batch
                batch = {}
            if path in matched:
                yield {path: name}
            if path in self.errors:
                yield self.errors[path]
            elif path in self.notices:
                notice = self.notices[path](name)
                yield notice if isinstance(notice, ErrorText) else Pipe([notice])
        if batch:
            yield batch

    def _drop_past_max_count(self) -> dict[str, list[Slice]]:
        """Record what `-m` cuts off in the ledger, and return what is left of each file."""
        kept: dict[str, list[Slice]] = {}
        dropped: list[Slice] = []
        for path, start, stop in self.found.slices:
            end = stop if self._most is None else max(start, min(stop, self._most))
            if start < end:
                kept.setdefault(path, []).append((path, start, end))
            if end < stop:
                dropped.append((path, end, stop))
        rule = Rule(f"{self.call.command.program} -m {self._most}")
        self.found.source.drop(Cause.CAP, rule, dropped)
        return kept

    def _lines_of(self, slices: list[Slice], names: Mapping[str, str]) -> Pipe:
        return self.call.results(
            replace(self.found, slices=slices),
            lambda hits: self._laid_out(hits, names.__getitem__),
            one_line_each=self.printer.one_line_each,
            measure=partial(self.measure, names) if self.measure else None,
        )

    def _laid_out(self, hits: Iterable[Hit], name_of: Callable[[str], str]) -> Iterator[OutputLine]:
        layout = self.printer.layout
        lines = with_context(hits, layout.before, layout.after)
        if surplus := self._surplus_matches:
            lines = (surplus.get((hit.path, hit.line), hit) for hit in lines)
        selected = (
            SelectedLine(
                OutputLine(self.text_of(hit), hit),
                LinePosition(name_of(hit.path), hit.line or 1),
                hit.context,
            )
            for hit in lines
        )
        return self.printer.lines(self.call, selected)

    @cached_property
    def _surplus_matches(self) -> dict[tuple[str, int | None], Hit]:
        """The matches past `-m` that are near enough to fall in the last one's context."""
        most, after = self._most, self.printer.layout.after
        if not (most and after and self.marks_surplus_matches):
            return {}
        slices = [
            (p, most, min(end, most + after)) for p, _, end in self.found.slices if end > most
        ]
        return {(hit.path, hit.line): hit for hit in replace(self.found, slices=slices)}

    def _files(self) -> Iterator[Pipe | ErrorText]:
        source: AreaSearch = self.found.source
        matched, counts = set(self.found.paths), source.counts
        results = printed = matched
        if self.mode is OutputMode.OTHER_FILES:
            results = printed = {path for path in counts if path not in matched}
            source = self._replace_source_by(results)
        elif self.prints_zero_for:
            printed = matched.union(filter(self.prints_zero_for, counts))
        lines: list[OutputLine] = []
        for name, path in self._visits(printed):
            if error := self.errors.get(path):
                yield from (Pipe(lines), error)
                lines = []
                # GNU grep takes a folder that it will not read for a file with no match.
                if error.kind is ErrorKind.NOT_A_FILE and self.mode is not OutputMode.FILES:
                    lines.append(self._file_line(name, 0, None))
            else:
                count = (self.counts or counts)[path] if path in matched else 0
                hit = Hit(source, path) if path in results else None
                lines.append(self._file_line(name, count, hit))
        yield Pipe(lines)

    def _replace_source_by(self, paths: Iterable[str]) -> AreaSearch:
        """For `-L`, whose results are the files that the search found nothing in."""
        search: AreaSearch = self.found.source
        self.call.context.sources.remove(search)
        area, backend = search.inventory.area, search.backend
        listing = open_listing(self.call, paths, area=area, backend=backend).source
        listing.countable = False  # Files out of scope were not searched for what they lack.
        return listing

    def _file_line(self, name: str, count: int, hit: Hit | None) -> OutputLine:
        if self.mode is not OutputMode.COUNT:
            return OutputLine(self.printer.file_name(name, "\n"), hit)
        if self._most is not None and self.counts is None:
            count = min(count, self._most)
        return OutputLine(b"%b%d\n" % (self.printer.name_prefix(name), count), hit)

    def _visits(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The name and path of each file and each error, as often as the operands reach it."""
        under: dict[str, list[str]] = {top: [] for _, top in self.operands}
        for path in self._in_order([*paths, *self.errors]):
            tops = (
                [*under]
                if len(under) == 1
                else [up for up in (path, *ancestors(path)) if up in under]
            )
            for top in tops:
                if top == tops[0] or self._reaches(top, path):
                    under[top].append(path)
        for typed, top in self.operands:
            yield from (
                (printed_path(typed, top, path, self.call.cwd), path) for path in under[top]
            )

    def _in_order(self, paths: Iterable[str]) -> Iterable[str]:
        wanted = dict.fromkeys(paths)
        if key := self.order.key:
            return sorted(wanted, key=key, reverse=self.backwards)
        inventory: FileInventory = self.found.source.inventory
        return dict.fromkeys(filter(wanted.__contains__, inventory.entries)) | wanted

    def _reaches(self, top: str, path: str) -> bool:
        """Whether a walk from an outer operand gets to a file that an inner one names."""
        source: AreaSearch = self.found.source
        area = replace(source.inventory.area, paths=(top,))
        outer = FileInventory(source.roots, area, self.found.cancel)
        is_met = os.path.isfile(path) and not source.roots.is_link(path) and outer.asks_about(path)
        return is_met and not outer.exclusion_of(path)

    def _name_of(self, path: str) -> str:
        holders = (operand for operand in self.operands if is_under(path, operand.top))
        return printed_path(*next(holders, (path, path)), path, self.call.cwd)
