"""Finds Codex's rollout files: all of them, those of one thread, and those of its subagents."""

import glob
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, mapping, string, timestamp
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.session import SkipReason

_ROLLOUT = "rollout-*.json*"
_ROLLOUT_FOLDERS = ("sessions/*/*/*", "sessions", "archived_sessions")
_DAYS_OF_SUBAGENTS = 60


def rollouts_under(codex_home: LogFile, name: str = _ROLLOUT) -> list[LogFile]:
    """Find the rollouts in Codex's home folder whose names match a pattern."""
    return [file for folder in _ROLLOUT_FOLDERS for file in codex_home.glob(f"{folder}/{name}")]


def rollouts_of_thread(file: LogFile) -> list[LogFile]:
    """Find the thread's rollouts, oldest first. Each revert starts one, with a `history_base`."""
    thread = string(_header(file), "id")
    if not thread or "/" in thread:
        return [file]
    candidates = rollouts_mentioning(file.parent, thread)
    above_dates = file.parent.parent.parent.parent
    for folder in (file.parent, above_dates):
        if folder.path.name in _ROLLOUT_FOLDERS:
            candidates += rollouts_under(folder.parent, f"rollout-*{glob.escape(thread)}*.json*")
    # A copy of a rollout, such as a compressed one, starts at the same place in the thread.
    by_start: dict[tuple[float, str], LogFile] = {}
    for rollout in (file, *candidates):
        header = _header(rollout)
        if header.get("id") == thread:
            base = header.get("history_base")
            start = (timestamp(header, "timestamp") or 0, str(base)) if base else (-1, "")
            by_start.setdefault(start, rollout)
    return [by_start[start] for start in sorted(by_start)]


def rollouts_mentioning(folder: LogFile, word: str) -> list[LogFile]:
    """Find a folder's rollouts whose header holds a word, such as a thread's id."""
    openings = _openings(folder.path, tuple(folder.names(_ROLLOUT)))
    # A rollout that had only just been created may have its header by now.
    names = (name for name, opening in openings.items() if word in opening or not opening)
    return [folder / name for name in names]


@lru_cache(maxsize=8)
def _openings(path: Path, names: tuple[str, ...]) -> dict[str, str]:
    """Every session looks at all its neighbours, so their openings are read only once."""
    folder = LogFile.at(path) if names else LogFile(path)
    return {name: (folder / name).opening for name in names}


def _header(rollout: LogFile) -> Record:
    with closing(rollout.records()) as records:
        first = next(records, {})
    return {} if isinstance(first, SkipReason) else mapping(first, "payload")


def folders_in_use(file: LogFile, builder: SessionBuilder) -> Iterator[LogFile]:
    """Yield the rollout's folder, and those of the later days on which the thread was active."""
    yield file.parent
    try:
        filed = date(*map(int, file.path.parts[-4:-1]))
    except (ValueError, TypeError, OverflowError):
        return
    last = next((event.time for event in reversed(builder.events) if event.time), None)
    if last is None:
        return
    # One more day covers any time zone.
    days = (date.fromtimestamp(last) - filed).days + 1
    for later in range(1, min(days, _DAYS_OF_SUBAGENTS) + 1):
        yield file.parent.parent.parent.parent / f"{filed + timedelta(later):%Y/%m/%d}"
