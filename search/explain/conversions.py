"""Other ways to read a file's bytes as text. A pattern may match one of them and not the file."""

import codecs
import gzip
import html
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from grepglass.search.errors import GrepglassError
from grepglass.search.explain.lookalikes import as_typed
from grepglass.search.explain.target import LONE_CR, Target
from grepglass.search.model import Cause
from grepglass.search.scope import text
from grepglass.search.scope.extract import extract, is_document
from grepglass.search.words import ESCAPE_CODES

# Python and ripgrep both know each of these encodings by this name.
_LEGACY_ENCODINGS = (
    *("windows-1252", "gbk", "shift_jis", "euc-jp", "euc-kr", "big5"),
    *("windows-1251", "windows-1250", "koi8-r", "windows-1253", "windows-1254", "gb18030"),
)
_UTF16 = ("utf-16le", "utf-16be")
_UTF32 = ("utf-32le", "utf-32be")
_SAMPLE_BYTES = 1024 * 1024
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/nt])+')
_CELL_LINE = re.compile(r'^[ \t]*"((?:[^"\\\n]|\\.)*?)(?:\\n)?",?\r?$', re.MULTILINE)
_ESCAPED_QUOTE = re.compile(r"(?:\\|(?<=\w)'(?='\w))(['`])")
"""A quote after a backslash, or one that is doubled as in SQL."""
_ENTITY = re.compile(r"&#?\w+;")


class Conversion(NamedTuple):
    """The file's text as UTF-8, after one change. Lines keep their numbers."""

    cause: Cause
    condition: str
    """Words that complete the sentence "It matches…"."""
    data: bytes
    encoding: str | None = None
    """The name that `rg --encoding` takes, if that flag makes the same change."""


def unpacked(target: Target) -> Iterator[Conversion]:
    """The text inside a PDF, a DOCX or a gzip file."""
    with suppress(GrepglassError, OSError, EOFError, zlib.error):
        if is_document(target.path):
            data = extract(target.path).text.encode()
            yield Conversion(Cause.BINARY, "in the document's text", data)
        else:
            with gzip.open(target.path) as packed:
                data = packed.read(text.MAX_IN_MEMORY)
            yield Conversion(Cause.BINARY, "once the file is decompressed", data)


def decoded(data: bytes) -> Iterator[Conversion]:
    """The file in each encoding that its bytes may be in, other than UTF-8."""
    names: list[str] = []
    if b"\0" in data:
        names += [*_UTF32, *_UTF16]
    if not text.is_utf8(data):
        names += _LEGACY_ENCODINGS
    for name in names:
        converted = data.decode(name, "replace").removeprefix("\ufeff").encode()
        flag = None if name in _UTF32 else name
        yield Conversion(Cause.ENCODING, f"if the file is read as {name}", converted, flag)


def as_displayed(data: bytes, target: Target) -> Iterator[Conversion]:
    """The file as a notebook, a browser or a person shows or reads it, where that differs."""
    content = text.to_utf8(data).decode(errors="replace")
    if "\r\n" in content:
        without_crs = content.replace("\r\n", "\n").encode()
        yield Conversion(Cause.LINE_ENDING, "if a line may end in CR", without_crs)
    is_notebook = target.path.endswith(".ipynb")
    in_cells = _CELL_LINE.sub(_unquote_cell_line, content) if is_notebook else content
    for condition, shown in (
        ("once the file's JSON escapes are decoded", _JSON_ESCAPES.sub(_unescape_json, content)),
        ("in the cell's own text, which the notebook stores as a JSON string", in_cells),
        ("once the file's quotes are unescaped", _ESCAPED_QUOTE.sub(r"\1", content)),
        ("once the file's colour codes are removed", ESCAPE_CODES.sub("", content)),
        ("once the file's HTML entities are decoded", _ENTITY.sub(_unescape_entity, content)),
        ("if lookalike and invisible characters are read as typed", as_typed(content)),
    ):
        if shown != content:
            yield Conversion(Cause.ENCODING, condition, shown.encode(errors="replace"))


def split_at_lone_crs(data: bytes, line: int | None) -> bytes | None:
    """The lines that an editor shows for one LF-ended line, or for the whole file."""
    if line is not None:
        data = b"".join(data.split(b"\n")[line - 1 : line])
    return LONE_CR.sub(b"\n", data) if LONE_CR.search(data) else None


def likely_encoding(target: Target) -> str | None:
    """Guess a file's encoding, for when there is no pattern to try. None means UTF-8."""
    from charset_normalizer import from_bytes

    head = text.head_of(target.path, _SAMPLE_BYTES)
    for name in (*_UTF32, *_UTF16):
        if head.startswith("\ufeff".encode(name)):
            return name
    names = (*_LEGACY_ENCODINGS, *_UTF16)
    guess = from_bytes(head, cp_isolation=["utf-8", *names]).best()
    if guess is None or guess.encoding == "utf_8":
        return None
    return next(name for name in names if codecs.lookup(name) == codecs.lookup(guess.encoding))


def _unescape_json(escapes: re.Match[str]) -> str:
    return _on_one_line(json.loads(f'"{escapes[0]}"'))


def _unquote_cell_line(line: re.Match[str]) -> str:
    return _JSON_ESCAPES.sub(_unescape_json, line[1])


def _unescape_entity(entity: re.Match[str]) -> str:
    return _on_one_line(html.unescape(entity[0]))


def _on_one_line(content: str) -> str:
    return content.replace("\n", " ")
