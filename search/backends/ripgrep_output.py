"""Reads what ripgrep prints: its JSON records, its paths and its exit status."""

import json
import os
import re
from binascii import a2b_base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from grepglass.search.backends.matcher import MAX_SPANS, MatchedLine, PatternError
from grepglass.search.backends.ripgrep_flags import as_passed
from grepglass.search.backends.runner import ProcessResult, Runner, line_too_long
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import as_prefix

T = TypeVar("T")

_MATCH_RECORD = b'{"type":"match"'
_SUBMATCHES = b'"submatches":['
_SPAN = re.compile(rb'"start":\d+,"end":\d+}')
_LONG_RECORD_BYTES = 64 * 1024
_NOT_FATAL = ("(os error", "No files were searched", ": line ")


def unless_failed(done: ProcessResult) -> ProcessResult:
    """Raise if ripgrep did not search. Status 2 can also mean that one file was unreadable."""
    if done.status in (0, 1):
        return done
    complaint = done.stderr.removeprefix("rg: ")
    is_bad_usage = complaint.startswith(("regex ", "error parsing", "PCRE2"))
    is_about_a_file = not is_bad_usage and any(words in complaint for words in _NOT_FATAL)
    if done.status == 2 and (is_about_a_file or done.stdout):
        return done
    raise PatternError(done)


def by_absolute_path(found: dict[str, T], inventory: FileInventory) -> dict[str, T]:
    """Key printed paths by absolute path, and apply the filters that ripgrep does not know."""
    area, base = inventory.area, as_prefix(inventory.area.cwd)
    passed = [as_passed(typed, inventory) for typed in area.paths]
    if not passed:
        located = {base + path: value for path, value in found.items()}
    elif len(passed) == 1 and os.path.isdir(top := inventory.tops[area.paths[0]]):
        base, start = as_prefix(top), len(as_prefix(passed[0]))
        located = found if passed == [top] else {base + p[start:]: v for p, v in found.items()}
    else:
        located = {os.path.normpath(os.path.join(base, p)): value for p, value in found.items()}
    if not (area.only or area.accepts):
        return located
    # The file type that stands for `only` lets dotfiles through, which a mere filter must not.
    return {
        path: located[path]
        for path in inventory.apply_extra_filters(located)
        if not ("/." in path and inventory.exclusion_of(path))
    }


def match_records(argv: Sequence[str], cwd: str, runner: Runner) -> Iterator[bytes]:
    """Run `rg --json`, and give its match records, still unparsed."""
    with runner.streaming(argv, cwd) as stream:
        for record in stream.cut_to_limit():
            if record.startswith(_MATCH_RECORD):
                yield record if len(record) < _LONG_RECORD_BYTES else _trimmed(record, runner)


def lines_in(records: Iterable[bytes]) -> Iterator[MatchedLine]:
    """Parse match records. One record holds every line of a match that spans lines."""
    for record in records:
        data = json.loads(record)["data"]
        path, rest = os.fsdecode(_bytes(data["path"])), _bytes(data["lines"])
        spans = [(match["start"], match["end"]) for match in data["submatches"][:MAX_SPANS]]
        number, start = data["line_number"], 0
        if rest and rest.find(b"\n") == len(rest) - 1:
            yield MatchedLine(path, number, rest, spans)
            continue
        while start < len(rest):
            stop = rest.find(b"\n", start) + 1 or len(rest)
            own = [(max(a, start) - start, b - start) for a, b in spans if a < stop and b >= start]
            yield MatchedLine(path, number, rest[start:stop], own)
            number, start = number + 1, stop


def _trimmed(record: bytes, runner: Runner) -> bytes:
    """Shorten a record's list of matches, which for minified code can hold millions."""
    start = record.find(_SUBMATCHES)
    if start < 0:
        named = json.loads(record[: record.index(b',"lines":{')] + b"}}")["data"]["path"]
        raise line_too_long(f"{runner.roots.display(os.fsdecode(_bytes(named)))}: a matching line")
    spans = islice(_SPAN.finditer(record, start), MAX_SPANS)
    return record[:start] + _SUBMATCHES + b",".join(b"{" + span[0] for span in spans) + b"]}}"


def _bytes(value: Mapping[str, Any]) -> bytes:
    return str(value["text"]).encode() if "text" in value else a2b_base64(value["bytes"])
