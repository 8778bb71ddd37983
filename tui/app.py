"""The terminal app, which connects the workspace, the themes and the keys."""

import gc
import os
from typing import ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.timer import Timer

from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.settings import Settings, load_settings, settings_file
from grepglass.themes import stylesheet
from grepglass.themes.palettes import DARK, THEMES
from grepglass.tui.actions import Actions
from grepglass.tui.drawing import notify
from grepglass.tui.jobs import Job, jobs_of
from grepglass.tui.keys import COMMANDS, KeyMap, printed_character
from grepglass.tui.terminal import TerminalDriver
from grepglass.tui.workspace.screen import Workspace
from grepglass.tui.workspace.type_ahead import TypeAhead

_IDLE_SECONDS = 10
_YOUNG_COLLECTIONS_TO_A_FULL_ONE = 100


class GrepglassApp(Actions, App[None]):
    TITLE = "grepglass"
    ENABLE_COMMAND_PALETTE = False
    CSS = stylesheet("app")
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back_to_pane", show=False)]

    def __init__(self, engine: Engine, tab: str = "grep") -> None:
        # With `ansi_color`, Textual answers NO_COLOR with no colour at all rather than with greys.
        if os.environ.get("NO_COLOR") == "":
            del os.environ["NO_COLOR"]
        super().__init__(TerminalDriver, ansi_color=True if "NO_COLOR" in os.environ else None)
        self._start = engine, tab
        self.animation_level = "none"
        self.dialog_job = Job(self)
        self._idle_timer: Timer | None = None
        self._settings_problems: list[str] = []
        self._settings = self._load_settings()
        self._keys = self._load_keys()
        for theme in THEMES.values():
            self.register_theme(theme)
        # This skips the theme's watcher, which would parse every stylesheet a second time.
        self.set_reactive(App.theme, self._saved_theme())
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> Screen[None]:
        self.workspace = Workspace(*self._start, self._settings, self._keys)
        self.type_ahead = TypeAhead(self.workspace, self._deliver)
        return self.workspace

    def on_mount(self) -> None:
        self._idle_timer = self.set_interval(_IDLE_SECONDS, self._collect_garbage)
        for problem in (*self._settings_problems, *self.workspace.home.roots.archive_notices):
            notify(self, problem, bad=True)

    async def on_event(self, event: events.Event) -> None:
        """Pass each key on only once the one before it has had its effect."""
        if isinstance(event, events.InputEvent) and self._idle_timer:
            self._idle_timer.reset()
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self.type_ahead.add(event)
            return
        if isinstance(event, events.MouseDown):
            menu = self.workspace.key_menu
            if not menu.region.contains_point(event.screen_offset):
                menu.close()
        await super().on_event(event)

    async def _deliver(self, event: events.Event) -> None:
        """Give a key to the open menu, or else to its command, or else to the focused widget."""
        if isinstance(event, events.Key):
            if self.workspace.key_menu.display:
                await self.press_in_menu(event.character or printed_character(event.key))
                return
            if await self.press_key(event.key):
                return
        await super().on_event(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.can_run(action)

    def get_key_display(self, binding: Binding) -> str:
        command = COMMANDS.get(binding.id or "")
        return self._keys.label(command) if command else super().get_key_display(binding)

    def on_unmount(self) -> None:
        jobs_of(self).stop()

    def _load_settings(self) -> Settings:
        try:
            return load_settings()
        except GrepglassError as error:
            advice = "The defaults apply, and the file is left as it is."
            self._settings_problems.append(f"{error.message}\n{advice}")
            return Settings()

    def _load_keys(self) -> KeyMap:
        try:
            return KeyMap(self._settings.keys)
        except GrepglassError as error:
            self._settings_problems.append(f"{error.message}\nThe default keys apply.")
            return KeyMap({})

    def _saved_theme(self) -> str:
        name = self._settings.theme or DARK.name
        if name in THEMES:
            return name
        problem = f"{settings_file()}: no theme {name!r}; try {', '.join(THEMES)}"
        self._settings_problems.append(problem)
        return DARK.name

    def _collect_garbage(self) -> None:
        """A full collection stalls the screen, so it waits until the user and the work rest."""
        if gc.get_count()[2] > _YOUNG_COLLECTIONS_TO_A_FULL_ONE and not jobs_of(self).busy:
            gc.collect()
