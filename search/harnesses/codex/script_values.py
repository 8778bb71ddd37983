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


def built_in_result(name: str, args: list[object]) -> object:
    """Give the result of a call to `Promise` or `JSON`, for the few functions that scripts use."""
    match name, args:
        case "Promise.all", [list(results)]:
            return results
        case "Promise.allSettled", [list(results)]:
            return [{"status": "fulfilled", "value": result} for result in results]
        case "JSON.stringify", [value, *_]:
            return JsonOf(value)
    return None


def operation_result(operator: str, left: object, right: object) -> object:
    """Give the result of a sum, a concatenation or a comparison of strings."""
    if operator in ("===", "==") and isinstance(left, str) and isinstance(right, str):
        return left == right
    if operator != "+":
        return None
    if isinstance(left, int) and isinstance(right, int):
        return left + right if left + right < 2**53 else None
    return concatenated((left, right))


def member_of(value: object, key: object) -> object:
    """Give an object's member, a list's item or a list's length."""
    if isinstance(value, dict) and isinstance(key, str):
        return value.get(key)
    if isinstance(value, list) and key == "length":
        return len(value)
    if isinstance(value, list) and isinstance(key, int) and key < len(value):
        return value[key]
    return None
