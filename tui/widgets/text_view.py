"""A reply's literal text, folded to the width."""

from rich.cells import cell_len, chop_cells
from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.words import printable
from grepglass.tui.drawing import MUTED
from grepglass.tui.jobs import Job
from grepglass.tui.widgets.lines import LineView

_FOLD = "↪"
_NARROWEST = 8

Piece = tuple[bool, str]
"""Whether it continues the line above, and its text."""


class TextView(LineView):
    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.text = ""
        self._pieces: list[Piece] = []
        self._folding = Job(self)

    def show(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.scroll_top_to(0)
            self.on_resize()

    def on_resize(self) -> None:
        if self.size.width:
            text, width = self.text, max(_NARROWEST, self.scrollable_content_region.width - 1)
            self._folding.run(lambda cancel: _folded(text, width, cancel), self._show_pieces)

    def on_show(self) -> None:
        self.on_resize()

    def line(self, index: int, width: int) -> Content:
        continues, text = self._pieces[index]
        return Content.assemble((_FOLD * continues, MUTED), text)

    def _show_pieces(self, pieces: list[Piece]) -> None:
        self._pieces = pieces
        self.set_length(len(pieces))


def _folded(text: str, width: int, cancel: CancelToken) -> list[Piece]:
    pieces: list[Piece] = []
    for raw in text.split("\n"):
        cancel.check()
        line = printable(raw).expandtabs(4)
        parts = [line] if cell_len(line) <= width else chop_cells(line, width - len(_FOLD))
        pieces.extend((place > 0, part) for place, part in enumerate(parts))
    return pieces
