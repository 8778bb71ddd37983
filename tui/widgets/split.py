"""Divides the screen between the panes and the viewer."""

from textual import events
from textual.containers import Container
from textual.widget import Widget

from grepglass.search.settings import save_setting
from grepglass.tui.jobs import Job

SIDE_BY_SIDE_COLUMNS = 100
_LEAST_PERCENT, _MOST_PERCENT = 20, 80
_LEAST_VIEWER_ROWS = 7
_ROWS_KEPT_FOR_PANES = 20
_ROOMY_VIEWER_ROWS, _ROOMY_VIEWER_SHARE = 14, 0.45


class SplitView(Container):
    """Puts the viewer beside the panes, where the mouse can drag the border between them.

    The viewer goes below a pane that needs only a few rows. In a narrow terminal it always goes
    below, in the rows that the pane can spare, and takes the whole space while it has the focus.
    """

    def __init__(self, panes: Widget, viewer: Widget, percent: int) -> None:
        """`percent` is the panes' share of the width."""
        super().__init__(panes, viewer)
        self._panes, self._viewer, self._percent = panes, viewer, _clamped(percent)
        self._wishes: tuple[bool, bool, bool, int | None] = False, False, False, None
        viewer.display = False

    def divide(
        self, has_viewer: bool, is_focused: bool, is_full: bool, rows_needed: int | None
    ) -> None:
        """Lay out again. The three flags are about the viewer, and `rows_needed` the panes."""
        if (wishes := (has_viewer, is_focused, is_full, rows_needed)) != self._wishes:
            self._wishes = wishes
            self._lay_out()

    def on_resize(self) -> None:
        self._lay_out()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        edge = self._viewer.region.x
        if edge and event.screen_x in (edge - 1, edge):
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._percent = _clamped(round(100 * event.screen_x / self.size.width))
            self._lay_out()

    def on_mouse_up(self) -> None:
        if self.app.mouse_captured is self:
            self.release_mouse()
            Job(self).run(lambda _: save_setting("split", self._percent))

    def _lay_out(self) -> None:
        has_viewer, is_focused, is_full, rows_needed = self._wishes
        rows, is_narrow = self.size.height, self.app.size.width < SIDE_BY_SIDE_COLUMNS
        roomy = min(_ROOMY_VIEWER_ROWS, rows * _ROOMY_VIEWER_SHARE)
        is_short = rows_needed is not None and rows - rows_needed >= roomy
        width = height = "100%"
        if has_viewer and is_narrow:
            panes_rows = min(rows_needed or rows, max(_ROWS_KEPT_FOR_PANES, rows * 3 // 5))
            is_full = is_focused
            if rows - panes_rows >= _LEAST_VIEWER_ROWS:
                height = str(panes_rows)
            else:
                has_viewer = is_focused
        elif has_viewer and is_short:
            height = str(rows_needed)
        elif has_viewer:
            width = f"{self._percent}%"
        self.styles.layout = "vertical" if is_narrow or is_short else "horizontal"
        self._panes.styles.width, self._panes.styles.height = width, height
        self._panes.display, self._viewer.display = not is_full, has_viewer


def _clamped(percent: int) -> int:
    return max(_LEAST_PERCENT, min(percent, _MOST_PERCENT))
