"""The tabs, in order. A pane's module is imported when its tab is first opened."""

import importlib
from typing import NamedTuple

from grepglass.tui.panes.pane import Pane


class Tab(NamedTuple):
    name: str
    """The pane is the class `NamePane` in `panes/name.py`, or in the package `panes/name/`."""
    summary: str

    @property
    def title(self) -> str:
        return self.name.capitalize()

    def load(self) -> type[Pane]:
        module = importlib.import_module(f"{__package__}.{self.name}")
        pane: type[Pane] = getattr(module, f"{self.title}Pane")
        return pane


TABS = (
    Tab("find", "Files by name, age and size"),
    Tab("grep", "Lines that match a pattern, a command line or a pasted call"),
    Tab("semantic", "Files ranked by keywords and by meaning"),
    Tab("compare", "One search under every profile"),
    Tab("sessions", "An agent's logged searches, and where they misled it"),
    Tab("ask", "A question, answered with checked citations"),
)
