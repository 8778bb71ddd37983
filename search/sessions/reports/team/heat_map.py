"""A repository as a few folders, each with the files that agents read, edited and never opened."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grepglass.search.engine import Engine
from grepglass.search.model import Call
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Scope
from grepglass.search.sessions.reports.team.expenses import FileTally
from grepglass.search.words import one_line

_NOT_IGNORED = Scope(dotfiles=True, dot_folders=True, ignore_files=(), excluded=(".git",))
_MOST_FOLDERS = 14
_FEWEST_FILES_TO_DIVIDE = 24


class HeatCell(NamedTuple):
    path: str
    reads: int
    edits: int
    carried: int


@dataclass(frozen=True, slots=True)
class HeatRow:
    folder: str
    """It holds all under that folder that is in no other row."""
    opened: Sequence[HeatCell]
    """Costliest first. They include files that have since been removed."""
    never_opened: int | None
    """Today's files that no agent read or edited. It is None with no checkout to list."""

    @property
    def carried(self) -> int:
        return sum(cell.carried for cell in self.opened)

    @property
    def edited(self) -> int:
        return sum(cell.edits > 0 for cell in self.opened)

    @property
    def only_read(self) -> int:
        return len(self.opened) - self.edited


def files_in(root: str) -> list[str]:
    """Today's files, less those that git ignores."""
    with Engine(root) as engine:
        scope = {ToolKind.FIND: {"scope": _NOT_IGNORED}}
        rows = engine.using(engine.profile.with_behaviour(scope)).results_of(Call("find"))
    return [one_line(row.path) for row in rows]


def heat_map(files: Mapping[str, FileTally], listing: Collection[str] | None) -> list[HeatRow]:
    """The costliest folders get rows of their own, and so do large ones that nobody opens."""
    paths = sorted({*files, *(listing or ())})
    whole = sum(tally.carried for tally in files.values()) or 1

    def weight(inside: Sequence[str]) -> float:
        carried = sum(files[path].carried for path in inside if path in files)
        return carried / whole + len(inside) / len(paths) / 2

    rows = []
    for folder, inside in _divided(paths, weight).items():
        tallies = ((path, files[path]) for path in inside if path in files)
        cells = [HeatCell(path, t.reads, t.edits, t.carried) for path, t in tallies]
        cells.sort(key=lambda cell: -cell.carried)
        unopened = None if listing is None else len(inside) - len(cells)
        rows.append(HeatRow(folder or "./", cells, unopened))
    return sorted(rows, key=lambda row: (-row.carried, row.folder))


def _divided(paths: list[str], weight: Callable[[Sequence[str]], float]) -> dict[str, list[str]]:
    """Split the files into folders, by repeatedly taking out the heaviest subfolder."""
    groups = {"": paths}
    candidates: dict[str, tuple[float, str, list[str]]] = {}

    def offer(folder: str) -> None:
        for name, inside in _subfolders(folder, groups[folder]).items():
            if not folder or len(groups[folder]) >= _FEWEST_FILES_TO_DIVIDE:
                candidates[name] = weight(inside), folder, inside

    offer("")
    while candidates and len(groups) < _MOST_FOLDERS:
        name = max(candidates, key=lambda name: candidates[name][0])
        _, parent, groups[name] = candidates.pop(name)
        groups[parent] = [path for path in groups[parent] if not path.startswith(name)]
        if not groups[parent]:
            del groups[parent]
        offer(name)
    return {folder: inside for folder, inside in groups.items() if inside}


def _subfolders(folder: str, paths: Sequence[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        if (end := path.find("/", len(folder))) >= 0:
            found[path[: end + 1]].append(path)
    return found
