"""The app on the sample, with the tour's captions in a strip below the panes."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.sessions import FindingKind
from grepglass.themes import stylesheet
from grepglass.tui.demo.sample import Sample
from grepglass.tui.demo.script import (
    STEPS,
    MapScene,
    RequestScene,
    Scene,
    SessionScene,
    Story,
    TourStep,
)
from grepglass.tui.drawing import BAD, KEY, MUTED, button, justify, key_hint, plain
from grepglass.tui.jobs import Job
from grepglass.tui.panes.compare import ComparePane
from grepglass.tui.panes.sessions.session_view import SessionView
from grepglass.tui.panes.sessions.source import SessionSource
from grepglass.tui.panes.sessions.views.view import InSearchPane
from grepglass.tui.sessions_app import SessionsApp
from grepglass.tui.widgets.bar import Bar


class TourKey(NamedTuple):
    label: str
    words: str
    action: str


_BACK, _NEXT = TourKey("←", "back", "tour(-1)"), TourKey("Enter", "next", "tour(1)")
_LEAVE, _STAY = TourKey("Esc", "leave", "leave_tour"), TourKey("Esc", "stay here", "leave_tour")
# Enter would not do, since one press too many would put private sessions on a projector.
_OWN = TourKey("y", "open yours", "own_sessions")
_OFFER = (
    "Press `y` to list the sessions that your own agents left on this machine. "
    "grepglass only reads their logs, and sends nothing anywhere."
)


class Tour(Widget):
    """Draws the caption. The app holds the keys, since the panes keep the focus."""

    DEFAULT_CSS = stylesheet("tour")

    def __init__(self) -> None:
        super().__init__()
        self._title, self._keys = Content(), Content()
        self._heading = Bar(lambda width: justify(self._title, self._keys, width))
        self.caption = Static()

    def compose(self) -> ComposeResult:
        yield from (self._heading, self.caption)

    def show(self, title: Content, caption: Content, keys: Sequence[TourKey]) -> None:
        hints = (button(key_hint(key.label, key.words), f"app.{key.action}") for key in keys)
        self._title, self._keys = title, "  " + Content("  ").join(hints)
        self._heading.refresh()
        self.caption.update(caption)


class DemoApp(SessionsApp):
    CSS = SessionsApp.CSS + "Workspace.-touring #keys { display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,right", _NEXT.action, show=False, priority=True),
        Binding("left", _BACK.action, show=False, priority=True),
        Binding("escape", _LEAVE.action, show=False, priority=True),
        Binding("y", _OWN.action, show=False, priority=True),
    ]

    def __init__(self, engine: Engine, sample: Sample) -> None:
        super().__init__(engine, SessionSource(sample.home))
        self._sample, self.tour = sample, Tour()
        self._position = 0
        """The index of the step. Just past the last, the tour offers the user's own sessions."""
        self._playing: MapScene | None = None
        self.wants_own_sessions = False
        self._preparing, self._auditing = Job(self), Job(self)

    def on_mount(self) -> None:
        self.workspace.add_class("-touring")
        self.workspace.call_later(self._begin)

    async def press_key(self, key: str) -> bool:
        """While the tour runs, its keys come before any pane's."""
        if self._is_touring and key in ("enter", "left", "right", "escape"):
            return False
        return await super().press_key(key)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == _OWN.action:
            return self._is_touring and self._is_offering
        if action in ("tour", _LEAVE.action):
            return self._is_touring
        return super().check_action(action, parameters)

    def on_session_view_changed(self) -> None:
        view = self.sessions.session
        if self._playing and view and view.before is None:
            view.files.follows_the_agent = False
            view.files.go_to(self._playing.ends_on)
            self._playing = None

    def action_tour(self, step: int) -> None:
        self._go_to(min(max(self._position + step, 0), len(STEPS)))

    def action_leave_tour(self) -> None:
        if self._is_offering:
            self.workspace.remove_class("-touring")
            self.tour.display = False
        else:
            self._go_to(len(STEPS))

    def action_own_sessions(self) -> None:
        self.wants_own_sessions = True
        self.exit()

    @property
    def _is_touring(self) -> bool:
        return self.screen.has_class("-touring")

    @property
    def _is_offering(self) -> bool:
        return self._position == len(STEPS)

    async def _begin(self) -> None:
        await self.workspace.mount(self.tour, before="#keys")
        self._show_caption("Replaying a sample session…", Content())
        self._go_to(0)

    def _go_to(self, position: int) -> None:
        self._position, self._playing = position, None
        self._preparing.cancel()
        if self._is_offering:
            title = plain("Now try your own sessions", "bold")
            self.tour.show(title, _with_emphasis(_OFFER), (_OWN, _STAY))
        else:
            self.sessions.when_reviewed(self._sample.session, self._prepare)

    def _prepare(self, view: SessionView) -> None:
        if self._is_offering:
            return
        story, step = (
            partial(Story, view.progress.settled, self._sample.home),
            STEPS[self._position],
        )
        show = partial(self._show_step, view)
        self._preparing.run(lambda cancel: step(story(cancel)), show, self._show_error)
        if self._position == 1:  # The map has stopped playing, so the last step can get ready.
            self._auditing.run(lambda cancel: story(cancel).team_report())

    def _show_step(self, view: SessionView, step: TourStep) -> None:
        self._show_caption(step.title, _with_emphasis(step.caption))
        self.call_next(self._show_scene, view, step.scene)

    def _show_error(self, error: GrepglassError) -> None:
        self._show_caption("This step cannot be shown", plain(error.message, BAD))

    def _show_caption(self, title: str, caption: Content) -> None:
        count = plain(f"{self._position + 1}/{len(STEPS)}  ", MUTED)
        keys = (_BACK, _NEXT, _LEAVE) if self._position else (_NEXT, _LEAVE)
        self.tour.show(count + plain(title, "bold"), caption, keys)

    async def _show_scene(self, view: SessionView, scene: Scene) -> None:
        if view.is_playing:
            view.toggle_playing()
        view.move_to(None)
        if isinstance(scene, MapScene | SessionScene):
            await self.workspace.show_tab("sessions")
        match scene:
            case InSearchPane():
                view.post_message(view.Chosen(scene))
            case RequestScene(tab, kind, values):
                pane = await self.workspace.show_tab(tab)
                if isinstance(pane, ComparePane):
                    pane.kept_agents = ()  # The caption speaks of them all.
                pane.take_request(kind, values)
            case MapScene():
                view.show_view(view.files)
                view.toggle_playing()
                self._playing = scene
            case SessionScene.REVIEW:
                view.go_to_finding(FindingKind.LEFT_BEHIND)
            case SessionScene.REPORT:
                self.sessions.close_session()
                self.sessions.list.overview.focus()


def _with_emphasis(caption: str) -> Content:
    """Pick out the parts between backticks."""
    parts = enumerate(caption.split("`"))
    return Content.assemble(*(plain(part, KEY if index % 2 else "") for index, part in parts))
