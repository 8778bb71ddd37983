"""The three themes. `accent` is kept for matches and for the line between seen and hidden."""

from textual.theme import Theme


def _variables(*, muted: str, line: str, cursor: str, match: str, text: str) -> dict[str, str]:
    return {
        "text": text,
        "text-muted": muted,
        "foreground-muted": muted,
        "border-blurred": line,
        "block-cursor-background": cursor,
        "block-cursor-foreground": text,
        "block-cursor-text-style": "none",
        "accent-muted": match,
        "input-selection-background": match,
        "scrollbar": line,
        "scrollbar-hover": muted,
        "scrollbar-active": muted,
        "scrollbar-background": "transparent",
        "scrollbar-background-hover": "transparent",
        "scrollbar-background-active": "transparent",
    }


DARK = Theme(
    "dark",
    primary="#6cc4f0",
    secondary="#c3a2f7",
    accent="#ffc25e",
    warning="#ffa066",
    error="#ff7d8a",
    success="#8fd6a0",
    foreground="#dbe1ec",
    background="#11151c",
    surface="#1a202b",
    panel="#242c3a",
    variables=_variables(
        muted="#818ca1", line="#364154", cursor="#28384f", match="#3f331c", text="#dbe1ec"
    ),
)
LIGHT = Theme(
    "light",
    primary="#0b62a8",
    secondary="#7440b8",
    accent="#935400",
    warning="#b04300",
    error="#bd2030",
    success="#1b7339",
    foreground="#20262f",
    background="#fcfbf8",
    surface="#f0eee8",
    panel="#e4e1d8",
    dark=False,
    variables=_variables(
        muted="#666d78", line="#c6c3b9", cursor="#d8e7f6", match="#ffe9b3", text="#20262f"
    ),
)
HIGH_CONTRAST = Theme(
    "high-contrast",
    primary="#5ce1ff",
    secondary="#ffb0ff",
    accent="#ffff00",
    warning="#ffc04d",
    error="#ff9494",
    success="#6dff8f",
    foreground="#ffffff",
    background="#000000",
    surface="#1c1c1c",
    panel="#303030",
    variables=_variables(
        muted="#bdbdbd", line="#9e9e9e", cursor="#00368a", match="#3d3d00", text="#ffffff"
    ),
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT, HIGH_CONTRAST)}
