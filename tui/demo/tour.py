"""The app on the sample, with the tour in a strip of its own below the panes."""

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
from grepglass.tui.demo.script import STEPS, EverSeen, Facts, InCompare, InTimeline, Scene, Step
from grepglass.tui.drawing import BAD, KEY, MUTED, button, justify, key_hint, plain
from grepglass.tui.jobs import Job
from grepglass.tui.panes.compare import ComparePane
from grepglass.tui.panes.pane import OpenCall
from grepglass.tui.panes.sessions.controller import SessionSource
from grepglass.tui.panes.sessions.launch import SessionsApp
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.fields import LineInput

_NEXT = " Then quit with `^Q`, and run `grepglass --session last` in a project of your own."
_AFTER_THE_END = "Your turn: type `REFUND_WINDOW`, and see which agents look in dotfiles." + _NEXT
_AFTER_A_SKIP = "Your turn: `^N` goes to the next finding, and `Enter` opens it." + _NEXT


class Tour(Widget):
    """Draws the caption. The app holds the keys, since the panes keep the focus."""

    DEFAULT_CSS = stylesheet("tour")

    def __init__(self) -> None:
        super().__init__()
        self.place = 0
        self._title = ""
        self._heading, self._caption = Bar(self._draw_heading), Static()

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._caption)

    def say(self, title: str, caption: Content) -> None:
        self._title = title
        self._heading.refresh()
        self._caption.update(caption)

    def _draw_heading(self, width: int) -> Content:
        keys = (
            *[("←", "back", "tour(-1)")] * bool(self.place),
            ("Enter", "next" if self.place + 1 < len(STEPS) else "finish", "tour(1)"),
            ("Esc", "skip", "skip_tour"),
        )
        hints = (button(key_hint(key, words), f"app.{action}") for key, words, action in keys)
        count = plain(f"{self.place + 1}/{len(STEPS)}  ", MUTED)
        return justify(count + plain(self._title, "bold"), "  " + Content("  ").join(hints), width)


class DemoApp(SessionsApp):
    CSS = SessionsApp.CSS + "Workspace.-touring #keys { display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,right", "tour(1)", show=False, priority=True),
        Binding("left", "tour(-1)", show=False, priority=True),
        Binding("escape", "skip_tour", show=False, priority=True),
    ]

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample.engine, SessionSource(sample.home, [sample.session]))
        self._sample, self.tour = sample, Tour()
        self._preparing = Job(self)

    def on_mount(self) -> None:
        self.workspace.add_class("-touring")
        self.workspace.call_later(self._begin)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_touring = self.screen.has_class("-touring")
        if action in ("tour", "skip_tour"):
            return is_touring
        return super().check_action(action, parameters)

    def action_tour(self, step: int) -> None:
        if (place := max(0, self.tour.place + step)) == len(STEPS):
            self._end(_AFTER_THE_END)
            if isinstance(self.focused, LineInput):
                self.focused.select_all()
            return
        self.tour.place = place
        self._preparing.run(
            lambda cancel: STEPS[place](Facts(self._sample, cancel)), self._show, self._show_error
        )

    async def action_skip_tour(self) -> None:
        self._end(_AFTER_A_SKIP)
        await self._set(InTimeline())

    async def _begin(self) -> None:
        await self.workspace.mount(self.tour, before="#keys")
        self.action_tour(0)

    def _show(self, step: Step) -> None:
        self.tour.say(step.title, _picked_out(step.caption))
        self.call_next(self._set, step.scene)

    def _show_error(self, error: GrepglassError) -> None:
        self.tour.say("This step cannot be shown", plain(error.message, BAD))

    def _end(self, words: str) -> None:
        self._preparing.cancel()
        self.workspace.remove_class("-touring")
        self.tour.add_class("-ended")
        self.tour.say("", _picked_out(words))

    async def _set(self, scene: Scene) -> None:
        space = self.workspace
        match scene:
            case OpenCall():
                space.post_message(scene)
            case InCompare(values):
                pane = await space.show_tab("compare")
                assert isinstance(pane, ComparePane)
                pane.ask(ToolKind.GREP, values)
            case InTimeline(finding):
                await space.show_tab("sessions")
                self.sessions.point_at(finding)
            case EverSeen(target):
                await space.show_tab("sessions")
                await self.sessions.inquire(target)


def _picked_out(caption: str) -> Content:
    parts = enumerate(caption.split("`"))
    return Content.assemble(*(plain(part, KEY * (place % 2)) for place, part in parts))
