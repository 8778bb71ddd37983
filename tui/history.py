"""Earlier queries, kept in the user's data folder."""

import json
import threading
from pathlib import Path
from typing import NamedTuple

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Call
from grepglass.search.settings import data_folder, write_atomically

FORMAT_VERSION = 1
MOST_QUERIES = 300
_LONGEST_QUERY = 20_000

_lock = threading.Lock()


class HistoryEntry(NamedTuple):
    kind: str
    profile: str
    call: Call


def history_file() -> Path:
    return data_folder() / "history.json"


def recent(kind: str) -> list[HistoryEntry]:
    """Return the earlier queries of one kind of tool, newest first."""
    return [query for query in _read() if query.kind == kind]


def add(kind: str, profile: str, call: Call) -> None:
    """Put a query at the top of the history. A file that cannot be read is left as it is."""
    if not call.args or len(json.dumps(call.to_json())) > _LONGEST_QUERY:
        return
    new = HistoryEntry(kind, profile, call)
    with _lock:
        queries = [new, *(query for query in _read() if query != new)][:MOST_QUERIES]
        records = [{"kind": q.kind, "profile": q.profile, **q.call.to_json()} for q in queries]
        try:
            write_atomically(
                history_file(),
                json.dumps({"version": FORMAT_VERSION, "queries": records}),
                private=True,
            )
        except OSError as error:
            raise _history_error(f"the query was not saved: {error.strerror}") from None


def _read() -> list[HistoryEntry]:
    try:
        stored = json.loads(history_file().read_bytes())
        if stored["version"] != FORMAT_VERSION:
            raise _history_error(
                f"version is {stored['version']!r}; this grepglass reads {FORMAT_VERSION}"
            )
        return [
            HistoryEntry(str(q["kind"]), str(q["profile"]), Call(str(q["tool"]), dict(q["args"])))
            for q in stored["queries"]
        ]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise _history_error(error.strerror or str(error)) from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _history_error("it is damaged; delete it to start a new history") from None


def _history_error(message: str) -> GrepglassError:
    return GrepglassError(ErrorKind.SETTINGS, f"{history_file()}: {message}")
