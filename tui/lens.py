"""A lens turns the search panes and the viewer onto a session's files at one call."""

from collections.abc import Callable
from dataclasses import dataclass

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.tui.marks import MarkOf


@dataclass(frozen=True, slots=True)
class Lens:
    """One moment of one session. Its owner posts a new lens for each other moment."""

    title: str
    """The session's name."""
    moment: str
    """Which call it is at, such as "before call 48 of 61"."""
    open_engine: Callable[[CancelToken], Engine]
    """Gives an engine on the files as they were. A worker calls it when a pane first needs it."""
    mark_of: MarkOf
    step: Callable[[int], object]
    """Asks the owner to move by some calls."""
    leave: Callable[[], object]
    """Asks the owner to close the session."""
    folder: str = ""
    """Where the session's files are today, if they are on this machine. The editor opens those."""
