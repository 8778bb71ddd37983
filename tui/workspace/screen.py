"""The main screen, with the panes beside the viewer and the status bar below them."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen

from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Row
from grepglass.search.pipeline import Role, ToolKind
from grepglass.search.settings import Settings
from grepglass.themes import stylesheet
from grepglass.tui.commands import KeyHint
from grepglass.tui.jobs import Job
from grepglass.tui.keys import KeyMap
from grepglass.tui.lens import Lens
from grepglass.tui.location import FileLocation
from grepglass.tui.messages import GrepInScope, LensChanged, OpenCall, ShowTab
from grepglass.tui.panes.pane import Pane
from grepglass.tui.panes.search import SearchPane
from grepglass.tui.panes.tabs import TABS, Tab
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.split import SplitView
from grepglass.tui.workspace import chrome
from grepglass.tui.workspace.key_menu import KeyMenu
from grepglass.tui.workspace.status_bar import StatusBar

if TYPE_CHECKING:
    from grepglass.tui.viewer.viewer import Viewer

_TAB_FOR = {ToolKind.FIND: "find", ToolKind.LIST: "find", ToolKind.SEARCH: "semantic"}
_SCOPE_ROLES = (Role.PATH, Role.GLOB, Role.FILES, Role.OFFSET, Role.COMMAND)
_PAUSE_BETWEEN_STEPS = 0.1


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
        self._wraps = settings.wrap
        self.status, self.key_menu = StatusBar(), KeyMenu()
        self._pane_container = Container(self.pane, id="panes")
        self._viewer_container = Container(id="viewer")
        self.split = SplitView(self._pane_container, self._viewer_container, settings.split)
        self.lens: Lens | None = None
        self._searched_lens: Lens | None = None
        """The lens whose files `engine` searches. It lags behind `lens` until a pane needs them."""
        self._opening_lens = Job(self)
        self._opened_file: FileLocation | None = None
        """A file that the user opened by name. It covers the pane's file until that changes."""
        self._covered_row: Row | None = None
        self._is_zoomed = False
        self._hints: Sequence[KeyHint] = ()
        self._header = Bar(self._draw_header, id="header")
        self._lens_bar = Bar(self._draw_lens_bar, id="lens")
        self._key_bar = Bar(lambda width: chrome.key_bar(self._hints, keys, width), id="keys")

    @property
    def pane(self) -> Pane:
        """The pane that is in front."""
        return self.panes[self.tab.name]

    @cached_property
    def viewer(self) -> "Viewer":
        """It is made when it is first wanted, since the first frame shows no file."""
        from grepglass.tui.viewer.viewer import Viewer

        viewer = Viewer(wraps=self._wraps)
        self._viewer_container.mount(viewer)
        return viewer

    @property
    def is_away(self) -> bool:
        """Whether a session, or another project's call, is open."""
        return self.lens is not None or self.engine.roots is not self.home.roots

    def compose(self) -> ComposeResult:
        yield from (self._header, self._lens_bar, self.split)
        yield from (self.status, self._key_bar, self.key_menu)

    def on_mount(self) -> None:
        self._sync_with_pane()
        self.pane.take_focus()

    def on_descendant_focus(self) -> None:
        self._arrange_viewer()

    def open_file(self, location: FileLocation) -> None:
        """Show a file in the viewer, whatever the pane has selected, and focus it."""
        self._opened_file, self._covered_row = location, self._row_in_pane
        self._sync_with_pane()
        self.viewer.take_focus()

    def toggle_zoom(self) -> None:
        if self.viewer.has_focus_within:
            self._is_zoomed = not self._is_zoomed
            self._arrange_viewer()
        elif self._opened_file or self.pane.location:
            self._is_zoomed = True
            self.on_focus_viewer()

    def return_to_pane(self) -> None:
        self._opened_file, self._is_zoomed = None, False
        if self.viewer.has_focus_within:
            self.set_focus(None)
        self._sync_with_pane()
        self.pane.take_focus()

    async def show_tab(self, name: str) -> Pane:
        """Bring a pane to the front, mounting it if this is its first time."""
        if name not in self.panes:
            self.panes[name] = self._TABS[name].load()(self.home)
            self.panes[name].display = False
            await self._pane_container.mount(self.panes[name])
        self.tab = self._TABS[name]
        for pane in self.panes.values():
            pane.display = pane is self.pane
        self._update_pane()
        self.return_to_pane()
        return self.pane

    def set_engine(self, engine: Engine) -> None:
        """Change the profile, the backend or the roots."""
        self._keep_engine(engine)
        self._update_pane()

    def leave(self) -> None:
        """Go back to the user's own files."""
        if self.lens:
            self.lens.leave()
        else:
            self.set_engine(self.home)

    def on_lens_changed(self, message: LensChanged) -> None:
        self.lens = message.lens
        if self.lens is None:
            self._searched_lens, self.engine = None, self.home
            if self._opened_file:
                self.return_to_pane()
        self._update_pane()
        self._arrange_viewer()

    async def on_show_tab(self, message: ShowTab) -> None:
        message.then(await self.show_tab(message.name))

    async def on_open_call(self, message: OpenCall) -> None:
        tool = message.engine.profile.tool_for(message.call)
        self._searched_lens = self.lens
        self._keep_engine(message.engine)
        pane = await self.show_tab(_TAB_FOR.get(tool.kind, "grep") if tool else "grep")
        assert isinstance(pane, SearchPane)
        pane.open(message)

    async def on_grep_in_scope(self, message: GrepInScope) -> None:
        pane = await self.show_tab("grep")
        kind, values = pane.request() or (None, {})
        kept = {r: v for r, v in values.items() if r not in _SCOPE_ROLES and kind is ToolKind.GREP}
        pane.take_request(ToolKind.GREP, {**kept, **message.scope})

    def on_pane_changed(self, message: Pane.Changed) -> None:
        if message.pane is self.pane:
            self._sync_with_pane()

    def on_focus_viewer(self) -> None:
        if self.pane.location and not self.pane.wants_viewer:
            self.open_file(self.pane.location)
        elif self._opened_file or self.pane.location:
            self.viewer.take_focus()

    def on_file_view_mode_changed(self) -> None:
        self._arrange_viewer()

    @property
    def _row_in_pane(self) -> Row | None:
        return self.pane.location.row if self.pane.location else None

    @property
    def _engine_for_tab(self) -> Engine:
        return self.engine if self.tab.takes_lens else self.home

    def _keep_engine(self, engine: Engine) -> None:
        self.engine = engine
        if engine.roots is self.home.roots:
            self.home = engine

    def _update_pane(self) -> None:
        """Give the pane in front its engine, first opening the lens's files if it needs them."""
        pane, lens = self.pane, self.lens
        self._header.redraw()
        self._lens_bar.refresh()
        self._opening_lens.cancel()
        if self.tab.takes_lens and lens and lens is not self._searched_lens:
            pane.wait_for_files()
            on_open, delay = partial(self._take_lens, lens), _PAUSE_BETWEEN_STEPS
            self._opening_lens.run(lens.open_engine, on_open, self._show_lens_error, delay)
            return
        engine = self._engine_for_tab
        mark_of = lens.mark_of if lens and self.tab.takes_lens else None
        if pane.engine is not engine or pane.mark_of != mark_of or pane.is_waiting_for_files:
            pane.mark_of, pane.is_waiting_for_files = mark_of, False
            pane.set_engine(engine)

    def _take_lens(self, lens: Lens, engine: Engine) -> None:
        """A step within one session keeps the profile and the backend that the user has chosen."""
        if self._searched_lens and self._searched_lens.title == lens.title:
            engine = engine.using(self.engine.profile, self.engine.backend)
        self._searched_lens, self.engine = lens, engine
        if self._opened_file:
            self._opened_file = FileLocation(engine, self._opened_file.row, mark_of=lens.mark_of)
        self._update_pane()

    def _show_lens_error(self, error: GrepglassError) -> None:
        self.pane.wait_for_files(error)

    def _sync_with_pane(self) -> None:
        """Make the status bar and the viewer show the state of the pane in front."""
        pane = self.pane
        self.status.show(pane)
        if self._row_in_pane != self._covered_row:
            self._opened_file = None
        if (location := self._opened_file or pane.location) or self._viewer_container.children:
            self.viewer.show(location)
        self._arrange_viewer()

    def _arrange_viewer(self) -> None:
        pane, has_focus = self.pane, self._viewer_container.has_focus_within
        has_content = pane.wants_viewer and pane.location is not None
        is_shown = has_content or self._opened_file is not None
        if has_focus and not is_shown:
            pane.take_focus()
        is_focused = is_shown and has_focus
        is_full = is_focused and (self._is_zoomed or not pane.wants_viewer)
        self.split.divide(is_shown, is_focused, is_full, pane.rows_needed)
        # The Sessions pane names the session and the call itself.
        names_lens = self.lens is not None and (self.tab.takes_lens or is_full)
        if names_lens != self._lens_bar.display:
            self._lens_bar.display = names_lens
        if (hints := self.viewer.hints if is_focused else pane.hints) != self._hints:
            self._hints = hints
            self._key_bar.refresh()

    def _draw_header(self, width: int) -> Content:
        engine = self._engine_for_tab
        where = "" if self.lens else chrome.roots_name(engine.roots)
        has_way_back = self.is_away and not self.lens
        return chrome.header(self.tab, where, engine, has_way_back, width)

    def _draw_lens_bar(self, width: int) -> Content:
        return chrome.lens_bar(self.lens, self.keys, width) if self.lens else Content()
