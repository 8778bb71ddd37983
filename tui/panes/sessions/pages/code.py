"""Draws lines of code, wrapped, with a number and a mark beside each."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from rich.cells import cell_len, chop_cells
from textual.content import Content, Span

from grepglass.search.cancel import CancelToken
from grepglass.search.words import printable
from grepglass.tui.drawing import MUTED, plain
from grepglass.tui.panes.sessions.outline import OutlineLine
from grepglass.tui.panes.sessions.pages.page import Page, Place
from grepglass.tui.viewer.highlighting import colour

_TAB_WIDTH = 2
"""The box is narrow."""
_MOST_ROWS = 40
_LONGEST_LINE = 10_000
_NARROWEST = 12
_HANGING_INDENT = 2
_BREAK_AFTER = " (,./"
"""A long line breaks after the first of these that its second half holds."""
_COLOURED_AHEAD = 400
_COLOURED_BEHIND = 2000
_PAUSE_BEFORE_COLOURS = 0.06
"""A held key skips the colouring."""
_TEXTS_KEPT = 32


class CodeText:
    """A text as it is drawn. Its syntax colours come later, since they are slow."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        whole = printable(text.replace("\r\n", "\n")).removesuffix("\n")
        self.lines = [line[:_LONGEST_LINE].expandtabs(_TAB_WIDTH) for line in whole.split("\n")]
        self._colours: dict[int, list[Span]] = {}

    def content(self, index: int) -> Content:
        return Content(self.lines[index], self._colours.get(index, []))

    def has_colours_at(self, index: int) -> bool:
        return index in self._colours or index >= len(self.lines)

    def colour_around(self, index: int, cancel: CancelToken) -> None:
        first = max(0, index - _COLOURED_BEHIND)
        spans = colour(self.path, self.lines[first : index + _COLOURED_AHEAD], cancel)
        self._colours |= dict(enumerate(spans, first))


code_of = lru_cache(_TEXTS_KEPT)(CodeText)


def then_coloured(
    page: Page, codes: Sequence[tuple[CodeText, int]], cancel: CancelToken
) -> Iterator[Page]:
    """Give a page, and give it again once each text has its colours around a line's index."""
    yield page
    if due := [(code, index) for code, index in codes if not code.has_colours_at(index)]:
        cancel.sleep(_PAUSE_BEFORE_COLOURS)
        for code, index in due:
            code.colour_around(index, cancel)
        yield page


def code_rows(
    gutter: tuple[str, str],
    mark: Content,
    text: str,
    content: Callable[[], Content],
    width: int,
    place: Place | None = None,
    background: str = "",
) -> Iterator[OutlineLine]:
    """Wrap one line. `gutter` is its number and that number's style, and `content` draws `text`."""
    room = max(_NARROWEST, width - len(gutter[0]) - mark.cell_length - 2)
    for row, (start, stop, indent) in enumerate(_breaks(text, room, _MOST_ROWS)):
        label = ("↪".rjust(len(gutter[0])), "$border-blurred") if row and gutter[0] else gutter
        draw = partial(_draw_row, label, mark, content, slice(start, stop), indent, background)
        yield OutlineLine(draw, None if row else place)


def text_rows(text: str, width: int, style: str = "") -> Iterator[OutlineLine]:
    """Wrap output, such as a command's, and keep its line breaks."""
    for line in CodeText("", text).lines:
        yield from code_rows(("", ""), Content(), line, partial(plain, line, style), width)


def wrapped_rows(line: Content, width: int, most_rows: int, reserved: int = 0) -> list[Content]:
    """Wrap styled text. The first row leaves `reserved` cells free."""
    rows = _breaks(line.plain, width, most_rows, reserved)
    if not rows[1:]:
        return [line]
    return [
        " " * (indent if start else 0) + _part_of(line, slice(start, stop))
        for start, stop, indent in rows
    ]


def _part_of(line: Content, part: slice) -> Content:
    if part.stop is None:
        return line[part] if part.start else line
    return line[part] + plain("…", MUTED) if part.stop < 0 else line[part]


def _draw_row(
    label: tuple[str, str],
    mark: Content,
    content: Callable[[], Content],
    part: slice,
    indent: int,
    background: str,
    width: int,
) -> Content:
    gap = " " if label[0] else ""
    row = Content.assemble(label, gap, mark, " " * (indent + 1), _part_of(content(), part))
    return row.truncate(width, pad=True).stylize_before(background) if background else row


def _breaks(
    text: str, room: int, most_rows: int, indent: int = 0
) -> list[tuple[int, int | None, int]]:
    """Give each row's start, stop and indent. A negative stop says that the rest is left out."""
    rows: list[tuple[int, int | None, int]] = []
    start = 0
    while cell_len(rest := text[start:]) > room - indent:
        fits = len(chop_cells(rest[:room], max(2, room - indent - 1))[0]) or 1
        if len(rows) == most_rows - 1:
            return [*rows, (start, start + fits - len(text), indent)]
        breaks = (rest.rfind(char, fits // 2, fits + 1) + 1 for char in _BREAK_AFTER)
        stop = start + next(filter(None, breaks), fits)
        rows.append((start, stop, indent))
        start, indent = stop, min(len(text) - len(text.lstrip()) + _HANGING_INDENT, room // 3)
    return [*rows, (start, None, indent)]
