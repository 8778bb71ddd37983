"""The Sessions pane: the list, or one session over it, which is then the app's lens."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.logs import SessionSummary
from grepglass.search.model import Row
from grepglass.search.scope import Roots
from grepglass.search.sessions import (
    OpenedCall,
    as_markdown,
    audit_sections,
    finding_as_markdown,
    project_of,
)
from grepglass.search.words import with_tilde
from grepglass.themes import stylesheet
from grepglass.tui import commands
from grepglass.tui.commands import KeyHint
from grepglass.tui.dialogs.dialog import Prompt
from grepglass.tui.drawing import MUTED, notify, plain
from grepglass.tui.export_actions import copy
from grepglass.tui.jobs import Job
from grepglass.tui.keys import key_label
from grepglass.tui.location import FileLocation, target_of
from grepglass.tui.messages import FocusViewer, LensChanged, OpenCall
from grepglass.tui.panes.pane import Pane
from grepglass.tui.panes.sessions.listing.session_list import SessionList
from grepglass.tui.panes.sessions.moment import Moment
from grepglass.tui.panes.sessions.pages.page import DetailBox, Place
from grepglass.tui.panes.sessions.progress import Progress
from grepglass.tui.panes.sessions.replay_details import replay_dialog, replay_status
from grepglass.tui.panes.sessions.session_view import SessionView
from grepglass.tui.panes.sessions.source import SessionSource
from grepglass.tui.panes.sessions.views.questions import PatchView, TargetView
from grepglass.tui.panes.sessions.views.view import InSearchPane
from grepglass.tui.widgets.box import Box

_CHECKOUTS_KEPT = 3
_LIST_HINTS: tuple[KeyHint, ...] = (("enter", "open"), ("tab", "overview"), (commands.SORT, "sort"))
_SESSION_HINTS: tuple[KeyHint, ...] = (
    ("left", "earlier"),
    ("right", "later"),
    (commands.PLAY, "play"),
    ("enter", "open"),
    ("tab", "detail"),
    ("escape", "back"),
    (commands.SEARCH, "filter"),
    (commands.WHY, "seen?"),
    (commands.COPY, "copy"),
)


class _Opened(NamedTuple):
    progress: Progress
    source: SessionSource
    cached_sentence: str


class SessionsPane(Pane):
    DEFAULT_CSS = stylesheet("sessions")
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", show=False)]

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.source = SessionSource()
        """Set this before the pane is mounted."""
        self.session: SessionView | None = None
        self.wants_viewer = False
        self._session_source = self.source
        self._project_roots = engine.roots
        self._checkouts: list[ExitStack] = []
        """The files of the last few sessions, which other panes and workers may still be using."""
        self._reading = Static()
        self._waiting = Box(self._reading, title="Opening", id="waiting")
        self._waiting.display = False
        self._lens_moment: Moment | None = None
        self._detour: tuple[int | None, int | None] | None = None
        """The cursor in time before and after a search was opened. Coming back undoes that move."""
        self._on_review: Callable[[SessionView], object] | None = None
        self._loading, self._opening = Job(self), Job(self)

    def compose(self) -> ComposeResult:
        self.list = SessionList(project_of(self._project_roots), self.source)
        yield from (self.list, self._waiting)

    def on_mount(self) -> None:
        if len(self.source.named) == 1:
            self.open_session(self.source.named[0])

    def on_unmount(self) -> None:
        for checkout in self._checkouts:
            checkout.close()

    @property
    def roots(self) -> list[Roots]:
        engine = self.session and self.session.progress.audit.checkout.engine
        return [*super().roots, engine.roots] if engine else super().roots

    @property
    def command_owner(self) -> DOMNode:
        return self if self.session else self.list

    def take_focus(self) -> None:
        front = self.session or (self._waiting if self._loading.running else self.list)
        for child in self.children:
            child.display = child is front
        self.HINTS = _SESSION_HINTS if self.session else _LIST_HINTS
        self.COMMANDS = commands.IN_A_SESSION if self.session else commands.IN_SESSION_LIST
        if not self.session:
            self.idle_status = Content()
            self.show_reply(None)
        self.show_location(None)
        detour, self._detour = self._detour, None
        if self.session and detour and self.session.before == detour[1]:
            self.session.move_to(detour[0])
        if isinstance(front, SessionView | SessionList) and self.display:
            front.take_focus()

    def open_session(self, summary: SessionSummary, source: SessionSource | None = None) -> None:
        self.close_session()
        self._reading.update(plain(f"Reading {with_tilde(str(summary.path))}…", MUTED))
        work = partial(self._read, summary, source or self.source)
        self._loading.run(work, self._open, self._show_failure)
        self.take_focus()

    def close_session(self) -> None:
        self._loading.cancel()
        if self.session:
            self.session.remove()
            self.session = self._lens_moment = None
            self.post_message(LensChanged(None))
        self.take_focus()

    def when_reviewed(self, summary: SessionSummary, act: Callable[[SessionView], object]) -> None:
        """Open a session unless one is open, and act on it as soon as it has its review."""
        self._on_review = act
        if self.session:
            self.on_session_view_changed()
        else:
            self.open_session(summary)

    async def ask_about(self, target: str, as_before: int | None = None) -> None:
        """Show whether the agent saw `path[:line]` or some text."""
        await self._session.ask(lambda progress: TargetView(progress, target, as_before))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The pane's own commands are all about the open session."""
        return action == "back" or self.session is not None

    def on_session_list_opened(self, message: SessionList.Opened) -> None:
        self.open_session(message.summary)

    def on_session_view_changed(self) -> None:
        if not (session := self.session):
            return
        progress = session.progress
        if progress.review and (act := self._on_review):
            self._on_review = None
            self.call_later(act, session)
        status = replay_status(progress.audit, key_label(self, commands.CHOOSE_TREE))
        if status != self.idle_status:
            self.idle_status = status
            self.post_message(self.Changed(self))
        moment = Moment.of(progress.settled, session.before)
        if moment.audit.tree and not self._has_lens_for(moment):
            self._lens_moment = moment
            self.post_message(LensChanged(moment.lens(session.action_step, self.close_session)))

    def on_detail_box_shown(self, message: DetailBox.Shown) -> None:
        if opened := message.page.opened:
            engine = opened.engine or self.engine.using(opened.variant.profile)
            self.show_reply(opened.reply, engine)
        else:
            self.show_reply(None)

    def on_session_view_chosen(self, message: SessionView.Chosen) -> None:
        session, destination = self._session, message.destination
        if isinstance(destination, InSearchPane):
            # The rows are marked as they stood once the agent had the reply.
            left_at = session.before
            session.move_to(destination.call.number + 1)
            self._detour = left_at, session.before
            work = partial(session.progress.settled.open_call, destination.call)
            self._opening.run(work, partial(self._show_call, destination.select))
        elif isinstance(destination, Place):
            moment = Moment.of(session.progress.settled, destination.before)
            self._opening.run(partial(_location_of, destination, moment), self._show_file)

    def action_back(self) -> None:
        session = self.session
        if not session and not self._loading.running:
            self.list.action_back()
        elif session and session.detail.has_focus_within:
            session.take_focus()
        elif session and session.field.display:
            session.close_filter()
        else:
            self.close_session()

    def action_play(self) -> None:
        self._session.toggle_playing()

    def action_next(self) -> None:
        self._session.view.go_to_stop(1)

    def action_previous(self) -> None:
        self._session.view.go_to_stop(-1)

    def action_search(self) -> None:
        self._session.open_filter()

    def action_reply_text(self) -> None:
        self._session.toggle_logged_text()

    def action_rerun(self) -> None:
        self.open_session(self._summary(), self._session_source)

    def action_details(self) -> None:
        session = self._session
        self.app.push_screen(replay_dialog(session.progress.audit, session.view.call))

    def action_copy(self) -> None:
        session = self._session
        audit, row = session.progress.settled, session.review.row
        if not session.progress.review:
            notify(self, "The review is not ready yet.")
        elif session.view is session.review and row and row.finding:
            copy(self, finding_as_markdown(audit, row.finding), "the finding as Markdown")
        else:
            self._opening.run(
                lambda _: as_markdown(audit_sections(audit)),
                lambda text: copy(self, text, "the review as Markdown"),
            )

    def action_why(self) -> None:
        """A line that is left as it was offered counts in the file that the detail box shows."""
        session = self._session
        place = session.detail.view.place
        offered = target_of(Row(place.path, place.line)) if place else ""

        async def ask(target: str | None) -> None:
            if target and self.session:
                is_offered = place and target == offered
                then = Moment.of(session.progress.settled, place.before if place else None)
                await self.ask_about(target, then.next_call if is_offered else None)

        question = (
            "A path, path:line, or a piece of text. Text is matched as typed, not as a pattern."
        )
        self.app.push_screen(Prompt("Did the agent ever see…", question, offered), ask)

    def action_choose_patch(self) -> None:
        async def ask(patch: str | None) -> None:
            if patch and self.session:
                await self.session.ask(lambda now: PatchView(now, os.path.expanduser(patch)))

        question = "The fix that was really needed: a diff file, a commit or a range."
        self.app.push_screen(Prompt("Compare with a patch", question, self.source.patch or ""), ask)

    def action_choose_tree(self) -> None:
        """The prompt stays open until what is typed can be replayed on."""
        summary, source = self._summary(), self._session_source
        opened: list[_Opened] = []

        def try_to_open(typed: str, cancel: CancelToken) -> str:
            path = os.path.expanduser(typed)
            is_a_path = os.path.exists(path) or typed.startswith(("/", "~", "."))
            chosen = replace(source, root=path, at=None) if is_a_path else replace(source, at=typed)
            opened.append(self._read(summary, replace(chosen, today=False), cancel))
            return typed

        def show(typed: str | None) -> None:
            if typed:
                self.close_session()
                self._open(opened[-1])

        folder = summary.cwd or "the session's folder"
        question = (
            f"The folder or ZIP that stands for {folder}, or the commit that it started from."
        )
        offered = with_tilde(source.root or self._project_roots.given[0])
        self.app.push_screen(Prompt("Replay on other files", question, offered, try_to_open), show)

    @property
    def _session(self) -> SessionView:
        assert self.session is not None
        return self.session

    def _has_lens_for(self, moment: Moment) -> bool:
        """Once it is reviewed, a log that grows does not move a lens that is at an earlier call."""
        if not (last := self._lens_moment) or last.before != moment.before:
            return False
        is_settled = last.audit.has_reviewed_changes and moment.call is not None
        return last.audit is moment.audit or (is_settled and last.call is moment.call)

    def _summary(self) -> SessionSummary:
        """Give the open session as a log that is yet to be read."""
        session = self._session.progress.audit.session
        return SessionSummary(
            id=session.id,
            harness=session.harness,
            path=session.path,
            cwd=session.cwd,
            log_format=session.log_format,
        )

    def _read(self, summary: SessionSummary, source: SessionSource, cancel: CancelToken) -> _Opened:
        digest = source.digester.cached(summary, stale=True)
        self._checkouts.append(checkout := ExitStack())
        audit = source.open(summary, checkout, cancel)
        return _Opened(Progress.of(audit), source, digest.summary if digest else "")

    def _open(self, opened: _Opened) -> None:
        self.call_next(self._mount_session, opened)

    async def _mount_session(self, opened: _Opened) -> None:
        self._session_source = opened.source
        while self._checkouts[_CHECKOUTS_KEPT:]:
            Job(self).run(partial(_close, self._checkouts.pop(0)))
        self.session = SessionView(opened.progress, opened.cached_sentence)
        self.list.display = self._waiting.display = False
        await self.mount(self.session)
        self.take_focus()
        if patch := opened.source.patch:
            await self._session.ask(lambda progress: PatchView(progress, patch))

    def _show_failure(self, error: GrepglassError) -> None:
        self.list.show_failure("That session cannot be opened", error)
        self.close_session()

    def _show_call(self, select: Row | None, opened: OpenedCall) -> None:
        if opened.engine:
            message = OpenCall(opened.engine, opened.call, opened.reply, opened.caption, select)
            self.post_message(message)

    def _show_file(self, location: FileLocation) -> None:
        self.show_location(location)
        self.post_message(FocusViewer())


def _close(checkout: ExitStack, cancel: CancelToken) -> None:
    checkout.close()


def _location_of(place: Place, moment: Moment, cancel: CancelToken) -> FileLocation:
    engine, tree = moment.engine(cancel), moment.audit.tree
    doubt = tree.doubt_about(place.path, moment.before) if tree else ""
    return FileLocation(
        engine,
        Row(place.path, place.line),
        note=moment.words,
        warning=f"The agent's file may have differed: {doubt}." if doubt else "",
        mark_of=moment.mark_of,
    )
