"""The tabs, in order. A pane's module is imported when its tab is first opened."""

import importlib
from typing import NamedTuple

from grepglass.tui.panes.pane import Pane


class Tab(NamedTuple):
    name: str
    """The pane is the class `NamePane` in `panes/name.py`, or in the package `panes/name/`."""

    @property
    def title(self) -> str:
        return self.name.capitalize()

    @property
    def takes_lens(self) -> bool:
        """Whether the pane searches an open session's files. All do, except Sessions itself."""
        return self.name != "sessions"

    def load(self) -> type[Pane]:
        module = importlib.import_module(f"{__package__}.{self.name}")
        pane: type[Pane] = getattr(module, f"{self.title}Pane")
        return pane


TABS = tuple(map(Tab, ("find", "grep", "semantic", "compare", "sessions", "ask")))
