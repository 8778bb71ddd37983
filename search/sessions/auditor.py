"""Audits a session: from its log at once, and then from replay, call by call."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.logs.reading import collector_paused
from grepglass.search.logs.session import Message, Session
from grepglass.search.model import Call, Reply
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.candidate import Candidate
from grepglass.search.sessions.findings.coverage import Coverage
from grepglass.search.sessions.findings.inquiry import Inquiry, inquire
from grepglass.search.sessions.findings.ranking import ranked
from grepglass.search.sessions.findings.reads import edit_findings, read_findings
from grepglass.search.sessions.findings.searches import search_findings
from grepglass.search.sessions.findings.timeline import Timeline
from grepglass.search.sessions.replay.reconcile import logged_reply
from grepglass.search.sessions.replay.replayer import Replayer, ReplaySummary
from grepglass.search.sessions.replay.variants import Variant, variants_of
from grepglass.search.sessions.shown import ReplyReader
from grepglass.search.sessions.trees.checkout import NO_REPLAY, Checkout
from grepglass.search.sessions.trees.paths import LogFolder

_REPLAY_PER_JUDGING = 4
"""Snapshots are spaced so that replay gets this many times the time spent on making them."""


@dataclass(frozen=True, slots=True)
class OpenedCall:
    """A logged call, ready for the normal panes."""

    engine: Engine | None
    """Under the call's profile, on the checkout; None with no tree. Do not close it."""
    variant: Variant
    call: Call
    reply: Reply
    """Its text and rows are the log's. Its groups are replay's, and None if there was none."""
    caption: str


class Auditor:
    """Keeps what replay has learned. One thread at a time may call `update` and `replay`."""

    def __init__(self, session: Session, checkout: Checkout = NO_REPLAY) -> None:
        self._checkout = checkout
        self._reader, self._story = ReplyReader((), LogFolder("")), Timeline((), ())
        self._replays: dict[int, ReplaySummary] = {}
        self._denied: dict[AuditedCall, frozenset[str]] = {}
        """The names that each replay looked out for."""
        self.audit = self.update(session)

    @collector_paused()
    def update(self, session: Session) -> Audit:
        """Take the session again after it has grown. Unchanged calls keep their replays."""
        engine = self._checkout.engine
        folder = LogFolder(session.cwd or (engine.roots.cwd if engine else "."))
        if (reader := ReplyReader(variants_of(session), folder)) != self._reader:
            self._reader, self._story = reader, Timeline((), ())
        self._session, known = session, self._story.calls
        timeline: list[Message | AuditedCall] = []
        calls: list[AuditedCall] = []
        for event in session.timeline:
            if isinstance(event, Message):
                timeline.append(event)
                continue
            place = len(calls)
            if place < len(known) and known[place].logged == event:
                calls.append(known[place])
            else:
                calls.append(AuditedCall(place + 1, event, self._reader))
                self._replays.pop(place + 1, None)
            timeline.append(calls[-1])
        self._replays = {n: replay for n, replay in self._replays.items() if n <= len(calls)}
        self._story = Timeline(timeline, calls)
        return self._judged()

    def replay(self, cancel: CancelToken | None = None) -> Iterator[Audit]:
        """Replay the calls that are still due, giving snapshots; the last is complete.

        Raises `Cancelled`. What was done until then is kept.
        """
        cancel, due = cancel or CancelToken(), 0.0
        if not (replayer := self._replayer()):
            yield self.audit
            return
        for call, names in self._due():
            cancel.check()
            self._replays[call.number] = replayer.examine(call, names, cancel)
            self._denied[call] = names
            if (started := time.monotonic()) >= due:
                audit = self._judged()
                due = time.monotonic() + (time.monotonic() - started) * _REPLAY_PER_JUDGING
                yield audit
        yield self._judged()

    def finished(self, cancel: CancelToken | None = None) -> Audit:
        for _ in self.replay(cancel):
            pass
        return self.audit

    def open(self, call: AuditedCall, cancel: CancelToken | None = None) -> OpenedCall:
        """Replays the call afresh, so it belongs in a worker."""
        replayer, variant = self._replayer(), call.variant
        native, engine = call.call or Call(call.logged.tool), None
        caption, reason = f"Call {call.number}, as logged", self._checkout.description
        if replayer:
            engine = replayer.engine.using(variant.profile)
            try:
                native = replayer.local_call(call)
                replayed = replayer.run(call, cancel or CancelToken())
            except GrepglassError as error:
                reason = error.message
            else:
                difference = replayer.difference(call, replayed)
                caption += f". {difference.sentence}" if difference else "; replay agrees."
                engine = replayer.engine.using(replayed.variant.profile)
                return OpenedCall(engine, replayed.variant, native, replayed.joined.reply, caption)
        caption += f"; what it hid is unknown: {reason}."
        return OpenedCall(engine, variant, native, logged_reply(call, native), caption)

    def inquire(self, target: str, cancel: CancelToken | None = None) -> Inquiry:
        """Whether the agent ever saw `path[:line]`, and if not, which calls came closest."""
        replayer, cancel = self._replayer(), cancel or CancelToken()
        return inquire(target, self._reader.folder, self.audit.coverage, replayer, cancel)

    def _replayer(self) -> Replayer | None:
        engine = self._checkout.engine
        return Replayer(engine, self._session, self._reader.variants) if engine else None

    def _due(self) -> list[tuple[AuditedCall, frozenset[str]]]:
        """Calls that a denial followed come first, so that the top finding settles early."""
        wanted = ((call, self._story.denied_names(call)) for call in self._story.calls if call.kind)
        due = [(call, names) for call, names in wanted if self._denied.get(call) != names]
        return sorted(due, key=lambda pair: not pair[1])

    def _judged(self) -> Audit:
        story, replays = self._story, dict(self._replays)
        coverage = Coverage(story.calls, replays)
        findings: list[Candidate] = []
        for call in story.calls:
            if call.logged.edited:
                findings += edit_findings(call, story)
            elif call.kind and call.logged.text is not None:
                replay = replays.get(call.number)
                judge = read_findings if call.kind is ToolKind.READ else search_findings
                findings += judge(
                    call, None if replay and replay.refusal else replay, story, coverage
                )
        self.audit = Audit(
            self._session,
            self._reader.variants[0],
            self._checkout.description,
            self._checkout.engine is not None,
            story.timeline,
            story.calls,
            replays,
            ranked(findings),
            coverage,
        )
        return self.audit
