"""What every tab's pane is, and how it talks to the rest of the app."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from grepglass.search.engine import Engine
from grepglass.search.harnesses import Values
from grepglass.search.model import Backend, Call, Reply, Row
from grepglass.search.pipeline import ToolKind
from grepglass.search.scope import Roots
from grepglass.tui.commands import Command
from grepglass.tui.place import LineRange, Place

Hint = tuple[str, str]
"""A key as Textual names it, and a word or two on what it does."""


@dataclass
class OpenCall(Message):
    """Show a call in the pane for its tool. The app takes on the engine's roots and profile."""

    engine: Engine
    call: Call
    reply: Reply | None = None
    """Shown as it is, instead of running the call, until the user edits it or presses F5."""
    caption: str = ""
    """Where a ready-made reply came from."""
    select: Row | None = None
    """The path and line to put the cursor on, above the line or below it."""


@dataclass
class AskGrep(Message):
    """Go to the Grep pane, and have it search only here."""

    scope: Values


@dataclass
class Progress(Message):
    """Background work's state, for the right of the header. Empty when there is none."""

    text: Content


class FocusViewer(Message):
    """The user wants to read the file that the pane is showing."""


class Pane(Widget):
    """A pane owns its state. The status bar and the viewer follow whichever pane is in front."""

    DEFAULT_CSS = "Pane { height: 1fr; }"
    HINTS: Sequence[Hint] = ()
    """This pane's keys, for the bar at the bottom."""
    COMMANDS: ClassVar[Sequence[Command]] = ()
    """Its actions, for the palette and the help screen."""

    @dataclass
    class Changed(Message):
        pane: "Pane"

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.engine = engine
        self.reply: Reply | None = None
        self.reply_engine = engine
        self.place: Place | None = None
        self.busy = False
        self.wants_viewer = True

    @property
    def idle_backend(self) -> Backend | None:
        """What the status bar names while there is no reply."""
        return None

    @property
    def roots(self) -> list[Roots]:
        """All that it searches, and so where nothing may be saved."""
        return [self.engine.roots, self.reply_engine.roots]

    def request(self) -> tuple[ToolKind, Values] | None:
        """What the pane is asking, in no profile's words, if Compare could ask the same."""
        return None

    def remember(self) -> None:
        """The user has made use of the pane's query."""

    def use(self, engine: Engine) -> None:
        """The app's profile, backend or roots have changed. Called once the pane is in front."""
        self.engine = engine

    def enter(self) -> None:
        """The pane has come to the front, or the user pressed Escape: take the focus."""
        for widget in self.query("*"):
            if widget.focusable and widget.display:
                widget.focus()
                return

    def show_reply(
        self, reply: Reply | None, engine: Engine | None = None, *, busy: bool = False
    ) -> None:
        """Put a reply in the status bar. Why, details, copy and save then act on it."""
        self.reply, self.reply_engine, self.busy = reply, engine or self.engine, busy
        self.post_message(self.Changed(self))

    def show_file(
        self,
        row: Row | None,
        engine: Engine | None = None,
        seen: Sequence[LineRange] | None = None,
    ) -> None:
        """Open the viewer at a row; see `Place`. None empties it."""
        self.place = Place(engine or self.engine, row, seen) if row else None
        self.post_message(self.Changed(self))
