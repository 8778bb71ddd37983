"""Divides the screen between the panes and the viewer."""

from dataclasses import dataclass

from textual import events
from textual.containers import Container
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from grepglass.search.settings import save_setting
from grepglass.tui.jobs import Job

SIDE_BY_SIDE_COLUMNS = 100
_STACKED_PERCENT = 65
_STEP_PERCENT = 5
_LEAST_PERCENT, _MOST_PERCENT = 20, 80
_PAUSE_BEFORE_SAVING = 0.3


class SplitHandle(Widget):
    """The line between the two halves, which the mouse can drag."""

    ALLOW_SELECT = False

    @dataclass
    class Dragged(Message):
        column: int

    def render(self) -> Content:
        return Content("\n".join("│" * self.size.height))

    def on_mouse_down(self) -> None:
        self.capture_mouse()

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self.post_message(self.Dragged(event.screen_x))


class Split(Container):
    """Puts the viewer beside the panes, or below them in a narrow terminal.

    A viewer that is below takes the whole space while it has the focus.
    """

    def __init__(self, panes: Widget, viewer: Widget, percent: int) -> None:
        """`percent` is the panes' share of the width."""
        self._panes, self._handle, self._viewer = panes, SplitHandle(), viewer
        super().__init__(panes, self._handle, viewer)
        self._side_by_side_percent = _clamped(percent)
        self._stacked_percent = _STACKED_PERCENT
        self._is_viewer_focused = False
        self._saving = Job(self)
        viewer.display = self._handle.display = False

    @property
    def is_stacked(self) -> bool:
        return self.app.size.width < SIDE_BY_SIDE_COLUMNS

    def show_viewer(self, is_shown: bool) -> None:
        if is_shown != self._viewer.display:
            self._viewer.display = is_shown
            self._arrange_halves()

    def show_focus(self, *, on_viewer: bool) -> None:
        if on_viewer != self._is_viewer_focused:
            self._is_viewer_focused = on_viewer
            self._viewer.query_one("#title").set_class(on_viewer, "-focused")
            self._arrange_halves()

    def move(self, steps: int) -> None:
        """Give the panes more room, or with negative steps, give the viewer more."""
        if self.is_stacked:
            self._stacked_percent = _clamped(self._stacked_percent + steps * _STEP_PERCENT)
            self._arrange_halves()
        else:
            self._set_width(self._side_by_side_percent + steps * _STEP_PERCENT)

    def on_resize(self) -> None:
        self._arrange_halves()

    def on_split_handle_dragged(self, message: SplitHandle.Dragged) -> None:
        self._set_width(round(100 * message.column / self.size.width))

    def _set_width(self, percent: int) -> None:
        percent = self._side_by_side_percent = _clamped(percent)
        self._arrange_halves()
        self._saving.run(lambda _: save_setting("split", percent), delay=_PAUSE_BEFORE_SAVING)

    def _arrange_halves(self) -> None:
        has_viewer, is_stacked = self._viewer.display, self.is_stacked
        width = height = 100
        if has_viewer and is_stacked:
            height = 0 if self._is_viewer_focused else self._stacked_percent
        elif has_viewer:
            width = self._side_by_side_percent
        self.styles.layout = "vertical" if is_stacked else "horizontal"
        self._handle.display = has_viewer and not is_stacked
        self._panes.styles.width, self._panes.styles.height = f"{width}%", f"{height}%"


def _clamped(percent: int) -> int:
    return max(_LEAST_PERCENT, min(percent, _MOST_PERCENT))
