"""What Compare shows before anything is typed: the files that agents cannot search or read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from more_itertools import map_reduce
from textual.content import Content

from grepglass.search.explain import BlindSpots
from grepglass.search.model import cause_label
from grepglass.search.words import counted
from grepglass.tui.drawing import HIDDEN, MUTED, PATH, WARN, plain, rule, truncate_left
from grepglass.tui.widgets.lines import LineView

_UNSEARCHED = "what grep never reaches"
_REFUSED = "what the reader refuses"
_LONG = "what takes several reads"
_MOST_ROWS_IN_A_SECTION = 40
_MOST_PATHS_NAMED = 4
_NARROWEST_WHO = 12
_WIDE = 100


class _BlindPath(NamedTuple):
    """One file or folder that a rule keeps from some profiles."""

    section: str
    reason: str
    path: str
    files: int = 1
    tracked: int = 0


class BlindSpotRow(NamedTuple):
    """The paths that one rule keeps from the same profiles."""

    paths: Sequence[_BlindPath]
    profiles: Sequence[str]

    @property
    def amount(self) -> str:
        files = sum(path.files for path in self.paths)
        tracked = sum(path.tracked for path in self.paths)
        if 0 < tracked < files:
            return f"{tracked:,} of {files:,} tracked"
        return counted(files, "tracked file" if tracked else "file")

    @property
    def sentence(self) -> str:
        named = ", ".join(path.path for path in self.paths[:_MOST_PATHS_NAMED])
        if (more := len(self.paths) - _MOST_PATHS_NAMED) > 0:
            named += f" and {more:,} more"
        return f"{named}: {self.paths[0].reason}. Applies to {', '.join(self.profiles)}."


class BlindSpotList(LineView):
    def __init__(self) -> None:
        super().__init__(id="blind-spots", classes="-active")
        self._tried: Sequence[str] = ()
        self._amount_width = 0
        self._lines: list[BlindSpotRow | Content | str] = []
        """Rows, remarks, and the titles of the sections."""

    @property
    def selected(self) -> BlindSpotRow | None:
        line = None if self.cursor is None else self._lines[self.cursor]
        return line if isinstance(line, BlindSpotRow) else None

    def show(self, found: Sequence[BlindSpots]) -> None:
        self._tried = [spots.profile for spots in found if not spots.error]
        self._lines = list(_section_lines(found)) if self._tried else []
        self._lines += _unknown_lines(found)
        rows = (line for line in self._lines if isinstance(line, BlindSpotRow))
        self._amount_width = max((len(row.amount) + 2 for row in rows), default=0)
        self.set_length(len(self._lines))
        self.move_to(self.cursor or 0)

    def selectable(self, index: int) -> bool:
        return isinstance(self._lines[index], BlindSpotRow)

    def line(self, index: int, width: int) -> Content:
        line = self._lines[index]
        if isinstance(line, str):
            return rule(line, width, MUTED)
        return line if isinstance(line, Content) else self._draw_row(line, width)

    def _draw_row(self, row: BlindSpotRow, width: int) -> Content:
        first, *others = row.paths
        path_width = width * (4 if width > _WIDE else 3) // 10
        who_width = max(_NARROWEST_WHO, width // 3 - 14)
        more = plain(f" +{len(others):,}" if others else "", MUTED)
        is_tracked = any(path.tracked for path in row.paths)
        amount_width = self._amount_width
        if not others and first.files == 1 and first.section != _UNSEARCHED:
            path_width, amount_width = path_width + amount_width, 0  # "1 file" would add nothing.
        name = truncate_left(first.path, path_width - more.cell_length - 2)
        cells = (
            (plain(name, PATH if is_tracked else "") + more, path_width),
            (plain(row.amount, HIDDEN if is_tracked else MUTED), amount_width),
            (plain(self._who(row.profiles, who_width - 2)), who_width),
        )
        padded = (cell.truncate(room, ellipsis=True, pad=True) for cell, room in cells if room)
        return Content.assemble(" ", *padded, plain(first.reason, MUTED))

    def _who(self, profiles: Sequence[str], width: int) -> str:
        """Name the profiles in the first way that fits the width."""
        others = [name for name in self._tried if name not in profiles]
        if not others and len(profiles) > 1:
            return "all agents"
        count = f"{len(profiles)} of {len(self._tried)}"
        wordings = (", ".join(profiles), f"all but {', '.join(others)}", f"{count} agents")
        return next((wording for wording in wordings if len(wording) <= width), count)


def _section_lines(found: Sequence[BlindSpots]) -> Iterator[BlindSpotRow | Content | str]:
    pairs = ((path, spots.profile) for spots in found for path in _paths_of(spots))
    profiles_of = map_reduce(pairs, lambda pair: pair[0], lambda pair: pair[1], tuple)
    alike = map_reduce(
        profiles_of, lambda path: (path.section, path.reason, bool(path.tracked), profiles_of[path])
    )
    rows = [BlindSpotRow(paths, profiles_of[paths[0]]) for paths in alike.values()]
    rows.sort(key=lambda row: (not row.paths[0].tracked, -len(row.profiles), row.paths[0].path))
    for section in (_UNSEARCHED, _REFUSED, _LONG):
        own = [row for row in rows if row.paths[0].section == section]
        yield from (section,) if section == _UNSEARCHED else (Content(), section)
        yield from own[:_MOST_ROWS_IN_A_SECTION]
        if not own:
            yield plain(" Nothing.", MUTED)
        if (more := len(own) - _MOST_ROWS_IN_A_SECTION) > 0:
            yield plain(f" {more:,} more; `grepglass blindspots --all` lists them.", MUTED)


def _paths_of(spots: BlindSpots) -> Iterator[_BlindPath]:
    for each in spots.unsearched:
        path = f"{each.path}/" if each.is_folder else each.path
        reason = cause_label(each.cause, each.rule)
        yield _BlindPath(_UNSEARCHED, reason, path, each.files, each.tracked or 0)
    for refused in spots.refused:
        reason = str(refused.rule or refused.cause.replace("-", " "))
        yield _BlindPath(_REFUSED, reason, refused.path)
    for long_file in spots.long_files:
        # Each harness has a cap of its own, so naming the caps would make a row for each.
        yield _BlindPath(_LONG, f"{long_file.lines:,} lines", long_file.path)


def _unknown_lines(found: Sequence[BlindSpots]) -> Iterator[Content]:
    failed = map_reduce(found, lambda spots: spots.error, lambda spots: spots.profile)
    for error, profiles in failed.items():
        if error:
            yield plain(f" Unknown for {', '.join(profiles)}: {error}", WARN)
    if untried := {path for spots in found for path in spots.untried}:
        amount = counted(len(untried), "file")
        yield plain(f" Some agents' reads of {amount}, such as images, cannot be tried.", MUTED)
