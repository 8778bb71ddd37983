"""The index on disk: one SQLite file of checksummed blobs.

SQLite's transactions make it safe against a kill and against other processes. It is only a cache,
so no failure here stops a search: the index is rebuilt or kept in memory, and `notice` says so.
"""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path

from grepglass.search.settings import cache_folder

_FORMAT = 2  # Raise it whenever terms, passages, roles or the wording for the model change.
_BUSY_SECONDS = 20
_SIGNS_OF_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS blobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, kind, key, checksum, data, UNIQUE (kind, key)
    )
"""


def index_folder() -> Path:
    return cache_folder() / "index"


def index_file(folders: Iterable[str]) -> Path:
    name = blake2b(b"\0".join(sorted(map(os.fsencode, folders))), digest_size=12).hexdigest()
    return index_folder() / f"{name}.{_FORMAT}.sqlite"


def all_index_files() -> list[Path]:
    """List the index files of every project, in every format."""
    return list(index_folder().glob("*.sqlite"))


def remove_index(path: Path) -> None:
    for each in (path.with_name(f"{path.name}-journal"), path):
        each.unlink(missing_ok=True)


class Store:
    """Saves and reads blobs by kind and key. With no `path` it keeps nothing."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.notice = ""
        self._last_read: dict[str, int] = {}

    def read_new(self, kind: str, on_blob: Callable[[str, bytes], object]) -> None:
        """Call `on_blob` with each blob that was saved, by any process, since the last call."""

        def read(database: sqlite3.Connection) -> None:
            # The plus makes SQLite search by id, so it skips the rows that were read already.
            select = "SELECT id, key, checksum, data FROM blobs WHERE id > ? AND +kind = ?"
            rows = database.execute(select, (self._last_read.get(kind, 0), kind))
            for number, key, checksum, data in rows:
                if not isinstance(data, bytes) or _checksum(key, data) != checksum:
                    raise _BadChecksum
                on_blob(key, data)
                self._last_read[kind] = number

        if self.path and os.path.exists(self.path):
            self._transact(read)

    def save(self, kind: str, blobs: Mapping[str, bytes]) -> None:
        rows = [(kind, key, _checksum(key, data), data) for key, data in blobs.items()]
        insert = "INSERT OR IGNORE INTO blobs (kind, key, checksum, data) VALUES (?, ?, ?, ?)"
        if rows:
            self._transact(lambda database: database.executemany(insert, rows))

    def delete(self, kind: str, keys: Iterable[str]) -> None:
        delete = "DELETE FROM blobs WHERE kind = ? AND key = ?"
        if rows := [(kind, key) for key in keys]:
            self._transact(lambda database: database.executemany(delete, rows))

    def _transact(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """A connection lasts one transaction, so the file may be cleared at any other time."""
        if self.path is None:
            return
        try:
            # The folder is private, because the index holds the words of the user's files.
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=_BUSY_SECONDS)) as database, database:
                database.execute(_SCHEMA)
                work(database)
        except (OSError, sqlite3.Error, _BadChecksum, UnicodeDecodeError) as error:
            if _is_damage(error):
                self._discard_damaged(self.path)
            else:
                reason = getattr(error, "strerror", None) or error
                self.notice = f"the index is kept in memory only: {self.path.parent}: {reason}"

    def _discard_damaged(self, path: Path) -> None:
        with suppress(OSError):
            remove_index(path)
        self._last_read.clear()
        self.notice = "the saved index was damaged, so it was started afresh"


class _BadChecksum(Exception):
    """SQLite checks its own structure, but not the bytes that it holds."""


def _checksum(key: object, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(repr(key).encode()))


def _is_damage(error: Exception) -> bool:
    name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    return not isinstance(error, OSError) and name.startswith(_SIGNS_OF_DAMAGE)
