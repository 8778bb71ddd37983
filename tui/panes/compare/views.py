"""Compare's two views: the blind spots before a search, and every profile's answer to one."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.explain import (
    BlindSpots,
    ProfileReply,
    compare,
    find_blind_spots,
    visibility_by_file,
)
from grepglass.search.harnesses import Values
from grepglass.search.pipeline import ToolKind
from grepglass.search.words import counted
from grepglass.tui.drawing import AGENT, MUTED, plain
from grepglass.tui.jobs import Job
from grepglass.tui.panes.compare import grid
from grepglass.tui.panes.compare.blind_spots import BlindSpotList
from grepglass.tui.panes.compare.table import ProfileTable
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.box import Box
from grepglass.tui.widgets.lines import ChoiceList
from grepglass.tui.widgets.text_view import TextView

_PAUSE_BEFORE_BLIND_SPOTS = 0.3
"""Someone who is passing through the pane, or about to type, should not start the work."""
_ROWS_MEASURED = 200
_ROWS_AROUND_TABLE = 3


class BlindSpotsView(Box):
    """Keeps what it has found, so that work which was interrupted goes on where it stopped."""

    def __init__(self) -> None:
        super().__init__()
        self.list = BlindSpotList()
        self._details = Static(id="details")
        self._profiles: Sequence[str] = ()
        self._found: dict[str, BlindSpots] = {}
        self._finding = Job(self)

    def compose(self) -> ComposeResult:
        yield from (self.list, self._details)

    def start(self, engine: Engine, profiles: Sequence[str]) -> None:
        self._profiles = profiles
        missing = [name for name in profiles if name not in self._found]
        self._show()

        def work(cancel: CancelToken) -> Iterator[tuple[str, BlindSpots]]:
            return zip(missing, find_blind_spots(engine, missing, cancel), strict=True)

        if missing:
            self._finding.stream(work, self._add, delay=_PAUSE_BEFORE_BLIND_SPOTS)

    def stop(self) -> None:
        self._finding.cancel()

    def forget(self) -> None:
        self.stop()
        self._found = {}

    def on_line_view_moved(self) -> None:
        row = self.list.selected
        self._details.update(plain(row.sentence if row else "", MUTED))

    def _add(self, found: tuple[str, BlindSpots]) -> None:
        self._found[found[0]] = found[1]
        self._show()

    def _show(self) -> None:
        self.list.show([self._found[name] for name in self._profiles if name in self._found])
        done, total = len(self._found.keys() & self._profiles), len(self._profiles)
        state = counted(total, "agent") if done == total else f"trying agent {done + 1} of {total}…"
        self.set_title("Blind spots", state)


class AnswersView(Vertical):
    """The table of profiles, above either the grid of files or two replies side by side."""

    def __init__(self, profile: str) -> None:
        """The cursor starts on `profile`."""
        super().__init__()
        self.table = ProfileTable()
        self.grid = ChoiceList(self._draw_file, id="grid")
        self.entries: list[ProfileReply] = []
        self._texts = TextView(), TextView()
        self._table_box = Box(Bar(lambda _: self.table.heading()), self.table, id="answers")
        self._grid_box = Box(
            Bar(lambda width: self._columns(width - 2).heading()), self.grid, id="files"
        )
        self._text_boxes = Box(self._texts[0]), Box(self._texts[1])
        self._first_profile = self._pinned = profile
        self._longest_path = 0
        self._comparing, self._building_grid = Job(self), Job(self)

    def compose(self) -> ComposeResult:
        yield from (self._table_box, self._grid_box, Horizontal(*self._text_boxes, id="replies"))

    def on_mount(self) -> None:
        self.table.select(self._first_profile)

    @property
    def is_comparing(self) -> bool:
        return self._comparing.running

    def start(
        self, engine: Engine, kind: ToolKind, values: Values, profiles: Sequence[str], delay: float
    ) -> None:
        def work(cancel: CancelToken) -> Iterator[ProfileReply | None]:
            yield from compare(engine, kind, values, profiles, cancel)
            yield None

        self.clear()
        self._comparing.stream(work, self._add, delay=delay)

    def clear(self) -> None:
        self._comparing.cancel()
        self._building_grid.cancel()
        self.entries = []
        self.table.show(())
        self.grid.show(())

    def flip(self) -> None:
        """Switch between the grid and two replies. The selected reply stays on the left."""
        if entry := self.table.selected:
            self._pinned = entry.profile
        self.toggle_class("-replies")
        self._redraw()

    def on_line_view_moved(self) -> None:
        self._redraw()

    @property
    def _pinned_entry(self) -> ProfileReply | None:
        return self.table.entry_of(self._pinned)

    def _add(self, entry: ProfileReply | None) -> None:
        """Show one more answer. None follows the last, and starts the grid."""
        if entry:
            self.entries = [*self.entries, entry]
            self.table.show(self.entries)
        else:
            entries = self.entries
            self._building_grid.run(
                lambda _: list(visibility_by_file(entries).items()), self._show_grid
            )

    def _show_grid(self, rows: list[grid.GridRow]) -> None:
        self._longest_path = max((len(path) for path, _ in rows[:_ROWS_MEASURED]), default=0)
        self.grid.show(rows)

    def _redraw(self) -> None:
        pinned = self._pinned_entry
        self.table.pinned = pinned.profile if pinned and self.has_class("-replies") else None
        shown = (pinned, self.table.selected)
        for box, view, entry in zip(self._text_boxes, self._texts, shown, strict=True):
            view.show(entry.reply.text if entry and entry.reply else "")
            box.set_title(_title_of(entry))
        self._table_box.styles.height = self.table.length + _ROWS_AROUND_TABLE
        self._table_box.set_title("Answers", self._answer_count())
        self._grid_box.set_title("Who sees what", grid.LEGEND)
        self._grid_box.set_footer(self._cell_details())
        for widget in (self.table, self.grid, *self.query(Bar)):
            widget.refresh()

    def _columns(self, width: int) -> grid.GridColumns:
        groups, entry = self.table.groups, self.table.selected
        holding = (i for i, group in enumerate(groups) if any(m is entry for m in group.members))
        return grid.GridColumns(groups, next(holding, 0), self._longest_path, width)

    def _answer_count(self) -> str:
        agents, groups = counted(len(self.entries), "agent"), len(self.table.groups)
        answers = "the same answer" if groups == 1 else f"{groups} different answers"
        return f"{agents}, {answers}" if len(self.entries) > 1 else ""

    def _draw_file(self, row: grid.GridRow, width: int) -> Content:
        return self._columns(width).line(row)

    def _cell_details(self) -> Content:
        entry, file = self.table.selected, self.grid.selected
        if not entry or not file:
            is_working = self._comparing.running or self._building_grid.running
            return plain("Comparing…" if is_working else "No profile has a result.", MUTED)
        path, visibilities = file
        text = plain(grid.describe_cell(path, entry.profile, visibilities.get(entry.profile)))
        return text + plain("".join(f" · {note}" for note in entry.notes), MUTED)


def _title_of(entry: ProfileReply | None) -> Content:
    if not entry:
        return Content()
    return plain(f"{entry.profile}  ", f"bold {AGENT}") + plain(str(entry.call or ""), MUTED)
