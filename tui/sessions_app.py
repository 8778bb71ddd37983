"""The app as it opens on the Sessions pane."""

from textual.screen import Screen

from grepglass.search.engine import Engine
from grepglass.tui.app import GrepglassApp
from grepglass.tui.panes.sessions.pane import SessionsPane
from grepglass.tui.panes.sessions.source import SessionSource


class SessionsApp(GrepglassApp):
    def __init__(self, engine: Engine, source: SessionSource) -> None:
        super().__init__(engine, "sessions")
        self._source = source

    @property
    def sessions(self) -> SessionsPane:
        pane = self.workspace.panes["sessions"]
        assert isinstance(pane, SessionsPane)
        return pane

    def get_default_screen(self) -> Screen[None]:
        screen = super().get_default_screen()
        self.sessions.source = self._source
        return screen
