"""How pi reads a path, and how it prints one."""

import os
import re
import unicodedata
from collections.abc import Iterator

from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.context import Context

_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_BEFORE_AM_OR_PM = re.compile(r" (?=[AP]M\.)", re.IGNORECASE)


def absolute(typed: object, cwd: str) -> str:
    """Where a path argument points, by its spelling alone."""
    name = _ODD_SPACES.sub(" ", typed if isinstance(typed, str) else "").removeprefix("@")
    return os.path.normpath(os.path.join(cwd, name))


def resolve(typed: str | None, context: Context) -> str:
    path = absolute(typed, context.cwd)
    if typed and (typed + "/").startswith("~/"):
        path = os.path.expanduser("~") + typed[1:]
    return context.resolve(path)


def respellings(path: str, context: Context) -> Iterator[str]:
    """The files that a missing path may mean, as macOS would have named them."""
    decomposed = unicodedata.normalize("NFD", path)
    curly = (spelling.replace("'", "\u2019") for spelling in (path, decomposed))
    for other in dict.fromkeys([_BEFORE_AM_OR_PM.sub("\u202f", path), decomposed, *curly]):
        if context.roots.contains(other) and os.path.exists(other):
            yield other


def base_flags(base: str, context: Context) -> tuple[Flag, ...]:
    """Flag results that are printed relative to `base`, because `read` would not find them."""
    if base == context.cwd:
        return ()
    message = f"paths are relative to {context.roots.display(base)}, not to the working folder"
    return (Flag(FlagKind.MISLEADING, message),)
