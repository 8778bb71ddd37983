"""Masks secrets in text that may be shared.

A secret is recognised by what stands around it, so text must be masked while it is whole: before
it is cut, split, quoted or escaped. Masking twice does no harm.

- `masked` takes one text.
- `shortened` and `masked_start` are the ways to cut users' text, since they mask first.
- `masked_fields` takes a whole report, so that a field which is added later is masked too.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from grepglass.search.masking.labels import labelled_secrets
from grepglass.search.masking.shapes import MASK, Span, looks_chosen, looks_random, shaped_secrets
from grepglass.search.words import ESCAPE_CODES, one_line

__all__ = ["MASK", "cut", "looks_random", "masked", "masked_fields", "masked_start", "shortened"]

Value = TypeVar("Value")

_SHORTEST_REPEATED = 8
_READ_AHEAD = 500
_ESCAPE = re.compile(r"\\{1,4}[nrt]|%(?:2[026F]|3[ADF])")


def masked(text: str) -> str:
    """Give the text with each secret replaced by `MASK`."""
    return masked_fields(text)


def masked_fields(value: Value) -> Value:
    """Mask every text in a value that is made of dataclasses, tuples, lists and dictionaries.

    A secret that one text gives away is also masked where another repeats it with no label.
    """
    spans: dict[str, list[Span]] = {}

    def scan(text: str) -> str:
        if text not in spans:
            spans[text] = list(_secrets_in(text))
        return text

    _map_texts(value, scan)
    found = {text[start:end] for text, own in spans.items() for start, end in own}
    if not found:
        return value
    distinctive = [s for s in found if len(s) >= _SHORTEST_REPEATED and looks_chosen(s)]

    def mask(text: str) -> str:
        return _with_masks(text, [*spans[text], *_repeats_in(text, distinctive)])

    return cast(Value, _map_texts(value, mask))


def masked_start(text: str, size: int) -> str:
    """Give about `size` characters from the start of a text, masked, and leave the rest unread."""
    # Later lines can be dropped, since what gives a secret away is on its own line or before it.
    end = text.find("\n", size)
    return masked(text if end < 0 else text[:end] + "\n…")[:size]


def shortened(text: str, width: int, *, reveal: bool = False) -> str:
    """Fit users' text on one printable line. It is masked first, unless `reveal` is set."""
    size = width + _READ_AHEAD
    lines = (text[:size] if reveal else masked_start(text, size)).splitlines()
    return cut(one_line(" ".join(filter(None, map(str.strip, lines)))), width)


def cut(line: str, width: int) -> str:
    """Cut text that has been masked already."""
    return line if len(line) <= width else line[: width - 1] + "…"


def _secrets_in(text: str) -> Iterator[Span]:
    """Colours and escapes are padded to their own length, so that offsets into the text hold."""
    text = ESCAPE_CODES.sub(lambda code: " " * len(code[0]), text)
    # A backslash may start an escape or be part of a password, so the text is read both ways.
    for reading in {text, _ESCAPE.sub(_unescaped, text)}:
        yield from labelled_secrets(reading)
        yield from shaped_secrets(reading)


def _unescaped(escape: re.Match[str]) -> str:
    meaning = unquote(escape[0]) if escape[0][0] == "%" else "\n"
    return meaning.rjust(len(escape[0]))


def _repeats_in(text: str, secrets: Iterable[str]) -> Iterator[Span]:
    for secret in secrets:
        if secret in text:
            yield from (match.span() for match in re.finditer(re.escape(secret), text))


def _with_masks(text: str, spans: Iterable[Span]) -> str:
    parts: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not parts:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join(parts) + text[position:]


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str) and not isinstance(value, Enum):
        return change(value)
    if is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in fields(value) if field.init)
        return replace(value, **{name: _map_texts(getattr(value, name), change) for name in names})
    if isinstance(value, dict):
        return {_map_texts(key, change): _map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        items = [_map_texts(item, change) for item in value]
        return getattr(value, "_make", type(value))(items)
    return value
