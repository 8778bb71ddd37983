"""For read tools that guess the encoding of a file that is not UTF-8."""

import re

from grepglass.search.scope.text import is_utf8, to_utf8

_SAMPLE_BYTES = 64 * 1024
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{3}")


def guessed_to_utf8(data: bytes) -> bytes:
    """Go by a byte order mark, then try UTF-8, then guess."""
    if is_utf8(data := to_utf8(data)):
        return data
    encoding = "cp1252"  # Accents among ASCII letters are too few for a guess to be better.
    if foreign := _FOREIGN_WORD.search(data):
        from charset_normalizer import from_bytes

        start = data.rfind(b"\n", 0, foreign.start()) + 1
        sample = data[start : data.find(b"\n", start + _SAMPLE_BYTES) + 1 or None]
        encoding = best.encoding if (best := from_bytes(sample).best()) else encoding
    return data.decode(encoding, "replace").encode()
