"""Which lines of a file ever reached the agent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from grepglass.search.model import Row
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.shown import LineRange, merged


@dataclass(frozen=True, slots=True)
class Coverage:
    """Paths are from the session's folder, and lines are numbered as they were at each call."""

    calls: Sequence[AuditedCall]
    replays: Mapping[int, ReplaySummary]
    _by_file: dict[str, list[tuple[AuditedCall, list[Row]]]] = field(default_factory=dict)

    def ranges(self, path: str) -> list[LineRange]:
        return merged(
            (row.line, row.end_line or row.line)
            for _, rows in self.showings(path)
            for row in rows
            if row.line
        )

    def calls_showing(self, path: str, line: int | None = None) -> Iterator[AuditedCall]:
        """With no `line`, those that showed the file's name or any of its lines."""
        for call, rows in self.showings(path):
            if line is None or any(
                r.line and r.line <= line <= (r.end_line or r.line) for r in rows
            ):
                yield call

    def showings(self, path: str) -> Sequence[tuple[AuditedCall, list[Row]]]:
        """Each call that showed some of the file, with its intact rows from there."""
        if path not in self._by_file:
            found = ((c, self._rows_of(c, path)) for c in self.calls if c.may_show(path))
            self._by_file[path] = [(call, rows) for call, rows in found if rows]
        return self._by_file[path]

    def unknown(self, path: str) -> list[AuditedCall]:
        """The calls that mention the file, but whose replies cannot be read as its lines."""

        def is_unknown(call: AuditedCall) -> bool:
            if call.kind is None:
                return bool(call.command) and path in call.command
            if not call.may_show(path):
                return False
            rows = self._rows(call)
            return rows is None or any(r.text and not r.line and r.path == path for r in rows)

        return list(filter(is_unknown, self.calls))

    def _rows(self, call: AuditedCall) -> Sequence[Row] | None:
        replay = self.replays.get(call.number)
        return replay.rows if replay and replay.rows is not None else call.rows

    def _rows_of(self, call: AuditedCall, path: str) -> list[Row]:
        replay = self.replays.get(call.number)
        clipped = replay.clipped if replay else frozenset()
        if replay and replay.rows is not None:
            own = [row for row in replay.rows if row.path == path]
        else:
            own = call.shown.rows_in(path)
        return [row for row in own if not row.clipped and (path, row.line) not in clipped]


def ranges_text(ranges: Sequence[LineRange], most: int = 8) -> str:
    """`line 4`, or `lines 1-20, 42`."""
    parts = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
    noun = "line" if len(ranges) == 1 and ranges[0][0] == ranges[0][1] else "lines"
    return f"{noun} {', '.join(parts[:most])}{', …' * (len(parts) > most)}"
