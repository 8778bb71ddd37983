"""Lists sessions: those under a home folder, or those in a file, a folder or a ZIP."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.harnesses.log_registry import detect_format, log_formats
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.reading import summarise
from grepglass.search.logs.records import json_fault
from grepglass.search.logs.session import SessionSummary
from grepglass.search.scope.roots import Roots

_NEVER_LOGS = (".git", "node_modules", "__MACOSX")


def find_sessions(
    home: Path | None = None, project: Path | None = None, problems: list[str] | None = None
) -> list[SessionSummary]:
    """Every harness's sessions, newest first, and `project`'s before the rest.

    Variables such as `CODEX_HOME` count only when no `home` is given. A log that cannot be read
    is left out, and the reason is added to `problems`.
    """
    if home is not None and not os.path.isdir(home):
        raise GrepglassError(ErrorKind.MISSING, f"{home}: no such folder")
    place = Home.current() if home is None else Home(home)
    found: dict[tuple[str, str], SessionSummary] = {}
    for log_format in log_formats().values():
        for file in log_format.locate(place):
            for summary in _summaries(file, log_format, problems):
                # A harness that changes its format may leave the old copy of a session behind.
                found.setdefault((summary.harness, summary.id), summary)
    sessions = _newest_first(found.values())
    return sorted(sessions, key=lambda s: not in_project(s, project)) if project else sessions


def sessions_at(path: Path, problems: list[str] | None = None) -> list[SessionSummary]:
    """The sessions in a log, or in a folder or ZIP of logs, newest first; there is at least one.

    In a folder, a log that cannot be read is left out, and the reason is added to `problems`.
    """
    top = LogFile.at(path)
    reasons: list[str] = []
    files = _files_under(top, reasons) if top.is_folder() else [top]
    found = {(s.path, s.id): s for file in files for s in _summaries(file, None, reasons)}
    if not found:
        raise GrepglassError(ErrorKind.LOG, reasons[0]) if reasons else _no_log(path, top)
    if problems is not None:
        problems += reasons
    return _newest_first(found.values())


def project_of(roots: Roots) -> Path:
    """What a session on these roots would name as its folder: an archive, not its copy."""
    return Path(roots.given[0] if roots.is_temporary else roots.cwd)


def in_project(session: SessionSummary, project: Path) -> bool:
    """Whether the session ran in this folder or in one under it."""
    if session.cwd is None:
        return False
    spellings = {os.path.abspath(project), os.path.realpath(project)}
    return any(Path(session.cwd).is_relative_to(folder) for folder in spellings)


def _summaries(
    file: LogFile, log_format: LogFormat | None, problems: list[str] | None
) -> list[SessionSummary]:
    try:
        with closing(file):
            if log_format is None:
                if (log_format := detect_format(file)) is None:
                    return []
                file = log_format.log_for(file)
            summaries = summarise(log_format, file)
            if not summaries and (reason := file.refusal()):
                raise GrepglassError(ErrorKind.UNREADABLE, reason)
            return summaries
    except GrepglassError as error:
        if problems is not None:
            problems.append(error.message)
        return []


def _newest_first(summaries: Iterable[SessionSummary]) -> list[SessionSummary]:
    """Order sessions, and leave out each subagent whose parent is there to hold it."""
    summaries = list(summaries)
    known = {(s.harness, s.id) for s in summaries}
    tops = [s for s in summaries if (s.harness, s.parent or "") not in known] or summaries
    return sorted(tops, key=lambda s: (-(s.started or s.updated or 0), s.id))


def _files_under(top: LogFile, problems: list[str]) -> Iterator[LogFile]:
    """Files at any depth, and inside ZIPs; links to folders and ZIPs in ZIPs are not entered."""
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


def _no_log(path: Path, file: LogFile) -> GrepglassError:
    try:
        os.stat(file.disk_path)
    except OSError as error:
        return path_error(str(path), error)
    if file.is_folder():
        found = "holds no session"
    elif reason := file.refusal():
        return GrepglassError(ErrorKind.UNREADABLE, reason)
    elif file.opening.lstrip().startswith("{") and (fault := json_fault(file.text() or "")):
        found = f"is damaged or cut short: its JSON breaks at {fault}"
    else:
        found = "is no session log" if file.opening.strip() else "is empty"
    harnesses = ", ".join(sorted(log_formats()))
    message = f"{path} {found}. grepglass reads the logs and the JSON, JSONL, ZIP and HTML"
    return GrepglassError(ErrorKind.LOG, f"{message} exports of: {harnesses}")
