"""The themes. Each gives one colour to each meaning, and `tui/drawing.py` names them."""

from typing import NamedTuple

from textual.theme import Theme


class Palette(NamedTuple):
    background: str
    surface: str
    """The background of a bar or a field."""
    text: str
    muted: str
    border: str
    cursor: str
    """The background of the selected line."""
    brand: str
    """The name, the keys, paths, and the box that has the focus."""
    agent: str
    """The name of a profile or a harness."""
    good: str
    warning: str
    hidden: str
    """Amber: whatever a reply left out."""
    misled: str
    """Red: an agent was misled, or something failed."""
    match: str
    match_background: str
    in_context: str
    written: str
    forgotten: str
    subagent: str
    never_seen: str


def _theme(name: str, palette: Palette, *, dark: bool = True, **extra: str) -> Theme:
    """Each field of the palette becomes a variable, such as `$never-seen`."""
    variables = {
        **palette._asdict(),
        "text_muted": palette.muted,
        "foreground_muted": palette.muted,
        "border_blurred": palette.border,
        "block_cursor_background": palette.cursor,
        "block_cursor_foreground": palette.text,
        "block_cursor_text_style": "none",
        "input_selection_background": palette.match_background,
        "scrollbar": palette.border,
        "scrollbar_hover": palette.muted,
        "scrollbar_active": palette.muted,
        "scrollbar_background": palette.background,
        "scrollbar_background_hover": palette.background,
        "scrollbar_background_active": palette.background,
        **extra,
    }
    return Theme(
        name,
        primary=palette.brand,
        secondary=palette.agent,
        accent=palette.hidden,
        warning=palette.warning,
        error=palette.misled,
        success=palette.good,
        foreground=palette.text,
        background=palette.background,
        surface=palette.surface,
        panel=palette.surface,
        dark=dark,
        ansi=palette.background == "ansi_default",
        variables={name.replace("_", "-"): value for name, value in variables.items()},
    )


DARK = _theme(
    "dark",
    Palette(
        background="#11151c",
        surface="#1b222e",
        text="#dbe1ec",
        muted="#818ca1",
        border="#364154",
        cursor="#243349",
        brand="#6cc4f0",
        agent="#c3a2f7",
        good="#8fd6a0",
        warning="#f5a98b",
        hidden="#ffc247",
        misled="#ff6675",
        match="#ffb3ec",
        match_background="#3d2745",
        in_context="#5fcf8a",
        written="#c9ef7c",
        forgotten="#8a94f0",
        subagent="#45d3d0",
        never_seen="#6b778d",
    ),
)
LIGHT = _theme(
    "light",
    Palette(
        background="#fcfbf8",
        surface="#efede6",
        text="#20262f",
        muted="#666d78",
        border="#c6c3b9",
        cursor="#dceaf7",
        brand="#0b62a8",
        agent="#7440b8",
        good="#1b7339",
        warning="#a8481c",
        hidden="#a36a00",
        misled="#c8172b",
        match="#9c1680",
        match_background="#fbdff4",
        in_context="#1f8f4e",
        written="#5b7a00",
        forgotten="#5560cf",
        subagent="#00838a",
        never_seen="#858b95",
    ),
    dark=False,
)
HIGH_CONTRAST = _theme(
    "high-contrast",
    Palette(
        background="#000000",
        surface="#1c1c1c",
        text="#ffffff",
        muted="#bdbdbd",
        border="#9e9e9e",
        cursor="#00368a",
        brand="#5ce1ff",
        agent="#d9b8ff",
        good="#6dff8f",
        warning="#ffb899",
        hidden="#ffd400",
        misled="#ff8585",
        match="#ffffff",
        match_background="#8a007a",
        in_context="#3dff7a",
        written="#d8ff5c",
        forgotten="#aab2ff",
        subagent="#00ffe1",
        never_seen="#bdbdbd",
    ),
)
TERMINAL = _theme(
    "terminal",
    Palette(
        background="ansi_default",
        surface="ansi_default",
        text="ansi_default",
        muted="ansi_bright_black",
        border="ansi_bright_black",
        cursor="ansi_default",
        brand="ansi_blue",
        agent="ansi_magenta",
        good="ansi_green",
        warning="ansi_default",
        hidden="ansi_yellow",
        misled="ansi_red",
        match="ansi_bright_magenta",
        match_background="ansi_default",
        in_context="ansi_green",
        written="ansi_bright_green",
        forgotten="ansi_bright_blue",
        subagent="ansi_cyan",
        never_seen="ansi_bright_black",
    ),
    # No background is known to suit both a light terminal and a dark one.
    block_cursor_text_style="bold",
    input_cursor_text_style="reverse",
    input_selection_background="ansi_bright_black",
    ansi_background="ansi_default",
    ansi_foreground="ansi_default",
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT, HIGH_CONTRAST, TERMINAL)}
