"""How read tools tell text from binary files, images and documents."""

import os
import re
from dataclasses import dataclass

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.context import Context
from grepglass.search.scope.text import head_of

ATTACHED = Flag(FlagKind.STAND_IN, "the file is sent as an attachment, if the model takes one")


def extensions(names: str) -> frozenset[str]:
    """A set of extensions, from their names with spaces between them."""
    return frozenset(names.split())


USUAL_BINARY_EXTENSIONS = extensions(
    "7z a bin class dat dll doc docx exe gz jar lib o obj odp ods odt ppt pptx pyc pyo so tar war "
    "wasm xls xlsx zip"
)
"""The list that opencode, Qwen Code and Gemini CLI have in common."""

_CONTROL_BYTES = bytes([*range(9), *range(14, 32)])
_MOST_CONTROLS = 0.3
_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\0\0\0\0",
}


@dataclass(frozen=True, slots=True)
class BinaryGuard:
    """Takes a file for binary by its extension, or by NUL or control bytes near its start."""

    sniffed_bytes: int
    binary_extensions: frozenset[str] = USUAL_BINARY_EXTENSIONS
    text_extensions: frozenset[str] = frozenset()
    text_marks: tuple[bytes, ...] = ()
    """The byte order marks that make a file text, whatever follows them."""

    def refuses(self, path: str) -> bool:
        extension = extension_of(path)
        if extension in self.binary_extensions:
            return True
        head = sniff(path, self.sniffed_bytes)
        if extension in self.text_extensions or head.startswith(self.text_marks):
            return False
        return b"\0" in head or is_mostly_controls(head)


def is_mostly_controls(head: bytes, controls: bytes = _CONTROL_BYTES) -> bool:
    """Whether over 30% of the bytes are among `controls`."""
    count = len(head) - len(head.translate(None, controls))
    return count > _MOST_CONTROLS * len(head)


def sniff(path: str, size: int) -> bytes:
    """The first bytes of a regular file. Reading from a FIFO would take them from its reader."""
    return head_of(path, size) if os.path.isfile(path) else b""


def extension_of(path: str) -> str:
    """A file's extension, in lower case and without its dot."""
    return os.path.splitext(path)[1][1:].lower()


def image_type(path: str) -> str | None:
    """The media type of a file whose first bytes are those of an image."""
    head = sniff(path, 32)
    for media_type, signature in _IMAGE_SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return media_type
    return None


def converted_file_error(path: str, context: Context, harness: str) -> GrepglassError:
    """The error for a picture or a document that the harness converts with code of its own."""
    message = f"{context.roots.display(path)}: not replayed: {harness} converts this kind of file"
    return GrepglassError(ErrorKind.NOT_REPLAYED, message)
