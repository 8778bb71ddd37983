"""A file's lines, with a rule wherever one of the agent's pages ends."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import ClassVar

from rich.cells import cell_len
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip

from grepglass.search.model import Row, Span
from grepglass.search.scope import PagedFile
from grepglass.search.words import printable
from grepglass.tui.drawing import GOOD, HIDDEN, LINE, MUTED, WARN, plain, rule, with_marks
from grepglass.tui.jobs import Job
from grepglass.tui.location import FileLocation, covers
from grepglass.tui.viewer.blocks import BLOCK_LINES, LINE_BYTES, Block, block_of, load_blocks
from grepglass.tui.viewer.paging import AgentPage, page_holding
from grepglass.tui.widgets.lines import LineView

_BLOCKS_KEPT = 32
_SIDE_STEP = 16


class FileView(LineView):
    """The page with the cursor is lit and the rest dimmed, unless the place lists lines seen."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", f"shift(-{_SIDE_STEP})", show=False),
        Binding("right,l", f"shift({_SIDE_STEP})", show=False),
        Binding("space", "move_cursor('pagedown')", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.file: PagedFile | None = None
        self.pages: Sequence[AgentPage] = ()
        self._location: FileLocation | None = None
        self._marks: dict[int, tuple[str, list[Span]]] = {}
        self._ends: list[AgentPage] = []
        self._rule_indexes: list[int] = []
        self._blocks: dict[int, Block] = {}
        self._asked: list[int] = []
        self._loading = Job(self)
        self._shift, self._seeks_match = 0, False

    @property
    def line_number(self) -> int:
        return self._line_at(self.cursor or 0)

    @property
    def page(self) -> AgentPage | None:
        return page_holding(self.pages, self.line_number)

    @property
    def lines_in_view(self) -> tuple[int, int]:
        top = min(self.scroll_offset.y, max(0, self.length - 1))
        bottom = max(top, min(self.length, top + self.size.height) - 1)
        return self._line_at(top), self._line_at(bottom)

    def show(self, file: PagedFile, location: FileLocation, block: Block) -> None:
        if file is not self.file:
            self._loading.cancel()
            self.file, self._blocks, self._asked = file, {}, []
        self._blocks.setdefault(block.number, block)
        self._location, self._marks, self._shift = location, _marks(location.row), 0
        self.set_pages(self.pages)
        self.go_to(location.row.line or 1)
        self._seeks_match = True

    def set_pages(self, pages: Sequence[AgentPage]) -> None:
        """Also takes in a file that has been indexed further. What is in view stays put."""
        line, top = self.line_number, self._line_at(self.scroll_offset.y)
        self.pages = pages
        ends = {page.last: page for page in pages if page.next_call}
        self._ends = [ends[last] for last in sorted(ends)]
        self._rule_indexes = [page.last + before for before, page in enumerate(self._ends)]
        self.cursor = self._index_of(line)
        self.set_length((self.file.lines_known if self.file else 0) + len(self._ends))
        self.scroll_top_to(self._index_of(top))

    def go_to(self, line: int) -> None:
        index = min(self._index_of(line), self.length - 1)
        self.scroll_top_to(index - self.size.height // 3)
        self.move_to(index)

    def on_resize(self) -> None:
        if (
            self.cursor is not None
            and not 0 <= self.cursor - self.scroll_offset.y < self.size.height
        ):
            self.go_to(self.line_number)

    def action_shift(self, columns: int) -> None:
        self._shift = max(0, min(self._shift + columns, LINE_BYTES))
        self.refresh()

    def selectable(self, index: int) -> bool:
        return index not in self._rule_indexes

    def render_lines(self, crop: Region) -> list[Strip]:
        self._load_visible()
        if self._seeks_match:
            self._bring_match_into_view()
        return super().render_lines(crop)

    def line(self, index: int, width: int) -> Content:
        if index in self._rule_indexes:
            return _page_end(self._ends[self._rule_indexes.index(index)], width)
        number, page = self._line_at(index), self.page
        seen = self._location.seen if self._location else None
        is_lit = (
            covers(seen, number) if seen is not None else not page or covers(page.shown, number)
        )
        mark = plain(" ")
        if seen is not None and is_lit:
            mark = plain("▌", GOOD)
        elif page and number in page.clipped:
            mark = plain("!", WARN)
        label = plain(f"{number:>{self._number_width}}", LINE if self._is_target(number) else MUTED)
        text = self._text(number, is_lit)
        return Content.assemble(label, mark, " ", text[self._shift : self._shift + width])

    @property
    def _number_width(self) -> int:
        return max(3, len(str(self.length))) + 1

    def _is_target(self, number: int) -> bool:
        row = self._location.row if self._location else None
        return bool(row and row.line and row.line <= number <= (row.end_line or row.line))

    def _text(self, number: int, is_lit: bool) -> Content:
        block, offset = self._blocks.get(block_of(number)), (number - 1) % BLOCK_LINES
        if not block or offset >= len(block.lines):
            return Content()
        text, spans = self._with_match(number, block.lines[offset])
        if not is_lit:
            return with_marks(Content.styled(text, HIDDEN), spans)
        colours = block.colours[offset] if block.colours and text is block.lines[offset] else ()
        return with_marks(Content(text, list(colours)), spans)

    def _with_match(self, number: int, text: str) -> tuple[str, list[Span]]:
        """The row's text may be only the part of a long line that holds the match."""
        piece, spans = self._marks.get(number, ("", []))
        if not piece or piece == text:
            return text, spans
        if (start := text.find(core := piece.strip("…"))) >= 0:
            start -= piece.index(core)
            return text, [(a + start, b + start) for a, b in spans]
        return (piece, spans) if text.endswith("…") else (text, [])

    def _bring_match_into_view(self) -> None:
        """Left until the line is drawn, since a view that was hidden has no width before then."""
        number = self.line_number
        block, offset = self._blocks.get(block_of(number)), (number - 1) % BLOCK_LINES
        if block and offset < len(block.lines):
            self._seeks_match = False
            text, spans = self._with_match(number, block.lines[offset])
            room = self.size.width - self._number_width - 4
            if spans and room > 0 and cell_len(text[: spans[0][1]].expandtabs(4)) > room:
                self._shift = max(0, len(text[: spans[0][0]].expandtabs(4)) - room // 3)

    def _line_at(self, index: int) -> int:
        return index + 1 - bisect_right(self._rule_indexes, index)

    def _index_of(self, line: int) -> int:
        return line - 1 + sum(page.last < line for page in self._ends)

    def _load_visible(self) -> None:
        if not (file := self.file):
            return
        first, last = self.lines_in_view
        numbers = range(block_of(first), block_of(last) + 1)
        wanted = [n for n in numbers if n not in self._blocks or self._blocks[n].colours is None]
        if not set(wanted) <= set(self._asked):
            self._asked = wanted
            self._loading.stream(lambda cancel: load_blocks(file, wanted, cancel), self._keep)

    def _keep(self, block: Block) -> None:
        self._blocks.pop(block.number, None)
        self._blocks[block.number] = block
        if len(self._blocks) > _BLOCKS_KEPT:
            del self._blocks[next(iter(self._blocks))]
        self.refresh()


def _marks(row: Row) -> dict[int, tuple[str, list[Span]]]:
    """For each line of the row: its text, and the matches in it."""
    if not row.text:
        return {row.line or 0: ("", list(row.spans))}
    marks, start = {}, 0
    for number, piece in enumerate(printable(row.text).split("\n"), row.line or 1):
        stop = start + len(piece)
        own = [(max(a, start) - start, b - start) for a, b in row.spans if a < stop and b > start]
        marks[number], start = (piece, own), stop + 1
    return marks


def _page_end(page: AgentPage, width: int) -> Content:
    what = "the agent's page ends" if len(page.shown) == 1 else "the agent's reply is cut"
    wordings = (
        f"{what} here; next {page.next_arguments}",
        f"page ends; next {page.next_arguments}",
    )
    return rule(next((words for words in wordings if len(words) + 4 <= width), wordings[1]), width)
