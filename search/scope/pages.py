"""A file of any size as lines and pages, indexed only as far as it has been read."""

import os
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from io import BytesIO
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.scope import text
from grepglass.search.words import size_text

if TYPE_CHECKING:
    from grepglass.search.scope.extract import DocumentText

PAGE_BYTES = 50 * 1024
MAX_LINE_BYTES = 16 * 1024 * 1024
_SNIFF_BYTES = 8192
_PAGES_A_STEP = 20
_CONTINUATION_BYTES = range(0x80, 0xC0)


class FilePage(NamedTuple):
    """The lines on one page of a file, with their endings."""

    first_line: int
    lines: list[bytes]
    starts_mid_line: bool
    ends_mid_line: bool


class PagedFile:
    """Pages hold whole lines, but a line longer than a page runs over several.

    Safe to share between threads, and holds no file open. Lines and pages count from 1.
    """

    def __init__(
        self,
        path: str,
        shown: str,
        data: bytes | None = None,
        skip: int = 0,
        page_bytes: int = PAGE_BYTES,
    ) -> None:
        """`data` stands in for the file's bytes; `skip` passes over a byte order mark."""
        self.path, self.shown, self._data = path, shown, data
        is_gone = data is not None and not os.path.lexists(path)  # It is from a commit.
        self.size = len(data or b"") if is_gone else text.file_status(path, shown).st_size
        self.page_bytes = page_bytes
        self.document: DocumentText | None = None
        self._end = self.size if data is None else len(data)
        self._starts, self._first_lines = [skip], [1]
        self._mid_line: set[int] = set()
        self._lock = threading.Lock()

    @property
    def complete(self) -> bool:
        return self._starts[-1] >= self._end

    @property
    def lines_known(self) -> int:
        """How many lines have been indexed; all of them, once `complete`."""
        return self._first_lines[-1] - 1

    @property
    def pages_known(self) -> int:
        return max(1, len(self._starts) - 1)

    def with_page_size(self, page_bytes: int) -> "PagedFile":
        """The same text, in pages of another size."""
        if page_bytes == self.page_bytes:
            return self
        other = PagedFile(self.path, self.shown, self._data, self._starts[0], page_bytes)
        other.document = self.document
        return other

    def index(self, cancel: CancelToken | None = None) -> "PagedFile":
        """Index the rest of the file, so that the counts of lines and pages are final."""
        self._index_until(lambda: False, cancel)
        return self

    def page_of(self, line: int, cancel: CancelToken | None = None) -> int:
        """The page on which `line` starts; the last page, for a line past the end."""
        self._index_until(lambda: self.lines_known >= line, cancel)
        firsts = self._first_lines
        index = min(bisect_left(firsts, line), len(firsts) - 1)
        page = index + 1 if firsts[index] == line else index
        return min(max(1, page), self.pages_known)

    def page(self, number: int, cancel: CancelToken | None = None) -> FilePage:
        """Read one page. A page past the end has no lines."""
        self._index_until(lambda: len(self._starts) > number, cancel)
        if number >= len(self._starts):
            return FilePage(self.lines_known + 1, [], False, False)
        start, stop = self._starts[number - 1 : number + 1]
        lines = BytesIO(self._read(start, stop - start)).readlines()
        mid_line = self._mid_line
        return FilePage(self._first_lines[number - 1], lines, start in mid_line, stop in mid_line)

    def lines(
        self, first: int = 1, cancel: CancelToken | None = None, width: int = MAX_LINE_BYTES
    ) -> Iterator[bytes]:
        """The lines from `first` on, with their endings, each cut to `width` bytes."""
        carried: list[bytes] = []
        for number in count(self.page_of(first, cancel)):
            page = self.page(number, cancel)
            if not page.lines:
                return
            if not page.ends_mid_line:
                if carried:
                    page.lines[0] = b"".join([*carried, page.lines[0]])
                    carried = []
                yield from (raw[:width] for raw in page.lines[max(0, first - page.first_line) :])
            elif (len(carried) - 1) * self.page_bytes < width:
                carried.append(page.lines[0])

    def _index_until(self, enough: Callable[[], bool], cancel: CancelToken | None) -> None:
        while not self.complete and not enough():
            if cancel:
                cancel.check()
            with self._lock:
                self._index_more()

    def _index_more(self) -> None:
        base = self._starts[-1]
        wanted = min(_PAGES_A_STEP * self.page_bytes + 1, self._end - base)
        block = self._read(base, wanted)
        if len(block) < wanted:
            raise GrepglassError(ErrorKind.UNREADABLE, f"{self.shown}: it shrank while being read")
        start, is_last = 0, base + len(block) == self._end
        while len(block) - start > (0 if is_last else self.page_bytes):
            stop = _page_end(block, start, self.page_bytes)
            ended = block.count(b"\n", start, stop)
            if block[stop - 1] != ord("\n"):
                if stop == len(block):
                    ended += 1
                else:
                    self._mid_line.add(base + stop)
            self._first_lines.append(self._first_lines[-1] + ended)
            self._starts.append(base + stop)
            start = stop

    def _read(self, start: int, size: int) -> bytes:
        if self._data is not None:
            return self._data[start : start + size]
        with text.opened(self.path, self.shown) as file:
            return os.pread(file.fileno(), size, start)


def _page_end(block: bytes, start: int, page_bytes: int) -> int:
    stop = start + page_bytes
    if stop >= len(block):
        return len(block)
    if newline := block.rfind(b"\n", start, stop) + 1:
        return newline
    return next((n for n in range(stop, stop - 4, -1) if block[n] not in _CONTINUATION_BYTES), stop)


def open_text(path: str, shown: str, *, binary: bool = False) -> PagedFile:
    """Open a file as people read it: UTF-16 decoded, and a PDF or DOCX as its text.

    A binary file is refused, unless `binary` asks for any file's own lines.
    """
    status = text.file_status(path, shown)
    return _open_text(path, shown, binary, (status.st_ctime_ns, status.st_size, status.st_ino))


@lru_cache(maxsize=4)
def _open_text(path: str, shown: str, binary: bool, _version: tuple[int, ...]) -> PagedFile:
    """`_version` is only part of the cache's key, so that a changed file is opened afresh."""
    from grepglass.search.scope.extract import extract, is_document

    with text.opened(path, shown) as file:
        head = file.read(_SNIFF_BYTES)
    if not binary and is_document(path):
        try:
            document = extract(path)
        except GrepglassError as error:
            problem = error.message.removeprefix(os.path.basename(path))
            raise GrepglassError(error.kind, shown + problem) from None
        paged = PagedFile(path, shown, document.text.encode("utf-8", "replace"))
        paged.document = document
        return paged
    if not binary and text.looks_binary(head):
        size = size_text(os.path.getsize(path))
        raise GrepglassError(ErrorKind.BINARY, f"{shown}: a binary file ({size}), not shown")
    if head[:2] in text.UTF16_MARKS:
        return PagedFile(path, shown, text.to_utf8(text.read_whole(path, shown)))
    mark_size = len(text.UTF8_MARK) if head.startswith(text.UTF8_MARK) else 0
    return PagedFile(path, shown, skip=mark_size)
