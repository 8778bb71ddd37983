"""Keeps a list of sessions up to date: it looks for new logs, and audits them one at a time."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from textual.dom import DOMNode

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.logs import SessionSummary
from grepglass.search.sessions import SessionDigest, SessionFinder, in_project
from grepglass.tui.jobs import Job
from grepglass.tui.panes.sessions.source import SessionSource

POLL_SECONDS = 1.0
_PAUSE_BEFORE_AUDITS = 0.3
"""Someone who is passing through the pane should not start the work."""
_SECONDS_BETWEEN_AUDITS = 30
"""A running session is not audited for the list more often than this."""

SessionKey = tuple[Path, str]
"""A session's log and its id, which stay the same while it grows."""


@dataclass(frozen=True, slots=True)
class ListedSession:
    summary: SessionSummary
    is_in_project: bool
    is_running: bool
    digest: SessionDigest | None = None
    """The last audit's, which holds until the next is ready."""
    error: str = ""
    """Why the session could not be audited."""
    is_audited: bool = False
    """Whether the digest or the error is of the log as it is now."""

    @property
    def key(self) -> SessionKey:
        return self.summary.path, self.summary.id


class SessionFeed:
    """Its owner calls `poll` on a timer. `on_change` runs whenever there is something to draw."""

    def __init__(
        self, owner: DOMNode, project: Path, source: SessionSource, on_change: Callable[[], object]
    ) -> None:
        self.sessions: Mapping[SessionKey, ListedSession] = {}
        self.has_looked = False
        self.problems: Sequence[str] = ()
        """Why some logs are left out."""
        self.error: GrepglassError | None = None
        """Why nothing could be listed."""
        self.named = source.named if source.excludes_others else ()
        """If there are any, these are listed in place of those under the home folder."""
        self.digester = source.digester
        self._project, self._source, self._on_change = project, source, on_change
        self._finder = SessionFinder(source.home, project)
        self._audited_at: dict[SessionKey, float] = {}
        self._looking, self._auditing = Job(owner), Job(owner)

    def poll(self) -> None:
        if not self._looking.running:
            self._looking.run(partial(self._look, self.sessions), self._take, self._fail)

    def audit_next(self, delay: float = _PAUSE_BEFORE_AUDITS) -> None:
        """Audit the sessions that are due, from the top of the list, until `stop_auditing`."""
        if not self._auditing.running and (due := next(filter(self._is_due, self.listed), None)):
            self._auditing.run(partial(self._audit, due), self._take_audited, delay=delay)

    def stop_auditing(self) -> None:
        self._auditing.cancel()

    @property
    def listed(self) -> list[ListedSession]:
        return list(self.sessions.values())

    def _look(
        self, known: Mapping[SessionKey, ListedSession], cancel: CancelToken
    ) -> tuple[list[ListedSession], list[str]]:
        problems: list[str] = []
        found = []
        # A root stands for the folder of every session that was named with it.
        are_all_own = bool(self.named and self._source.root)
        summaries = self.named or self._finder.find(problems)
        listed = {(summary.path, summary.id) for summary in summaries}
        extra = [s for s in self._source.named if not self.named and (s.path, s.id) not in listed]
        for summary in (*extra, *summaries):
            cancel.check()
            session = known.get((summary.path, summary.id))
            if not session or session.summary != summary:
                session = self._from_cache(summary, are_all_own)
            if session.is_running != summary.is_running:
                session = replace(session, is_running=summary.is_running)
            found.append(session)
        return found, problems

    def _from_cache(self, summary: SessionSummary, is_own: bool) -> ListedSession:
        current = self.digester.cached(summary)
        return ListedSession(
            summary,
            is_own or in_project(summary, self._project),
            summary.is_running,
            current or self.digester.cached(summary, stale=True),
            is_audited=current is not None,
        )

    def _take(self, looked: tuple[list[ListedSession], list[str]]) -> None:
        found, problems = looked
        sessions = {}
        for session in found:
            # An audit may have ended while the logs were being looked at.
            if (newer := self.sessions.get(session.key)) and newer.summary == session.summary:
                session = replace(newer, is_running=session.is_running)
            sessions[session.key] = session
        if (sessions, problems) != (self.sessions, self.problems) or not self.has_looked:
            self.sessions, self.problems, self.has_looked = sessions, problems, True
            self._on_change()

    def _fail(self, error: GrepglassError) -> None:
        self.error, self.has_looked = error, True
        self._on_change()

    def _is_due(self, session: ListedSession) -> bool:
        last = self._audited_at.get(session.key)
        is_too_soon = last is not None and time.monotonic() - last < _SECONDS_BETWEEN_AUDITS
        return not (session.is_audited or is_too_soon)

    def _audit(self, session: ListedSession, cancel: CancelToken) -> ListedSession:
        try:
            return replace(session, digest=self.digester.digest(session.summary, cancel))
        except GrepglassError as error:
            return replace(session, error=error.message)

    def _take_audited(self, audited: ListedSession) -> None:
        self._audited_at[audited.key] = time.monotonic()
        if now := self.sessions.get(audited.key):
            is_current = now.summary == audited.summary
            now = replace(now, digest=audited.digest, error=audited.error, is_audited=is_current)
            self.sessions = {**self.sessions, now.key: now}
            self._on_change()
        self._auditing.cancel()
        self.audit_next(delay=0)
