"""Audits a session: from its log at once, and then from replay, call by call."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.logs.reading import collector_paused
from grepglass.search.logs.session import LoggedCall, Session, SessionSummary
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.tracker import ChangeTracker
from grepglass.search.sessions.context.costs import ContextUse
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.stays import AuditedEvent, windows_of
from grepglass.search.sessions.findings.investigator import Investigator
from grepglass.search.sessions.loading import load_summary, reload_session, resolve_sessions
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.replay.replayer import Replayer, ReplaySummary
from grepglass.search.sessions.shown import ReplyReader
from grepglass.search.sessions.trees.checkout import NO_REPLAY, Checkout, open_checkout
from grepglass.search.sessions.trees.files import SessionTree
from grepglass.search.sessions.variants import variants_of

_REPLAY_PER_SNAPSHOT = 4
"""Snapshots are spaced so that replay gets this many times the time spent on making them."""


@contextmanager
def open_audit(
    log: "str | PathLike[str] | SessionSummary",
    *,
    root: "str | PathLike[str] | None" = None,
    at: str | None = None,
    today: bool = False,
    profile: str | None = None,
    replay: bool = True,
    wait: bool = True,
    count_dependencies: bool = True,
    review: bool = True,
    home: Path | None = None,
    cancel: CancelToken | None = None,
) -> Iterator[Audit]:
    """Audit a session, named by its log's path, its id or `last`. Raises `GrepglassError`.

    `root` is the local checkout of the session's folder, and `at` the commit that it started from.
    `today` replays on today's files, and `replay=False` goes by the log alone. With `wait=False`,
    the audit holds only what the log says, and its `follow` does the rest.
    `count_dependencies=False` is quicker beside a folder such as node_modules: what it hid is then
    counted only for searches that were empty or cut. `review=False` is quicker too, and leaves
    `changes` and `to_check` empty. Neither alters the findings.
    """
    summary = log if isinstance(log, SessionSummary) else _one_session(os.fspath(log), home)
    root = None if root is None else os.fspath(root)
    session = summary if isinstance(summary, Session) else load_summary(summary, profile, root)
    checkout = open_checkout(session, root, at, cancel, today=today) if replay else NO_REPLAY
    with checkout:
        auditor = Auditor(session, checkout, count_dependencies=count_dependencies, review=review)
        yield auditor.finished(cancel) if wait else auditor.audit


class Auditor:
    """Keeps what replay has learned, and makes each newer `Audit`."""

    def __init__(
        self,
        session: Session,
        checkout: Checkout = NO_REPLAY,
        *,
        count_dependencies: bool = True,
        review: bool = True,
    ) -> None:
        self._counts_dependencies = count_dependencies
        self._checkout, self._following = checkout, threading.Lock()
        self._moving_files = threading.Lock()
        self._windows = windows_of(())
        self._seen: SeenIndex | None = None
        self._tree: SessionTree | None = None
        self._tree_is_current = False
        self._reader, self._calls = ReplyReader((), LogFolder("")), list[AuditedCall]()
        self._replays: dict[int, ReplaySummary] = {}
        self._replayed: set[AuditedCall] = set()
        self._investigator, self._is_concluded = Investigator(ChangeTracker(reviews=review)), False
        self.audit = self.update(session)

    def follow(self, cancel: CancelToken) -> Iterator[Audit]:
        """Take in what the log has gained, and then `replay`. Threads take turns at it."""
        with self._following:
            if (session := reload_session(self._session)) is not self._session:
                yield self.update(session)
            yield from self.replay(cancel)

    @collector_paused()
    def update(self, session: Session) -> Audit:
        """Take the session again after it has grown. Unchanged calls keep their replays."""
        self._tree_is_current = False
        return self._take(session)

    def _take(self, session: Session) -> Audit:
        engine = self._checkout.engine
        path = session.cwd or (engine.roots.cwd if engine else ".")
        folder = LogFolder(path, self._tree.folder.others if self._tree else ())
        if (reader := ReplyReader(variants_of(session), folder)) != self._reader:
            self._reader, self._calls = reader, []
        self._session, known = session, self._calls
        events: list[AuditedEvent] = []
        calls: list[AuditedCall] = []
        for event in session.timeline:
            if not isinstance(event, LoggedCall):
                events.append(event)
                continue
            place = len(calls)
            if place < len(known) and known[place].logged is event:
                calls.append(known[place])
            else:
                calls.append(AuditedCall(place + 1, event, self._reader))
                self._replays.pop(place + 1, None)
            events.append(calls[-1])
        self._replays = {n: replay for n, replay in self._replays.items() if n <= len(calls)}
        self._events, self._calls, self._is_concluded = events, calls, False
        self._investigator.take(events)
        self._windows = windows_of(events, self._windows)
        self._context = ContextUse(self._windows, reader.variants[0].profile.bytes_per_token)
        return self._snapshot()

    def replay(self, cancel: CancelToken | None = None) -> Iterator[Audit]:
        """Replay the calls that are still due, giving snapshots; the last is complete.

        Raises `Cancelled`. What was done until then is kept.
        """
        due = 0.0
        for _ in self._replay_each(cancel or CancelToken()):
            if (started := time.monotonic()) >= due:
                audit = self._snapshot()
                due = time.monotonic() + (time.monotonic() - started) * _REPLAY_PER_SNAPSHOT
                yield audit
        yield self._snapshot() if self._tree else self.audit

    def finished(self, cancel: CancelToken | None = None) -> Audit:
        """The last of `replay`'s snapshots, without the cost of making the others."""
        for _ in self._replay_each(cancel or CancelToken()):
            pass
        return self._snapshot() if self._tree else self.audit

    def with_tree(self, cancel: CancelToken) -> Audit:
        """The first of `replay`'s snapshots, which has the files and no new replay."""
        return next(self.replay(cancel))

    def _replay_each(self, cancel: CancelToken) -> Iterator[None]:
        """Pauses once the files are worked out, and after each call that it replays."""
        if not (replayer := self._replayer(cancel)):
            return
        if replayer.tree.folder != self._reader.folder:
            self._take(self._session)  # Paths in other checkouts are now named as in this one.
        yield
        for call in self._due(replayer):
            cancel.check()
            with self._moving_files:
                self._examine(call, replayer, cancel)
            yield
        if not self._is_concluded:
            with self._moving_files:
                self._investigator.conclude(replayer, self._replays, self._snapshot().seen, cancel)
            self._is_concluded = True

    def _replayer(self, cancel: CancelToken) -> Replayer | None:
        """Its files do not last, as they move from call to call."""
        if not self._tree_is_current:
            self._tree = self._checkout.tree_for(self._session, self._calls, cancel)
            self._tree_is_current = True
        tree, variants = self._tree, self._reader.variants
        if not tree:
            return None
        counts = self._counts_dependencies
        return Replayer(self._session, variants, tree, is_lasting=False, counts_dependencies=counts)

    def _due(self, replayer: Replayer) -> list[AuditedCall]:
        """The searches and reads that are new, or retried, or whose files we now know better."""
        return [
            call
            for call in self._calls
            if call.kind
            and (
                call not in self._replayed
                or self._investigator.wants_replay(call)
                or replayer.is_outdated(call, self._replays[call.number])
            )
        ]

    def _examine(self, call: AuditedCall, replayer: Replayer, cancel: CancelToken) -> None:
        """Replays one call, and experiments on its files before the next replay moves them."""
        try:
            if not (summary := replayer.summary_from_text(call)):
                run = replayer.run(call, cancel)
                summary = replayer.summary_of(call, run)
                self._investigator.examine(call, run, cancel)
        except GrepglassError as error:
            summary = replayer.summary_of_refusal(call, error)
            self._investigator.examine(call, None, cancel)
        self._replays[call.number] = summary
        self._replayed.add(call)

    def _snapshot(self) -> Audit:
        replays, folder = dict(self._replays), self._reader.folder
        root = engine.roots.cwd if (engine := self._checkout.engine) else None
        self._seen = SeenIndex(folder, root, self._windows, self._tree, replays, self._seen)
        variants = self._reader.variants
        self.audit = Audit(
            self._session,
            variants[0],
            folder,
            self._checkout,
            Replayer(self._session, variants, self._tree, True) if self._tree else None,
            self._events,
            self._calls,
            replays,
            self._investigator.findings(replays, self._seen, self._context),
            self._investigator.changes,
            self._windows,
            self._seen,
            self._context,
            self,
            self._moving_files,
        )
        return self.audit


def _one_session(name: str, home: Path | None) -> SessionSummary:
    first, *others = resolve_sessions(name, home)
    if others:
        message = f"{name} holds {len(others) + 1} sessions; name one, as in {name}#{first.id}"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    return first
