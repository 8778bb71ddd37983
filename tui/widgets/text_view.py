"""Shows a reply's literal text, wrapped to the width."""

from functools import partial

from rich.cells import cell_len, chop_cells
from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.words import printable
from grepglass.tui.drawing import MUTED
from grepglass.tui.jobs import Job
from grepglass.tui.widgets.lines import LineView

_WRAP_MARK = "↪"
_NARROWEST = 8

_WrappedRow = tuple[bool, str]
"""Whether the row continues the one above, and its text."""


class TextView(LineView):
    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.text = ""
        self._rows: list[_WrappedRow] = []
        self._wrapping = Job(self)

    def show(self, text: str) -> None:
        """A long line is folded at the edge, and a mark shows each fold."""
        if text != self.text:
            self.text = text
            self.scroll_top_to(0)
            self.on_resize()

    def on_resize(self) -> None:
        if self.size.width:
            text, width = self.text, max(_NARROWEST, self.scrollable_content_region.width - 1)
            self._wrapping.run(partial(_wrapped, text, width), self._show_rows)

    def on_show(self) -> None:
        self.on_resize()

    def line(self, index: int, width: int) -> Content:
        continues, text = self._rows[index]
        return Content.assemble((_WRAP_MARK if continues else "", MUTED), text)

    def _show_rows(self, rows: list[_WrappedRow]) -> None:
        self._rows = rows
        self.set_length(len(rows))


def _wrapped(text: str, width: int, cancel: CancelToken) -> list[_WrappedRow]:
    rows: list[_WrappedRow] = []
    for raw in text.split("\n"):
        cancel.check()
        line = printable(raw).expandtabs(4)
        parts = [line] if cell_len(line) <= width else chop_cells(line, width - len(_WRAP_MARK))
        rows.extend((number > 0, part) for number, part in enumerate(parts))
    return rows
