"""The Grep pane. While it is empty, it lists this project's sessions."""

from typing import TYPE_CHECKING

from grepglass.search.cancel import CancelToken
from grepglass.search.pipeline import ToolKind
from grepglass.tui.jobs import Job
from grepglass.tui.notices import THE_LINE
from grepglass.tui.panes.search import SearchPane

if TYPE_CHECKING:
    from grepglass.tui.panes.sessions.recent import RecentSessions

_PAUSE_BEFORE_SESSIONS = 0.1


class GrepPane(SearchPane):
    KIND = ToolKind.GREP
    PROMPT = "a pattern, a command line or a JSON call"
    INTRODUCTION = THE_LINE
    EXAMPLES = (
        (r"handle_\w+", "a pattern"),
        ("rg -n TODO src | head", "a command line"),
        ('{"tool": "grep", …}', "a call from a log"),
    )
    recent: "RecentSessions | None" = None

    def on_mount(self) -> None:
        """The code that reads sessions is slow to import, so the first frame does not wait."""
        roots = self.engine.roots

        def mount(widget: "type[RecentSessions]") -> None:
            self.recent = widget(roots)
            self.mount(self.recent)

        self.call_after_refresh(Job(self).run, _import_list, mount, delay=_PAUSE_BEFORE_SESSIONS)

    def action_move_cursor(self, key: str) -> None:
        if recent := self._listed_sessions:
            recent.action_move_cursor(key)
        else:
            super().action_move_cursor(key)

    def submit(self) -> None:
        if not (recent := self._listed_sessions) or not recent.open_selected():
            super().submit()

    @property
    def _listed_sessions(self) -> "RecentSessions | None":
        """Return the list if it is shown, and no query is about to replace it."""
        is_shown = self.recent and self.recent.display and not self.form.main.text
        return self.recent if is_shown else None


def _import_list(cancel: CancelToken) -> "type[RecentSessions]":
    from grepglass.tui.panes.sessions.recent import RecentSessions

    return RecentSessions
