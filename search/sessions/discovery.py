"""Lists sessions: those under a home folder, or those in a file, a folder or a ZIP."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.harnesses.log_registry import detect_format, log_formats
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.reading import summarise_sessions
from grepglass.search.logs.records import json_error_position
from grepglass.search.logs.session import SessionSummary, Stamp, stamp_of
from grepglass.search.scope.file_roles import INSTALLED_FOLDERS
from grepglass.search.scope.roots import Roots

_NEVER_LOGS = (".git", "__MACOSX", *INSTALLED_FOLDERS)
_LONGEST_WAIT_FOR_A_SUBAGENT = 6 * 3600


class _Listed(NamedTuple):
    """What one file held, and its state from just before it was read."""

    stamps: list[Stamp]
    family: str
    sessions: list[SessionSummary]
    problems: list[str]


class SessionFinder:
    """Lists the sessions under a home folder, and reads again only the logs that have changed.

    Variables such as `CODEX_HOME` count only when no `home` is given.
    """

    def __init__(self, home: Path | None = None, project: Path | None = None) -> None:
        self._home = home
        self._project = project
        self._known: dict[tuple[str, str], _Listed] = {}
        self._sessions: list[SessionSummary] = []

    def find(self, problems: list[str] | None = None) -> list[SessionSummary]:
        """List every harness's sessions, newest first, with those of the project before the rest.

        If no log has changed, this gives the same list as before. A log that cannot be read is
        left out, and the reason is added to `problems`.
        """
        if self._home is not None and not os.path.isdir(self._home):
            raise GrepglassError(ErrorKind.MISSING, f"{self._home}: no such folder")
        place = Home.current() if self._home is None else Home(self._home)
        listed = {
            (log_format.name, str(file.path)): self._list(log_format, file)
            for log_format in log_formats().values()
            for file in log_format.locate(place)
        }
        if listed != self._known:
            self._known, self._sessions = listed, self._in_order(listed.values())
        if problems is not None:
            # Two formats may look in the same file.
            problems += dict.fromkeys(p for each in listed.values() for p in each.problems)
        return self._sessions

    def _list(self, log_format: LogFormat, file: LogFile) -> _Listed:
        stamps = [stamp_of(path) for path in file.changing_paths()]
        others: list[LogFile] = []
        if stamps[0] and time.time() - stamps[0][1] / 1e9 < _LONGEST_WAIT_FOR_A_SUBAGENT:
            others += log_format.unlisted_logs(file)
        stamps += (stamp_of(other.path) for other in others)
        known = self._known.get((log_format.name, str(file.path)))
        if known and known.stamps == stamps:
            return known
        problems: list[str] = []
        sessions = _summaries(file, log_format, problems)
        if others:
            written = max(other.modified or 0 for other in others)
            sessions = [_updated_by(each, written) for each in sessions]
        return _Listed(stamps, log_format.supersedes or log_format.name, sessions, problems)

    def _in_order(self, logs: Iterable[_Listed]) -> list[SessionSummary]:
        found: dict[tuple[str, str, Path | None], SessionSummary] = {}
        for log in logs:
            for summary in log.sessions:
                # A harness that changes its format may leave the old copy of a session behind.
                part = summary.path if summary.is_continuation else None
                found.setdefault((log.family, summary.id, part), summary)
        sessions = _newest_first(found.values())
        if project := self._project:
            by_folder = {session.cwd: session for session in sessions}
            own = {folder for folder, each in by_folder.items() if in_project(each, project)}
            sessions.sort(key=lambda session: session.cwd not in own)
        return sessions


def find_sessions(
    home: Path | None = None, project: Path | None = None, problems: list[str] | None = None
) -> list[SessionSummary]:
    """List the sessions once, as a `SessionFinder` does."""
    return SessionFinder(home, project).find(problems)


def sessions_at(path: Path, problems: list[str] | None = None) -> list[SessionSummary]:
    """List the sessions in a log, or in a folder or ZIP of logs, newest first.

    Finding none is an error. In a folder, a log that cannot be read is left out, and the reason
    is added to `problems`.
    """
    top = LogFile.at(path)
    reasons: list[str] = []
    files = _files_under(top, reasons) if top.is_folder() else [top]
    found = {(s.path, s.id): s for file in files for s in _summaries(file, None, reasons)}
    if not found:
        raise GrepglassError(ErrorKind.LOG, reasons[0]) if reasons else _no_log_error(path, top)
    if problems is not None:
        problems += reasons
    return _newest_first(_without_secondhand_copies(found.values()))


def project_of(roots: Roots) -> Path:
    """Give the folder that a session on these roots would log. For an archive, it is its path."""
    return Path(roots.given[0] if roots.is_temporary else roots.cwd)


def in_project(session: SessionSummary, project: Path) -> bool:
    """Whether the session ran in this folder or in one under it."""
    if session.cwd is None:
        return False
    spellings = {os.path.abspath(project), os.path.realpath(project)}
    return any(Path(session.cwd).is_relative_to(folder) for folder in spellings)


def _summaries(
    file: LogFile, log_format: LogFormat | None, problems: list[str]
) -> list[SessionSummary]:
    try:
        with closing(file):
            if log_format is None:
                if (log_format := detect_format(file)) is None:
                    return []
                file = log_format.log_for(file)
            summaries = summarise_sessions(log_format, file)
            if not summaries and (reason := file.read_error()):
                raise GrepglassError(ErrorKind.UNREADABLE, reason)
            return summaries
    except GrepglassError as error:
        problems.append(error.message)
        return []


def _newest_first(summaries: Iterable[SessionSummary]) -> list[SessionSummary]:
    """Order sessions, and leave out each subagent whose parent is there to hold it."""
    summaries = _with_continuations_joined(summaries)
    known = {(s.log_format, s.id) for s in summaries}
    tops = [s for s in summaries if (s.log_format, s.parent or "") not in known] or summaries
    by_time = sorted((s for s in summaries if s.parent), key=lambda s: s.updated or 0)
    written = {(s.log_format, s.parent): s.updated for s in by_time}
    tops = [_updated_by(s, written.get((s.log_format, s.id))) for s in tops]
    return sorted(tops, key=lambda s: (-(s.started or s.updated or 0), s.id))


def _updated_by(session: SessionSummary, written: float | None) -> SessionSummary:
    """Count a later write to another of a session's files as the session's own."""
    return replace(session, updated=written) if (written or 0) > (session.updated or 0) else session


def _without_secondhand_copies(summaries: Collection[SessionSummary]) -> list[SessionSummary]:
    """An evaluation's folder may hold one run as a log, a stream and a conversion. Keep the log."""
    own = {(s.harness, s.id) for s in summaries if not s.is_secondhand}
    return [s for s in summaries if not (s.is_secondhand and (s.harness, s.id) in own)]


