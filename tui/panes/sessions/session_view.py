"""One session: its verdict, its findings and timeline, and the details of what is selected."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.logs import Message
from grepglass.search.sessions import Audit, AuditedCall, Fault, Finding, Severity
from grepglass.tui.commands import CHOOSE_TREE, RELOAD, REPLAY_DETAILS
from grepglass.tui.drawing import GOOD, MUTED, justify, notify, plain, rule
from grepglass.tui.jobs import Job
from grepglass.tui.keys import key_label
from grepglass.tui.panes.pane import Pane
from grepglass.tui.panes.sessions import details, spots
from grepglass.tui.panes.sessions.controller import AuditController, CallDetails, target_row
from grepglass.tui.panes.sessions.logged_text import LoggedTextDialog, logged_text, open_call
from grepglass.tui.panes.sessions.outline import BLANK, Outline, OutlineLine
from grepglass.tui.panes.sessions.spots import EventSpot, FindingSpot, Fold, Spot, SpotChooser
from grepglass.tui.panes.sessions.summary import findings_in_order, summary_lines
from grepglass.tui.panes.sessions.timeline import TimelineFilter, filtered_lines, timeline_lines
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.fields import LineInput
from grepglass.tui.widgets.lines import LineView, cursor_bindings

POLL_SECONDS = 1.0
_PAUSE_BEFORE_DETAILS = 0.08


class _AuditState(NamedTuple):
    audit: Audit
    verdict: Content


class SessionView(Widget):
    BINDINGS: ClassVar[list[BindingType]] = cursor_bindings()

    def __init__(self, pane: Pane, controller: AuditController, choose_spot: SpotChooser) -> None:
        super().__init__()
        self.controller, self._pane = controller, pane
        self.audit = controller.auditor.audit
        self.outline = Outline()
        self.search_field = LineInput(placeholder="text in a call, a reply or a message")
        self.search_field.display = False
        self.filter = TimelineFilter()
        self._verdict, self._tree = Static(id="verdict"), Static(id="tree")
        self._selection, self._selection_widget = details.SelectionText(), Static()
        self._call_details: CallDetails | None = None
        self._details_subject: tuple[object, ...] = ()
        self._open_folds: frozenset[Fold] = frozenset()
        self._choose_spot: SpotChooser | None = choose_spot
        """Places the cursor after each new audit, until the user moves it."""
        self._chosen_spot: Spot | None = None
        self._auditing, self._loading_details, self._opening = Job(self), Job(self), Job(self)

    def compose(self) -> ComposeResult:
        yield from (Bar(self._draw_title, id="name"), self._verdict, self._tree)
        yield from (self.search_field, self.outline)
        yield Bar(lambda width: rule(self._selection.title, width, self._selection.style))
        yield VerticalScroll(self._selection_widget, id="details")

    def on_mount(self) -> None:
        self._auditing.stream(self._audit_states, self._show_audit, self._stop_polling)
        self._polling = self.set_interval(POLL_SECONDS, self.poll)

    def on_unmount(self) -> None:
        for job in (self._auditing, self._loading_details, self._opening):
            job.cancel()

    @property
    def selected(self) -> tuple[Message | AuditedCall | None, Finding | None]:
        return spots.subject_of(self.audit, self.outline.key)

    def take_focus(self) -> None:
        self.outline.focus()
        self._update_pane()

    def poll(self) -> None:
        """Audit the session again if its log has grown."""
        if self._pane.display and not self._auditing.running and self.audit.session.has_changed():
            work = partial(self._audit_states, is_first=False)
            self._auditing.stream(work, self._show_audit, self._stop_polling)

    def keep_cursor_on(self, choose_spot: SpotChooser | None) -> None:
        self._choose_spot = choose_spot
        self._redraw()

    def toggle_following(self) -> None:
        is_following = self._choose_spot is spots.newest_event
        self.keep_cursor_on(None if is_following else spots.newest_event)

    def step_to_finding(self, step: int) -> None:
        """Go through the findings in the summary's order, in the part that the cursor is in."""
        if not (findings := findings_in_order(self.audit)):
            notify(self, "This session has no findings.")
            return
        key, (_, current) = self.outline.key, self.selected
        index = findings.index(current) if current else 0
        if isinstance(key, FindingSpot):
            index += step
        is_in_summary = key.is_in_summary if isinstance(key, FindingSpot) else current is not None
        self._go_to_finding(findings[index % len(findings)], in_summary=is_in_summary)

    def switch_part(self) -> None:
        """Go from a finding in the summary to its place in the timeline, or back to the summary."""
        key, (_, finding) = self.outline.key, self.selected
        if finding:
            is_in_timeline = isinstance(key, FindingSpot) and not key.is_in_summary
            self._go_to_finding(finding, in_summary=is_in_timeline)
        else:
            self.set_filter(TimelineFilter())
            self.keep_cursor_on(spots.most_important)

    def start_search(self) -> None:
        self.search_field.display = True
        self.screen.set_focus(self.search_field)
        self.search_field.select_all()

    def set_filter(self, new_filter: TimelineFilter) -> None:
        """The cursor stays on its entry if that is still listed."""
        event, _ = self.selected
        indexes = (index for index, other in enumerate(self.audit.timeline) if other is event)
        self.filter, self._choose_spot = new_filter, None
        if not new_filter:
            self.search_field.text, self.search_field.display = "", False
            self.screen.set_focus(self.outline)
        self._redraw(EventSpot(next(indexes, 0)))

    def show_logged_text(self) -> None:
        if event := self.selected[0]:
            self.app.push_screen(LoggedTextDialog(event))

    def action_move_cursor(self, key: str) -> None:
        self.outline.action_move_cursor(key)

    def on_input_changed(self) -> None:
        self.filter, self._choose_spot = self.filter._replace(text=self.search_field.text), None
        self.outline.clear()
        self._redraw()

    def on_input_submitted(self) -> None:
        self.screen.set_focus(self.outline)

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        key, (event, finding) = self.outline.key, self.selected
        if isinstance(key, Fault | Severity):
            self._open_folds ^= {key}
            self._redraw()
        elif isinstance(event, AuditedCall) and event.kind:
            open_call(self._opening, self, self.controller, event, target_row(finding))
        else:
            self.show_logged_text()

    def on_line_view_moved(self, message: LineView.Moved) -> None:
        message.stop()
        if self._chosen_spot is not None and self.outline.key != self._chosen_spot:
            self._choose_spot = None
        event, finding = self.selected
        shown = self._call_details
        if not isinstance(event, AuditedCall):
            self._loading_details.cancel()
            self._show_call_details(None)
            return
        # The details depend on the call's replay, which may have ended since they were loaded.
        subject = event, finding, self.audit.replays.get(event.number)
        if shown and subject == self._details_subject:
            self._describe_selection()
        else:
            self._details_subject = subject
            self._show_call_details(CallDetails(event, finding, is_loading=True))
            work = partial(self.controller.details_of, event, finding)
            self._loading_details.stream(work, self._show_call_details, delay=_PAUSE_BEFORE_DETAILS)

    def _audit_states(self, cancel: CancelToken, is_first: bool = True) -> Iterator[_AuditState]:
        """Yield the log's own audit at once, then replay's progress, and last the verdict."""
        audit = self.controller.auditor.audit
        if is_first:
            yield _AuditState(audit, details.verdict_text(audit, is_replaying=audit.has_tree))
        for audit in self.controller.audits(cancel):
            yield _AuditState(audit, details.verdict_text(audit, is_replaying=audit.has_tree))
        yield _AuditState(audit, details.verdict_text(audit, is_replaying=False))

    def _show_audit(self, state: _AuditState) -> None:
        self.audit = state.audit
        self._verdict.update(state.verdict)
        self._tree.update(details.tree_text(state.audit, key_label(self, CHOOSE_TREE)))
        self._redraw()

    def _stop_polling(self, error: GrepglassError) -> None:
        self._polling.pause()
        advice = f"The session is shown as last read; {key_label(self, RELOAD)} tries again."
        notify(self, f"{error.message}\n{advice}", bad=True)

    def _go_to_finding(self, finding: Finding, *, in_summary: bool) -> None:
        if self.filter:
            self.set_filter(TimelineFilter())
        fold = spots.fold_of(finding)
        if fold and (in_summary or fold is Severity.NOTE):
            self._open_folds |= {fold}
        self._choose_spot = None
        self._redraw(spots.spot_of(finding, in_summary=in_summary))

    def _redraw(self, spot: Spot | None = None) -> None:
        self._chosen_spot = self._choose_spot(self.audit) if self._choose_spot else None
        lay_out = partial(_lines, self.audit, self.filter, self._open_folds)
        self.outline.show(lay_out, self._chosen_spot or spot)
        self.query_one("#name").refresh()

    def _show_call_details(self, call_details: CallDetails | None) -> None:
        self._call_details = call_details
        self._describe_selection()
        if self.display:
            self._update_pane()

    def _update_pane(self) -> None:
        """Give the status bar the reply, and the viewer the file or else the logged text."""
        shown, pane, (event, _) = self._call_details, self._pane, self.selected
        if shown and (opened := shown.opened):
            engine = opened.engine or pane.engine.using(opened.variant.profile)
            pane.show_reply(opened.reply, engine)
        else:
            pane.show_reply(None, busy=bool(shown and shown.is_loading and shown.call.kind))
        if shown and shown.location:
            pane.show_location(shown.location)
        elif not event:
            pane.show_file(None)
        elif not (shown and shown.is_loading and (pane.location or pane.preview)):
            pane.show_text(logged_text(event))

    def _describe_selection(self) -> None:
        (event, _), shown, before = self.selected, self._call_details, self._selection
        if shown and shown.finding:
            self._selection = details.about_finding(self.audit, shown)
        elif shown:
            self._selection = details.about_call(self.audit, shown, key_label(self, REPLAY_DETAILS))
        elif isinstance(event, Message) and not self._pane.wants_viewer:
            self._selection = details.about_message(event)
        else:
            self._selection = details.about_session(self.audit)
        self._selection_widget.update(self._selection.text)
        if before.title != self._selection.title:
            self.query_one("#details").scroll_home(animate=False)
        for bar in self.query(Bar):
            bar.refresh()

    def _draw_title(self, width: int) -> Content:
        variant, session = self.audit.variant, self.audit.session
        right = plain(f"  {variant.profile.name} ", "bold $secondary")
        if variant.is_assumed:
            right += plain("assumed ", MUTED)
        if self._choose_spot is spots.newest_event:
            right = plain("  ● following", GOOD) + right
        return justify(plain(f" {session.title or session.id}", "bold"), right, width)


def _lines(
    audit: Audit, keep: TimelineFilter, open_folds: frozenset[Fold], width: int
) -> Iterator[OutlineLine]:
    if keep:
        yield from filtered_lines(audit, keep, width)
    else:
        yield from summary_lines(audit, open_folds, width)
        if audit.shown_findings:
            yield BLANK
        yield from timeline_lines(audit, Severity.NOTE in open_folds, width)
