"""Pairs each run with the fix that it needed, and counts how much of that fix it saw."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.logs.session import SessionSummary
from grepglass.search.sessions.context.patch_coverage import PatchCoverage
from grepglass.search.sessions.reports.team.counts import Counts

_SUFFIXES = (".diff", ".patch")
_FOLDERS_ABOVE_A_LOG = 2


@dataclass(frozen=True, slots=True)
class PatchRecall(Counts):
    """Files that a patch creates are left out."""

    runs: int = 0
    files: int = 0
    files_seen: int = 0
    """The files of which the agent saw any line."""
    lines: int = 0
    lines_seen: int = 0

    @classmethod
    def of(cls, coverage: PatchCoverage) -> "PatchRecall":
        return cls(1, coverage.old_files, coverage.files_seen, coverage.lines, coverage.seen)


class PatchFolder:
    """A folder of unified diffs, each named after a run."""

    def __init__(self, folder: Path) -> None:
        try:
            files = sorted(folder.iterdir())
        except OSError as error:
            raise path_error(str(folder), error) from None
        self._by_name = {file.stem: file for file in files if file.suffix in _SUFFIXES}
        if not self._by_name:
            raise GrepglassError(ErrorKind.MISSING, f"{folder} holds no .diff or .patch file")

    def patch_for(self, run: SessionSummary) -> Path | None:
        return next(filter(None, map(self._by_name.get, _names_of(run))), None)


def _names_of(run: SessionSummary) -> Iterator[str]:
    """A run goes by its id, its log's name less any suffixes, or the folder that holds its log."""
    yield run.id
    name = run.path.name
    while name:
        yield name
        name = name.rpartition(".")[0]
    yield from (folder.name for folder in run.path.parents[:_FOLDERS_ABOVE_A_LOG])