def _with_continuations_joined(summaries: Iterable[SessionSummary]) -> list[SessionSummary]:
    """List a session that is spread over several files once, by its first file."""
    joined: list[SessionSummary] = []
    places: dict[tuple[str, str], int] = {}
    for summary in sorted(summaries, key=lambda each: (each.is_continuation, each.started or 0)):
        place = places.setdefault((summary.harness, summary.id), len(joined))
        if summary.is_continuation and place < len(joined):
            joined[place] = _updated_by(joined[place], summary.updated)
        else:
            joined.append(summary)
    return joined


def _files_under(top: LogFile, problems: list[str]) -> Iterator[LogFile]:
    """Yield the files at any depth and in ZIPs. Linked folders and nested ZIPs are not entered."""
    folders = [top]
    for folder in folders:
        for entry in folder.children():
            if entry.is_folder():
                if not entry.is_link() and entry.path.name not in _NEVER_LOGS:
                    folders.append(entry)
            elif entry.path.suffix.lower() == ".zip" and entry.path == entry.disk_path:
                try:
                    folders.append(LogFile.at(entry.path))
                except GrepglassError as error:
                    problems.append(error.message)
            else:
                yield entry


def _no_log_error(path: Path, file: LogFile) -> GrepglassError:
    try:
        os.stat(file.disk_path)
    except OSError as error:
        return path_error(str(path), error)
    if file.is_folder():
        found = "holds no session"
    elif reason := file.read_error():
        return GrepglassError(ErrorKind.UNREADABLE, reason)
    elif position := _where_json_breaks(file):
        found = f"is damaged or cut short: its JSON breaks at {position}"
    else:
        found = "is no session log" if file.opening.strip() else "is empty"
    harnesses = ", ".join(sorted(log_formats()))
    message = f"{path} {found}. grepglass reads the logs and the JSON, JSONL, ZIP and HTML"
    return GrepglassError(ErrorKind.LOG, f"{message} exports of: {harnesses}")


def _where_json_breaks(file: LogFile) -> str | None:
    opens_as_json = file.opening.lstrip().startswith("{")
    return json_error_position(file.text() or "") if opens_as_json else None
