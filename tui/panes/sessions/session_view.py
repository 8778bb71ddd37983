"""One session: its totals, its timeline, and the details of whatever is selected."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.logs import Message
from grepglass.search.sessions import Audit, AuditedCall, Finding
from grepglass.tui.drawing import DIVIDER, GOOD, MUTED, WARN, justify, notify, plain, rule
from grepglass.tui.jobs import Job
from grepglass.tui.panes.pane import Pane
from grepglass.tui.panes.sessions import details, timeline
from grepglass.tui.panes.sessions.controller import AuditController, CallDetails, target_row
from grepglass.tui.panes.sessions.opening import open_call, read_text
from grepglass.tui.panes.sessions.outline import HeadedOutline
from grepglass.tui.panes.sessions.timeline import ABOUT, Aim, Spot
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.lines import LineView

POLL_SECONDS = 1.0
_PAUSE_BEFORE_STUDY = 0.08


class _Snapshot(NamedTuple):
    audit: Audit
    tokens: int
    is_replaying: bool


class SessionView(Widget):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "step(1)", show=False),
        Binding("p,N", "step(-1)", show=False),
    ]

    def __init__(self, pane: Pane, case: AuditController, aim: Aim) -> None:
        super().__init__()
        self.case, self._pane = case, pane
        self.audit = case.auditor.audit
        self.timeline = HeadedOutline(classes="-driven")
        self._heading = Bar(self._draw_title, id="name")
        self._totals, self._words = Static(id="totals"), Static()
        self._details = details.Details("", Content())
        self._study: CallDetails | None = None
        self._aim: Aim | None = aim
        self._aimed_at = ABOUT
        self._auditing, self._studying, self._opening = Job(self), Job(self), Job(self)

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._totals)
        if not self.audit.has_tree:
            yield Static(details.no_tree(self.audit), id="no-tree")
        yield self.timeline
        yield Bar(lambda width: rule(self._details.title, width, self._details.style))
        yield VerticalScroll(self._words, id="details")

    def on_mount(self) -> None:
        self._audit(self.case.audits, first=self.audit)
        self._polling = self.set_interval(POLL_SECONDS, self.poll)

    def on_unmount(self) -> None:
        for job in (self._auditing, self._studying, self._opening):
            job.cancel()

    @property
    def selected(self) -> tuple[Message | AuditedCall | None, Finding | None]:
        spot, events = self.timeline.key, self.audit.timeline
        if not isinstance(spot, Spot) or spot.event is None or spot.event >= len(events):
            return None, None
        if isinstance(event := events[spot.event], Message):
            return event, None
        return event, next(
            (f for f in self.audit.findings_of(event) if f.kind is spot.finding), None
        )

    def take_focus(self) -> None:
        self.timeline.focus()
        self._share()

    def poll(self) -> None:
        if not self._auditing.running and self._pane.display:
            self._audit(self.case.news)

    def take_aim(self, aim: Aim | None) -> None:
        """Each new audit puts the cursor where `aim` says, until the user moves it."""
        self._aim = aim
        self._heading.refresh()
        if aim:
            self._aimed_at = aim(self.audit)
            self.timeline.go_to(self._aimed_at)

    def follow(self) -> None:
        self.take_aim(None if self._aim is timeline.newest else timeline.newest)

    def action_step(self, step: int) -> None:
        """Findings come in order of rank, not of time."""
        if not (findings := self.audit.shown_findings):
            notify(self, "This session has no findings.")
            return
        _, current = self.selected
        place = next((at + step for at, own in enumerate(findings) if own is current), 0)
        finding = findings[place % len(findings)]
        self.take_aim(None)
        self.timeline.go_to(timeline.spot_of(self.audit, self.audit.call_of(finding), finding.kind))

    def show_text(self) -> None:
        if event := self.selected[0]:
            read_text(self, event)

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        event, finding = self.selected
        if isinstance(event, AuditedCall) and event.kind:
            open_call(self._opening, self, self.case, event, target_row(finding))
        else:
            self.show_text()

    def on_line_view_moved(self, message: LineView.Moved) -> None:
        message.stop()
        if self._aim and self.timeline.key != self._aimed_at:
            self.take_aim(None)
        event, finding = self.selected
        if not isinstance(event, AuditedCall):
            self._studying.cancel()
            self._take_study(None)
        elif self._study and _subject(self._study) == _subject(CallDetails(event, finding)):
            self._describe()
        else:
            self._take_study(CallDetails(event, finding))
            work = partial(self.case.study, event, finding)
            self._studying.stream(work, self._take_study, delay=_PAUSE_BEFORE_STUDY)

    def _audit(
        self, audits: Callable[[CancelToken], Iterator[Audit]], first: Audit | None = None
    ) -> None:
        def work(cancel: CancelToken) -> Iterator[_Snapshot]:
            if first:
                yield _snapshot(first)
            yield from map(_snapshot, audits(cancel))

        self._auditing.stream(work, self._take_audit, self._stop_following)

    def _stop_following(self, error: GrepglassError) -> None:
        self._polling.pause()
        notify(
            self, f"{error.message}\nThe session is shown as last read; F5 tries again.", bad=True
        )

    def _take_audit(self, snapshot: _Snapshot) -> None:
        self.audit = audit = snapshot.audit
        totals = details.totals(
            audit, snapshot.tokens, self.case.source.at, is_replaying=snapshot.is_replaying
        )
        self._totals.update(DIVIDER.join(totals))
        if self._aim:
            self._aimed_at = self._aim(audit)
        self.timeline.show(partial(timeline.lay_out, audit), self._aimed_at if self._aim else None)

    def _take_study(self, study: CallDetails | None) -> None:
        self._study = study
        self._describe()
        if self.display:
            self._share()

    def _share(self) -> None:
        """Give the status bar the reply, and the viewer the file with what the agent saw of it."""
        study, pane = self._study, self._pane
        if study and (opened := study.opened):
            pane.show_reply(
                opened.reply, opened.engine or pane.engine.using(opened.variant.profile)
            )
        elif study and study.call.kind:
            pane.show_reply(pane.reply, pane.reply_engine, busy=True)
        else:
            pane.show_reply(None)
        if study and study.row and self.case.engine:
            engine = self.case.engine.using(self.audit.variant_of(study.call).profile)
            pane.show_file(study.row, engine, study.seen)
        elif self.timeline.key == ABOUT or (study and not pane.busy):
            pane.show_file(None)

    def _describe(self) -> None:
        (event, finding), study = self.selected, self._study
        before = self._details
        if study and finding:
            self._details = details.about_finding(self.audit, finding, study)
        elif study:
            self._details = details.about_call(self.audit, study)
        elif isinstance(event, Message):
            self._details = details.about_message(event)
        else:
            self._details = details.about_session(self.audit)
        self._words.update(self._details.text)
        if before.title != self._details.title:
            self.query_one("#details").scroll_home(animate=False)
        for bar in self.query(Bar):
            bar.refresh()

    def _draw_title(self, width: int) -> Content:
        variant, session = self.audit.variant, self.audit.session
        right = plain(f"  {variant.profile.name} ", "bold $secondary")
        right += plain("assumed ", WARN) if variant.is_assumed else plain("inferred ", MUTED)
        if self._aim is timeline.newest:
            right = plain("  ● following", GOOD) + right
        return justify(plain(f" {session.title or session.id}", "bold"), right, width)


def _snapshot(audit: Audit) -> _Snapshot:
    calls = audit.searches_and_reads
    is_replaying = audit.has_tree and len(audit.replays) < len(calls)
    return _Snapshot(audit, sum(call.tokens for call in calls), is_replaying)


def _subject(study: CallDetails) -> tuple[object, ...]:
    """Each audit makes its findings anew, so they are compared by what they point at."""
    finding = study.finding
    return study.call, finding and (finding.kind, finding.target)
