"""Git's index: we ask git for the user's, and write a small one for each private copy."""

import hashlib
import os
import re
import struct
from collections.abc import Collection, Mapping
from typing import NamedTuple

from grepglass.search.sessions.trees.git.repository import Blob, Repository

_ENTRY = re.compile(
    r"(\w) \d+ (\w+) \d\t([^\0]*)\0  ctime: .*\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+)"
)
_LONGEST_NAME = 0xFFF
_HAS_MORE_FLAGS = _SKIP_WORKTREE = 0x4000


class IndexEntry(NamedTuple):
    """What git last knew of a tracked file in the user's folder."""

    blob: str
    modified_ns: int
    size: int
    is_skipped: bool
    """A sparse checkout leaves it out."""

    def describes(self, status: os.stat_result) -> bool:
        """Whether the file is untouched since git looked, and so is the blob as checked out."""
        return (status.st_mtime_ns, status.st_size % 2**32) == (self.modified_ns, self.size)


def read_index(repository: Repository, folder: str) -> dict[str, IndexEntry]:
    """The tracked files under `folder`. Unlike `git status`, this opens none of them."""
    listing = repository.list_files(folder, "-t", "--stage", "--debug")
    return {
        path: IndexEntry(blob, int(seconds) * 10**9 + int(rest), int(size), tag == "S")
        for tag, blob, path, seconds, rest, size in _ENTRY.findall(listing)
    }


def index_bytes(files: Mapping[str, Blob], skipped: Collection[str], algorithm: str) -> bytes:
    """An index of these files. Our sandbox lets no program write one."""
    entries = [struct.pack(">4sII", b"DIRC", 3 if skipped else 2, len(files))]
    for name, path in sorted((os.fsencode(path), path) for path in files):
        blob, length = files[path], min(len(name), _LONGEST_NAME)
        flags = struct.pack(">H", length)
        if path in skipped:
            flags = struct.pack(">HH", length | _HAS_MORE_FLAGS, _SKIP_WORKTREE)
        entry = struct.pack(">24xI12x", blob.mode) + bytes.fromhex(blob.id) + flags + name
        entries.append(entry + bytes(8 - len(entry) % 8))
    index = b"".join(entries)
    return index + hashlib.new(algorithm, index).digest()
