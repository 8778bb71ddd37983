"""Keeps each session's digest on disk, for as long as a new audit would give the same one.

The folder can be deleted at any time. An entry that cannot be read or written counts as absent.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import grepglass.search
from grepglass.search.backends.choice import first_available
from grepglass.search.logs.session import Stamp, stamp_of
from grepglass.search.scope import git
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.sessions.reports.team.copies import hash_of
from grepglass.search.sessions.reports.team.digest import SessionDigest
from grepglass.search.settings import cache_folder, write_atomically

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_FOLDER = "digests-2"
_UNMASKED_FOLDER = "digests-1"
"""Earlier versions kept secrets there, so it is removed."""
# git rewrites these as it runs. A new commit also moves a ref, which is watched.
_GITS_SCRATCH = re.compile(r"/\.git/(?:.+/)?(?:objects/[0-9a-f]{2}|index|FETCH_HEAD)$")


@dataclass(frozen=True, slots=True)
class CacheEntry:
    digest: SessionDigest
    stamps: dict[Path, Stamp]
    """The state of the log's files when they were read."""
    content: str
    """A hash of the session, if it lies in a store that changes whenever any session does."""
    trees: dict[str, str]
    """The `tree_state` of each root that it was replayed on."""

    @property
    def has_same_log(self) -> bool:
        return all(stamp_of(path) == stamp for path, stamp in self.stamps.items())


class DigestCache:
    """One session's place in the cache. `key` holds the options of its audit."""

    def __init__(self, key: object) -> None:
        self._path = cache_folder() / _FOLDER / f"{hash_of(key)}.json"

    def load(self) -> CacheEntry | None:
        with suppress(OSError, ValueError):
            version, _, entry = self._path.read_bytes().partition(b"\n")
            if version.decode() == _code_version():
                return _entry_format().validate_json(entry)
        return None

    def save(self, entry: CacheEntry) -> None:
        with suppress(OSError, ValueError):
            shutil.rmtree(cache_folder() / _UNMASKED_FOLDER, ignore_errors=True)
            # Digests hold prompts, so only their owner may read them.
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            text = _entry_format().dump_json(entry).decode()
            write_atomically(self._path, f"{_code_version()}\n{text}")


def tree_state(root: str) -> str:
    """A hash that changes with any file that replay on `root` may read, git's own included."""
    top = git.repository_of(root) or root
    elsewhere = [folder for folder in git.git_folders(top) if not is_under(folder, top)]
    ignore_files = [
        os.path.join(f, name) for f in ancestors(top) for name in (".ignore", ".rgignore")
    ]
    settings = [*git.global_config_files(), git.global_ignore_file(), *ignore_files]
    files = [top] if os.path.isfile(top) else settings
    state = hashlib.sha256(ascii([stamp_of(Path(path)) for path in files]).encode())
    for folder in (top, *elsewhere):
        for stamps in _stamps_under(folder, str(cache_folder())):
            state.update(ascii(stamps).encode())
    return state.hexdigest()


def _stamps_under(top: str, skipped: str) -> Iterator[list[tuple[str, int, int, int]]]:
    """Give the state of the files, a folder at a time."""
    pending = [top]
    while pending:
        stamps = []
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if entry.path == skipped or _GITS_SCRATCH.search(entry.path):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    status = entry.stat(follow_symlinks=False)
                    stamps.append((entry.path, status.st_mode, status.st_size, status.st_mtime_ns))
        yield stamps


@cache
def _entry_format() -> "TypeAdapter[CacheEntry]":
    from pydantic import TypeAdapter

    return TypeAdapter(CacheEntry)


@cache
def _code_version() -> str:
    """Changes when grepglass is upgraded or its backend changes, as either may change an audit."""
    modules = sorted(Path(grepglass.search.__file__).parent.rglob("*.py"))
    return hash_of((first_available().name, [stamp_of(module) for module in modules]))
