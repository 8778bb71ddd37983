"""Finds where the agent's pages end, by making the reads that the agent would make."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses import translate
from grepglass.search.model import Call
from grepglass.search.pipeline import Role, ToolKind
from grepglass.search.scope import PagedFile
from grepglass.tui.location import LineRange, line_ranges

_MOST_READS = 40
_MOST_BYTES_READ = 64 * 1024**2
"""Each read may pass over the whole file, so a huge one is followed for fewer pages."""
_NEAR_LINES = 60
_SMALL_FILE = 256 * 1024


class AgentPage(NamedTuple):
    """The lines that one of the agent's reads would return."""

    number: int | None
    """None if the line was too far in to reach by paging, and so got a read of its own."""
    first: int
    last: int
    """The end of the lines that the reply shows without a gap."""
    shown: Sequence[LineRange] = ()
    clipped: frozenset[int] = frozenset()
    next_call: Call | None = None
    next_arguments: str = ""
    """The arguments that change in the next call, such as "offset 1201"."""
    failure: str = ""


class AgentPager:
    """Reads a file page by page, as the agent would. Only workers call it; the UI gets copies."""

    def __init__(self, engine: Engine, file: PagedFile) -> None:
        self._engine, self._file = engine, file
        tool = engine.profile.tool(ToolKind.READ)
        self.has_page_numbers = bool(tool and tool.param(Role.PAGE))
        self._pages_by_first_line: dict[int, AgentPage] = {}
        self._from_top: list[AgentPage] = []

    @property
    def count(self) -> int | None:
        """The number of pages, once it is known."""
        if self.has_page_numbers:
            return self._file.pages_known if self._file.complete else None
        last = self._from_top[-1] if self._from_top else None
        return last.number if last and not last.next_call and not last.failure else None

    def read_pages_for(
        self, lines: Sequence[int], cancel: CancelToken
    ) -> Iterator[list[AgentPage]]:
        """Read until each of `lines` is on a page; a small file is then read to its end."""
        for line in lines:
            if not page_holding(list(self._pages_by_first_line.values()), line):
                self._read_to(line, cancel)
            yield list(self._pages_by_first_line.values())
        if self._file.size <= _SMALL_FILE and not self.has_page_numbers:
            self._read_from_top(cancel)
            yield list(self._pages_by_first_line.values())

    def first_line_of(self, number: int, cancel: CancelToken) -> int:
        if self.has_page_numbers:
            if 1 <= number <= self._file.index(cancel).pages_known:
                return self._file.page(number, cancel).first_line
        else:
            self._read_from_top(cancel, pages=number)
            if 1 <= number <= len(self._from_top):
                return self._from_top[number - 1].first
        known = f"has no page {number:,}" if self.count else "is too long to page through that far"
        raise GrepglassError(ErrorKind.MISSING, f"{self._file.shown} {known}")

    def _read_to(self, line: int, cancel: CancelToken) -> None:
        if self.has_page_numbers:
            number = self._file.page_of(line, cancel)
            page = self._file.page(number, cancel)
            first = min(line, page.first_line + 1 if page.starts_mid_line else page.first_line)
            self._read(self._call({Role.PAGE: number}), number, first, cancel)
            return
        self._read_from_top(cancel, line=line)
        while not page_holding(known := list(self._pages_by_first_line.values()), line):
            near = [page for page in known if 0 < line - page.last <= _NEAR_LINES]
            before = max(near, key=lambda page: page.last, default=None)
            if before and before.next_call:
                self._read(before.next_call, None, before.last + 1, cancel)
            else:
                self._read(self._call({Role.OFFSET: line}), None, line, cancel)

    def _read_from_top(
        self, cancel: CancelToken, line: int | None = None, pages: int = _MOST_READS
    ) -> None:
        most = min(pages, _MOST_READS, max(1, _MOST_BYTES_READ // max(1, self._file.size)))
        pages_from_top = list(self._from_top) or [self._read(self._call({}), 1, 1, cancel)]
        self._from_top = pages_from_top
        while (call := pages_from_top[-1].next_call) and len(pages_from_top) < most:
            if line is not None and pages_from_top[-1].last >= line:
                return
            pages_from_top = [
                *pages_from_top,
                self._read(call, len(pages_from_top) + 1, pages_from_top[-1].last + 1, cancel),
            ]
            self._from_top = pages_from_top

    def _call(self, values: dict[Role, int]) -> Call:
        engine = self._engine
        request = {Role.PATH: self._file.path, **values}
        return translate(engine.profile, ToolKind.READ, request, engine.roots.cwd).call

    def _read(self, call: Call, number: int | None, first: int, cancel: CancelToken) -> AgentPage:
        reply = self._engine.call(call, cancel=cancel)
        end = self._file.index(cancel).lines_known
        shown = line_ranges(row.line for row in reply.rows if row.line)
        last = next((stop for start, stop in shown if start <= first <= stop), None)
        if last is None:
            failure = reply.error.message if reply.error else "its reply holds none of these lines"
            page = AgentPage(number, first, max(first, end), shown, failure=failure if end else "")
        else:
            following = None
            if last < end:
                follows_on = reply.next_call and len(shown) == 1
                following = reply.next_call if follows_on else self._call({Role.OFFSET: last + 1})
            clipped = frozenset(row.line for row in reply.rows if row.line and row.clipped)
            next_arguments = self._changed_arguments(call, following) if following else ""
            page = AgentPage(number, first, last, shown, clipped, following, next_arguments)
        cancel.check()
        self._pages_by_first_line = {**self._pages_by_first_line, first: page}
        return page

    def _changed_arguments(self, call: Call, following: Call) -> str:
        changed = {name: v for name, v in following.args.items() if call.args.get(name) != v}
        words = ", ".join(f"{name} {value}" for name, value in changed.items())
        return words.removeprefix("command ").removeprefix("cmd ").replace(self._file.path, "…")


def page_holding(pages: Sequence[AgentPage], line: int) -> AgentPage | None:
    return next((page for page in pages if page.first <= line <= page.last), None)
