"""Changes to one file's text, which can be made and undone.

`apply` and `undo` give None where the change does not fit the text, which shows that the text is
not what the agent had.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol


class TextEdit(Protocol):
    """A change to part of a text."""

    def apply(self, text: str) -> str | None: ...

    def undo(self, text: str) -> str | None: ...


@dataclass(frozen=True, slots=True)
class Replacement:
    """The first `old`, or every one, becomes `new`."""

    old: str
    new: str
    replace_all: bool = False

    def apply(self, text: str) -> str | None:
        old, new = self.old, self.new
        if old not in text and "\r\n" in text:  # Edit tools keep a file's line endings.
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        if not old:
            return None if text else new
        return text.replace(old, new, -1 if self.replace_all else 1) if old in text else None

    def undo(self, text: str) -> str | None:
        return Replacement(self.new, self.old, self.replace_all).apply(text)


@dataclass(frozen=True, slots=True)
class Insertion:
    """Lines put after line `after_line`."""

    after_line: int
    text: str

    def apply(self, text: str) -> str | None:
        lines = text.split("\n")
        if not 0 <= self.after_line <= len(lines):
            return None
        lines[self.after_line : self.after_line] = split_lines(self.text)
        return "\n".join(lines)

    def undo(self, text: str) -> str | None:
        lines, added = text.split("\n"), split_lines(self.text)
        place = slice(self.after_line, self.after_line + len(added))
        if lines[place] != added:
            return None
        del lines[place]
        return "\n".join(lines)


@dataclass(frozen=True, slots=True)
class Appending:
    """Text added at the end, as by `>>`."""

    text: str

    def apply(self, text: str) -> str | None:
        return text + self.text

    def undo(self, text: str) -> str | None:
        return text.removesuffix(self.text) if text.endswith(self.text) else None


@dataclass(frozen=True, slots=True)
class Hunk:
    """A run of lines, with its context, before and after a patch."""

    old: tuple[str, ...]
    new: tuple[str, ...]
    headings: tuple[str, ...] = ()
    """Lines that come somewhere before it, in order."""
    start: int | None = None
    """Where the patch says that it is, from 0, once the hunks before it have been applied."""
    is_at_end: bool = False


@dataclass(frozen=True, slots=True)
class Hunks:
    """All that a patch changes in one file."""

    hunks: tuple[Hunk, ...]
    ends_with_newline: bool | None = None
    """How the patch leaves the end of the file, if it says."""

    def apply(self, text: str) -> str | None:
        lines, position = split_lines(text), 0
        for hunk in self.hunks:
            if (start := _place_of(hunk, lines, position)) is None:
                return None
            place = slice(start, start + len(hunk.old))
            lines[place] = hunk.new if hunk.start is None else _indented_like(lines[place], hunk)
            if hunk.old:
                position = start + len(hunk.new)
        ends_with_newline = self.ends_with_newline
        if ends_with_newline is None:
            ends_with_newline = not text or text.endswith("\n")
        return "\n".join([*lines, ""] if ends_with_newline else lines)

    def undo(self, text: str) -> str | None:
        if not all(hunk.new for hunk in self.hunks):
            return None  # With no context, nothing tells where the removed lines were.
        return Hunks(tuple(replace(h, old=h.new, new=h.old) for h in self.hunks)).apply(text)


def split_lines(text: str) -> list[str]:
    """The lines of a text, split at LF alone. A final LF starts no new line."""
    return text.removesuffix("\n").split("\n") if text else []


def _place_of(hunk: Hunk, lines: Sequence[str], position: int) -> int | None:
    for heading in hunk.headings:
        if found := _occurrences((heading,), lines, position):
            position = found[0] + 1
    if not hunk.old:
        return len(lines) if hunk.start is None else min(hunk.start, len(lines))
    if not (starts := _occurrences(hunk.old, lines, position)):
        return None
    if (stated := hunk.start) is not None:
        return min(starts, key=lambda start: abs(start - stated))
    return starts[-1] if hunk.is_at_end else starts[0]


def _indented_like(found: Sequence[str], hunk: Hunk) -> Sequence[str]:
    """Some harnesses log a diff without the indentation that all its lines share."""
    pairs = ((own, quoted) for own, quoted in zip(found, hunk.old, strict=True) if quoted.strip())
    own, quoted = next(pairs, ("", ""))
    indentation = own.removesuffix(quoted) if own.endswith(quoted) else ""
    return [indentation + line if line else line for line in hunk.new]


def _occurrences(wanted: Sequence[str], lines: Sequence[str], position: int) -> list[int]:
    """Where the lines occur from `position` on. Patch tools overlook spaces if they must."""
    comparisons: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)
    for trimmed in comparisons:
        run, rest = list(map(trimmed, wanted)), list(map(trimmed, lines[position:]))
        starts = [n for n, line in enumerate(rest) if line == run[0]]
        if found := [position + n for n in starts if rest[n : n + len(run)] == run]:
            return found
    return []
