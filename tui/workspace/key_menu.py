"""The menu that opens on the menu key, and shows the letter of each command."""

from collections.abc import Mapping, Sequence
from itertools import chain

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from grepglass.tui.commands import Command
from grepglass.tui.drawing import KEY, MUTED, button, plain

_COLUMN_WIDTH = 26


class KeyMenu(Widget):
    """It never takes the focus, so a command still acts on whatever was selected."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self.border_title = "Press a letter"
        self.set_reactive(Widget.auto_links, False)
        self._sections: dict[str, Sequence[Command]] = {}

    def open(self, sections: Mapping[str, Sequence[Command]]) -> None:
        """Where two commands have one letter, the first keeps it."""
        by_letter = {each.letter: each for each in reversed([*chain(*sections.values())])}
        self._sections = {
            title: kept
            for title, listed in sections.items()
            if (kept := [each for each in listed if each.letter and by_letter[each.letter] is each])
        }
        self.display = True
        self.refresh(layout=True)

    def close(self) -> None:
        self.display = False

    def command_for(self, letter: str | None) -> Command | None:
        listed = (command for section in self._sections.values() for command in section)
        return next((command for command in listed if command.letter == letter), None)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        columns = max(1, width // _COLUMN_WIDTH)
        lines = []
        for title, section in self._sections.items():
            cells = [_cell(command, width // columns) for command in section]
            rows = -(-len(cells) // columns)
            lines.append(plain(f" {title}", MUTED))
            lines += [Content().join(cells[row::rows]) for row in range(rows)]
        return lines


def _cell(command: Command, width: int) -> Content:
    text = plain(f"  {command.letter} ", KEY) + plain(command.title)
    cell = button(text, f"app.run_command('{command.name}')")
    return cell.truncate(width, ellipsis=True, pad=True)
