"""One open session: its head, its views beside the detail box, and the cursor in time."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from grepglass.search.errors import GrepglassError
from grepglass.search.sessions import FindingKind
from grepglass.tui.drawing import BRAND, MUTED, button, plain
from grepglass.tui.jobs import Job
from grepglass.tui.panes.sessions.head import Head
from grepglass.tui.panes.sessions.listing.feed import POLL_SECONDS
from grepglass.tui.panes.sessions.moment import Moment
from grepglass.tui.panes.sessions.pages.page import DetailBox, Place
from grepglass.tui.panes.sessions.progress import Progress, follow
from grepglass.tui.panes.sessions.views.context import ContextView
from grepglass.tui.panes.sessions.views.files import FilesView
from grepglass.tui.panes.sessions.views.review import ReviewView
from grepglass.tui.panes.sessions.views.timeline import END, TimelineView
from grepglass.tui.panes.sessions.views.view import ROOMY_ROWS, Destination, InTimeline, View
from grepglass.tui.widgets.box import Box
from grepglass.tui.widgets.fields import LineInput
from grepglass.tui.widgets.lines import LineView, cursor_bindings
from grepglass.tui.widgets.split import SIDE_BY_SIDE_COLUMNS

PLAY_SECONDS = 0.25
_MOST_FRAMES = 160
"""A longer session is played several calls at a time."""
_PAUSE_BETWEEN_PAGES = 0.05
"""While a key is held down, only the list moves."""


class SessionView(Widget):
    BINDINGS: ClassVar[list[BindingType]] = [
        *cursor_bindings(),
        *(Binding(str(index + 1), f"show_view({index})", show=False) for index in range(5)),
        Binding("left,h", "step(-1)", show=False),
        Binding("right,l", "step(1)", show=False),
    ]

    class Changed(Message):
        """The audit, the time or the view in front has changed."""

    @dataclass
    class Chosen(Message):
        """The user wants something that lies outside this screen."""

        destination: Destination

    def __init__(self, progress: Progress, cached_sentence: str) -> None:
        super().__init__()
        self.progress = progress
        self.before: int | None = None
        """The cursor in time. While it is None, it stays at the end of a log that grows."""
        self.review, self.timeline = ReviewView(progress), TimelineView(progress)
        self.files, self.context = FilesView(progress), ContextView(progress)
        self.views: list[View] = [self.review, self.timeline, self.files, self.context]
        self.view = self.timeline if progress.audit.session.is_running else self.views[0]
        self.head, self.detail = Head(progress, cached_sentence), DetailBox()
        self.field = LineInput(placeholder="keep the entries that hold…")
        self.field.display = False
        self.box = Box(self.field, self.context.curve, *self.views, id="views")
        self._body = Container(self.box, self.detail, id="body")
        self.is_playing = False
        self._was_running = progress.audit.session.is_running
        self._detail_is_of: object = None
        self._footer = Content()
        self._following = Job(self)

    @property
    def moment(self) -> Moment:
        return Moment.of(self.progress.audit, self.before)

    def compose(self) -> ComposeResult:
        yield from (self.head, self._body)

    def on_mount(self) -> None:
        self._player = self.set_interval(PLAY_SECONDS, self.play_on, pause=True)
        self.set_interval(POLL_SECONDS, self.poll)
        self._show_progress(self.progress)
        self.show_view(self.view)
        self._following.stream(partial(follow, self.progress), self._show_progress, self._warn)

    def on_unmount(self) -> None:
        self._following.cancel()
        gc.unfreeze()

    def on_resize(self) -> None:
        self._share_space()
        self.call_after_refresh(self._label_box)

    def on_descendant_focus(self) -> None:
        self._share_space()

    def on_hide(self) -> None:
        self._set_playing(False)

    def take_focus(self) -> None:
        self.screen.set_focus(self.view)

    def poll(self) -> None:
        """Audit the session again if its log has changed. The lens follows it on any tab."""
        session = self.progress.audit.session
        if not self._following.running and session.has_changed():
            self._following.stream(partial(follow, self.progress), self._show_progress, self._warn)
        elif session.is_running != self._was_running:
            self._show_progress(self.progress)

    def show_view(self, view: View) -> None:
        if view is not self.view:
            self.close_filter()
        self.view = view
        for other in self.views:
            other.display = other is view
        self.context.curve.display = view is self.context
        self._share_space()
        self._update_view()
        if self.has_focus_within or self.screen.focused is None:
            self.take_focus()
        self.post_message(self.Changed())

    async def ask(self, make_view: Callable[[Progress], View]) -> None:
        """Show a fifth view, in place of any earlier one."""
        earlier = self.views[4:]
        self.views[4:] = [view := make_view(self.progress)]
        await self.box.mount(view)
        self.show_view(view)
        self.take_focus()
        await self.box.remove_children(earlier)

    def move_to(self, before: int | None) -> None:
        """Move the cursor in time. Any call past the last stands for the end."""
        if (before := Moment.of(self.progress.audit, before).before) != self.before:
            self.before = self.view.before = before
            self.view.time_moved()
            self._show_moment()

    def toggle_playing(self) -> None:
        if not self.is_playing:
            self.files.follows_the_agent = True
            self.move_to(self.before or 1)
        self._set_playing(not self.is_playing)

    def play_on(self) -> None:
        self.move_to(self.moment.next_call + 1 + len(self.progress.audit.calls) // _MOST_FRAMES)
        if self.before is None:
            self._set_playing(False)

    def open_filter(self) -> None:
        if not self.view.IS_FILTERED:
            self.show_view(self.timeline)
        self.field.display = True
        self.screen.set_focus(self.field)
        self.field.select_all()

    def close_filter(self) -> None:
        if self.field.display:
            self.take_focus()
            self.field.display, self.field.text, self.view.filter_text = False, "", ""
            self.view.lay_out()

    def toggle_logged_text(self) -> None:
        """Show the selected call just as the log has it, or else as it is drawn."""
        if self.view is not self.timeline:
            self.go_to_call(self.view.call.number if self.view.call else self.before)
            self.timeline.shows_logged_text = False
        self.timeline.shows_logged_text = not self.timeline.shows_logged_text
        self._show_detail()

    def go_to_call(self, number: int | None) -> None:
        self.move_to(number)
        self.show_view(self.timeline)

    def go_to_finding(self, kind: FindingKind) -> None:
        """Show the review, at the first finding of a kind."""
        self.move_to(None)
        self.show_view(self.review)
        self.review.go_to_finding(kind)

    def action_show_view(self, index: int) -> None:
        if index < len(self.views):
            self.show_view(self.views[index])

    def action_step(self, calls: int) -> None:
        self._set_playing(False)
        self.move_to(self.moment.next_call + calls)

    def action_move_cursor(self, key: str) -> None:
        self.view.action_move_cursor(key)

    def on_head_sought(self, message: Head.Sought) -> None:
        self.move_to(message.before)

    def on_input_changed(self) -> None:
        self.view.filter_text = self.field.text
        self.view.lay_out()

    def on_input_submitted(self) -> None:
        self.take_focus()

    def on_line_view_moved(self, message: LineView.Moved) -> None:
        message.stop()
        if message.view is self.view:
            if self.view is self.timeline and (spot := self.timeline.spot):
                self.move_to(spot.before)
            self._show_detail()
            self._draw_footer()

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        if message.view is self.detail.view:
            self.post_message(self.Chosen(self.detail.view.place))
        elif self.view.toggle_fold():
            pass
        elif isinstance(destination := self.view.destination(), InTimeline):
            self.go_to_call(destination.call)
        elif isinstance(destination, Place) and not destination.line:
            shown = self.detail.view.place
            is_same_file = shown and shown.path == destination.path
            self.post_message(self.Chosen(shown if is_same_file else destination))
        elif destination:
            self.post_message(self.Chosen(destination))
        else:
            self.screen.set_focus(self.detail.view)

    def _share_space(self) -> None:
        """Set the sizes directly, since a class on the body would restyle everything in it."""
        is_stacked, is_reading = (
            self.size.width < SIDE_BY_SIDE_COLUMNS,
            self.detail.has_focus_within,
        )
        has_chart = self.view in (self.files, self.context)
        needs_it_all = has_chart and self.screen.size.height < ROOMY_ROWS
        self._body.styles.layout = "vertical" if is_stacked else "horizontal"
        share = "1.5fr" if has_chart else "1fr"
        self.box.styles.width, self.box.styles.height = (
            ("1fr", share) if is_stacked else (share, "1fr")
        )
        self.box.set_class(is_stacked and is_reading, "-folded")
        self.detail.set_class(is_stacked and needs_it_all and not is_reading, "-folded")

    def _show_progress(self, progress: Progress) -> None:
        earlier, self.progress = self.progress, progress
        if progress.review and not earlier.review:
            # A long audit is millions of objects, and looking through them would stall the screen.
            gc.freeze()
        self._was_running = progress.audit.session.is_running
        spot = self.timeline.spot
        if self.view is self.timeline and spot and spot != END:
            self.before = spot.before  # A message after the last call may now have a call after it.
        self.before = self.moment.before
        self.head.show_progress(progress)
        if self.view is self.timeline or progress.settled is not earlier.settled or progress.review:
            self._update_view()
        self._show_moment()

    def _warn(self, error: GrepglassError) -> None:
        """A log that is being replaced may be missing for a moment, so polling goes on."""
        self.head.show_warning(f"Shown as last read: {error.message}")

    def _set_playing(self, is_playing: bool) -> None:
        if is_playing != self.is_playing:
            self.is_playing = is_playing
            (self._player.resume if is_playing else self._player.pause)()
            self._show_moment()

    def _show_moment(self) -> None:
        self.head.show_moment(self.moment, is_running=self._was_running, is_playing=self.is_playing)
        self.post_message(self.Changed())

    def _update_view(self) -> None:
        self.view.progress, self.view.before = self.progress, self.before
        self._detail_is_of = None
        self.view.lay_out()
        self._label_box()

    def _show_detail(self) -> None:
        subject = self.view, self.view.subject
        if subject != self._detail_is_of and (make := self.view.pages()):
            self._detail_is_of = subject
            self.detail.show(make, (self.view, self.view.key), _PAUSE_BETWEEN_PAGES)

    def _label_box(self) -> None:
        tabs = (
            button(
                plain(f"{index + 1} ", MUTED)
                + plain(view.TITLE, f"bold underline {BRAND}" if view is self.view else MUTED),
                f"app.simulate_key('{index + 1}')",
            )
            for index, view in enumerate(self.views)
        )
        self.box.set_title(Content("  ").join(tabs))
        self._draw_footer()

    def _draw_footer(self) -> None:
        if not (footer := self.view.footer(self.box.label_width)).is_same(self._footer):
            self._footer = footer
            self.box.set_footer(footer)
