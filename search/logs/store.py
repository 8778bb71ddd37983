"""Reads an agent's SQLite store, live or closed, and creates or changes no file beside it."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO

from grepglass.search.temporary import TemporaryFolder

MAGIC = b"SQLite format 3\x00"


def write_ahead_log(path: Path) -> Path:
    """The path of the file in which SQLite keeps a store's latest changes."""
    return Path(f"{os.path.realpath(path)}-wal")


@contextmanager
def open_store(path: Path) -> Iterator[sqlite3.Connection]:
    """Connect to a store without touching it, whether or not its harness has it open.

    Read-only mode is not enough: it creates `-wal` and `-shm` files and writes to the second.
    """
    path = Path(os.path.realpath(path))
    log = write_ahead_log(path)
    with ExitStack() as stack:
        if not log.is_file() or not log.stat().st_size:
            yield stack.enter_context(_connect(path, "immutable=1"))
        elif Path(f"{path}-shm").is_file():
            yield stack.enter_context(_connect(path, "readonly_shm=1"))
        else:
            streams = stack.enter_context(path.open("rb")), stack.enter_context(log.open("rb"))
            yield stack.enter_context(open_copy(*streams))


@contextmanager
def open_copy(store: IO[bytes], log: IO[bytes] | None) -> Iterator[sqlite3.Connection]:
    """Connect to a private copy of a store and its write-ahead log."""
    with TemporaryFolder() as folder:
        for name, stream in (("store", store), ("store-wal", log)):
            if stream is not None:
                with Path(folder.path, name).open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
        with _connect(Path(folder.path, "store"), "cache=private") as connection:
            yield connection


def _allow_indexes_on_functions(connection: sqlite3.Connection) -> None:
    """Open a store whose indexes call functions, which SQLite refuses in an untrusted schema.

    Any other error is left for the first query to report.
    """
    try:
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except sqlite3.DatabaseError as error:
        if "unsafe use of" in str(error):
            connection.execute("PRAGMA writable_schema = ON")  # The file is still read-only.


@contextmanager
def _connect(path: Path, option: str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&{option}", uri=True)) as connection:
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        connection.execute("PRAGMA trusted_schema = OFF")
        _allow_indexes_on_functions(connection)
        # With one transaction, every query sees the same moment of a live store.
        connection.execute("BEGIN")
        yield connection
