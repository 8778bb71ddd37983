"""The main screen, with the panes beside the viewer and the status bar below them."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen

from grepglass.search.engine import Engine
from grepglass.search.pipeline import Role, ToolKind
from grepglass.themes import stylesheet
from grepglass.tui.panes.pane import (
    FocusViewer,
    GrepInScope,
    KeyHint,
    OpenCall,
    Pane,
    ProgressChanged,
)
from grepglass.tui.panes.search import SearchPane
from grepglass.tui.panes.tabs import TABS, Tab
from grepglass.tui.viewer.viewer import Viewer
from grepglass.tui.widgets import chrome
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.status import StatusBar

_SIDE_BY_SIDE_COLUMNS = 100
_TAB_FOR = {ToolKind.FIND: "find", ToolKind.LIST: "find", ToolKind.SEARCH: "semantic"}
_SCOPE_ROLES = (Role.PATH, Role.GLOB, Role.FILES, Role.OFFSET, Role.COMMAND)
_VIEWER_HINTS = (("n", "next page"), ("g", "go to"), ("f4", "why"), ("escape", "back"))


class Workspace(Screen[None]):
    DEFAULT_CSS = stylesheet("workspace")
    AUTO_FOCUS = ""
    _TABS: ClassVar[dict[str, Tab]] = {tab.name: tab for tab in TABS}

    def __init__(self, engine: Engine, tab: str) -> None:
        super().__init__()
        self.engine = self.home = engine
        self.tab = self._TABS[tab]
        self.panes = {tab: self.tab.load()(engine)}
        self.viewer, self.status = Viewer(), StatusBar()
        self._progress = Content()
        self._pane_container = Container(self.pane, id="panes")
        self._header = Bar(self._draw_header, id="header")
        self._tabs = Bar(lambda width: chrome.tab_strip(self.tab.name, width))
        self._keys = Bar(lambda width: chrome.key_bar(self._hints, width), id="keys")

    @property
    def pane(self) -> Pane:
        """The pane that is in front."""
        return self.panes[self.tab.name]

    def compose(self) -> ComposeResult:
        self.set_class(self.app.size.width < _SIDE_BY_SIDE_COLUMNS, "-narrow", update=False)
        yield from (
            self._header,
            self._tabs,
            Container(self._pane_container, self.viewer, id="body"),
        )
        yield from (self.status, self._keys)

    def on_mount(self) -> None:
        self._sync_with_pane()
        self.pane.take_focus()

    def on_descendant_focus(self) -> None:
        # Restyling the whole screen for this would cost a frame or two.
        is_viewer_focused = self.focused is self.viewer.view
        if is_viewer_focused != self.has_class("-viewer-focused"):
            self.set_class(is_viewer_focused, "-viewer-focused", update=False)
            self.app.stylesheet.update_nodes([self._pane_container, self.viewer.title])
        self._keys.refresh()

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width < _SIDE_BY_SIDE_COLUMNS, "-narrow")
        self._sync_with_pane()

    async def show_tab(self, name: str) -> Pane:
        """Bring a pane to the front, mounting it if this is its first time."""
        if name not in self.panes:
            self.panes[name] = self._TABS[name].load()(self.engine)
            self.panes[name].display = False
            await self._pane_container.mount(self.panes[name])
        self.tab = self._TABS[name]
        for pane in self.panes.values():
            pane.display = pane is self.pane
        self.set_engine(self.engine)
        self._tabs.refresh()
        self._keys.refresh()
        self._sync_with_pane()
        self.pane.take_focus()
        return self.pane

    def set_engine(self, engine: Engine) -> None:
        """Change the profile, the backend or the roots."""
        self.engine = engine
        if engine.roots is self.home.roots:
            self.home = engine
        self._header.refresh()
        if self.pane.engine is not engine:
            self.pane.set_engine(engine)

    async def on_open_call(self, message: OpenCall) -> None:
        tool = message.engine.profile.tool_for(message.call)
        pane = await self.show_tab(_TAB_FOR.get(tool.kind, "grep") if tool else "grep")
        assert isinstance(pane, SearchPane)
        pane.open(message)
        self.set_engine(message.engine)

    async def on_grep_in_scope(self, message: GrepInScope) -> None:
        pane = await self.show_tab("grep")
        assert isinstance(pane, SearchPane)
        kind, values = pane.request()
        kept = {r: v for r, v in values.items() if r not in _SCOPE_ROLES and kind is ToolKind.GREP}
        pane.ask({**kept, **message.scope})

    def on_pane_changed(self, message: Pane.Changed) -> None:
        if message.pane is self.pane:
            self._sync_with_pane()

    def on_focus_viewer(self, _: FocusViewer) -> None:
        if self.viewer.view.display:
            self.set_focus(self.viewer.view)

    def on_progress_changed(self, message: ProgressChanged) -> None:
        self._progress = message.text
        self._header.refresh()

    @property
    def _hints(self) -> tuple[KeyHint, ...]:
        return _VIEWER_HINTS if self.focused is self.viewer.view else tuple(self.pane.HINTS)

    def _sync_with_pane(self) -> None:
        """Make the status bar and the viewer show the state of the pane in front."""
        pane = self.pane
        self.status.show(pane.reply, pane.idle_backend, busy=pane.busy)
        self.viewer.display = pane.wants_viewer and bool(
            pane.location or not self.has_class("-narrow")
        )
        self.viewer.show(pane.location)
        if self.focused is self.viewer.view and not pane.location:
            pane.take_focus()

    def _draw_header(self, width: int) -> Content:
        is_away = self.engine.roots is not self.home.roots
        return chrome.header(self.engine, self._progress, is_away, width)
