"""Lists what is under a folder, depth first, in the order that the system gives it."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from grepglass.search.cancel import CancelToken

UNREADABLE = "unreadable"
NOT_A_FILE = "not-a-file"
BROKEN_LINK = "broken-link"


@dataclass(slots=True)
class FolderListing:
    entries: list[str] = field(default_factory=list)
    """Regular files and links; folders too, if they were asked for."""
    folders: set[str] = field(default_factory=set)
    links: dict[str, int] = field(default_factory=dict)
    """Each with its place in `entries`."""
    special: list[str] = field(default_factory=list)
    """FIFOs, sockets and devices."""
    skipped: Counter[str] = field(default_factory=Counter)


def walk(
    top: str,
    enters: Callable[[str], bool],
    cancel: CancelToken,
    max_depth: int | None = None,
    *,
    with_folders: bool = False,
) -> FolderListing:
    """Links are listed, never followed."""
    listing = FolderListing()
    add = listing.entries.append
    stack = [] if max_depth == 0 else [_scan(top, listing)]
    while stack:
        for entry in stack[-1]:
            if entry.is_symlink():
                listing.links[entry.path] = len(listing.entries)
                add(entry.path)
            elif entry.is_file():
                add(entry.path)
            elif entry.is_dir():
                listing.folders.add(entry.path)
                if with_folders:
                    add(entry.path)
                if len(stack) != max_depth and enters(entry.path):
                    cancel.check()
                    stack.append(_scan(entry.path, listing))
                    break
            else:
                listing.special.append(entry.path)
        else:
            stack.pop()
    return listing


def _scan(folder: str, listing: FolderListing) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return iter(list(entries))
    except OSError:
        listing.skipped[UNREADABLE] += 1
        return iter(())
