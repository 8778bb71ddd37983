"""The source of a read: the lines of one file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Backend, Row
from grepglass.search.pipeline.source import Hit, Slice, Source, line_row
from grepglass.search.scope.pages import MAX_LINE_BYTES, PagedFile
from grepglass.search.scope.roots import Roots

READER = Backend("grepglass reader")


class FileLines(Source):
    """Every line of the file is one result."""

    def __init__(self, roots: Roots, file: PagedFile, cancel: CancelToken) -> None:
        super().__init__(roots, READER)
        self.file = file.index(cancel)
        self._shown_path = roots.display(file.path)
        self.reached = {file.path: file.lines_known} if file.lines_known else {}

    def fetch(self, slices: Sequence[Slice], cancel: CancelToken) -> Iterator[Hit]:
        for path, start, stop in slices:
            lines = self.file.lines(start + 1, cancel)
            for index, raw in zip(range(start, stop), lines, strict=False):
                yield Hit(self, path, index, index + 1, raw, partial=len(raw) >= MAX_LINE_BYTES)

    def row(self, hit: Hit) -> Row:
        row = line_row(self._shown_path, hit.line, hit.text, hit.spans or ())
        document = self.file.document
        return replace(row, page=document.page_of(hit.index + 1)) if document else row
