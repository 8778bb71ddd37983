"""Typed access to untrusted records. A missing or mistyped field reads as empty."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

Record = Mapping[str, Any]

_YEAR_3000 = 32_503_680_000
_EMPTY: Record = {}


def mapping(record: Record, *keys: str) -> Record:
    """The object under `keys`, each a level deeper than the last."""
    for key in keys:
        value = record.get(key)
        if type(value) is not dict:
            return _EMPTY
        record = value
    return record


def mappings(record: Record, key: str) -> list[Record]:
    """The objects in the list under `key`."""
    value = record.get(key)
    return [item for item in value if type(item) is dict] if type(value) is list else []


def string(record: Record, key: str) -> str:
    value = record.get(key)
    return value if type(value) is str else ""


def first_string(record: Record, *keys: str) -> str | None:
    """The first of `keys` that holds a string, even an empty one."""
    return next((record[key] for key in keys if type(record.get(key)) is str), None)


def strings(record: Record, key: str) -> list[str]:
    value = record.get(key)
    return [item for item in value if type(item) is str] if type(value) is list else []


def integer(record: Record, *keys: str) -> int | None:
    """The first of `keys` that holds a whole number."""
    for key in keys:
        value = record.get(key)
        if type(value) is int and value.bit_length() < 64:
            return value
    return None


def total(record: Record, *keys: str) -> int:
    """The sum of the whole numbers under `keys`."""
    return sum(integer(record, key) or 0 for key in keys)


def flag(record: Record, key: str) -> bool | None:
    value = record.get(key)
    return value if type(value) is bool else None


def names(record: Record, key: str) -> tuple[str, ...]:
    """The `name` of each object in a list, such as a list of tools."""
    return tuple(name for item in mappings(record, key) if (name := string(item, "name")))


def text_parts(content: object) -> list[str] | None:
    """The texts in a message's content, which is a string or a list of parts. Else it is None."""
    if type(content) is str:
        return [content]
    if type(content) is not list:
        return None
    return [p["text"] for p in content if type(p) is dict and type(p.get("text")) is str]


def joined_text(content: object) -> str | None:
    """The texts in a message's content, joined by newlines."""
    if type(content) is str:
        return content
    parts = text_parts(content)
    return None if parts is None else "\n".join(parts)


def timestamp(record: Record, key: str) -> float | None:
    """A time given in ISO 8601 (local, if it has no zone), or in epoch seconds or milliseconds."""
    value = record.get(key)
    if type(value) is str:
        try:
            value = datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            return None
    elif type(value) is not int and type(value) is not float:
        return None
    elif _YEAR_3000 <= value < _YEAR_3000 * 1000:
        value /= 1000
    return float(value) if 0 < value < _YEAR_3000 else None
