"""Loads one session, named by its id, the start of its id, `last` or a path."""

import os
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.log_registry import log_formats
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import LogFormat
from grepglass.search.logs.reading import SessionReader
from grepglass.search.logs.session import Session, SessionSummary
from grepglass.search.sessions.discovery import find_sessions, in_project, sessions_at
from grepglass.search.sessions.folder_inference import with_inferred_folder
from grepglass.search.sessions.unknown_tools import unknown_tools_sentence
from grepglass.search.words import one_line

LAST = "last"
_PICK = "#"
_EXAMPLES = 5
# Logs that were copied together have almost the same file time, which then says nothing.
_COPY_SECONDS = 5.0


def resolve_sessions(
    name: str,
    home: Path | None = None,
    project: Path | None = None,
    problems: list[str] | None = None,
) -> list[SessionSummary]:
    """Find the sessions that `name` stands for. There is one, unless its path holds several.

    `PATH#ID` and `PATH#last` pick one of those. A folder's unreadable logs go in `problems`.
    """
    if not name.strip() or "\0" in name:
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, f"name a session: an id, a path or {LAST}")
    if name == LAST:
        return [_latest(project_sessions(project or Path.cwd(), home))]
    path = Path(os.path.expanduser(name))
    holder, _, pick = str(path).rpartition(_PICK)
    if not os.path.lexists(path) and holder and os.path.exists(holder):
        held = sessions_at(Path(holder))
        return [_latest(held) if pick == LAST else _by_id(pick, held, f"in {holder}")]
    if os.path.lexists(path) or os.sep in name:
        return sessions_at(path, problems)
    return [_by_id(name, find_sessions(home), f"under {home or '~'}, and no file has that name")]


def load_summary(
    summary: SessionSummary, profile: str | None = None, root: str | None = None
) -> Session:
    """Read a listed session in full.

    `profile` names a built-in or TOML profile to replay it under, in place of its harness's own.
    `root` is the local tree, which helps to find the session's folder if the log names none.
    """
    reader = SessionReader(_format_of(summary), summary.id)
    return _load(reader, profile, root, summary)


def reload_session(session: Session) -> Session:
    """Give a session as its log is now, or the same one if the log has not changed.

    Of a log that has only grown, only the new bytes are read. The session that is passed stays as
    it was, and the new one shares those of its events that have not changed.
    """
    return session.read_on(session) if session.read_on and session.has_changed() else session


def _format_of(summary: SessionSummary) -> LogFormat:
    return log_formats()[summary.log_format or summary.harness]


def _load(
    reader: SessionReader, profile: str | None, root: str | None, earlier: SessionSummary
) -> Session:
    with closing(LogFile.at(earlier.path)) as file:
        if reason := file.read_error():
            raise GrepglassError(ErrorKind.UNREADABLE, reason)
        session = reader.read(file, earlier.timeline if isinstance(earlier, Session) else ())
    session = replace(session, read_on=partial(_load, reader, profile, root))
    if session.cwd is None:
        session = with_inferred_folder(session, root)
    if not (profile or _format_of(session).is_generic):
        return session
    session = replace(session, chosen_profile=profile)
    notes = filter(None, [unknown_tools_sentence(session)])
    return replace(session, assumptions=(*session.assumptions, *notes))


def project_sessions(
    project: Path, home: Path | None, problems: list[str] | None = None
) -> list[SessionSummary]:
    """Find the sessions of `project`, or else of the repository that it lies in."""
    sessions = find_sessions(home, problems=problems)
    folders = (project.absolute(), *project.absolute().parents)
    repository = next((f for f in folders if os.path.exists(f / ".git")), project)
    for folder in (project, repository):
        if own := [session for session in sessions if in_project(session, folder)]:
            return own
    hint = f", and there is none under {home or '~'}. Give a log's path, or try `grepglass demo`"
    if sessions:
        hint = f"; the newest from other folders are:\n{_listing(sessions)}"
    raise GrepglassError(ErrorKind.LOG, f"no agent session ran in {project}{hint}")


def _latest(newest_first: list[SessionSummary]) -> SessionSummary:
    """Pick the session that was written to last, which may be an old one that was resumed."""
    written = max(session.updated or 0 for session in newest_first)
    return next(s for s in newest_first if (s.updated or 0) >= written - _COPY_SECONDS)


def _by_id(name: str, sessions: list[SessionSummary], where: str) -> SessionSummary:
    matches = [s for s in sessions if s.id == name] or [
        s for s in sessions if s.id.startswith(name)
    ]
    if not matches:
        raise GrepglassError(ErrorKind.MISSING, f"no session has the id {name} {where}")
    if len(matches) > 1:
        message = f"{len(matches)} sessions have an id that starts with {name}:"
        raise GrepglassError(ErrorKind.LOG, f"{message}\n{_listing(matches)}")
    return matches[0]


def _listing(sessions: list[SessionSummary]) -> str:
    rows = (f"  {s.id}  {s.harness}  {s.title}".rstrip() for s in sessions[:_EXAMPLES])
    return "\n".join(map(one_line, rows))
