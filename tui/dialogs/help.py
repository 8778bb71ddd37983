"""The help screen."""

from collections.abc import Iterable

from textual.content import Content

from grepglass.tui.commands import (
    IN_THE_VIEWER,
    MENU,
    ON_A_LENS,
    ON_THE_APP,
    ON_THE_TABS,
    ON_WHAT_IS_SHOWN,
    Command,
)
from grepglass.tui.dialogs.dialog import TextDialog, headed_sections
from grepglass.tui.drawing import HIDDEN, KEY, MUTED, plain
from grepglass.tui.keys import KeyMap, key_name
from grepglass.tui.marks import Mark, legend
from grepglass.tui.panes.pane import Pane

_KEY_WIDTH = 14
_TITLE_WIDTH = 24
_NAME_WIDTH = 15
_MOVING = (
    ("↑ ↓", "Move through the results, even while typing"),
    ("Enter", "Open a hidden group, or read a result's file"),
    ("Tab", "Unfold the tool's options, and go through them"),
    ("Esc", "Go back"),
)
_VIEWER = (
    ("j k Space b G", "Down or up by a line or a screen; the end"),
    ("v ⇧↑ ⇧↓", "Select lines, as dragging does; y copies them"),
    ("← →", "Scroll a cut line sideways"),
    ("!", "In the gutter: the agent gets only part of this line"),
)


def help_dialog(pane: Pane, pane_title: str, keys: KeyMap) -> TextDialog:
    introduction = [
        Content(),
        plain("Above the line is what the agent got."),
        plain("────── the agent sees nothing below ──────", HIDDEN),
        plain("Below it, dimmed, is what it did not, grouped by cause.", MUTED),
    ]
    sections = {
        "Moving": _fixed_lines(_MOVING),
        f"In {pane_title}": _command_lines(pane.COMMANDS, keys),
        "On what is shown": _command_lines(ON_WHAT_IS_SHOWN, keys),
        "While a session is open": [*_command_lines(ON_A_LENS, keys), "  " + legend(Mark)],
        "In the viewer": [*_command_lines(IN_THE_VIEWER, keys), *_fixed_lines(_VIEWER)],
        "Anywhere": _command_lines((*ON_THE_APP, *ON_THE_TABS), keys),
        "Other keys": [
            plain(
                f"  If your terminal keeps a key for itself, press {keys.label(MENU)} and a letter."
            ),
            plain("  To change one, give the name beside it under [keys] in the settings."),
        ],
    }
    return TextDialog("Help", Content("\n").join([*introduction, *headed_sections(sections)]))


def _fixed_lines(meanings: Iterable[tuple[str, str]]) -> list[Content]:
    return [plain(f"  {key:<{_KEY_WIDTH}}", KEY) + plain(meaning) for key, meaning in meanings]


def _command_lines(commands: Iterable[Command], keys: KeyMap) -> list[Content]:
    lines = []
    for command in commands:
        direct = " ".join(map(key_name, keys.keys_of(command)))
        both = f"{direct:<6} {keys.menu_label(command)}"
        title = plain(f"{command.title:<{_TITLE_WIDTH}}")
        name = plain(f"{command.name:<{_NAME_WIDTH}}", MUTED)
        lines.append(plain(f"  {both:<{_KEY_WIDTH}}", KEY) + title + name + plain(command.help))
    return lines
