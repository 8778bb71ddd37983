"""Hermes answers in one line of JSON."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Failure
from grepglass.search.pipeline.tool import Answer
from grepglass.search.pipeline.tracked_text import TrackedText, joined


class TrackedNumber(NamedTuple):
    """A JSON number that shows a result, as a match's line number does."""

    digits: TrackedText


def to_json(value: object) -> TrackedText:
    """Serialise as `json.dumps` does, keeping track of the results in any `TrackedText`."""
    if isinstance(value, TrackedNumber):
        return value.digits
    if isinstance(value, TrackedText):
        return '"' + value.map_text(lambda text: _plain(text)[1:-1]) + '"'
    if isinstance(value, Mapping):
        pairs = (to_json(key) + ": " + to_json(item) for key, item in value.items())
        return "{" + joined(pairs, ", ") + "}"
    if isinstance(value, list):
        return "[" + joined(map(to_json, value), ", ") + "]"
    return TrackedText(_plain(value))


def error_answer(kind: ErrorKind, fields: Mapping[str, object]) -> Answer:
    return Answer(to_json(fields), error=Failure(kind, str(fields["error"])))


def _plain(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
