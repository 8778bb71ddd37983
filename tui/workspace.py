"""The main screen, with the panes beside the viewer and the status bar below them."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen

from grepglass.search.engine import Engine
from grepglass.search.pipeline import Role, ToolKind
from grepglass.search.settings import Settings
from grepglass.themes import stylesheet
from grepglass.tui import commands
from grepglass.tui.keys import KeyMap
from grepglass.tui.location import FileLocation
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
from grepglass.tui.widgets.key_menu import KeyMenu
from grepglass.tui.widgets.split import Split
from grepglass.tui.widgets.status import StatusBar

_TAB_FOR = {ToolKind.FIND: "find", ToolKind.LIST: "find", ToolKind.SEARCH: "semantic"}
_SCOPE_ROLES = (Role.PATH, Role.GLOB, Role.FILES, Role.OFFSET, Role.COMMAND)
_VIEWER_HINTS: Sequence[KeyHint] = (
    ("escape", "back"),
    (commands.SEARCH_FILE, "search"),
    (commands.GO_TO_LINE, "go to"),
    (commands.NEXT_PAGE, "next page"),
    (commands.TOGGLE_WRAP, "wrap"),
    (commands.WHY, "why"),
)
_FILE_SEARCH_HINTS: Sequence[KeyHint] = (
    ("escape", "end search"),
    (commands.NEXT_MATCH, "next"),
    (commands.PREVIOUS_MATCH, "previous"),
    (commands.WHY, "why"),
)
_TYPING_HINTS: Sequence[KeyHint] = (("escape", "end search"), ("enter", "done"), ("down", "next"))


class Workspace(Screen[None]):
    DEFAULT_CSS = stylesheet("workspace")
    AUTO_FOCUS = ""
    _TABS: ClassVar[dict[str, Tab]] = {tab.name: tab for tab in TABS}

    def __init__(self, engine: Engine, tab: str, settings: Settings, keys: KeyMap) -> None:
        super().__init__()
        self.engine = self.home = engine
        self.keys = keys
        self.tab = self._TABS[tab]
        self.panes = {tab: self.tab.load()(engine)}
        self.viewer = Viewer(wraps=settings.wrap)
        self.status, self.key_menu = StatusBar(), KeyMenu()
        self._pane_container = Container(self.pane, id="panes")
        self.split = Split(self._pane_container, self.viewer, settings.split)
        self._opened_file: FileLocation | None = None
        """A file that the user opened by name. It covers the pane's file until that changes."""
        self._covered_file: FileLocation | None = None
        self._roots_titles: dict[str, str] = {}
        self._progress = Content()
        self._header = Bar(self._draw_header, id="header")
        self._tabs = Bar(lambda width: chrome.tab_strip(self.tab.name, keys, width))
        self._key_bar = Bar(lambda width: chrome.key_bar(self._hints, keys, width), id="keys")

    @property
    def pane(self) -> Pane:
        """The pane that is in front."""
        return self.panes[self.tab.name]

    def compose(self) -> ComposeResult:
        yield from (self._header, self._tabs, self.split)
        yield from (self.status, self._key_bar, self.key_menu)

    def on_mount(self) -> None:
        self._sync_with_pane()
        self.pane.take_focus()

    def on_descendant_focus(self) -> None:
        self.split.show_focus(on_viewer=self.viewer.has_focus_within)
        self._key_bar.refresh()

    def open_file(self, location: FileLocation) -> None:
        """Show a file in the viewer, whatever the pane has selected, and focus it."""
        self._opened_file, self._covered_file = location, self.pane.location
        self._sync_with_pane()
        self.viewer.take_focus()

    def return_to_pane(self) -> None:
        self._opened_file = None
        self._sync_with_pane()
        self.pane.take_focus()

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
        self._key_bar.refresh()
        self.return_to_pane()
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
        if message.roots_title:
            self._roots_titles[message.engine.roots.cwd] = message.roots_title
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
        if self.viewer.display:
            self.viewer.take_focus()
        elif self.pane.location:
            self.open_file(self.pane.location)

    def on_progress_changed(self, message: ProgressChanged) -> None:
        self._progress = message.text
        self._header.refresh()

    @property
    def _hints(self) -> Sequence[KeyHint]:
        viewer = self.viewer
        if viewer.search_bar.field.has_focus:
            return _TYPING_HINTS
        if viewer.view.has_focus:
            return _FILE_SEARCH_HINTS if viewer.search_bar.display else _VIEWER_HINTS
        return (("escape", "back"),) if viewer.has_focus_within else self.pane.HINTS

    def _sync_with_pane(self) -> None:
        """Make the status bar and the viewer show the state of the pane in front."""
        pane = self.pane
        self.status.show(pane.reply, pane.idle_backend, busy=pane.busy)
        if pane.location != self._covered_file:
            self._opened_file = None
        has_content = pane.wants_viewer and bool(pane.location or pane.preview)
        is_shown = has_content or self._opened_file is not None
        if self.viewer.has_focus_within and not is_shown:
            pane.take_focus()
        self.split.show_viewer(is_shown)
        self.viewer.show(self._opened_file or pane.location, pane.preview)
        self._key_bar.refresh()

    def on_file_search_bar_closed(self) -> None:
        self._key_bar.refresh()

    def _draw_header(self, width: int) -> Content:
        is_away = self.engine.roots is not self.home.roots
        title = self._roots_titles.get(self.engine.roots.cwd, "")
        return chrome.header(self.engine, title, self._progress, is_away, width)
