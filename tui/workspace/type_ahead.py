"""Keeps keys in order with their effects, so that text typed straight after a command is not lost.

Textual sends each key to the focused widget at once. If the key before it is about to move the
focus or open a dialog, the new key would go to the wrong place.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from textual import events
from textual.widgets import Input

from grepglass.tui.keys import is_for_typing
from grepglass.tui.workspace.screen import Workspace

_QUIET_TURNS = 6
_LONGEST_WAIT_SECONDS = 0.5
_CURSOR_KEYS = frozenset({"up", "down", "left", "right", "pageup", "pagedown"})


class TypeAhead:
    """Holds back the keys typed after one that may move the focus, until the widgets are idle."""

    def __init__(
        self,
        workspace: Workspace,
        deliver: Callable[[events.Event], Awaitable[None]],
    ) -> None:
        self._workspace, self._deliver = workspace, deliver
        self._held: deque[events.Event] = deque()
        self._deadline = 0.0
        self.is_waiting = False

    async def add(self, event: events.Event) -> None:
        self._held.append(event)
        await self._deliver_held()

    async def _deliver_held(self) -> None:
        while self._held and not self.is_waiting:
            event = self._held.popleft()
            self.is_waiting = self._may_move_focus(event)
            await self._deliver(event)
            if self.is_waiting:
                self._deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
                self._workspace.app.call_later(self._wait, 0)

    def _may_move_focus(self, event: events.Event) -> bool:
        if not isinstance(event, events.Key) or event.key in _CURSOR_KEYS:
            return False
        is_in_field = (
            isinstance(self._workspace.app.focused, Input) and not self._workspace.key_menu.display
        )
        return event.key == "enter" or not (is_in_field and is_for_typing(event.key))

    async def _wait(self, quiet_turns: int) -> None:
        """Let the other widgets have one turn. The app must go on reading its own messages."""
        await asyncio.sleep(0)
        app = self._workspace.app
        if not app.screen_stack:
            return
        nodes = (app, *app.screen.walk_children(with_self=True))
        is_busy = self._workspace.viewer.awaits_focus or any(
            node.message_queue_size for node in nodes
        )
        if quiet_turns < _QUIET_TURNS and time.monotonic() < self._deadline:
            app.call_later(self._wait, 0 if is_busy else quiet_turns + 1)
        else:
            self.is_waiting = False
            await self._deliver_held()
