"""The base class of every pane."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.content import Content
from textual.dom import DOMNode
from textual.message import Message
from textual.widget import Widget

from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses import Values
from grepglass.search.model import Backend, Reply, Row
from grepglass.search.pipeline import ToolKind
from grepglass.search.scope import Roots
from grepglass.tui.commands import Command, KeyHint
from grepglass.tui.drawing import notify
from grepglass.tui.location import FileLocation, LineRange
from grepglass.tui.marks import MarkOf


class Pane(Widget):
    """The content of one tab. The status bar and the viewer follow the pane that is in front."""

    DEFAULT_CSS = "Pane { height: 1fr; }"
    HINTS: Sequence[KeyHint] = ()
    """This pane's keys, for the bar at the bottom."""
    COMMANDS: Sequence[Command] = ()
    """The commands that only this pane has."""

    @dataclass
    class Changed(Message):
        pane: "Pane"

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.engine = engine
        self.reply: Reply | None = None
        self.reply_engine = engine
        self.location: FileLocation | None = None
        self.busy = False
        self.wants_viewer = True
        self.mark_of: MarkOf | None = None
        """Under a lens, this says what the session's agent had of the files of `engine`."""
        self.is_waiting_for_files = False
        self.idle_backend: Backend | None = None
        self.idle_status = Content()
        """What the status bar says while there is no reply."""
        self.lens_status = Content()
        """What the status bar adds to a reply's facts under a lens, such as "saw 1 of 5"."""

    @property
    def hints(self) -> Sequence[KeyHint]:
        return self.HINTS

    @property
    def rows_needed(self) -> int | None:
        """How many rows would show all that the pane has. A viewer below it can have the rest."""
        return None

    @property
    def roots(self) -> list[Roots]:
        """Every root that the pane searches. Nothing may be saved inside them."""
        return [self.engine.roots, self.reply_engine.roots]

    @property
    def command_owner(self) -> DOMNode:
        """The widget that has the actions of `COMMANDS`."""
        return self

    def request(self) -> tuple[ToolKind, Values] | None:
        """Return the pane's search by role, if Compare could run it too."""
        return None

    def take_request(self, kind: ToolKind, values: Values) -> None:
        """Take on a search that is given by role."""

    def wait_for_files(self, failure: GrepglassError | None = None) -> None:
        """A lens has moved, and `set_engine` will follow, unless its files cannot be had."""
        self.is_waiting_for_files = True
        self.show_reply(None, busy=failure is None)
        if failure:
            notify(self, failure.message, bad=True)

    def save_to_history(self) -> None:
        """Record the pane's query, because the user has acted on its results."""

    def set_engine(self, engine: Engine) -> None:
        """Take on a new profile, backend or roots. This is called once the pane is in front."""
        self.engine = engine

    def take_focus(self) -> None:
        """Focus the pane, which has come to the front or which the user has returned to."""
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
        cursor: int | None = None,
    ) -> None:
        """Open the viewer at a row, as `FileLocation` describes. None empties the viewer."""
        engine, mark_of = engine or self.engine, self.mark_of
        self.show_location(
            FileLocation(engine, row, seen, mark_of=mark_of, cursor=cursor) if row else None
        )

    def show_location(self, location: FileLocation | None) -> None:
        self.location = location
        self.post_message(self.Changed(self))
