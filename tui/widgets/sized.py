"""A widget that hears of every change in its size."""

from textual import events, on
from textual.geometry import Size
from textual.widget import Widget


class Sized(Widget):
    """Sends itself the `Resize` that Textual sometimes leaves out.

    If any widget's size is read between a change of style and the next layout, Textual may work out
    the new sizes there and then. The layout then finds that nothing has changed, and tells nobody.
    """

    _known_size = Size(0, 0)

    @on(events.Mount)
    def _watch_layouts(self) -> None:
        signal = self.screen.screen_layout_refresh_signal
        signal.subscribe(self, self._after_layout, immediate=True)

    @on(events.Resize)
    def _note_size(self, event: events.Resize) -> None:
        self._known_size = event.size

    @on(events.Hide)
    def _forget_size(self) -> None:
        self._known_size = Size(0, 0)

    def _after_layout(self, screen: object) -> None:
        if self._has_new_size:
            self.call_later(self._send_missed_resize)  # Textual's own is ahead in the queue.

    def _send_missed_resize(self) -> None:
        if self._has_new_size:
            self.post_message(events.Resize(self.region.size, self.virtual_size))

    @property
    def _has_new_size(self) -> bool:
        return self.region.size not in (self._known_size, Size(0, 0))
