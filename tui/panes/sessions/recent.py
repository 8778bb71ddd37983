"""This project's running and recent sessions, which the Grep pane shows while it is empty."""

from collections.abc import Iterator, Sequence
from functools import partial

from textual.widget import Widget

from grepglass.search.scope import Roots
from grepglass.search.sessions import project_of
from grepglass.search.words import counted
from grepglass.tui.drawing import MUTED, key_hint, plain
from grepglass.tui.fuzzy import FuzzyQuery
from grepglass.tui.messages import ShowTab
from grepglass.tui.panes.sessions.listing.columns import AGE
from grepglass.tui.panes.sessions.listing.feed import POLL_SECONDS, ListedSession, SessionFeed
from grepglass.tui.panes.sessions.listing.table import SessionTable, sorted_by
from grepglass.tui.panes.sessions.outline import Outline, OutlineLine, fixed
from grepglass.tui.panes.sessions.pane import SessionsPane
from grepglass.tui.panes.sessions.source import SessionSource
from grepglass.tui.widgets.box import Box
from grepglass.tui.widgets.lines import LineView

_TITLE = "Your agents' sessions here"
_NONE_YET = "None yet. One appears as soon as an agent works in this project."
_ROWS_AROUND = 3
"""The two borders, and the columns' names."""


class RecentSessions(Box):
    """It audits none, so verdicts come from the cache."""

    DEFAULT_CSS = f"RecentSessions {{ height: {_ROWS_AROUND}; max-height: 60%; }}"

    def __init__(self, project_roots: Roots) -> None:
        self.outline = Outline(can_focus=False)
        super().__init__(self.outline, title=_TITLE)
        self.feed = SessionFeed(self, project_of(project_roots), SessionSource(), self._redraw)

    def on_mount(self) -> None:
        self.feed.poll()
        self.set_interval(POLL_SECONDS, self.poll)

    def poll(self) -> None:
        if self.is_on_screen:
            self.feed.poll()

    def action_move_cursor(self, key: str) -> None:
        self.outline.action_move_cursor(key)

    def open_selected(self) -> bool:
        """Open the selected session in the Sessions pane, and tell whether there was one."""
        key = self.outline.key
        if not (isinstance(key, tuple) and (session := self.feed.sessions.get(key))):
            return False
        self.screen.post_message(ShowTab("sessions", partial(_open, session)))
        return True

    def on_line_view_moved(self, message: LineView.Moved) -> None:
        message.stop()

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        self.open_selected()

    def _redraw(self) -> None:
        own = sorted_by([session for session in self.feed.listed if session.is_in_project], AGE)
        self.styles.height = len(own) + _ROWS_AROUND
        self.set_title(_TITLE, counted(len(own), "session") if own else "")
        self.set_footer(key_hint("↑↓", "choose  ") + key_hint("Enter", "open") if own else "")
        # A cursor that is at the top stays there, so that Enter opens a session that has begun.
        is_at_top = own and (self.outline.cursor or 0) <= 1
        lines = partial(_lines, own, self.feed.error.message if self.feed.error else _NONE_YET)
        self.outline.show(lines, own[0].key if is_at_top else None)


def _lines(sessions: Sequence[ListedSession], if_none: str, width: int) -> Iterator[OutlineLine]:
    if not sessions:
        return iter([fixed(plain(f" {if_none}", MUTED))])
    return SessionTable(sessions, width).lines(sessions, AGE, FuzzyQuery(""))


def _open(session: ListedSession, pane: Widget) -> None:
    assert isinstance(pane, SessionsPane)
    pane.open_session(session.summary)
