"""A file or folder that may hold a log, on disk or inside a ZIP."""

import errno
import fnmatch
import os
import re
import sqlite3
import zipfile
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO

from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.logs import store
from grepglass.search.logs.fields import Record
from grepglass.search.logs.records import MAX_RECORD, READ_ERRORS, open_log_text, parse_records
from grepglass.search.logs.session import SkipReason, stamp_of

HEAD_RECORDS = 200
"""The number of records in which we look for a log's format, folder and title."""
_OPENING = 4096
_OPENS_JSON = re.compile(r"^[ \t\[\ufeff\x1e]*\{", re.MULTILINE)
_ZIP_MAGIC = b"PK\x03\x04"
_MAX_DEPTH = 32


class _ZipContents:
    """A ZIP's members, each under the archive's own path."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.zip = zipfile.ZipFile(path)
        except READ_ERRORS as error:
            raise GrepglassError(ErrorKind.ARCHIVE, f"{path}: a damaged ZIP: {error}") from None
        self.members: dict[Path, zipfile.ZipInfo] = {}
        self.folders: dict[Path, set[str]] = defaultdict(set, {path: set()})
        for member in self.zip.infolist():
            parts = [p for p in re.split(r"[/\\]", member.filename) if p not in ("", ".", "..")]
            if 0 < len(parts) <= _MAX_DEPTH and not member.filename.endswith(("/", "\\")):
                self.members[path.joinpath(*parts)] = member
                for depth, part in enumerate(parts):
                    self.folders[path.joinpath(*parts[:depth])].add(part)


class LogFile:
    """A file or folder, on disk or in a ZIP.

    Only `tables` and `rows` raise an error; the other methods treat an unreadable file as empty.
    Call `close` after using either of those two.
    """

    def __init__(self, path: Path, archive: _ZipContents | None = None) -> None:
        self.path = path
        self._archive = archive
        self._resources = ExitStack()
        self._head_length = HEAD_RECORDS
        self._has_more_than_head = False

    @classmethod
    def at(cls, path: Path) -> "LogFile":
        """The file or folder at `path`. A ZIP is a folder, so the path may lead into one."""
        path = Path(os.path.abspath(path))
        nearest = next((p for p in (path, *path.parents) if os.path.exists(p)), path)
        is_zip = cls(nearest).starts_with(_ZIP_MAGIC)
        return cls(path, _ZipContents(nearest) if is_zip else None)

    def close(self) -> None:
        self._resources.close()
        for kept in ("_connection", "head", "opening"):
            self.__dict__.pop(kept, None)

    def __truediv__(self, name: str) -> "LogFile":
        return LogFile(self.path / name, self._archive)

    @property
    def parent(self) -> "LogFile":
        """The folder that holds this one. The top of a ZIP is its own parent."""
        at_top = self._archive is not None and self.path == self._archive.path
        return self if at_top else LogFile(self.path.parent, self._archive)

    @property
    def stem(self) -> str:
        """The name before its first dot."""
        return self.path.name.split(".")[0] or self.path.name

    @property
    def disk_path(self) -> Path:
        """The path of the file itself, or of the ZIP that holds it."""
        return self._archive.path if self._archive else self.path

    def changing_paths(self) -> tuple[Path, ...]:
        """The paths that change when this is written to. SQLite also has a write-ahead log."""
        path = self.disk_path
        return (path,) if ".json" in path.name else (path, store.write_ahead_log(path))

    @property
    def modified(self) -> float | None:
        stamp = stamp_of(self.disk_path)
        return stamp[1] / 1e9 if stamp else None

    def is_file(self) -> bool:
        return self.path in self._archive.members if self._archive else os.path.isfile(self.path)

    def is_folder(self) -> bool:
        return self.path in self._archive.folders if self._archive else os.path.isdir(self.path)

    def is_link(self) -> bool:
        return self._archive is None and os.path.islink(self.path)

    def children(self, pattern: str = "*") -> list["LogFile"]:
        """The entries whose names match `pattern`, in order of name."""
        return [self / name for name in self.names(pattern)]

    def names(self, pattern: str) -> list[str]:
        """The names in this folder that match `pattern`, sorted."""
        try:
            found = self._archive.folders.get(self.path, ()) if self._archive else None
            entries = os.listdir(self.path) if found is None else list(found)
        except (OSError, ValueError):
            return []
        return sorted(fnmatch.filter(entries, pattern))

    def glob(self, pattern: str) -> list["LogFile"]:
        """The files that match a pattern with one part for each level, such as `*/log.jsonl`."""
        return [file for file in self.matches(pattern) if file.is_file()]

    def matches(self, pattern: str) -> list["LogFile"]:
        """The files and folders that match such a pattern."""
        found = [self]
        for part in pattern.split("/"):
            found = [child for folder in found for child in folder.children(part)]
        return found

    def read_error(self) -> str | None:
        """Say why the file cannot be read, or give None if it can."""
        try:
            with self._open() as stream:
                stream.read(1)
        except OSError as error:
            return path_error(str(self.path), error).message
        except READ_ERRORS as error:
            return f"{self.path}: {error}"
        return None

    def text(self) -> str | None:
        """The text, up to the size of a record, or None if the file cannot be read."""
        try:
            with self._open() as stream, open_log_text(stream, newline="") as text:
                return text.read(MAX_RECORD)
        except READ_ERRORS:
            return None

    def records(
        self, ignore: re.Pattern[str] | None = None
    ) -> Generator[Record | SkipReason, None, None]:
        """Yield each JSON record in turn, or the reason why it is lost."""
        try:
            with self._open() as stream:
                yield from parse_records(stream, ignore)
        except READ_ERRORS:
            yield SkipReason.UNREADABLE

    @cached_property
    def opening(self) -> str:
        """The first few thousand characters, or those before the first damage."""
        found = ""
        with suppress(*READ_ERRORS), self._open() as stream, open_log_text(stream) as text:
            while line := text.readline(_OPENING - len(found)):
                found += line
        return found

    @cached_property
    def head(self) -> list[Record]:
        """The first records, from which a format is recognised."""
        if not _OPENS_JSON.search(self.opening) or self.starts_with(store.MAGIC):
            return []
        with closing(self.records()) as records:
            found = list(islice(records, self._head_length))
        self._has_more_than_head = len(found) == self._head_length
        return [record for record in found if not isinstance(record, SkipReason)]

    def set_head_length(self, length: int) -> None:
        """Say how many records `head` should look at."""
        if self._has_more_than_head:
            self.__dict__.pop("head", None)
        self._head_length = length

    @property
    def first(self) -> Record:
        """The first record, or `{}`. A log that is one JSON document is one record."""
        return self.head[0] if self.head else {}

    @cached_property
    def tables(self) -> dict[str, set[str]]:
        """The columns of each table, if this is an SQLite store."""
        if not self.starts_with(store.MAGIC):
            return {}
        columns = defaultdict(set)
        for row in self.rows(
            "SELECT t.name AS owner, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND t.rootpage > 0"
        ):
            columns[row["owner"]].add(row["name"])
        return dict(columns)

    def rows(self, query: str, *parameters: str) -> Iterator[Record]:
        """The rows that a query of this SQLite store gives."""
        try:
            cursor = self._connection.execute(query, parameters)
            columns = [column[0] for column in cursor.description]
            for row in cursor:
                yield dict(zip(columns, row, strict=True))
        except (sqlite3.Error, MemoryError, *READ_ERRORS) as error:
            message = f"{self.path}: cannot read this SQLite store: {error}"
            raise GrepglassError(ErrorKind.LOG, message) from None

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        keep = self._resources.enter_context
        if self._archive is None:
            return keep(store.open_store(self.path))
        log = self.parent / f"{self.path.name}-wal"
        return keep(
            store.open_copy(keep(self._open()), keep(log._open()) if log.is_file() else None)
        )

    def _open(self) -> IO[bytes]:
        # Opening a named pipe would wait for ever.
        if not self.is_file():
            raise OSError(errno.EINVAL if os.path.exists(self.path) else errno.ENOENT, "not a file")
        if self._archive:
            return self._archive.zip.open(self._archive.members[self.path])
        return self.path.open("rb", buffering=0)

    def starts_with(self, magic: bytes) -> bool:
        try:
            with self._open() as stream:
                return stream.read(len(magic)) == magic
        except READ_ERRORS:
            return False
