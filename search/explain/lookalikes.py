"""Characters that look like the ones on a keyboard, but that a search tells apart from them."""

import re
import unicodedata
from collections.abc import Iterator

_FAMILIES = (
    " \u00a0\u202f\u2009",
    "'’‘",
    '"“”',
    "-‐‑–—−",
)
"""The first character of each family is the one that people type."""

_FAMILY_OF = {character: family for family in _FAMILIES for character in family}
_TO_TYPED = str.maketrans({character: family[0] for character, family in _FAMILY_OF.items()})
_TO_LATIN = str.maketrans(
    "\u0430\u0441\u0435\u043e\u0440\u0445\u0443\u0456\u0410\u0412\u0421\u0415\u041d\u041a\u041c"
    "\u041e\u0420\u0422\u0425\u03bf",
    "aceopxyiABCEHKMOPTXo",
)
"""Cyrillic and Greek letters that are drawn as Latin ones are."""
_WORD_WITH_LATIN = re.compile(r"\b(?=\w*[A-Za-z])\w+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def family_of(character: str) -> str | None:
    """All the characters that look like this one, or None if it has no lookalike."""
    return _FAMILY_OF.get(character)


def as_typed(text: str) -> str:
    """The text as someone would type it after reading it on a screen."""
    if text.isascii():
        return text
    visible = _INVISIBLE.sub("", text).translate(_TO_TYPED)
    in_one_script = _WORD_WITH_LATIN.sub(lambda word: word[0].translate(_TO_LATIN), visible)
    return unicodedata.normalize("NFKC", in_one_script)


def respellings(name: str) -> Iterator[tuple[str, str]]:
    """Yield each piece of a name that has a lookalike character, as typed and as it really is.

    The piece with a neighbour on both sides comes first, then those with a neighbour on one side.
    """
    for found in _NOT_ASCII.finditer(name):
        start, stop = found.span()
        before, after = max(0, start - 1), stop + 1
        for real in (name[before:after], name[before:stop], name[start:after]):
            if (typed := as_typed(real)) != real and len(typed) > 1:
                yield typed, real
