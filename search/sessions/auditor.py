"""Audits a session: from its log at once, and then from replay, call by call."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.logs.reading import collector_paused
from grepglass.search.logs.session import LoggedCall, Message, Session
from grepglass.search.model import Call, Reply
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.coverage import Coverage
from grepglass.search.sessions.findings.experiments import Experiments, run_experiments
from grepglass.search.sessions.findings.inquiry import Inquirer, Inquiry
from grepglass.search.sessions.findings.patch_coverage import PatchCoverage, patch_coverage
from grepglass.search.sessions.findings.patch_lines import ChangedFile
from grepglass.search.sessions.findings.rules import findings_in
from grepglass.search.sessions.findings.timeline import Conclusion, Timeline
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.replay.reconcile import logged_reply
from grepglass.search.sessions.replay.replayer import Replayer, ReplaySummary
from grepglass.search.sessions.shown import ReplyReader
from grepglass.search.sessions.trees.checkout import NO_REPLAY, Checkout
from grepglass.search.sessions.trees.files import SessionTree
from grepglass.search.sessions.variants import Variant, variants_of

_REPLAY_PER_SNAPSHOT = 4
"""Snapshots are spaced so that replay gets this many times the time spent on making them."""


@dataclass(frozen=True, slots=True)
class OpenedCall:
    """A logged call, ready for the normal panes."""

    engine: Engine | None
    """On the files as they were, under the call's profile; None with no tree. Do not close it."""
    variant: Variant
    call: Call
    reply: Reply
    """Its text and rows are the log's. Its groups are replay's, and None if there was none."""
    caption: str


