"""Which lines of a file ever reached the agent."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from grepglass.search.model import Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.alignment import LineAligner, LinePair
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.shown import LineRange, merged

_LINE_PREFIX = re.compile(r"^(?:\S+?[:-])?\s*\d+(?:[:\t→-]|\s*\|)|^[-+>E](?=\s|\w)")


@dataclass(frozen=True, slots=True)
class LineShown:
    """One call's showing of one line."""

    call: AuditedCall
    number: int | None
    """The line's number in that reply, if the reply gave one."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """Paths are relative to the session's folder.

    Given a file's `lines`, a method finds what was shown among them by its text, so the answer
    holds wherever edits had moved it. Otherwise lines are numbered as they were at each call.
    """

    calls: Sequence[AuditedCall]
    replays: Mapping[int, ReplaySummary]
    _by_file: dict[str, list[tuple[AuditedCall, list[Row]]]] = field(default_factory=dict)

    def ranges(self, path: str, lines: Sequence[str] | None = None) -> list[LineRange]:
        return merged((number, number) for number in self.lines_shown(path, lines))

    def lines_shown(
        self, path: str, lines: Sequence[str] | None = None
    ) -> dict[int, list[LineShown]]:
        """Each line that the agent saw, with its showings in call order."""
        aligner = None if lines is None else LineAligner(lines)
        showings = dict(self.showings(path))
        unparsed = set(self.unknown(path)) if aligner else set()
        shown: dict[int, list[LineShown]] = {}
        for call in self.calls:
            rows = showings.get(call, [])
            pairs = list(aligner.place_rows(rows) if aligner else _by_number(rows))
            if aligner and call in unparsed:
                placed = {pair.in_file for pair in pairs}
                by_text = aligner.place_text(_bare_lines(call.text, aligner))
                pairs += [pair for pair in by_text if pair.in_file not in placed]
            for pair in pairs:
                shown.setdefault(pair.in_file, []).append(LineShown(call, pair.in_reply))
        return shown

    def has_seen(self, row: Row) -> bool:
        """Whether any call showed a line with this text, or for a listed file, its name."""
        text = row.text.strip()
        return any(text in own.text for _, rows in self.showings(row.path) for own in rows)

    def showings(self, path: str) -> Sequence[tuple[AuditedCall, list[Row]]]:
        """Each call that showed some of the file, with its intact rows from there."""
        if path not in self._by_file:
            found = ((c, self._rows_in(c, path)) for c in self.calls if c.may_show(path))
            self._by_file[path] = [(call, rows) for call, rows in found if rows]
        return self._by_file[path]

    def unknown(self, path: str) -> list[AuditedCall]:
        """The calls that mention the file, but whose replies cannot be read as its lines."""
        return [call for call in self.calls if self._is_unknown(call, path)]

    def _is_unknown(self, call: AuditedCall, path: str) -> bool:
        if call.kind is None:
            name = os.path.basename(path)
            is_printed = path in call.text or path.replace("/", "\\") in call.text
            return bool(call.command and call.text) and (name in call.command or is_printed)
        if not call.may_show(path):
            return False
        if call.command and call.kind is ToolKind.READ and call.says_capped:
            return True  # The lines that follow a cut in the middle have no numbers.
        rows = self._rows(call)
        return rows is None or any(row.text and not row.line and row.path == path for row in rows)

    def _rows(self, call: AuditedCall) -> Sequence[Row] | None:
        replay = self.replays.get(call.number)
        return replay.rows if replay and replay.rows else call.rows

    def _rows_in(self, call: AuditedCall, path: str) -> list[Row]:
        replay = self.replays.get(call.number)
        clipped = replay.clipped if replay else frozenset()
        if replay and replay.rows:
            own = [row for row in replay.rows if row.path == path]
        else:
            own = call.shown.rows_in(path)
        return [row for row in own if not row.clipped and (path, row.line) not in clipped]


def _by_number(rows: Sequence[Row]) -> Iterator[LinePair]:
    for row in rows:
        if row.line:
            numbers = range(row.line, (row.end_line or row.line) + 1)
            yield from (LinePair(number, number) for number in numbers)


def _bare_lines(text: str, aligner: LineAligner) -> list[str]:
    """The lines of a reply, less the line numbers and diff marks that programs put before code."""
    lines = text.split("\n")
    return [line if aligner.has(line) else _LINE_PREFIX.sub("", line) for line in lines]
