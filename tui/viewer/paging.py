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
from grepglass.tui.place import LineRange, line_ranges

_MOST_READS = 40
_MOST_BYTES_READ = 64 * 1024**2
"""Each read may pass over the whole file, so a huge one is followed for fewer pages."""
_NEAR_LINES = 60
_SMALL_FILE = 256 * 1024


class AgentPage(NamedTuple):
    number: int | None
    """None where the read began at a line of our choosing, too far in to page to."""
    first: int
    last: int
    """The end of the lines that the reply shows without a gap."""
    shown: Sequence[LineRange] = ()
    clipped: frozenset[int] = frozenset()
    next_call: Call | None = None
    onward: str = ""
    """How the next call differs: "offset 1201"."""
    failure: str = ""


class Pager:
    """The pages read so far. Only workers read; the UI thread is handed copies of `pages`."""

    def __init__(self, engine: Engine, file: PagedFile) -> None:
        self._engine, self._file = engine, file
        tool = engine.profile.tool(ToolKind.READ)
        self.numbers_pages = bool(tool and tool.param(Role.PAGE))
        self._known: dict[int, AgentPage] = {}
        self._chain: list[AgentPage] = []

    @property
    def count(self) -> int | None:
        if self.numbers_pages:
            return self._file.pages_known if self._file.complete else None
        last = self._chain[-1] if self._chain else None
        return last.number if last and not last.next_call and not last.failure else None

    def cover(self, lines: Sequence[int], cancel: CancelToken) -> Iterator[list[AgentPage]]:
        """Read until each of `lines` is on a page; a small file is then read to its end."""
        for line in lines:
            if not page_holding(list(self._known.values()), line):
                self._read_to(line, cancel)
            yield list(self._known.values())
        if self._file.size <= _SMALL_FILE and not self.numbers_pages:
            self._follow(cancel)
            yield list(self._known.values())

    def first_line_of(self, number: int, cancel: CancelToken) -> int:
        if self.numbers_pages:
            if 1 <= number <= self._file.index(cancel).pages_known:
                return self._file.page(number, cancel).first_line
        else:
            self._follow(cancel, pages=number)
            if 1 <= number <= len(self._chain):
                return self._chain[number - 1].first
        known = f"has no page {number:,}" if self.count else "is too long to page through that far"
        raise GrepglassError(ErrorKind.MISSING, f"{self._file.shown} {known}")

    def _read_to(self, line: int, cancel: CancelToken) -> None:
        if self.numbers_pages:
            number = self._file.page_of(line, cancel)
            page = self._file.page(number, cancel)
            first = min(line, page.first_line + page.starts_mid_line)
            self._read(self._call({Role.PAGE: number}), number, first, cancel)
            return
        self._follow(cancel, line=line)
        while not page_holding(known := list(self._known.values()), line):
            near = [page for page in known if 0 < line - page.last <= _NEAR_LINES]
            before = max(near, key=lambda page: page.last, default=None)
            if before and before.next_call:
                self._read(before.next_call, None, before.last + 1, cancel)
            else:
                self._read(self._call({Role.OFFSET: line}), None, line, cancel)

    def _follow(
        self, cancel: CancelToken, line: int | None = None, pages: int = _MOST_READS
    ) -> None:
        most = min(pages, _MOST_READS, max(1, _MOST_BYTES_READ // max(1, self._file.size)))
        chain = list(self._chain) or [self._read(self._call({}), 1, 1, cancel)]
        self._chain = chain
        while (call := chain[-1].next_call) and len(chain) < most:
            if line is not None and chain[-1].last >= line:
                return
            chain = [*chain, self._read(call, len(chain) + 1, chain[-1].last + 1, cancel)]
            self._chain = chain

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
            page = AgentPage(number, first, max(first, end), shown, failure=failure * bool(end))
        else:
            following = None
            if last < end:
                follows_on = reply.next_call and len(shown) == 1
                following = reply.next_call if follows_on else self._call({Role.OFFSET: last + 1})
            clipped = frozenset(row.line for row in reply.rows if row.line and row.clipped)
            onward = self._difference(call, following) if following else ""
            page = AgentPage(number, first, last, shown, clipped, following, onward)
        cancel.check()
        self._known = {**self._known, first: page}
        return page

    def _difference(self, call: Call, following: Call) -> str:
        changed = {name: v for name, v in following.args.items() if call.args.get(name) != v}
        words = ", ".join(f"{name} {value}" for name, value in changed.items())
        return words.removeprefix("command ").removeprefix("cmd ").replace(self._file.path, "…")


def page_holding(pages: Sequence[AgentPage], line: int) -> AgentPage | None:
    return next((page for page in pages if page.first <= line <= page.last), None)
