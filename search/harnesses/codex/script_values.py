"""What can be known about a value in a Codex script without running the script.

A value is a string, a number, a boolean, a list, a dict, one of the classes below, or None, which
stands for a value that is not known.
"""

from collections.abc import Iterable
from dataclasses import dataclass

_LONGEST_TEXT = 2**22
_MOST_PIECES = 1000


class ScriptTooLarge(Exception):
    """Following the script would take more time or memory than any real one needs."""


@dataclass(frozen=True, slots=True)
class OutputOf:
    """The output of the script's tool call with this index."""

    call: int


@dataclass(frozen=True, slots=True)
class ExitCodeOf:
    """The exit code of the script's tool call with this index."""

    call: int


@dataclass(frozen=True, slots=True)
class JsonOf:
    """A value written as JSON."""

    value: object


@dataclass(frozen=True, slots=True)
class Concatenation:
    """A text of which some pieces are known, and the others stand for what the tools gave."""

    pieces: tuple[object, ...]


def concatenated(values: Iterable[object]) -> str | Concatenation:
    """Join values as JavaScript joins strings. The result is a string if every one is known."""
    pieces: list[object] = []
    for value in values:
        for piece in value.pieces if isinstance(value, Concatenation) else (value,):
            if type(piece) is int:
                piece = str(piece)
            if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
                piece = f"{pieces.pop()}{piece}"
            if len(pieces) > _MOST_PIECES or (
                isinstance(piece, str) and len(piece) > _LONGEST_TEXT
            ):
                raise ScriptTooLarge
            pieces.append(piece)
    match pieces:
        case []:
            return ""
        case [str(text)]:
            return text
    return Concatenation(tuple(pieces))
