"""Turns Hermes's logged replies into rows."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grepglass.search.harnesses.kit.logged import (
    FAILED,
    STUB,
    UNPARSED,
    located,
    numbered_rows,
    without_empty_last,
)
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

SPILLED = "<persisted-output>"
CAP_NOTICES = (SPILLED, '"truncated": true')

_GROUPED_ROW = re.compile(r"  (\d{1,18}): ?(.*)")


def fields_of(text: str) -> dict[str, Any] | None:
    """A reply's JSON, without the notices that may follow it."""
    with suppress(ValueError, RecursionError):
        fields, _ = json.JSONDecoder().raw_decode(text)
        return fields if isinstance(fields, dict) else None
    return None


def parse_search(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    if text.startswith(SPILLED):
        preview = parse_search(args, _closed_preview(text), cwd, behaviour)
        return replace(preview or UNPARSED, says_capped=True)
    if (fields := fields_of(text)) is None:
        return None
    if fields.get("error"):
        return FAILED
    try:
        rows = tuple(replace(row, path=located(cwd, row.path)) for row in _results(fields))
        limit = int(args.get("limit") or behaviour.limit or 0)
        total = int(fields["total_count"])
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        return None
    says_total = None if "counts" in fields or args.get("context") else total
    return ParsedReply(
        rows, bool(fields.get("truncated")), says_total, fills_cap=len(rows) >= limit > 0
    )


def parse_file(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply | None:
    if (fields := fields_of(text)) is None:
        return None
    if fields.get("error"):
        return FAILED
    if fields.get("status") == "unchanged":
        return STUB
    if not isinstance(content := fields.get("content"), str) or fields.get("extracted_document"):
        return UNPARSED
    rows = numbered_rows(content.replace("\r\n", "\n"), located(cwd, args.get("path")), r"\|")
    rows = rows if "truncated_by" in fields else without_empty_last(rows)
    return ParsedReply(rows, says_capped=bool(fields.get("truncated")))


def _closed_preview(text: str) -> str:
    """Close the JSON of a saved reply's preview, so that it can be parsed."""
    preview = text.partition(" chars):\n")[2].rpartition("\n...\n")[0]
    if '"matches_text": ' in preview:
        return re.sub(r"\\+(?:u\w{0,3})?$", "", preview) + '"}'
    return preview.rpartition('", "')[0] + '"]}'


def _results(fields: dict[str, Any]) -> Iterator[Row]:
    for match in fields.get("matches", ()):
        yield Row(match["path"], int(match["line"]), str(match["content"]))
    path = ""
    for line in fields.get("matches_text", "").split("\n"):
        if row := _GROUPED_ROW.fullmatch(line):
            yield Row(path, int(row[1]), row[2])
        else:
            path = line
    yield from map(Row, fields.get("files", ()))
    yield from (Row(path) for path, count in fields.get("counts", {}).items() if count)
