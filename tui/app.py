"""The terminal app. It only wires: the workspace, the themes, the keys and the palette."""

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
from grepglass.tui.drawing import tell
from grepglass.tui.jobs import Job, crew_of
from grepglass.tui.workspace import Workspace


class GrepglassApp(Actions, App[None]):
    TITLE = "grepglass"
    ENABLE_COMMAND_PALETTE = False  # Ours takes one line a command, and keeps their order.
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
        self._first = engine, tab
        self.animation_level = "none"
        self.errand = Job(self)
        self._complaint = ""
        for theme in THEMES.values():
            self.register_theme(theme)
        # Set without its watcher, which would parse every stylesheet a second time.
        self.set_reactive(App.theme, self._saved_theme())
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> Screen[None]:
        self.workspace = Workspace(*self._first)
        return self.workspace

    def on_mount(self) -> None:
        if self._complaint:
            tell(self, self._complaint, bad=True)

    def on_unmount(self) -> None:
        crew_of(self).stop()

    def _saved_theme(self) -> str:
        try:
            name = load_settings().theme or DARK.name
        except GrepglassError as error:
            self._complaint = f"{error.message}\nThe defaults apply, and the file is left as it is."
            return DARK.name
        if name not in THEMES:
            self._complaint = f"{settings_file()}: no theme {name!r}; try {', '.join(THEMES)}"
        return name if name in THEMES else DARK.name
