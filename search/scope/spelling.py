"""Matches names as macOS and Windows do: whatever their case, and whatever their Unicode form."""

import os
import unicodedata


def as_on_disk(path: str, known: str = "/") -> str:
    """Spell each name in an absolute path as its folder does. A missing name stays as given.

    The folder `known` is spelt right already, so those above it need not be listed.
    """
    if path.isascii() and os.path.exists(path) and not disk_ignores_case(path):
        return path
    found = known if path.startswith(f"{known}/") else "/"
    for name in path.removeprefix(found.rstrip("/")).split("/")[1:]:
        found = os.path.join(found, _name_in(found, name))
    return found


def disk_ignores_case(folder: str) -> bool:
    """Whether the file system finds `folder` under its name in the other case."""
    other = folder.swapcase()
    try:
        return other != folder and os.path.samefile(folder, other)
    except OSError:
        return False


def _name_in(folder: str, name: str) -> str:
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    if name in names:
        return name
    wanted = _folded(name)
    return min((other for other in names if _folded(other) == wanted), default=name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
