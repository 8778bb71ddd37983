"""Prints a finished search as rg, grep or git grep would, operand by operand."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice, takewhile
from typing import Any

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.ripgrep_flags import pattern_flags
from grepglass.search.backends.runner import batches
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.searches import AreaSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit, Slice
from grepglass.search.pipeline.surroundings import with_context
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.shell.pipes import UNASKED, OutputLine, Pipe
from grepglass.search.shell.programs.listing import listing, spelling
from grepglass.search.shell.programs.printer import Found, Layout
from grepglass.search.shell.programs.searching import OutputMode
from grepglass.search.shell.run import Complaint, Run

Notice = Callable[[str], OutputLine | Complaint]
"""What follows a binary file's matches, given the file's name."""


@dataclass(frozen=True)
class Report:
    run: Run
    found: Selection[Any]
    layout: Layout
    mode: OutputMode
    operands: Sequence[tuple[str, str]]
    """Each path as the program prints it, which may be empty, and the place that it names."""
    faults: Mapping[str, Complaint] = field(default_factory=dict)
    """By absolute path: what is said when the search gets there."""
    notices: Mapping[str, Notice] = field(default_factory=dict)
    order: Order = Order.WALK
    backwards: bool = False
    gets_a_zero: Callable[[str], bool] | None = None
    """Which files with no match are counted aloud."""
    clean: Callable[[Hit], bytes] = lambda hit: hit.raw

    def parts(self) -> Iterator[Pipe | Complaint]:
        if self.mode is OutputMode.QUIET:
            yield from self._until_a_match()
        elif self.mode is OutputMode.LINES:
            yield from self._matching_lines()
        else:
            yield from self._files()
        self.run.sift_as(self.found.source, self.would_print)

    def would_print(self, hits: Iterable[Hit]) -> Iterator[OutputLine]:
        """For results that are hidden."""
        if self.mode is OutputMode.LINES:
            bare = replace(self, layout=replace(self.layout, before=0, after=0))
            return bare._laid_out(hits, self._name_of)
        counts = self.found.source.counts
        return (self._file_line(self._name_of(h.path), counts.get(h.path, 1), h) for h in hits)

    def _until_a_match(self) -> Iterator[Complaint]:
        UNASKED.record(self.found.source, list(self.found.slices))
        paths = (path for _, path in self._visits(self.found.paths))
        return (self.faults[path] for path in takewhile(self.faults.__contains__, paths))

    def _matching_lines(self) -> Iterator[Pipe | Complaint]:
        slices = self._within_max_count()
        names: dict[str, str] = {}
        has_printed = False
        for name, path in [*self._visits([*slices, *self.notices]), ("", "")]:
            if path in slices and path not in names and path not in self.notices:
                names[path] = name
                continue
            for own in filter(None, (names, {path: name} if path in slices else {})):
                yield Pipe(self.layout.gap() * has_printed)
                yield self._lines_of([piece for p in own for piece in slices[p]], own)
                has_printed = True
            names = {}
            if path in self.faults:
                yield self.faults[path]
            elif path in self.notices:
                notice = self.notices[path](name)
                yield notice if isinstance(notice, Complaint) else Pipe([notice])

    def _within_max_count(self) -> dict[str, list[Slice]]:
        most = self.run.command.count("--max-count")
        kept: dict[str, list[Slice]] = {}
        lost: list[Slice] = []
        for path, start, stop in self.found.slices:
            end = stop if most is None else max(start, min(stop, most))
            if start < end:
                kept.setdefault(path, []).append((path, start, end))
            if end < stop:
                lost.append((path, end, stop))
        self.found.source.drop(Cause.CAP, Rule(f"{self.run.command.program} -m {most}"), lost)
        return kept

    def _lines_of(self, slices: list[Slice], names: Mapping[str, str]) -> Pipe:
        return self.run.results(
            replace(self.found, slices=slices),
            lambda hits: self._laid_out(hits, names.__getitem__),
            one_each=self.layout.one_line_each,
            measure=partial(self._sizes, names) if self._is_measurable else None,
        )

    @property
    def _is_measurable(self) -> bool:
        is_plain = self.layout.one_line_each and not self.run.command.has("--max-count")
        return is_plain and self.found.source.matcher is RIPGREP and not self.found.source.cut_short

    def _sizes(self, names: Mapping[str, str], slices: list[Slice]) -> list[int]:
        """ripgrep prints millions of lines far faster than we could word them."""
        source, layout, sizes = self.found.source, self.layout, []
        counts = {path: stop - start for path, start, stop in slices}
        argv = ["rg", "--no-config", "--text", "--threads=1", "--no-filename"]
        argv += [*["--line-number"] * layout.numbers, *pattern_flags(source.pattern), "--"]
        for batch in batches(counts):
            with self.run.context.runner.unlogged().streaming([*argv, *batch], "/") as stream:
                lines = iter(stream)
                for path in batch:
                    prefix = len(layout.name(names[path], b":")) * layout.names
                    sizes.append(sum(map(len, islice(lines, counts[path]))) + prefix * counts[path])
        return sizes

    def _laid_out(self, hits: Iterable[Hit], name_of: Callable[[str], str]) -> Iterator[OutputLine]:
        around = with_context(hits, self.layout.before, self.layout.after)
        if surplus := self._surplus_in_context:
            around = (surplus.get((hit.path, hit.line), hit) for hit in around)
        found = (
            Found(OutputLine(self.clean(h), h), name_of(h.path), h.line or 1, h.context)
            for h in around
        )
        return self.layout.lines(self.run, found)

    @cached_property
    def _surplus_in_context(self) -> dict[tuple[str, int | None], Hit]:
        """A match past `-m` can fall in the last one's context, and rg prints it as a match."""
        most, after = self.run.command.count("--max-count"), self.layout.after
        if not (most and after and self.run.command.program == "rg"):
            return {}
        slices = [
            (p, most, min(stop, most + after)) for p, _, stop in self.found.slices if stop > most
        ]
        return {(hit.path, hit.line): hit for hit in replace(self.found, slices=slices)}

    def _files(self) -> Iterator[Pipe | Complaint]:
        source: AreaSearch = self.found.source
        matched, counts = set(self.found.paths), source.counts
        shown = matched
        searched = matched.union(filter(self.gets_a_zero, counts)) if self.gets_a_zero else matched
        if self.mode is OutputMode.OTHER_FILES:
            searched = shown = {path for path in counts if path not in matched}
            self.run.context.sources.remove(source)
            area, backend = source.inventory.area, source.backend
            source = listing(self.run, shown, area=area, backend=backend).source
            source.countable = False  # Files out of scope were not searched for what they lack.
        lines: list[OutputLine] = []
        for name, path in self._visits(searched):
            if path in self.faults:
                yield from (Pipe(lines), self.faults[path])
                # GNU grep takes a folder that it will not read for a file with no match.
                is_folder = self.faults[path].kind is ErrorKind.NOT_A_FILE
                lines = [self._file_line(name, 0, None)] * (
                    is_folder and self.mode is not OutputMode.FILES
                )
            else:
                count = counts[path] if path in matched else 0
                hit = Hit(source, path) if path in shown else None
                lines.append(self._file_line(name, count, hit))
        yield Pipe(lines)

    def _file_line(self, name: str, count: int, hit: Hit | None) -> OutputLine:
        if self.mode is not OutputMode.COUNT:
            return OutputLine(self.layout.name(name, b"\n"), hit)
        most = self.run.command.count("--max-count")
        prefix = self.layout.name(name, b":") if self.layout.names else b""
        return OutputLine(b"%b%d\n" % (prefix, count if most is None else min(count, most)), hit)

    def _visits(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The name and path of each file and fault, as often as the operands lead to it."""
        inventory: FileInventory = self.found.source.inventory
        wanted = dict.fromkeys([*paths, *self.faults])
        if not (key := self.order.key):
            wanted = {path: None for path in inventory.entries if path in wanted} | wanted
        under: dict[str, list[str]] = {top: [] for _, top in self.operands}
        is_plural = len(under) > 1
        for path in sorted(wanted, key=key, reverse=self.backwards) if key else wanted:
            tops = [up for up in (path, *ancestors(path)) if up in under] if is_plural else under
            for place, top in enumerate(tops):
                if not place or self._reaches(top, path):
                    under[top].append(path)
        for typed, top in self.operands:
            yield from ((spelling(typed, top, path, self.run.cwd), path) for path in under[top])

    def _reaches(self, top: str, path: str) -> bool:
        """Whether a walk from an outer operand gets to a file that an inner one names."""
        source: AreaSearch = self.found.source
        area = replace(source.inventory.area, paths=(top,))
        outer = FileInventory(source.roots, area, self.found.cancel)
        is_met = os.path.isfile(path) and not os.path.islink(path) and outer.asks_about(path)
        return is_met and not outer.exclusion_of(path)

    def _name_of(self, path: str) -> str:
        under = (operand for operand in self.operands if is_under(path, operand[1]))
        return spelling(*next(under, (path, path)), path, self.run.cwd)
