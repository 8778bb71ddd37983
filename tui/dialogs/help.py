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
from grepglass.tui.drawing import KEY, MUTED, plain
from grepglass.tui.keys import KeyMap, key_name
from grepglass.tui.marks import Mark, legend
from grepglass.tui.notices import THE_LINE

_KEY_WIDTH = 14
_WIDEST, _FRAME_WIDTH = 100, 9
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


def help_dialog(
    pane_title: str, pane_commands: Iterable[Command], keys: KeyMap, screen_width: int
) -> TextDialog:
    width = min(screen_width, _WIDEST) - _FRAME_WIDTH
    sections = {
        "Moving": _fixed_lines(_MOVING),
        f"In {pane_title}": _command_lines(pane_commands, keys, width),
        "On what is shown": _command_lines(ON_WHAT_IS_SHOWN, keys, width),
        "While a session is open": [
            *_command_lines(ON_A_LENS, keys, width),
            "  " + legend(Mark, width - 2),
        ],
        "In the viewer": [*_command_lines(IN_THE_VIEWER, keys, width), *_fixed_lines(_VIEWER)],
        "Anywhere": _command_lines((*ON_THE_APP, *ON_THE_TABS), keys, width),
        "Other keys": [
            plain(
                f"  If your terminal keeps a key for itself, press {keys.label(MENU)} and a letter."
            ),
            plain("  To change one, give the name beside it under [keys] in the settings."),
        ],
    }
    return TextDialog("Help", Content("\n").join([Content(), THE_LINE, *headed_sections(sections)]))


def _fixed_lines(meanings: Iterable[tuple[str, str]]) -> list[Content]:
    return [plain(f"  {key:<{_KEY_WIDTH}}", KEY) + plain(meaning) for key, meaning in meanings]


def _command_lines(commands: Iterable[Command], keys: KeyMap, width: int) -> list[Content]:
    lines = []
    for command in commands:
        direct = " ".join(map(key_name, keys.keys_of(command)))
        both = f"{direct:<6} {keys.menu_label(command)}"
        title = plain(f"{command.title:<{_TITLE_WIDTH}}")
        name = plain(f"{command.name:<{_NAME_WIDTH}}", MUTED)
        line = plain(f"  {both:<{_KEY_WIDTH}}", KEY) + title + name
        lines.append(line + plain(command.help) if len(line) + len(command.help) <= width else line)
    return lines
