"""What panes and dialogs ask of the workspace."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message
from textual.widget import Widget

from grepglass.search.engine import Engine
from grepglass.search.harnesses import Values
from grepglass.search.model import Call, Reply, Row
from grepglass.tui.lens import Lens


@dataclass
class ShowTab(Message):
    """Bring a tab to the front, and then call `then` with its pane."""

    name: str
    then: Callable[[Widget], object]


@dataclass
class OpenCall(Message):
    """Show a call in the pane for its tool. The app takes on the engine's roots and profile."""

    engine: Engine
    call: Call
    reply: Reply | None = None
    """A ready-made reply to show, until the user edits the call or runs it again."""
    caption: str = ""
    """Where a ready-made reply came from."""
    select: Row | None = None
    """The path and line to put the cursor on, above the line or below it."""


@dataclass
class GrepInScope(Message):
    """Go to the Grep pane, and limit its search to this scope."""

    scope: Values


@dataclass
class LensChanged(Message):
    """A session has been opened or moved to another call. None says that it has been closed."""

    lens: Lens | None


class FocusViewer(Message):
    """The user wants to read the file that the pane is showing."""
