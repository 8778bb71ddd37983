"""How opencode 2 reads a path, and what it says of one that is missing."""

import os
import unicodedata

from grepglass.search.harnesses.kit.folders import sibling_names
from grepglass.search.harnesses.kit.path_checks import is_under_a_file
from grepglass.search.harnesses.opencode.read import suggestions
from grepglass.search.pipeline.context import Context
from grepglass.search.scope.roots import ancestors, as_prefix

_LOOKALIKES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u2018": "'", "\u2019": "'"})


def resolve(typed: str | None, context: Context) -> str:
    return context.resolve(os.path.normpath(os.path.expanduser(typed or ".")))


def lookalike_name(path: str, context: Context) -> str | None:
    """The one name beside a missing path that differs only in its spaces, quotes or accents."""
    wanted = _plain_name(os.path.basename(path))
    alike = [name for name in sibling_names(path, context) if _plain_name(name) == wanted]
    return alike[0] if len(alike) == 1 else None


def not_found(typed: str, path: str, context: Context) -> str:
    """The message for a missing file, which also tells of a missing folder and of similar names."""
    message = f"File not found: {typed}"
    missing = [folder for folder in ancestors(path) if not os.path.exists(folder)]
    if is_under_a_file(path):
        return message
    if not missing:
        folder = os.path.dirname(os.path.normpath(typed))
        return message + suggestions(path, as_prefix(folder) if folder else "", context)
    topmost = missing[-1]
    nearest = os.path.dirname(topmost)
    message += (
        f"\n\nThe folder {topmost} does not exist. The nearest folder that does is {nearest}."
    )
    return message + suggestions(topmost, as_prefix(nearest), context)


def _plain_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).translate(_LOOKALIKES)
