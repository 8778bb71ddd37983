"""Hermes answers in one line of JSON."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Failure
from grepglass.search.pipeline.tool import Answer
from grepglass.search.pipeline.tracked_text import TrackedText, joined


class Number(NamedTuple):
    """Digits that stand for a result."""

    digits: TrackedText


def dumped(value: object) -> TrackedText:
    """`json.dumps`, for values that may hold `TrackedText` text."""
    if isinstance(value, Number):
        return value.digits
    if isinstance(value, TrackedText):
        return '"' + value.map_text(lambda text: _plain(text)[1:-1]) + '"'
    if isinstance(value, Mapping):
        pairs = (dumped(key) + ": " + dumped(item) for key, item in value.items())
        return "{" + joined(pairs, ", ") + "}"
    if isinstance(value, list):
        return "[" + joined(map(dumped, value), ", ") + "]"
    return TrackedText(_plain(value))


def failed(kind: ErrorKind, fields: Mapping[str, object]) -> Answer:
    return Answer(dumped(fields), error=Failure(kind, str(fields["error"])))


def _plain(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
