"""How grep and ripgrep lay out matching lines. The shell and the harnesses both print with this."""

from dataclasses import dataclass
from typing import NamedTuple

GAP = "--"
"""The line between two stretches of a file that do not follow on from each other."""
MATCH_MARK, CONTEXT_MARK = ":", "-"

_NO_COLOUR, _MAGENTA, _GREEN = "\x1b[0m", "\x1b[35m", "\x1b[32m"


class LinePosition(NamedTuple):
    """A line to be printed: its file's name as printed, and its number."""

    name: str
    number: int


@dataclass(frozen=True, slots=True)
class GrepLayout:
    """The flags that decide what surrounds the text of each line."""

    names: bool = True
    numbers: bool = True
    before: int = 0
    after: int = 0
    """This and `before` are numbers of context lines."""
    heading: bool = False
    """Each file's name stands above its lines, and a blank line separates the files."""
    colour: bool = False
    gap_between_files: bool = True
    """Whether, with context, `GAP` comes between files as well as within one."""
    null: bool = False
    """A NUL follows each name, in place of the usual mark."""

    @property
    def has_context(self) -> bool:
        return self.before > 0 or self.after > 0

    @property
    def between_files(self) -> list[str]:
        """The lines that separate one file's output from the next one's."""
        if self.heading:
            return [""]
        return [GAP] if self.has_context and self.gap_between_files else []

    def file_name(self, name: str, mark: str = "") -> str:
        return self._coloured(name, _MAGENTA) + ("\0" if self.null else mark)

    def prefix(self, position: LinePosition, *, is_context: bool) -> str:
        """What precedes a line's text: `path:12:` for a match, and `path-13-` for context."""
        mark = CONTEXT_MARK if is_context else MATCH_MARK
        name = self.file_name(position.name, mark) if self.names and not self.heading else ""
        number = self._coloured(str(position.number), _GREEN) + mark if self.numbers else ""
        return name + number

    def lines_between(self, previous: LinePosition | None, position: LinePosition) -> list[str]:
        """The separators and the heading, if any, that come before the line at `position`."""
        if previous and previous.name == position.name:
            return [GAP] if self.has_context and position.number != previous.number + 1 else []
        separators = self.between_files if previous else []
        if self.heading and self.names:
            return [*separators, self.file_name(position.name)]
        return separators

    def _coloured(self, text: str, colour: str) -> str:
        return f"{_NO_COLOUR}{colour}{text}{_NO_COLOUR}" if self.colour else text
