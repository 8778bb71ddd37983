"""Files that a read tool attaches for the model to look at, rather than quoting them."""

import re

from grepglass.search.model import Flag, FlagKind

ATTACHED = Flag(FlagKind.STAND_IN, "the file is sent as an attachment, if the model takes one")

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\0\0\0\0",
}


def image_type(head: bytes) -> str | None:
    """The media type that a file's first bytes give away."""
    return next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, head, re.S)), None)
