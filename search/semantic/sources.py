"""Lists the files to index, and reads them."""

import os
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Cause
from grepglass.search.scope.area import WITHOUT_IGNORE_FILES, Area, Exclusion, Scope
from grepglass.search.scope.extract import extract, is_document
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import Roots, as_prefix, is_under
from grepglass.search.scope.text import MAX_IN_MEMORY, is_utf8, looks_binary, opened, to_utf8
from grepglass.search.scope.walk import UNREADABLE
from grepglass.search.semantic.segment import IndexedFile, SegmentBuilder, Stamp, digest_of
from grepglass.search.semantic.terms import utf8
from grepglass.search.words import size_text

MAX_TEXT_BYTES = 4 * 1024 * 1024
NO_TEXT = "no-text"
SKIP_CAUSES = {
    Cause.TOO_LARGE.value: Cause.TOO_LARGE,
    Cause.BINARY.value: Cause.BINARY,
    NO_TEXT: Cause.BINARY,
    UNREADABLE: Cause.ERROR,
}
"""What a file that was not indexed is counted as, and the cause that `why` names for it."""

_HEAD_BYTES = 8192
_LARGE_TREE_FILES = 500
_CLOCK_TICK_NS = 2 * 10**9  # FAT has the coarsest file times, at two seconds.


@dataclass(frozen=True, slots=True)
class Scan:
    """The roots at one moment, in the scope that the default `grep` has."""

    stamps: Mapping[str, Stamp]
    left_out: Mapping[str, Exclusion]
    unlisted: Counter[str]
    """What has no path of its own here, such as an unreadable folder, by cause."""
    watched: Mapping[str, Stamp] | None
    """Stamps of the folders and ignore files; None if one was changing during the walk."""

    @property
    def is_large(self) -> bool:
        """Whether a query would spend most of its time on a new scan."""
        return len(self.stamps) + len(self.left_out) > _LARGE_TREE_FILES

    def is_unchanged(self, cancel: CancelToken) -> bool:
        """Check the stamps. This is quicker than a scan, but misses outside ignore files."""
        if self.watched is None:
            return False
        for path, stamp in chain(self.watched.items(), self.stamps.items()):
            cancel.check()
            if _stamp(path) != stamp:
                return False
        return True


def scan(roots: Roots, cancel: CancelToken) -> Scan:
    """Walk the roots, and stamp each file that is in scope."""
    stable_before = time.time_ns() - _CLOCK_TICK_NS
    # Ask shares this index, and an ignore file in a bundle must not hide documents from it.
    scope = WITHOUT_IGNORE_FILES if roots.are_all_archives else Scope()
    inventory = FileInventory(roots, Area(roots.cwd, roots.default_paths, scope), cancel)
    stamps, left_out = {}, {}
    for path in inventory.cancellable(inventory.entries):
        if exclusion := inventory.exclusion_of(path):
            left_out[path] = exclusion
        else:
            stamps[path] = _stamp(path)
    rules = (path for path in chain(left_out, stamps) if path.endswith("ignore"))
    watched = {path: _stamp(path) for path in chain(roots.default_paths, inventory.folders, rules)}
    is_stable = all(changed < stable_before for _, _, changed in watched.values())
    return Scan(stamps, left_out, inventory.skipped, watched if is_stable else None)


def add_file(builder: SegmentBuilder, roots: Roots, path: str, stamp: Stamp) -> None:
    """Index a file, or record the cause for which it was skipped."""
    base = next(folder for folder in (roots.cwd, *roots.default_paths) if is_under(path, folder))
    entry = IndexedFile(path, path.removeprefix(as_prefix(base)), stamp)
    try:
        if is_document(path):
            _check_size(entry, MAX_IN_MEMORY)
            document = extract(path)
            entry = entry._replace(extracted=document.text, page_starts=document.page_starts)
            builder.add(entry, utf8(document.text))
        else:
            _check_size(entry, MAX_TEXT_BYTES)
            builder.add(entry, _read(entry))
    except GrepglassError as error:
        builder.skip(entry, _skipped_as(path, error.kind), error.message)


def current_text(entry: IndexedFile) -> bytes | None:
    """The text that was indexed, or None if the file no longer holds it."""
    if is_document(entry.path):
        return utf8(entry.extracted) if _stamp(entry.path) == entry.stamp else None
    try:
        text = _read(entry)
    except GrepglassError:
        return None
    return text if digest_of(text) == entry.digest else None


def _skipped_as(path: str, kind: ErrorKind) -> str:
    if kind is ErrorKind.BINARY:
        return NO_TEXT if is_document(path) else Cause.BINARY.value
    return Cause.TOO_LARGE.value if kind is ErrorKind.LIMIT else UNREADABLE


def _read(entry: IndexedFile) -> bytes:
    """Read a text file as valid UTF-8, whatever its encoding."""
    with opened(entry.path, entry.name) as file:
        data = file.read(_HEAD_BYTES)
        if not looks_binary(data):
            data += file.read(entry.stamp[0])  # This is enough to tell if the file has grown.
    if looks_binary(data):
        raise GrepglassError(ErrorKind.BINARY, f"{entry.name}: a binary file")
    text = to_utf8(data)
    return text if text.isascii() or is_utf8(text) else text.decode(errors="replace").encode()


def _check_size(entry: IndexedFile, limit: int) -> None:
    if entry.stamp[0] > limit:
        raise GrepglassError(ErrorKind.LIMIT, f"{entry.name}: over {size_text(limit)}")


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return 0, 0, 0
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
