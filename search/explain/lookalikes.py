"""Characters that look like the ones on a keyboard, but that a search tells apart from them."""

import re
import unicodedata

_FAMILIES = (
    " \u00a0\u202f\u2009",
    "'’‘",
    '"“”',
    "-‐‑–—−",
)
"""The first character of each family is the one that people type."""

_FAMILY_OF = {character: family for family in _FAMILIES for character in family}
_TO_TYPED = str.maketrans({character: family[0] for character, family in _FAMILY_OF.items()})
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def family_of(character: str) -> str | None:
    """All the characters that look like this one, or None if it has no lookalike."""
    return _FAMILY_OF.get(character)


def as_typed(text: str) -> str:
    """The text as someone would type it after reading it on a screen."""
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).translate(_TO_TYPED))
