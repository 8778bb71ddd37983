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
        self._draw = draw
        self.set_reactive(Widget.auto_links, False)

    def render(self) -> Content:
        return self._draw(self.size.width)
