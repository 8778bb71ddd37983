"""The help screen."""

from collections.abc import Iterable

from textual.content import Content

from grepglass.tui.commands import ANYWHERE, IN_THE_VIEWER, MENU, Command
from grepglass.tui.dialogs.dialog import TextDialog, headed_sections
from grepglass.tui.drawing import HIDDEN, KEY, MUTED, plain
from grepglass.tui.keys import KeyMap, key_name
from grepglass.tui.panes.pane import Pane

_KEY_WIDTH = 13
_TITLE_WIDTH = 30
_MOVING = (
    ("↑ ↓", "Move through the results, even while typing"),
    ("j k G", "In a list or the viewer: down, up, and to the end"),
    ("Enter", "Open a hidden group, or read a result's file"),
    ("Tab", "The next field, the results, then the viewer"),
    ("Space", "Flip a switch"),
    ("Esc", "Back to the first field"),
)
_VIEWER = (
    ("Space b", "Down or up by a screen"),
    ("h l ← →", "Scroll a cut line sideways"),
    ("…", "The line goes on, out of view"),
    ("▌", "In the gutter: the agent saw this line"),
    ("!", "In the gutter: the agent gets only part of this line"),
)


def help_dialog(pane: Pane, pane_title: str, keys: KeyMap) -> TextDialog:
    introduction = [
        Content(),
        plain("Above the line is what the agent got."),
        plain("────── the agent sees nothing below ──────", HIDDEN),
        plain("Below it, dimmed, is what it did not, grouped by cause.", MUTED),
        Content(),
        plain(f"If your terminal keeps a key for itself, press {keys.label(MENU)} and a letter."),
        plain("To change a key, give the name on its right in the settings' [keys].", MUTED),
    ]
    sections = {
        "Moving": _fixed_lines(_MOVING),
        f"In {pane_title}": _command_lines(pane.COMMANDS, keys),
        "Anywhere": _command_lines(ANYWHERE, keys),
        "In the viewer": [*_command_lines(IN_THE_VIEWER, keys), *_fixed_lines(_VIEWER)],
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
        lines.append(plain(f"  {both:<{_KEY_WIDTH}}", KEY) + title + plain(command.name, MUTED))
    return lines
