"""The lines at the top and the bottom of the screen."""

from collections.abc import Sequence

from textual.content import Content

from grepglass.search.engine import Engine
from grepglass.tui.commands import key_name
from grepglass.tui.drawing import MUTED, button, justify, key_hint, plain, truncate_left, with_tilde
from grepglass.tui.panes.pane import KeyHint
from grepglass.tui.panes.tabs import TABS

_NAME = Content.assemble((" grep", "bold"), ("glass  ", "bold $accent"))
_FIRST_HINTS = (("f1", "help"), ("f2", "profile"))
_LAST_HINT = ("ctrl+p", "commands")
_GAP = "  "


def header(engine: Engine, progress: Content, is_away: bool, width: int) -> Content:
    """Draw the top line. With `is_away`, it has a button back to the starting folder."""
    profile, given = engine.profile, engine.roots.given
    words = f"{profile.name} {profile.version}".strip()
    if engine.backend:
        words += f" on {engine.backend}"
    right = button(plain(f" {words} ▾ ", "bold $secondary"), "app.pick_profile")
    right += plain("  ") + progress + " " if progress else ""
    back = button(plain("  ↩ back", "$primary"), "app.go_home") if is_away else Content()
    where = engine.roots.folders[0] if not engine.roots.is_temporary else given[0]
    more = f" +{len(given) - 1}" if len(given) > 1 else ""
    room = width - right.cell_length - _NAME.cell_length - back.cell_length - 1
    return justify(
        _NAME + plain(truncate_left(with_tilde(where) + more, room), MUTED) + back, right, width
    )


def tab_strip(active: str, width: int) -> Content:
    strip = Content()
    for tab in TABS:
        style = "bold reverse $primary" if tab.name == active else MUTED
        strip += " " + button(plain(f" {tab.title} ", style), f"app.show_tab('{tab.name}')")
    hint = key_hint("F7 F8", "panes ")
    return justify(strip, hint, width) if strip.cell_length + hint.cell_length < width else strip


def key_bar(hints: Sequence[KeyHint], width: int) -> Content:
    """Draw the bottom line. If it is too full, the pane's last hints are left out."""
    *fitted, last = (
        button(key_hint(key_name(key), words), f"app.simulate_key('{key}')")
        for key, words in (*_FIRST_HINTS, *hints, _LAST_HINT)
    )
    while fitted and sum(len(hint) + len(_GAP) for hint in fitted) + len(last) >= width:
        fitted.pop()
    return " " + Content(_GAP).join([*fitted, last])