class Auditor:
    """Keeps what replay has learned. One thread at a time may call `update` and `replay`."""

    def __init__(self, session: Session, checkout: Checkout = NO_REPLAY) -> None:
        self._checkout = checkout
        self._tree: SessionTree | None = None
        self._tree_is_current, self._tree_lock = False, threading.Lock()
        self._reader, self._timeline = ReplyReader((), LogFolder("")), Timeline((), ())
        self._replays: dict[int, ReplaySummary] = {}
        self._experiments: dict[int, Experiments] = {}
        self._tested: dict[AuditedCall, tuple[Conclusion, ...]] = {}
        """The agent's conclusions that were tested when each call was replayed."""
        self.audit = self.update(session)

    @collector_paused()
    def update(self, session: Session) -> Audit:
        """Take the session again after it has grown. Unchanged calls keep their replays."""
        self._tree_is_current = False
        for call in list(self._tested):
            # The new calls may show what the files were, where that was not known.
            replay = self._replays.get(call.number)
            if replay and replay.commit and not replay.verified:
                del self._tested[call]
        return self._take(session)

    def _take(self, session: Session) -> Audit:
        engine = self._checkout.engine
        path = session.cwd or (engine.roots.cwd if engine else ".")
        folder = LogFolder(path, self._tree.folder.others if self._tree else ())
        if (reader := ReplyReader(variants_of(session), folder)) != self._reader:
            self._reader, self._timeline = reader, Timeline((), ())
        self._session, known = session, self._timeline.calls
        timeline: list[Message | AuditedCall] = []
        calls: list[AuditedCall] = []
        for event in session.timeline:
            if isinstance(event, Message):
                timeline.append(event)
            if not isinstance(event, LoggedCall):
                continue
            place = len(calls)
            if place < len(known) and known[place].logged == event:
                calls.append(known[place])
            else:
                calls.append(AuditedCall(place + 1, event, self._reader))
                self._replays.pop(place + 1, None)
                self._experiments.pop(place + 1, None)
            timeline.append(calls[-1])
        self._replays = {n: replay for n, replay in self._replays.items() if n <= len(calls)}
        self._timeline = Timeline(timeline, calls)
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

    def open(self, call: AuditedCall, cancel: CancelToken | None = None) -> OpenedCall:
        """Replays the call afresh, so it belongs in a worker."""
        cancel, variant = cancel or CancelToken(), call.variant
        native, engine = call.call or Call(call.logged.tool), None
        caption, reason = f"Call {call.number}, as logged", self._checkout.description
        if replayer := self._replayer(cancel):
            try:
                files = replayer.files_at(call, cancel)
                engine = replayer.engine_for(variant, files)
                native = replayer.local_call(call, files)
                run = replayer.run(call, cancel)
            except GrepglassError as error:
                reason = error.message
            else:
                caption += f". {run.difference.sentence}" if run.difference else "; replay agrees."
                engine, reply = replayer.engine_for(run.variant, run.files), run.joined.reply
                return OpenedCall(engine, run.variant, reply.call, reply, caption)
        caption += f"; what it hid is unknown: {reason}."
        return OpenedCall(engine, variant, native, logged_reply(call, native), caption)

    def inquire(
        self, target: str, cancel: CancelToken | None = None, as_at: AuditedCall | None = None
    ) -> Inquiry:
        """Whether the agent ever saw `path[:line]` or some text, and if not, what came closest.

        A line counts in the file as it was at the call `as_at`. Without one, it counts in the
        commit that the user named, or else in today's file.
        """
        cancel, today = cancel or CancelToken(), self._checkout.engine
        if (rebuilder := self._checkout.rebuilder) and rebuilder.start:
            as_at = as_at or next(iter(self.audit.calls), None)
        inquirer = Inquirer(
            self._reader.folder, self.audit.coverage, self._replayer(cancel), today, cancel
        )
        return inquirer.about(target, as_at)

    def patch_coverage(
        self,
        patch: Sequence[ChangedFile],
        cancel: CancelToken | None = None,
        *,
        explain: bool = True,
    ) -> PatchCoverage:
        """Which lines of a fix the agent saw. `explain` also finds the call closest to the rest."""
        cancel = cancel or CancelToken()
        return patch_coverage(
            patch, self.audit.coverage, self._replayer(cancel), cancel, explain=explain
        )

    def engine_at(self, call: AuditedCall, cancel: CancelToken | None = None) -> Engine | None:
        """An engine on the files just before any call, which lasts as long as the checkout.

        It may have to write those files, so it belongs in a worker. It is None with no tree.
        """
        cancel = cancel or CancelToken()
        if not (replayer := self._replayer(cancel)):
            return None
        return replayer.engine_for(self.audit.variant_of(call), replayer.files_at(call, cancel))

    def doubt_about(self, path: str, call: AuditedCall, cancel: CancelToken) -> str:
        """Why a file of `engine_at` may not be what the agent had. It is empty with no doubt."""
        if not (replayer := self._replayer(cancel)):
            return ""
        files = replayer.files_at(call, cancel)
        if reason := files.unknown.get(path):
            return reason
        return "it was changed after the call" if files.changed_after_call(path) else ""

    def _replay_each(self, cancel: CancelToken) -> Iterator[None]:
        """Pauses after each call that it replays."""
        if not (replayer := self._replayer(cancel, is_lasting=False)):
            return
        if replayer.tree.folder != self._reader.folder:
            self._take(self._session)  # Paths in other checkouts are now named as in this one.
        for call in self._due():
            cancel.check()
            self._examine(call, replayer, cancel)
            yield

    def _replayer(self, cancel: CancelToken, *, is_lasting: bool = True) -> Replayer | None:
        """Only `replay` may use the files that do not last, as they move from call to call."""
        with self._tree_lock:
            if not self._tree_is_current:
                self._tree = self._checkout.tree_for(self._session, self._timeline.calls, cancel)
                self._tree_is_current = True
            tree = self._tree
        return Replayer(self._session, self._reader.variants, tree, is_lasting) if tree else None

    def _due(self) -> list[AuditedCall]:
        """The searches and reads that are new, or that the agent has since concluded from."""
        timeline = self._timeline
        looks = (call for call in timeline.calls if call.kind)
        return [call for call in looks if self._tested.get(call) != timeline.conclusions_from(call)]

    def _examine(self, call: AuditedCall, replayer: Replayer, cancel: CancelToken) -> None:
        """Replays one call, and experiments on its files before the next replay moves them."""
        try:
            run = replayer.run(call, cancel)
            summary = replayer.summary_of(call, run)
            experiments = run_experiments(call, run, summary.verified, self._timeline, cancel)
        except GrepglassError as error:
            summary, experiments = ReplaySummary(call.variant, error.message), Experiments()
        self._replays[call.number], self._experiments[call.number] = summary, experiments
        self._tested[call] = self._timeline.conclusions_from(call)

    def _snapshot(self) -> Audit:
        timeline, replays = self._timeline, dict(self._replays)
        coverage = Coverage(timeline.calls, replays)
        self.audit = Audit(
            self._session,
            self._reader.variants[0],
            self._tree.description if self._tree else self._checkout.description,
            self._checkout.engine is not None,
            timeline.events,
            timeline.calls,
            replays,
            findings_in(timeline, replays, self._experiments, coverage),
            coverage,
            self._tree.commits if self._tree else (),
            needs_root=self._checkout.engine is None and self._checkout is not NO_REPLAY,
        )
        return self.audit
