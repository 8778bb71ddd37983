"""The app on the sample, with the tour's captions in a strip below the panes."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from grepglass.search.errors import GrepglassError
from grepglass.search.pipeline import ToolKind
from grepglass.themes import stylesheet
from grepglass.tui.demo.sample import Sample
from grepglass.tui.demo.script import (
    STEPS,
    EverSeen,
    InCompare,
    InSession,
    InSessionList,
    SampleAudit,
    Scene,
    TourStep,
)
from grepglass.tui.drawing import BAD, KEY, MUTED, button, justify, key_hint, plain
from grepglass.tui.jobs import Job
from grepglass.tui.keys import COMMANDS, key_label
from grepglass.tui.panes.compare import ComparePane
from grepglass.tui.panes.pane import OpenCall
from grepglass.tui.panes.sessions.launch import SessionsApp
from grepglass.tui.panes.sessions.source import SessionSource
from grepglass.tui.widgets.bar import Bar

_WHAT_NEXT = "Then quit with `{quit}`, and run `grepglass --session last` in a project of your own."
_AFTER_THE_END = f"Your turn: `↓` scrolls, and `Esc` lists the sessions. {_WHAT_NEXT}"
_AFTER_A_SKIP = f"Your turn: `n` goes to the next finding, and `Enter` opens it. {_WHAT_NEXT}"


class Tour(Widget):
    """Draws the caption. The app holds the keys, since the panes keep the focus."""

    DEFAULT_CSS = stylesheet("tour")

    def __init__(self) -> None:
        super().__init__()
        self.position = 0
        self._title = ""
        self._heading, self._caption = Bar(self._draw_heading), Static()

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._caption)

    def show_caption(self, title: str, caption: Content) -> None:
        self._title = title
        self._heading.refresh()
        self._caption.update(caption)

    def _draw_heading(self, width: int) -> Content:
        keys = [("←", "back", "tour(-1)")] if self.position else []
        keys.append(("Enter", "next" if self.position + 1 < len(STEPS) else "finish", "tour(1)"))
        keys.append(("Esc", "skip", "skip_tour"))
        hints = (button(key_hint(key, words), f"app.{action}") for key, words, action in keys)
        count = plain(f"{self.position + 1}/{len(STEPS)}  ", MUTED)
        return justify(count + plain(self._title, "bold"), "  " + Content("  ").join(hints), width)


class DemoApp(SessionsApp):
    CSS = SessionsApp.CSS + "Workspace.-touring #keys { display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,right", "tour(1)", show=False, priority=True),
        Binding("left", "tour(-1)", show=False, priority=True),
        Binding("escape", "skip_tour", show=False, priority=True),
    ]

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample.engine, SessionSource(sample.home))
        self._sample, self.tour = sample, Tour()
        self._preparing = Job(self)

    def on_mount(self) -> None:
        self.workspace.add_class("-touring")
        self.workspace.call_later(self._begin)

    async def press_key(self, key: str) -> bool:
        """While the tour runs, its keys come before any pane's."""
        if self.screen.has_class("-touring") and key in ("enter", "left", "right", "escape"):
            return False
        return await super().press_key(key)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_touring = self.screen.has_class("-touring")
        if action in ("tour", "skip_tour"):
            return is_touring
        return super().check_action(action, parameters)

    def action_tour(self, step: int) -> None:
        if (position := max(0, self.tour.position + step)) == len(STEPS):
            self._end(_AFTER_THE_END)
            return
        self.tour.position = position
        self._preparing.run(
            lambda cancel: STEPS[position](SampleAudit(self._sample, cancel)),
            self._show_step,
            self._show_error,
        )

    async def action_skip_tour(self) -> None:
        self._end(_AFTER_A_SKIP)
        await self._show_scene(InSession())

    async def _begin(self) -> None:
        await self.workspace.mount(self.tour, before="#keys")
        self.action_tour(0)

    def _show_step(self, step: TourStep) -> None:
        self.tour.show_caption(step.title, _with_emphasis(self._with_keys(step.caption)))
        self.call_next(self._show_scene, step.scene)

    def _show_error(self, error: GrepglassError) -> None:
        self.tour.show_caption("This step cannot be shown", plain(error.message, BAD))

    def _with_keys(self, caption: str) -> str:
        """Replace each `{name}` of a command with its key in this terminal."""
        for name, command in COMMANDS.items():
            caption = caption.replace(f"{{{name}}}", key_label(self, command))
        return caption

    def _end(self, words: str) -> None:
        self._preparing.cancel()
        self.workspace.remove_class("-touring")
        self.tour.add_class("-ended")
        self.tour.show_caption("", _with_emphasis(self._with_keys(words)))

    async def _show_scene(self, scene: Scene) -> None:
        workspace, session = self.workspace, self._sample.session
        match scene:
            case OpenCall():
                workspace.post_message(scene)
            case InCompare(values):
                pane = await workspace.show_tab("compare")
                assert isinstance(pane, ComparePane)
                pane.kept_agents = ()  # The caption speaks of them all.
                pane.take_request(ToolKind.GREP, values)
            case InSession(kind):
                await workspace.show_tab("sessions")
                self.sessions.when_reviewed(session, lambda view: view.go_to_finding(kind))
            case EverSeen(target):
                await workspace.show_tab("sessions")
                self.sessions.when_reviewed(session, lambda _: self.sessions.ask_about(target))
            case InSessionList(as_overview):
                await workspace.show_tab("sessions")
                self.sessions.close_session()
                if as_overview:
                    self.sessions.list.overview.focus()


def _with_emphasis(caption: str) -> Content:
    """Pick out the parts between backticks."""
    parts = enumerate(caption.split("`"))
    return Content.assemble(*(plain(part, KEY if index % 2 else "") for index, part in parts))
