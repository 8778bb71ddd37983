"""Draws the text of a file's lines: coloured, with matches marked, and fitted to the view."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.cache import LRUCache
from textual.content import Content

from grepglass.search.model import Row, Span
from grepglass.search.words import printable
from grepglass.tui.drawing import FAINT, TAB_WIDTH, with_marks
from grepglass.tui.location import lines_of
from grepglass.tui.viewer.blocks import LINE_BYTES, LoadedBlocks
from grepglass.tui.viewer.file_search import MatchingLines
from grepglass.tui.viewer.wrapping import window, wrapped

_LINES_KEPT = 512


class LineRoom(NamedTuple):
    """The space that one line may take. A longer line is cut, and scrolls sideways."""

    width: int
    rows: int
    wraps: bool


class LineText:
    """Marks the matches of the selected result, or those of a search in the file."""

    def __init__(self, blocks: LoadedBlocks) -> None:
        self.shift = 0
        """How many characters the user has scrolled to the right."""
        self._blocks = blocks
        self._result = Row("")
        self._result_lines: dict[int, tuple[str, list[Span]]] = {}
        self._search: MatchingLines | None = None
        self._fitted: LRUCache[Hashable, list[Content]] = LRUCache(_LINES_KEPT)

    def point_at(self, result: Row) -> None:
        self._result, self._result_lines, self.shift = result, _matches_by_line(result), 0

    def highlight(self, search: MatchingLines | None) -> None:
        self._search, self.shift = search, 0
        self.forget_rows()

    def forget_rows(self) -> None:
        """Call this when the blocks change, so that their lines are drawn again."""
        self._fitted.clear()

    def is_in_result(self, number: int) -> bool:
        first = self._result.line or 0
        return first <= number <= (self._result.end_line or first) or number in self._result_lines

    def scroll_sideways(self, columns: int, number: int, room: LineRoom) -> None:
        """Line `number` may have been moved along to its match. It can be scrolled back."""
        leftmost = -_start_that_shows(*self._text_and_matches(number), room)
        self.shift = max(leftmost, min(self.shift + columns, LINE_BYTES))

    def rows_of(self, number: int, room: LineRoom, *, is_bright: bool) -> list[Content]:
        """Return the rows that a line takes on screen."""
        # The lines of the selected result are drawn afresh for each result.
        result = (self._result.text, self._result.spans) if self.is_in_result(number) else None
        key = (number, room, is_bright, self.shift, result)
        if (rows := self._fitted.get(key)) is None:
            text, spans = self._text_and_matches(number)
            line = with_marks(self._coloured(number, text, is_bright), spans)
            rows = wrapped(line, room.width, room.rows) if room.wraps else None
            if rows is None:
                start = max(0, _start_that_shows(text, spans, room) + self.shift)
                rows = window(line, start, room.width, room.rows)
            self._fitted[key] = rows
        return rows

    def _coloured(self, number: int, text: str, is_bright: bool) -> Content:
        if not is_bright:
            # The selected result must be legible even if the agent did not see it.
            return Content.styled(text, "" if self.is_in_result(number) else FAINT)
        stored, colours = self._blocks.text_at(number)
        return Content(text, list(colours) if text == stored else [])

    def _text_and_matches(self, number: int) -> tuple[str, list[Span]]:
        text, _ = self._blocks.text_at(number)
        if self._search:
            return text, self._search.spans_in(text)
        # A result's text may be only the part of a long line that holds the match.
        piece, spans = self._result_lines.get(number, ("", []))
        if not piece or piece == text:
            return text, spans
        core = piece.strip("…")
        if (found_at := text.find(core)) >= 0:
            shift = found_at - piece.index(core)
            return text, [(start + shift, stop + shift) for start, stop in spans]
        return (piece, spans) if text.endswith("…") else (text, [])


def _start_that_shows(text: str, spans: Sequence[Span], room: LineRoom) -> int:
    """Return where a cut line must start for its first match to be in view."""
    cells = room.width * room.rows
    if not spans or cell_len(text[: spans[0][1]].expandtabs(TAB_WIDTH)) < cells:
        return 0
    return max(0, len(text[: spans[0][0]].expandtabs(TAB_WIDTH)) - cells // 3)


def _matches_by_line(row: Row) -> dict[int, tuple[str, list[Span]]]:
    """Split a result's text into its lines, each with the matches in it."""
    if not row.text:
        return {row.line or 0: ("", list(row.spans))}
    return {line.line or 0: (printable(line.text), list(line.spans)) for line in lines_of(row)}
