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
from grepglass.search.shell.pipes import OutputLine, Render
from grepglass.search.shell.run import Run
from grepglass.search.shell.syntax.nodes import NotReplayed

NO_RULES = replace(EVERYTHING, links=Links.NONE)

Unlisted = Callable[[], Mapping[str, Exclusion]]
"""Finds what a program left out unasked, and why."""


class ListingSource(FileList):
    def __init__(
        self,
        backend: Backend,
        inventory: FileInventory,
        runner: Runner,
        paths: Iterable[str],
        rest: Unlisted,
    ) -> None:
        self._paths, self._rest = dict.fromkeys(paths, 1), rest
        super().__init__(PYTHON, backend, inventory, runner)

    def row(self, hit: Hit) -> Row:
        if os.path.isdir(hit.path) and not os.path.islink(hit.path):
            self.inventory.folders.add(hit.path)
        return super().row(hit)

    def out_of_scope(self) -> Iterable[Drop]:
        groups: dict[Exclusion, list[Slice]] = {}
        for path, verdict in self._rest().items():
            groups.setdefault(verdict, []).append((path, 0, 1))
        return (Drop(cause, rule, slices) for (cause, rule), slices in groups.items())

    def _check_paths(self) -> None:
        """The program has made its own complaints."""
        self.countable = any(map(os.path.lexists, self.inventory.tops.values()))

    def _search(self) -> MatchCounts:
        return MatchCounts(self._paths)


def listing(
    run: Run,
    paths: Iterable[str],
    *,
    area: Area | None = None,
    unlisted: Unlisted = dict,
    backend: Backend | None = None,
) -> Selection[ListingSource]:
    """Open a source of these absolute paths. By default the area is the command's own paths."""
    context = run.context
    area = area or Area(run.cwd, tuple(run.command.paths), NO_RULES)
    inventory = FileInventory(context.roots, area, context.cancel, EntryKinds.ALL)
    backend = backend or Backend(run.command.program)
    return context.add(ListingSource(backend, inventory, context.runner, paths, unlisted))


def as_names(name_of: Callable[[str], str], ending: bytes = b"\n") -> Render:
    """Words each file as its name alone."""

    def render(hits: Iterable[Hit]) -> Iterator[OutputLine]:
        return (OutputLine(os.fsencode(name_of(hit.path)) + ending, hit) for hit in hits)

    return render


def spelling(typed: str, top: str, path: str, cwd: str) -> str:
    """How a program that was given `typed`, which is `top`, prints a path at or under it."""
    named = os.path.normpath(os.path.join(cwd, typed))
    base = named if is_under(top, named) else top  # They differ above a root's prefix.
    if path == base:
        return typed
    return (as_prefix(typed) if typed else "") + path[len(as_prefix(base)) :]


def followed_links(run: Run, tops: Sequence[str], follows: Callable[[str], bool]) -> list[str]:
    """The links that a walk would follow. Refuses one that leaves the roots, or that loops."""
    context, links = run.context, []
    folders = [top for top in tops if os.path.isdir(top)]
    for folder in folders:  # The list grows as it is read.
        for link in filter(follows, sorted(walk(folder, follows, context.cancel).links)):
            shown = context.roots.display(link)
            if not context.roots.contains(link):
                raise NotReplayed(f"it would follow the link {shown} out of the allowed roots")
            if os.path.isdir(link):
                real, above = os.path.realpath(link), [f for f in folders if is_under(link, f)]
                if any(
                    is_under(os.path.realpath(f), real) for f in (*above, os.path.dirname(link))
                ):
                    raise NotReplayed(f"it would follow the link {shown} in a loop")
                folders.append(link)
            links.append(link)
    return links
