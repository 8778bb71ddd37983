"""The lines at the top and the bottom of the screen."""

from collections.abc import Sequence

from textual.content import Content

from grepglass.search.engine import Engine
from grepglass.tui import commands
from grepglass.tui.drawing import (
    KEY,
    MUTED,
    button,
    justify,
    key_hint,
    plain,
    truncate_left,
    with_tilde,
)
from grepglass.tui.keys import KeyMap, key_name
from grepglass.tui.panes.pane import KeyHint
from grepglass.tui.panes.tabs import TABS

_NAME = Content.assemble((" grep", "bold"), ("glass  ", KEY))
_GENERAL_HINTS = (
    (commands.OPEN_FILE, "open file"),
    (commands.PICK_PROFILE, "profile"),
)
_PERMANENT_HINTS = ((commands.HELP, "help"), (commands.MENU, "commands"))
_GAP = "  "


def header(
    engine: Engine, roots_title: str, progress: Content, is_away: bool, width: int
) -> Content:
    """Draw the top line. With `is_away`, it has a button back to the starting folder."""
    profile, given = engine.profile, engine.roots.given
    words = f"{profile.name} {profile.version}".strip()
    if engine.backend:
        words += f" on {engine.backend}"
    right = button(plain(f" {words} ▾ ", "bold $secondary"), "app.pick_profile")
    if engine.shell:
        right += button(plain(f" {engine.shell} ▾ ", "$secondary"), "app.pick_shell")
    right += plain("  ") + progress + " " if progress else ""
    back = button(plain("  ↩ back", "$primary"), "app.go_home") if is_away else Content()
    where = roots_title or (given[0] if engine.roots.is_temporary else engine.roots.folders[0])
    more = f" +{len(given) - 1}" if len(given) > 1 else ""
    room = width - right.cell_length - _NAME.cell_length - back.cell_length - 1
    return justify(
        _NAME + plain(truncate_left(with_tilde(where) + more, room), MUTED) + back, right, width
    )


def tab_strip(active: str, keys: KeyMap, width: int) -> Content:
    strip = Content()
    for tab in TABS:
        style = "bold reverse $primary" if tab.name == active else MUTED
        strip += " " + button(plain(f" {tab.title} ", style), f"app.show_tab('{tab.name}')")
    hint = key_hint(
        f"{keys.label(commands.PREVIOUS_PANE)} {keys.label(commands.NEXT_PANE)}", "panes "
    )
    return justify(strip, hint, width) if strip.cell_length + hint.cell_length < width else strip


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
