"""The orders in which tools list files."""

import os
import unicodedata
from collections.abc import Callable
from enum import StrEnum
from typing import Any

_PUNCTUATION = "\t\n\x0b\x0c\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_PRIMARY = str.maketrans({mark: chr(rank) for rank, mark in enumerate(_PUNCTUATION, 1)})

SortKey = Callable[[str], Any]


class Order(StrEnum):
    """The order of the files in a reply."""

    PATH = "path"
    """Folder by folder, as `rg --sort path`."""
    CODE_POINT = "code-point"
    LOCALE = "locale"
    NEWEST = "newest"
    OLDEST = "oldest"
    WALK = "walk"
    """As the system lists each folder."""
    THREADS = "threads"
    """As the program's threads finish. We show path order, and flag that the order varies."""

    @property
    def key(self) -> SortKey | None:
        return _KEYS.get(self)

    @property
    def can_tie(self) -> bool:
        """Whether files can tie in this order. The order of the walk then decides."""
        return self in (Order.NEWEST, Order.OLDEST, Order.WALK)


def path_key(path: str) -> str:
    """Sort folder by folder, by making the separator sort before any character."""
    return path.replace("/", "\0")


def locale_key(text: str) -> tuple[str, str, str]:
    """Sort as JavaScript's `localeCompare` does: by letters first, then accents, then case."""
    accented = unicodedata.normalize("NFD", text)
    bare = "".join(c for c in accented if not unicodedata.combining(c))
    return bare.lower().translate(_PRIMARY), accented.lower(), accented.swapcase()


def modified_ns(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


_KEYS: dict[Order, SortKey] = {
    Order.PATH: path_key,
    Order.THREADS: path_key,
    Order.CODE_POINT: str,
    Order.LOCALE: locale_key,
    Order.NEWEST: lambda path: -modified_ns(path),
    Order.OLDEST: modified_ns,
}
