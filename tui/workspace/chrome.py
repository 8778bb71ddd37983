"""The lines at the top and the bottom of the screen."""

from collections.abc import Sequence

from textual.content import Content

from grepglass.search.engine import Engine
from grepglass.search.scope import Roots
from grepglass.search.words import with_tilde
from grepglass.tui import commands
from grepglass.tui.commands import KeyHint
from grepglass.tui.drawing import (
    AGENT,
    KEY,
    MUTED,
    button,
    justify,
    key_hint,
    plain,
    truncate_left,
)
from grepglass.tui.keys import KeyMap, key_name
from grepglass.tui.lens import Lens
from grepglass.tui.panes.tabs import TABS, Tab

_NAME = Content.assemble((" grep", "bold"), ("glass ", KEY))
_GENERAL_HINTS = ((commands.OPEN_FILE, "open file"), (commands.PICK_PROFILE, "agent"))
_PERMANENT_HINTS = ((commands.HELP, "help"), (commands.MENU, "commands"))
_GAP = "  "
_SHORTEST_PATH = 6


def roots_name(roots: Roots) -> str:
    first = roots.given[0] if roots.is_temporary else roots.folders[0]
    return with_tilde(first) + (f" +{len(roots.given) - 1}" if len(roots.given) > 1 else "")


def header(active: Tab, where: str, engine: Engine, has_way_back: bool, width: int) -> Content:
    """Draw the top line: the tabs, then the folder as far as it fits, then whose tools are used."""
    left = _NAME + Content().join(_tab_button(tab, is_active=tab is active) for tab in TABS)
    profile = engine.profile
    choices = [
        f"on {engine.backend}" if engine.backend else "",
        f"in {engine.shell}" if engine.shell else "",
    ]
    back = button(plain(" ↩ back ", KEY), "app.leave") if has_way_back else Content()
    for version in (profile.version, ""):
        words = " ".join(filter(None, (profile.name, version, *choices)))
        right = back + button(plain(f" {words} ▾ ", f"bold {AGENT}"), "app.pick_profile")
        if (room := width - left.cell_length - right.cell_length - 2) >= len(where):
            break
    if where and room >= _SHORTEST_PATH:
        right = plain(truncate_left(where, room) + " ", MUTED) + right
    return justify(
        left, right.truncate(max(width - left.cell_length, width // 4), ellipsis=True), width
    )


def _tab_button(tab: Tab, *, is_active: bool) -> Content:
    style = f"{KEY} reverse" if is_active else MUTED
    return button(plain(f" {tab.title} ", style), f"app.show_tab('{tab.name}')")


def lens_bar(lens: Lens, keys: KeyMap, width: int) -> Content:
    """Draw the line that names the open session and its call."""
    earlier, later = (
        button(plain(keys.label(command), KEY), f"app.{command.name}")
        for command in (commands.EARLIER_CALL, commands.LATER_CALL)
    )
    leave = _hint_button((commands.LEAVE, "leave"), keys)
    right = Content.assemble(
        "  ", earlier, " ", plain(lens.moment, "bold"), " ", later, "  ", leave, " "
    )
    return justify(plain(" ◉ ", AGENT) + plain(lens.title), right, width)


def key_bar(hints: Sequence[KeyHint], keys: KeyMap, width: int) -> Content:
    """Draw the bottom line. If it is too full, hints are left out from the end."""
    buttons = [_hint_button(hint, keys) for hint in (*hints, *_GENERAL_HINTS)]
    permanent = Content(_GAP).join(_hint_button(hint, keys) for hint in _PERMANENT_HINTS) + " "
    while buttons and sum(len(hint) + len(_GAP) for hint in buttons) + len(permanent) >= width:
        buttons.pop()
    return justify(" " + Content(_GAP).join(buttons), permanent, width)


def _hint_button(hint: KeyHint, keys: KeyMap) -> Content:
    command, words = hint
    if isinstance(command, str):
        return button(key_hint(key_name(command), words), f"app.simulate_key('{command}')")
    return button(key_hint(keys.label(command), words), f"app.run_command('{command.name}')")
