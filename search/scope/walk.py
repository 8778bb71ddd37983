"""Lists what is under a folder, depth first, in the order that the system gives it."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.scope.stamps import Stamp, WatchedPaths

# These are the keys of a reply's `skipped`.
UNREADABLE = "unreadable"
NOT_A_FILE = "not-a-file"
BROKEN_LINK = "broken-link"
LINK_OUTSIDE_ROOTS = "link-outside-roots"


@dataclass(slots=True)
class FolderListing:
    """What a walk found. Every path is absolute."""

    entries: list[str] = field(default_factory=list)
    """Regular files and links; folders too, if they were asked for."""
    folders: set[str] = field(default_factory=set)
    links: list[str] = field(default_factory=list)
    special: list[str] = field(default_factory=list)
    """FIFOs, sockets and devices."""
    dotfiles: list[str] = field(default_factory=list)
    unreadable_folders: list[str] = field(default_factory=list)


class _FolderContents(NamedTuple):
    """The names in one folder, arranged so that a walk need not look at each file again."""

    steps: list[tuple[list[str], str | None]]
    """Each run of files and links, with the subfolder that follows it."""
    links: list[str]
    special: list[str]
    dotfiles: list[str]
    mounts: list[str]


class FolderCache:
    """Remembers the names in each folder for as long as the folder's stamp stays the same."""

    def __init__(self) -> None:
        self._folders: dict[str, tuple[Stamp, _FolderContents]] = {}

    @property
    def is_empty(self) -> bool:
        return not self._folders

    def read(self, folder: str, watched: WatchedPaths, mounts: Collection[str]) -> _FolderContents:
        stamp = watched.add(folder)
        if known := self._folders.get(folder):
            known_stamp, contents = known
            if known_stamp == stamp and _has_no_mounts(contents, mounts):
                return contents
        contents = _read_folder(folder, mounts)
        for mount in contents.mounts:
            watched.add(mount)
        if stamp:
            self._folders[folder] = stamp, contents
        return contents


def walk(
    top: str,
    enters: Callable[[str], bool],
    cancel: CancelToken,
    max_depth: int | None = None,
    *,
    with_folders: bool = False,
    cache: FolderCache | None = None,
    watched: WatchedPaths | None = None,
    mounts: Collection[str] = (),
) -> FolderListing:
    """List `top`, and the folders below it that `enters` accepts.

    Links are listed but not followed, except for `mounts`, which count as what they lead to.
    Every folder that is read is added to `watched`.
    """
    cache, watched, listing = cache or FolderCache(), watched or WatchedPaths(), FolderListing()

    def steps_in(folder: str) -> list[tuple[list[str], str | None]]:
        cancel.check()
        try:
            contents = cache.read(folder, watched, mounts)
        except OSError as error:
            listing.unreadable_folders.append(folder)
            if not isinstance(error, PermissionError):
                watched.distrust()  # The cause may pass, as a lack of file handles does.
            return []
        listing.links += contents.links
        listing.special += contents.special
        listing.dotfiles += contents.dotfiles
        return contents.steps

    stack = [] if max_depth == 0 else [iter(steps_in(top))]
    while stack:
        for files, folder in stack[-1]:
            listing.entries += files
            if folder is None:
                continue
            listing.folders.add(folder)
            if with_folders:
                listing.entries.append(folder)
            if len(stack) != max_depth and enters(folder):
                stack.append(iter(steps_in(folder)))
                break
        else:
            stack.pop()
    return listing


def _read_folder(folder: str, mounts: Collection[str]) -> _FolderContents:
    contents = _FolderContents([], [], [], [], [])
    files: list[str] = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name[0] == "." and not entry.is_dir(follow_symlinks=False):
                contents.dotfiles.append(entry.path)
            if entry.is_symlink():
                if entry.path not in mounts:
                    contents.links.append(entry.path)
                    files.append(entry.path)
                    continue
                contents.mounts.append(entry.path)
            if entry.is_file():
                files.append(entry.path)
            elif entry.is_dir():
                contents.steps.append((files, entry.path))
                files = []
            else:
                contents.special.append(entry.path)
    contents.steps.append((files, None))
    return contents


def _has_no_mounts(contents: _FolderContents, mounts: Collection[str]) -> bool:
    """A folder with a mount is always read again, since what the mount leads to may change."""
    return not contents.mounts and not (mounts and any(link in mounts for link in contents.links))
