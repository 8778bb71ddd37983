"""Keeps each session's digest on disk, so that an unchanged log is audited only once.

The folder can be deleted at any time. An entry that cannot be read or written counts as absent.
"""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import grepglass.search
from grepglass.search.backends.choice import first_available
from grepglass.search.logs.session import Stamp, stamp_of
from grepglass.search.sessions.reports.team.digest import SessionDigest
from grepglass.search.settings import cache_folder, write_atomically

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_FOLDER = "digests-1"


@dataclass(frozen=True, slots=True)
class CacheEntry:
    digest: SessionDigest
    stamps: dict[Path, Stamp]
    """The state of the log's files when they were read."""
    content: str
    """A hash of the session. A store that holds many changes though most of them do not."""
    code: str

    @property
    def has_same_files(self) -> bool:
        return all(stamp_of(path) == stamp for path, stamp in self.stamps.items())


class DigestCache:
    """One session's place in the cache. `key` holds all else that its audit depends on."""

    def __init__(self, key: object) -> None:
        self._path = cache_folder() / _FOLDER / f"{hash_of(key)}.json"

    def load(self) -> CacheEntry | None:
        with suppress(OSError, ValueError):
            entry = _entry_format().validate_json(self._path.read_bytes())
            return entry if entry.code == _code_version() else None
        return None

    def save(self, digest: SessionDigest, stamps: dict[Path, Stamp], content: str) -> None:
        with suppress(OSError, ValueError):
            # Digests hold prompts, so only their owner may read them.
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            entry = CacheEntry(digest, stamps, content, _code_version())
            write_atomically(self._path, _entry_format().dump_json(entry).decode())


def hash_of(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


@cache
def _entry_format() -> "TypeAdapter[CacheEntry]":
    from pydantic import TypeAdapter

    return TypeAdapter(CacheEntry)


@cache
def _code_version() -> str:
    """Changes when grepglass is upgraded or its backend changes, as either may change an audit."""
    modules = sorted(Path(grepglass.search.__file__).parent.rglob("*.py"))
    return hash_of((first_available().name, [stamp_of(module) for module in modules]))
