"""The allowed roots. Everything outside them is invisible."""

import copy
import os
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING

from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.scope.recent import RecentValues
from grepglass.search.scope.spelling import as_on_disk, disk_ignores_case
from grepglass.search.scope.traversal import Traversal
from grepglass.search.scope.walk import FolderCache

if TYPE_CHECKING:
    from grepglass.search.scope.archive import ExtractedArchive

PathLike = str | os.PathLike[str]

MAX_PATH_LENGTH = 4096
_PATHS_KEPT_FROM_WALKS = 300_000


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or inside it, going by the names alone."""
    return path == folder or path.startswith(as_prefix(folder))


def as_prefix(folder: str) -> str:
    """The folder with a closing slash, which every path inside it starts with."""
    return folder if folder.endswith("/") else folder + "/"


def outermost(paths: Iterable[str]) -> tuple[str, ...]:
    """Each of the paths once, leaving out those that lie inside another."""
    unique = dict.fromkeys(paths)
    return tuple(path for path in unique if not any(up in unique for up in ancestors(path)))


def ancestors(path: str) -> list[str]:
    """The folders above `path`, nearest first."""
    found = []
    while (parent := os.path.dirname(path)) != path:
        found.append(path := parent)
    return found


class Roots:
    """The folders and ZIP archives that may be searched.

    The first is the working folder: relative paths start there, and its files are shown
    relative to it. Files of the other roots are shown in full.
    """

    def __init__(
        self, paths: Iterable[PathLike] = (), prefix: str | None = None, *, trusted: bool = False
    ) -> None:
        """`trusted` is for folders that grepglass made itself; `ALLOWED_ROOTS` does not apply."""
        self._real_folder: Callable[[str], str] = os.path.realpath
        given = [os.fspath(path) for path in paths]
        self.given = tuple(_located(path) for path in (given if trusted else allowed(given)))
        self.prefix = prefix
        self.mounts: set[str] = set()
        """Links that count as the file or folder that they lead to.

        A rebuilt tree uses them to include the user's untracked files without copying those.
        """
        self.copy_of: Roots | None = None
        """The roots that these are a passing copy of, as a rebuilt tree is."""
        self.folder_cache = FolderCache()
        self.traversals: RecentValues[Traversal] = RecentValues(_PATHS_KEPT_FROM_WALKS)
        self._archives: dict[str, ExtractedArchive] = {}
        try:
            bases = [self._open(path, prefix) for path in dict.fromkeys(self.given)]
            self.cwd = bases[0]
            self.folders = outermost(self._narrowed(base, prefix) for base in bases)
        except BaseException:
            self.close()
            raise
        self.default_paths = self.folders
        """What a search with no path covers. `widened` does not add to it."""
        self.ignores_case = disk_ignores_case(self.cwd)
        """Whether `resolve` finds a name that is typed in another case or Unicode form."""

    @property
    def is_temporary(self) -> bool:
        """Whether any root is an archive, whose files last only until `close`."""
        return bool(self._archives)

    @property
    def are_all_archives(self) -> bool:
        return all(path in self._archives for path in self.given)

    @property
    def archive_notices(self) -> list[str]:
        """A sentence for each archive that was too large to open whole."""
        return [each.size_notice for each in self._archives.values() if each.size_notice]

    @property
    def causes_of_missing_entries(self) -> set[str]:
        """The causes in `left_out` whose entries could have held results."""
        return set().union(*(each.causes_of_missing_entries for each in self._archives.values()))

    def close(self) -> None:
        for archive in self._archives.values():
            archive.close()

    def widened(self, folder: str) -> "Roots":
        """These roots and one more, such as the folder of a conversation's spill files."""
        wider = copy.copy(self)
        wider.folders = outermost([*self.folders, folder])
        return wider

    def for_one_call(self) -> "Roots":
        """These roots, but the links to each folder are followed only once.

        A command can name thousands of files, and following every part of each path is slow.
        """
        other = copy.copy(self)
        other._real_folder = cache(os.path.realpath)
        return other

    def follow_links(self, path: str) -> str:
        """The same as `os.path.realpath`."""
        folder, name = os.path.split(path)
        real = os.path.join(self._real_folder(folder), name)
        return os.path.realpath(real) if name in ("", ".", "..") or os.path.islink(real) else real

    def contains(self, path: str) -> bool:
        """Whether `path`, with its links followed, is inside a root."""
        return self.covers(self.follow_links(path))

    def covers(self, path: str) -> bool:
        """Whether `path` is inside a root, going by the names alone."""
        return any(is_under(path, folder) for folder in self.folders)

    def is_link(self, path: str) -> bool:
        """Whether `path` is a symbolic link, and not one of the `mounts`."""
        return os.path.islink(path) and os.path.normpath(path) not in self.mounts

    def real_path(self, path: str) -> str:
        """The one name of a file, with its links followed, but not its mounts."""
        real = self.follow_links(path)
        if not self.mounts:
            return real
        # Every mount leads to its own place in another copy of the tree, so any one shows where.
        mount = min(self.mounts)
        ours, theirs = mount, self.follow_links(mount)
        while ours != self.cwd and os.path.basename(ours) == os.path.basename(theirs) != "":
            ours, theirs = os.path.dirname(ours), os.path.dirname(theirs)
        return ours + real[len(theirs) :] if is_under(real, theirs) else real

    def resolve(self, typed: str, cwd: str | None = None) -> str:
        """The absolute path that `typed` names. It need not exist; its links are kept."""
        if len(typed) > MAX_PATH_LENGTH:
            message = f"the path is over the limit of {MAX_PATH_LENGTH:,} characters"
            raise GrepglassError(ErrorKind.LIMIT, message)
        joined = os.path.join(cwd or self.cwd, self._in_archive(checked_name(typed)))
        if self.ignores_case:
            joined = as_on_disk(joined, self.cwd)
        real, tidy = self.follow_links(joined), os.path.normpath(joined)
        if not self.covers(real):
            if is_under(real, self.cwd) and is_under(self.folders[0], real):
                return self.folders[0]  # A folder above the prefix stands for the prefix.
            raise GrepglassError(ErrorKind.OUTSIDE_ROOTS, f"{typed}: outside the allowed roots")
        self._refuse_if_left_out(real)
        is_alias = tidy != real and self.covers(tidy) and self.follow_links(tidy) == real
        return tidy if is_alias else real

    def display(self, path: str) -> str:
        """Spell an absolute path for a reply. `resolve` turns the result back into the path."""
        if path == self.cwd:
            return "."
        if path.startswith(inside := as_prefix(self.cwd)):
            return path[len(inside) :] or "."
        for name, archive in self._archives.items():
            if is_under(path, archive.folder):
                return name + path[len(archive.folder) :]
        return path

    def left_out(self, folders: Iterable[str]) -> Counter[str]:
        """How many archive entries under `folders` were never inflated, by cause."""
        counts: Counter[str] = Counter()
        for folder in folders:
            for archive in self._archives.values():
                if is_under(folder, archive.folder):
                    counts += archive.skipped_under(folder)
        return counts

    def _open(self, path: str, prefix: str | None) -> str:
        if os.path.isdir(path):
            return path
        if not os.path.isfile(path):
            raise GrepglassError(ErrorKind.NOT_A_FILE, f"{path}: not a folder or a ZIP archive")
        from grepglass.search.scope.archive import inflate

        self._archives[path] = inflate(path, prefix)
        return self._archives[path].folder

    def _narrowed(self, base: str, prefix: str | None) -> str:
        if not prefix or any(base == archive.folder for archive in self._archives.values()):
            return base
        folder = os.path.realpath(os.path.join(base, checked_name(prefix).strip("/")))
        if not is_under(folder, base) or not os.path.isdir(folder):
            raise GrepglassError(ErrorKind.MISSING, f"{base} has no folder {prefix}")
        return folder

    def _in_archive(self, typed: str) -> str:
        for name, archive in self._archives.items():
            if is_under(typed, name):
                return archive.folder + typed[len(name) :]
        return typed

    def _refuse_if_left_out(self, path: str) -> None:
        for archive in self._archives.values():
            refusal = archive.refusal(os.path.relpath(path, archive.folder))
            if refusal and not os.path.lexists(path):
                raise refusal


def checked_name(text: str, what: str = "a path") -> str:
    """Return `text`, or raise if the system cannot take it as a path or an argument."""
    try:
        if b"\0" not in os.fsencode(text):
            return text
    except UnicodeEncodeError:
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, f"{what} is not valid Unicode") from None
    raise GrepglassError(ErrorKind.BAD_ARGUMENT, f"{what} cannot hold a NUL character")


def allowed(given: list[str]) -> list[str]:
    """Return the paths if `ALLOWED_ROOTS` permits them, or the default roots if there are none."""
    listed = [path for path in os.environ.get("ALLOWED_ROOTS", "").split(os.pathsep) if path]
    folders = [os.path.realpath(os.path.expanduser(path)) for path in listed]
    for path in given:
        real = os.path.realpath(checked_name(path))
        if folders and not any(is_under(real, folder) for folder in folders):
            raise GrepglassError(ErrorKind.OUTSIDE_ROOTS, f"{path}: outside ALLOWED_ROOTS")
    return given or folders or ["."]


def _located(path: str) -> str:
    try:
        real = os.path.realpath(path, strict=True)
    except OSError as error:
        raise path_error(path, error) from None
    return as_on_disk(real) if disk_ignores_case(real) else real
