"""The terminal app, which connects the workspace, the themes and the keys."""

import os
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen

from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.settings import load_settings, settings_file
from grepglass.themes import stylesheet
from grepglass.themes.palettes import DARK, THEMES
from grepglass.tui.actions import Actions
from grepglass.tui.commands import ANYWHERE, bindings
from grepglass.tui.drawing import notify
from grepglass.tui.jobs import Job, jobs_of
from grepglass.tui.workspace import Workspace


class GrepglassApp(Actions, App[None]):
    TITLE = "grepglass"
    ENABLE_COMMAND_PALETTE = False  # Our own palette is denser, and keeps commands in order.
    CSS = stylesheet("app")
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(*ANYWHERE),
        Binding("escape", "back_to_pane", show=False),
        # These two also work over a dialog.
        Binding("f12", "export_screen", show=False, priority=True),
        Binding("ctrl+q", "quit", show=False, priority=True),
    ]

    def __init__(self, engine: Engine, tab: str = "grep") -> None:
        # With `ansi_color`, Textual answers NO_COLOR with no colour at all rather than with greys.
        if os.environ.get("NO_COLOR") == "":
            del os.environ["NO_COLOR"]
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self._start = engine, tab
        self.animation_level = "none"
        self.dialog_job = Job(self)
        self._settings_problem = ""
        for theme in THEMES.values():
            self.register_theme(theme)
        # This skips the theme's watcher, which would parse every stylesheet a second time.
        self.set_reactive(App.theme, self._saved_theme())
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> Screen[None]:
        self.workspace = Workspace(*self._start)
        return self.workspace

    def on_mount(self) -> None:
        if self._settings_problem:
            notify(self, self._settings_problem, bad=True)

    def on_unmount(self) -> None:
        jobs_of(self).stop()

    def _saved_theme(self) -> str:
        try:
            name = load_settings().theme or DARK.name
        except GrepglassError as error:
            self._settings_problem = (
                f"{error.message}\nThe defaults apply, and the file is left as it is."
            )
            return DARK.name
        if name not in THEMES:
            self._settings_problem = (
                f"{settings_file()}: no theme {name!r}; try {', '.join(THEMES)}"
            )
        return name if name in THEMES else DARK.name
