"""Tells whether a line in a logged reply is the line that a file has."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from grepglass.search.errors import GrepglassError
from grepglass.search.model import Row
from grepglass.search.pipeline.source import ROW_WIDTH
from grepglass.search.scope.roots import Roots
from grepglass.search.scope.text import read_whole
from grepglass.search.sessions.trees.logged_lines import Quoting, shows_line


@dataclass(frozen=True, slots=True)
class LineChecker:
    """Paths are named as a reply names them."""

    roots: Roots
    quoting: Quoting
    _files: dict[str, list[str]] = field(default_factory=dict)

    def with_paths_as_on_disk(self, rows: tuple[Row, ...]) -> tuple[Row, ...]:
        """A Mac finds a file under its name in any case, and the reply repeats what was typed."""
        if not self.roots.ignores_case:
            return rows
        spelt: dict[str, str] = {}
        for path in {row.path for row in rows}:
            with suppress(GrepglassError):
                on_disk = self.roots.display(self.roots.resolve(path))
                if on_disk != path:
                    spelt[path] = on_disk
        return tuple(replace(r, path=spelt[r.path]) if r.path in spelt else r for r in rows)

    def reads_alike(self, logged: Row, replayed: Row) -> bool:
        """Whether all that the log shows of a result is what replay has there."""
        if logged.line is None and not logged.text:
            return True
        if len(replayed.text) >= ROW_WIDTH and replayed.line:  # The row holds only a part.
            return self.is_in_file(replayed.path, replayed.line, logged.text)
        return shows_line(logged.text, replayed.text, self.quoting) or any(
            logged.text == replayed.text[start:stop] for start, stop in replayed.spans
        )

    def is_in_file(self, path: str, number: int, text: str) -> bool:
        lines = self._lines_of(path)
        return 0 < number <= len(lines) and shows_line(text, lines[number - 1], self.quoting)

    def is_past_the_end(self, row: Row) -> bool:
        lines = self._lines_of(row.path)
        return row.line == len(lines) and not lines[-1]

    def _lines_of(self, path: str) -> list[str]:
        if path not in self._files:
            try:
                data = read_whole(self.roots.resolve(path), path)
            except GrepglassError:
                data = b""
            self._files[path] = data.decode("utf-8-sig", "replace").split("\n")
        return self._files[path]
