"""The source for a program whose listing we take as it is, such as `find` or `ls`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from grepglass.search.backends.choice import PYTHON
from grepglass.search.backends.matcher import MatchCounts
from grepglass.search.backends.runner import Runner
from grepglass.search.model import Backend, Row
from grepglass.search.pipeline.searches import FileList
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Drop, Hit, Slice
from grepglass.search.scope.area import EVERYTHING, Area, Exclusion, Links
from grepglass.search.scope.inventory import EntryKinds, FileInventory
from grepglass.search.scope.roots import as_prefix, is_under
from grepglass.search.scope.walk import walk
from grepglass.search.shell.invocation import Invocation
from grepglass.search.shell.pipes import OutputLine, Render
from grepglass.search.shell.program import PrintedText
from grepglass.search.shell.syntax.nodes import NotReplayed

NO_RULES = replace(EVERYTHING, links=Links.NONE)

FindHidden = Callable[[FileInventory], Mapping[str, Exclusion]]
"""Finds the paths that a program left out without being asked to, and why."""


class ListingSource(FileList):
    """The paths that a real program has listed."""

    def __init__(
        self,
        backend: Backend,
        inventory: FileInventory,
        runner: Runner,
        paths: Iterable[str],
        find_hidden: FindHidden,
    ) -> None:
        self._paths, self._find_hidden = dict.fromkeys(paths, 1), find_hidden
        super().__init__(PYTHON, backend, inventory, runner)

    def row(self, hit: Hit) -> Row:
        if os.path.isdir(hit.path) and not self.roots.is_link(hit.path):
            self.inventory.folders.add(hit.path)
        return super().row(hit)

    def out_of_scope(self) -> Iterable[Drop]:
        groups: dict[Exclusion, list[Slice]] = {}
        for path, exclusion in self._find_hidden(self.inventory).items():
            groups.setdefault(exclusion, []).append((path, 0, 1))
        return (Drop(cause, rule, slices) for (cause, rule), slices in groups.items())

    def _check_paths(self) -> None:
        """Raise nothing for a missing path, since the real program has reported it already."""
        self.countable = any(map(os.path.lexists, self.inventory.tops.values()))

    def _search(self) -> MatchCounts:
        return MatchCounts(self._paths)


def open_listing(
    call: Invocation,
    paths: Iterable[str],
    *,
    area: Area | None = None,
    find_hidden: FindHidden = lambda _: {},
    backend: Backend | None = None,
) -> Selection[ListingSource]:
    """Add these absolute paths to the ledger. By default the area is the command's own paths."""
    context = call.context
    area = area or Area(call.cwd, tuple(call.command.paths), NO_RULES)
    inventory = FileInventory(context.roots, area, context.cancel, EntryKinds.ALL)
    backend = backend or Backend(call.command.program)
    return context.add(ListingSource(backend, inventory, context.runner, paths, find_hidden))


def as_names(name_of: Callable[[str], str], ending: bytes = b"\n") -> Render:
    """Prints each file as its name alone."""

    def render(hits: Iterable[Hit]) -> Iterator[OutputLine]:
        return (OutputLine(os.fsencode(name_of(hit.path)) + ending, hit) for hit in hits)

    return render


def name_rows(logged: PrintedText) -> tuple[Row, ...]:
    """The rows of a logged output that has one path on each line."""
    paths = (os.path.join(logged.cwd, line) for line in logged.lines if line)
    return tuple(Row(os.path.normpath(path)) for path in paths)


def printed_path(typed: str, top: str, path: str, cwd: str) -> str:
    """How a program that was given `typed`, which resolves to `top`, prints a path under it."""
    named = os.path.normpath(os.path.join(cwd, typed))
    base = named if is_under(top, named) else top  # The two differ above a root's prefix.
    if path == base:
        return typed
    return (as_prefix(typed) if typed else "") + path[len(as_prefix(base)) :]


def followed_links(
    call: Invocation, tops: Sequence[str], follows: Callable[[str], bool]
) -> list[str]:
    """The links that a walk would follow. Refuses one that leaves the roots, or that loops."""
    context, links = call.context, []
    folders = [top for top in tops if os.path.isdir(top)]
    for folder in folders:  # The list grows as it is read.
        for link in filter(
            follows,
            sorted(walk(folder, follows, context.cancel, mounts=context.roots.mounts).links),
        ):
            shown = context.roots.display(link)
            if not context.roots.contains(link):
                raise NotReplayed(f"it would follow the link {shown} out of the allowed roots")
            if os.path.isdir(link):
                above = [os.path.dirname(link), *(each for each in folders if is_under(link, each))]
                real = os.path.realpath(link)
                if any(is_under(os.path.realpath(each), real) for each in above):
                    raise NotReplayed(f"it would follow the link {shown} in a loop")
                folders.append(link)
            links.append(link)
    return links
