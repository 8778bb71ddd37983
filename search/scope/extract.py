"""The text of PDF and DOCX files."""

import functools
import os
import re
import threading
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.scope.archive_reader import (
    SIZE_PROBLEMS,
    ArchiveReader,
    BudgetExceeded,
    can_inflate,
    is_encrypted,
)

_PDFIUM = threading.Lock()  # pdfium is not thread-safe, even across documents.
_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_WORD_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WORD_HIDDEN_TAGS = {f"{_WORD}{name}" for name in ("pPr", "del", "moveFrom")} | {_FALLBACK}
_WORD_SIDE_PARTS = ("header", "footer", "footnotes", "endnotes", "comments")


@dataclass(frozen=True, slots=True)
class DocumentText:
    """The text of a document, and where its pages start."""

    text: str
    page_starts: tuple[int, ...] = ()
    """The line, from 1, on which each page of a PDF starts. A DOCX has no fixed pages."""

    def page_of(self, line: int) -> int | None:
        return bisect_right(self.page_starts, line) or None


def is_document(path: str) -> bool:
    """Whether the name is that of a PDF or a DOCX."""
    return path.lower().endswith((".pdf", ".docx"))


def extract(path: str) -> DocumentText:
    """Extract the document's text. An error names the file without its folder."""
    try:
        status = os.stat(path)
        return _extract(path, (status.st_mtime_ns, status.st_size))
    except OSError as error:
        raise path_error(os.path.basename(path), error) from None


@functools.lru_cache(maxsize=8)
def _extract(path: str, _version: tuple[int, int]) -> DocumentText:
    if not os.path.isfile(path):
        raise _refusal(path, ErrorKind.NOT_A_FILE, "not a regular file")
    return _pdf(path) if path.lower().endswith(".pdf") else _docx(path)


def _pdf(path: str) -> DocumentText:
    import pypdfium2

    with _PDFIUM, open(path, "rb") as file:
        try:
            with closing(pypdfium2.PdfDocument(file)) as document:
                pages = [_page_text(page) for page in document]
        except pypdfium2.PdfiumError as error:
            locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
            problem = "the PDF is encrypted" if locked else "the PDF is damaged"
            raise _refusal(path, ErrorKind.UNREADABLE, problem) from None
    if not any(page.strip() for page in pages):
        raise _refusal(path, ErrorKind.BINARY, "the PDF has no text; a scan needs OCR first")
    starts = accumulate((page.count("\n") for page in pages[:-1]), initial=1)
    return DocumentText("".join(pages), tuple(starts))


def _page_text(page: Any) -> str:
    with closing(page), closing(page.get_textpage()) as characters:
        text: str = characters.get_text_range(errors="replace")
    # pdfium joins a word that was hyphenated at a line's end, and leaves a mark in it.
    text = re.sub("[\0\x02\ufffe]", "", text)
    return "\n".join(text.splitlines()) + "\n"


def _docx(path: str) -> DocumentText:
    import docx
    from docx.oxml.parser import parse_xml

    with open(path, "rb") as file:
        if file.read(len(_OLE_MAGIC)) == _OLE_MAGIC:
            raise _refusal(path, ErrorKind.UNREADABLE, "the DOCX is encrypted, or is an old .doc")
        _check_package(path)
        try:
            document = docx.Document(file)
            side_parts = [
                parse_xml(link.target_part.blob)
                for link in document.part.rels.values()
                if link.reltype.endswith(_WORD_SIDE_PARTS) and not link.is_external
            ]
            texts = ["".join(_word_text(part)) for part in (document.element, *side_parts)]
        # lxml's errors are SyntaxErrors; python-docx lets a missing part surface as it will.
        except (AttributeError, KeyError, SyntaxError, TypeError, ValueError, zipfile.BadZipFile):
            raise _refusal(path, ErrorKind.UNREADABLE, "the DOCX is damaged") from None
    if not (text := "".join(text for text in texts if text.strip())):
        raise _refusal(path, ErrorKind.BINARY, "the DOCX has no text; a scan needs OCR first")
    return DocumentText(text)


def _check_package(path: str) -> None:
    """A DOCX is a ZIP that python-docx inflates whole, so hold it to an archive's limits first."""
    try:
        with ArchiveReader(path) as reader:
            for entry in reader.entries():
                if is_encrypted(entry) or not can_inflate(entry):
                    raise GrepglassError(ErrorKind.ARCHIVE, "a part cannot be inflated")
                for _ in reader.chunks(entry, entry.filename):
                    pass
    except BudgetExceeded as exceeded:
        problem = f"{entry.filename} {SIZE_PROBLEMS[exceeded.cause]}"
        raise _refusal(path, ErrorKind.LIMIT, problem) from None
    except GrepglassError as error:
        if error.kind is ErrorKind.LIMIT:
            raise _refusal(path, error.kind, error.message.removeprefix(f"{path}: ")) from None
        raise _refusal(path, ErrorKind.UNREADABLE, "the DOCX is damaged") from None


def _word_text(element: Any) -> Iterator[str]:
    """A line for each paragraph or table row, as it reads with tracked changes accepted."""
    for child in element:
        if not isinstance(child.tag, str) or child.tag in _WORD_HIDDEN_TAGS:
            continue
        name = child.tag.removeprefix(_WORD)
        if name == "t":
            yield child.text or ""
        elif name in _WORD_CHARACTERS:
            yield _WORD_CHARACTERS[name]
        elif name == "tr":
            cells = ("".join(_word_text(cell)) for cell in child if cell.tag != f"{_WORD}trPr")
            yield "\t".join(" ".join(cell.split()) for cell in cells) + "\n"
        else:
            yield from _word_text(child)
            if name == "p":
                yield "\n"


def _refusal(path: str, kind: ErrorKind, problem: str) -> GrepglassError:
    return GrepglassError(kind, f"{os.path.basename(path)}: {problem}")
