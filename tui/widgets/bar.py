"""A strip of text that is drawn afresh for each width."""

from collections.abc import Callable

from textual.content import Content
from textual.widget import Widget


class Bar(Widget):
    """A widget one line high. Parts made with `drawing.button` can be clicked."""

    DEFAULT_CSS = "Bar { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }"
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int], Content], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw, self._drawn = draw, Content()
        self.set_reactive(Widget.auto_links, False)

    def redraw(self) -> None:
        """Repaint it only if its text has changed."""
        if self.size.width and not self._draw(self.size.width).is_same(self._drawn):
            self.refresh()

    def render(self) -> Content:
        self._drawn = self._draw(self.size.width)
        return self._drawn
