"""Lets the user keep only the agents that they use."""

from collections.abc import Collection, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from grepglass.search.explain import compared_profiles
from grepglass.tui.dialogs.dialog import Dialog
from grepglass.tui.drawing import BRAND, MUTED, plain
from grepglass.tui.widgets.lines import ChoiceList


def kept_profiles(kept: Collection[str], *, with_variants: bool = False) -> list[str]:
    """List the profiles of the kept agents. If none of them exists, list every profile."""
    names = compared_profiles(with_variants=with_variants)
    return [name for name in names if name in kept or name.partition(".")[0] in kept] or names


class AgentsDialog(Dialog[list[str]]):
    """Closes with the ticked agents."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "tick"), Binding("enter", "keep")]

    def __init__(self, agents: Sequence[str], kept: Collection[str]) -> None:
        super().__init__("Your agents", "Space tick · Enter keep · Esc cancel")
        self._agents, self._ticked = agents, set(kept)
        self._list = _TickList(self._draw, classes="-active")
        self._list.can_focus = False

    def contents(self) -> ComposeResult:
        yield Static(plain("Tick the agents that you use. With none ticked, all are shown.", MUTED))
        yield self._list

    def on_mount(self) -> None:
        self._list.show(self._agents)

    def on_line_view_chosen(self) -> None:
        self.action_tick()

    def action_move_cursor(self, key: str) -> None:
        self._list.action_move_cursor(key)

    def action_tick(self) -> None:
        if agent := self._list.selected:
            self._ticked ^= {agent}
            self._list.refresh()

    def action_keep(self) -> None:
        self.close([agent for agent in self._agents if agent in self._ticked])

    def _draw(self, agent: str, width: int) -> Content:
        box = plain(" ■ ", BRAND) if agent in self._ticked else plain(" □ ", MUTED)
        return box + plain(agent)


class _TickList(ChoiceList[str]):
    """A single click ticks a line."""

    def clicked(self, index: int, times: int) -> None:
        self.move_to(index)
        self.action_choose()
