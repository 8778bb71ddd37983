"""Stacks the pane's views: the list, one session over it, and a question about that session."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.dom import DOMNode

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.logs import SessionSummary
from grepglass.search.scope import Roots
from grepglass.search.sessions import AuditedCall, finding_as_markdown, project_of
from grepglass.themes import stylesheet
from grepglass.tui import commands
from grepglass.tui.dialogs.dialog import Prompt
from grepglass.tui.drawing import MUTED, notify, plain, with_tilde
from grepglass.tui.export_actions import copy
from grepglass.tui.jobs import Job
from grepglass.tui.location import target_of
from grepglass.tui.panes.pane import FocusViewer, KeyHint, Pane
from grepglass.tui.panes.sessions import spots
from grepglass.tui.panes.sessions.controller import AuditController
from grepglass.tui.panes.sessions.coverage_view import CoverageView
from grepglass.tui.panes.sessions.patch_view import PatchView
from grepglass.tui.panes.sessions.replay_details import replay_dialog
from grepglass.tui.panes.sessions.session_list import SessionList
from grepglass.tui.panes.sessions.session_view import SessionView
from grepglass.tui.panes.sessions.source import SessionSource
from grepglass.tui.panes.sessions.timeline import TimelineFilter
from grepglass.tui.widgets.split import SIDE_BY_SIDE_COLUMNS

_HINTS: dict[type, tuple[KeyHint, ...]] = {
    SessionList: (("enter", "open"), (commands.SORT, "sort"), (commands.OVERVIEW, "overview")),
    SessionView: (
        ("enter", "open"),
        ("n", "next"),
        (commands.SEARCH_TIMELINE, "search"),
        (commands.ONLY_PROBLEMS, "problems"),
        (commands.EVER_SEEN, "seen?"),
        (commands.SWITCH_PART, "timeline"),
        (commands.COPY_FINDING, "copy"),
        (commands.REPLAY_DETAILS, "replay"),
        ("escape", "back"),
    ),
    CoverageView: (("enter", "open"), ("escape", "timeline")),
    PatchView: (("enter", "read the file"), ("escape", "timeline")),
}


class SessionsPane(Pane):
    DEFAULT_CSS = stylesheet("sessions")
    BINDINGS: ClassVar[list[BindingType]] = commands.bindings(*commands.IN_A_SESSION)

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.source = SessionSource()
        """Set this before the pane is mounted."""
        self.session: SessionView | None = None
        self.question: CoverageView | PatchView | None = None
        self._project_roots = engine.roots
        self._checkouts = ExitStack()
        self._choose_spot: spots.SpotChooser = spots.most_important
        self._first_target: str | None = None
        self._loading = Job(self)

    def compose(self) -> ComposeResult:
        self.list = SessionList(project_of(self._project_roots), self.source)
        yield self.list

    def on_mount(self) -> None:
        if len(self.source.named) == 1:
            self.load(self.source.named[0], self.source)

    def on_unmount(self) -> None:
        self._checkouts.close()

    def on_resize(self) -> None:
        self._decide_on_viewer()

    @property
    def roots(self) -> list[Roots]:
        engine = self.session and self.session.controller.engine
        return [*super().roots, engine.roots] if engine else super().roots

    @property
    def command_owner(self) -> DOMNode:
        return self if self.session else self.list

    def take_focus(self) -> None:
        front = self.question or self.session or self.list
        for view in self.children:
            view.display = view is front
        if front is not self.session:
            self.show_reply(None)
        if front is self.list:
            self.show_file(None)
        self.HINTS = _HINTS[type(front)]
        self.COMMANDS = commands.IN_A_SESSION if self.session else commands.IN_SESSION_LIST
        self._decide_on_viewer()
        if not self._loading.running or front is not self.list:
            front.take_focus()

    def load(self, summary: SessionSummary, source: SessionSource) -> None:
        def show_error(error: GrepglassError) -> None:
            if self.session:
                notify(self, error.message, bad=True)
            else:
                self.list.show_failure("That session cannot be opened", error)
                self.list.take_focus()

        self.list.show_notice(plain(f"Reading {with_tilde(str(summary.path))}…", MUTED))
        work = partial(AuditController, summary, source, self._checkouts)
        self._loading.run(work, self._open, show_error)

    async def point_at(
        self, summary: SessionSummary, choose_spot: spots.SpotChooser, target: str | None = None
    ) -> None:
        """Show a place in the open session, or else open this one there.

        With a `target`, also ask whether the agent ever saw it.
        """
        self._choose_spot, self._first_target = choose_spot, target
        if self.session:
            self._front_session().keep_cursor_on(choose_spot)
            await self._ask_first_question()
        else:
            self.load(summary, self.source)

    def show_list(self, *, as_overview: bool) -> None:
        self._close_session()
        self.list.show_overview(as_overview)
        self.take_focus()

    def on_session_list_opened(self, message: SessionList.Opened) -> None:
        self._choose_spot = spots.most_important
        self.load(message.summary, self.source)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The pane's own actions are all about the open session."""
        return self.session is not None

    def action_back(self) -> None:
        if self.question:
            self._close_question()
        elif self.session and (self.session.filter or self.session.search_field.display):
            self.session.set_filter(TimelineFilter())
        else:
            self._close_session()
        self.take_focus()

    def action_reload(self) -> None:
        view = self._front_session()
        self.load(view.audit.session, view.controller.source)

    def action_step_to_finding(self, step: int) -> None:
        self._front_session().step_to_finding(step)

    def action_switch_part(self) -> None:
        self._front_session().switch_part()

    def action_search_timeline(self) -> None:
        self._front_session().start_search()

    def action_only_problems(self) -> None:
        view = self._front_session()
        view.set_filter(view.filter._replace(only_problems=not view.filter.only_problems))

    def action_follow(self) -> None:
        self._front_session().toggle_following()

    def action_logged_text(self) -> None:
        self._front_session().show_logged_text()

    def action_read_file(self) -> None:
        if self.location or self.wants_viewer:
            self.post_message(FocusViewer())
        else:
            self.action_logged_text()

    def action_copy_finding(self) -> None:
        view = self._front_session()
        event, finding = view.selected
        if isinstance(event, AuditedCall) and not finding:
            finding = next(iter(view.audit.findings_of(event)), None)
        if finding:
            copy(self, finding_as_markdown(view.audit, finding), "the finding as Markdown")
        else:
            notify(self, "Select a finding first.")

    def action_replay_details(self) -> None:
        view = self._front_session()
        event, _ = view.selected
        call = event if isinstance(event, AuditedCall) else None
        self.app.push_screen(replay_dialog(view.audit, call))

    async def action_ever_seen(self) -> None:
        view = self._front_session()
        event, finding = view.selected
        in_viewer = target_of(self.location.row) if self.location else ""
        target = (finding and finding.target) or in_viewer
        call = event if isinstance(event, AuditedCall) else None
        await self._show_question(CoverageView(self, view.controller, target, call))

    def action_choose_patch(self) -> None:
        controller = self._front_session().controller

        async def show(patch: str | None) -> None:
            if patch:
                await self._show_question(PatchView(self, controller, os.path.expanduser(patch)))

        question = "The fix that was really needed: a diff file, a commit or a range."
        self.app.push_screen(
            Prompt("Compare with a patch", question, self.source.patch or ""), show
        )

    def action_choose_tree(self) -> None:
        view = self._front_session()
        source, folder = view.controller.source, view.audit.session.cwd or "the session's folder"
        self._prompt_for_source(
            "Replay on another tree",
            f"The folder or ZIP that stands for {folder}.",
            with_tilde(source.root or self._project_roots.given[0]),
            lambda typed: replace(source, root=os.path.expanduser(typed), at=None),
        )

    def action_choose_commit(self) -> None:
        view = self._front_session()
        source, commits = view.controller.source, view.audit.commits
        self._prompt_for_source(
            "Replay from a commit",
            "The commit, branch or tag that the session started from.",
            source.at or (commits[0].commit if commits else "HEAD"),
            lambda typed: replace(source, at=typed, today=False),
        )

    def _prompt_for_source(
        self, title: str, question: str, text: str, source_for: Callable[[str], SessionSource]
    ) -> None:
        """The prompt stays open until what is typed can be replayed on."""
        session = self._front_session().audit.session
        opened: list[AuditController] = []

        def try_to_open(typed: str, cancel: CancelToken) -> str:
            opened.append(AuditController(session, source_for(typed), self._checkouts, cancel))
            return typed

        def show(typed: str | None) -> None:
            if typed:
                self._open(opened[-1])

        self.app.push_screen(Prompt(title, question, text, try_to_open), show)

    def _front_session(self) -> SessionView:
        """Bring the open session to the front, and return it."""
        assert self.session is not None
        if self.question:
            self._close_question()
            self.take_focus()
        return self.session

    def _open(self, controller: AuditController) -> None:
        self.call_next(self._mount_session, controller)

    async def _mount_session(self, controller: AuditController) -> None:
        self._close_session()
        self.session = SessionView(self, controller, self._choose_spot)
        self.list.display = False
        await self.mount(self.session)
        self.list.redraw()
        if self.display:
            self.take_focus()
        await self._ask_first_question()

    async def _ask_first_question(self) -> None:
        """Ask what was wanted of the session before it was open."""
        target, self._first_target = self._first_target, None
        controller = self._front_session().controller
        if target:
            await self._show_question(CoverageView(self, controller, target, None))
        elif patch := controller.source.patch:
            await self._show_question(PatchView(self, controller, patch))

    async def _show_question(self, view: CoverageView | PatchView) -> None:
        self.question = view
        await self.mount(view)
        self.take_focus()

    def _close_question(self) -> None:
        if self.question:
            self.question.remove()
            self.question = None

    def _close_session(self) -> None:
        self._loading.cancel()
        self._close_question()
        if self.session:
            self.session.remove()
            self.session = None

    def _decide_on_viewer(self) -> None:
        """In a narrow terminal, the timeline needs all the room."""
        wants_viewer = self.question is not None or self.app.size.width >= SIDE_BY_SIDE_COLUMNS
        if wants_viewer != self.wants_viewer:
            self.wants_viewer = wants_viewer
            self.post_message(self.Changed(self))
