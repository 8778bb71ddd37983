"""Three views, each over the last: the sessions, one session, and what its agent saw of a file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.logs import SessionSummary
from grepglass.search.scope import Roots
from grepglass.search.sessions import FindingKind, project_of
from grepglass.themes import stylesheet
from grepglass.tui.commands import IN_SESSIONS, bindings
from grepglass.tui.dialogs.dialog import Prompt
from grepglass.tui.drawing import MUTED, notify, plain, with_tilde
from grepglass.tui.jobs import Job
from grepglass.tui.location import target_of
from grepglass.tui.panes.pane import KeyHint, Pane
from grepglass.tui.panes.sessions.chooser import Chooser
from grepglass.tui.panes.sessions.controller import AuditController, SessionSource, Trees
from grepglass.tui.panes.sessions.coverage_view import CoverageView
from grepglass.tui.panes.sessions.session_view import SessionView
from grepglass.tui.panes.sessions.timeline import ABOUT, Aim, first_of, top_finding

_HINTS: dict[type, Sequence[KeyHint]] = {
    Chooser: (("enter", "open"), ("f5", "look again")),
    SessionView: (
        *(("enter", "open"), ("ctrl+n", "finding"), ("f4", "ever seen?")),
        *(("escape", "sessions"), ("f3", "agent's text"), ("ctrl+f", "follow")),
    ),
    CoverageView: (("enter", "open"), ("escape", "timeline")),
}


class SessionsPane(Pane):
    DEFAULT_CSS = stylesheet("sessions")
    BINDINGS: ClassVar[list[BindingType]] = bindings(*IN_SESSIONS)
    COMMANDS = IN_SESSIONS

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.wants_viewer = False
        self.source = SessionSource()
        """Set this before the pane is mounted."""
        self.session: SessionView | None = None
        self.sight: CoverageView | None = None
        self._trees = Trees(engine)
        self._aim: Aim = top_finding
        self._loading = Job(self)

    def compose(self) -> ComposeResult:
        self.chooser = Chooser(project_of(self._trees.project.roots), self.source)
        yield self.chooser

    def on_mount(self) -> None:
        if len(self.source.named) == 1:
            self.load(self.source.named[0], self.source)

    def on_unmount(self) -> None:
        self._trees.close()

    def on_resize(self) -> None:
        self._place_viewer()

    def on_pane_changed(self) -> None:
        self._place_viewer()

    @property
    def roots(self) -> list[Roots]:
        tree = self.session and self.session.case.engine
        return [*super().roots, tree.roots] if tree else super().roots

    def take_focus(self) -> None:
        front = self.sight or self.session or self.chooser
        for view in self.children:
            view.display = view is front
        if front is not self.session:
            self.show_reply(None)
        if front is self.chooser:
            self.show_file(None)
        self.HINTS = _HINTS[type(front)]
        self._place_viewer()
        if not self._loading.running or front is not self.chooser:
            front.take_focus()

    def load(self, summary: SessionSummary, source: SessionSource) -> None:
        def refuse(error: GrepglassError) -> None:
            if self.session:
                notify(self, error.message, bad=True)
            else:
                self.chooser.complain("That session cannot be opened", error)
                self.chooser.take_focus()

        self.chooser.say(plain(f"Reading {with_tilde(str(summary.path))}…", MUTED))
        work = partial(AuditController, summary, source, self._trees)
        self._loading.run(work, self._open, refuse)

    def on_chooser_chosen(self, message: Chooser.Chosen) -> None:
        self._aim = top_finding
        self.load(message.summary, self.source)

    def action_back(self) -> None:
        self._loading.cancel()
        if self.sight:
            self._close_sight()
        elif self.session:
            self.session.remove()
            self.session = None
        else:
            self.chooser.field.text = ""
            self.chooser.show()
        self.take_focus()

    def action_reload(self) -> None:
        if view := self.session:
            self.load(view.audit.session, view.case.source)
        else:
            self.chooser.look()

    def action_next_finding(self) -> None:
        if view := self._timeline():
            view.action_step(1)

    def action_follow(self) -> None:
        if view := self._timeline():
            view.follow()

    def action_logged_text(self) -> None:
        if view := self._timeline():
            view.show_text()

    async def action_ever_seen(self) -> None:
        if view := self._timeline():
            _, finding = view.selected
            place = target_of(self.location.row) if self.location else ""
            await self.inquire((finding and finding.target) or place)

    async def inquire(self, target: str) -> None:
        if view := self._timeline():
            self.sight = CoverageView(self, view.case, target)
            await self.mount(self.sight)
            self.take_focus()

    def point_at(self, kind: FindingKind | None) -> None:
        """Show the first finding of a kind, or with None the start, once the session is open."""
        self._aim = partial(first_of, kind)
        if self.session and (view := self._timeline()):
            view.take_aim(self._aim)

    def action_choose_tree(self) -> None:
        if view := self._timeline():
            source, folder = view.case.source, view.audit.session.cwd or "the session's folder"
            self._ask_for_source(
                view,
                ("Replay on another tree", f"The folder or ZIP that stands for {folder}."),
                with_tilde(source.root or self._trees.project.roots.given[0]),
                lambda typed: replace(source, root=os.path.expanduser(typed), at=None),
            )

    def action_choose_commit(self) -> None:
        if view := self._timeline():
            source = view.case.source
            self._ask_for_source(
                view,
                ("Replay at a commit", "A commit, branch or tag, to export to a temporary folder."),
                source.at or view.audit.session.commit or "HEAD",
                lambda typed: replace(source, at=typed),
            )

    def _ask_for_source(
        self,
        view: SessionView,
        words: tuple[str, str],
        text: str,
        read: Callable[[str], SessionSource],
    ) -> None:
        """The prompt stays open until what is typed can be replayed on."""
        session, cases = view.audit.session, []

        def attempt(typed: str, cancel: CancelToken) -> str:
            cases.append(AuditController(session, read(typed), self._trees, cancel))
            return typed

        def closed(typed: str | None) -> None:
            if typed:
                self._open(cases[-1])

        self.app.push_screen(Prompt(*words, text, attempt), closed)

    def _timeline(self) -> SessionView | None:
        """The open session, brought to the front."""
        if not self.session:
            notify(self, "Open a session first.")
        elif self.sight:
            self.action_back()
        return self.session

    def _open(self, case: AuditController) -> None:
        self.call_next(self._mount_session, case)

    async def _mount_session(self, case: AuditController) -> None:
        self._close_sight()
        if self.session:
            self.session.remove()
        self.session = SessionView(self, case, self._aim)
        await self.mount(self.session)
        self.chooser.show()
        if self.display:
            self.take_focus()

    def _close_sight(self) -> None:
        if self.sight:
            self.sight.remove()
            self.sight = None

    def _place_viewer(self) -> None:
        """The overview takes the whole width, and on a narrow screen so does all the timeline."""
        view = self.session
        has_room = view and view.timeline.key != ABOUT and not self.screen.has_class("-narrow")
        wanted = bool(view and view.audit.has_tree and (self.sight or has_room))
        if wanted != self.wants_viewer:
            self.wants_viewer = wanted
            self.post_message(self.Changed(self))
