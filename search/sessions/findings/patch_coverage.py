"""Which lines of a fix the agent saw, when it first saw each, and what came closest to the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.sessions.findings.closest import ClosestCalls, FilePlace, NearCall, lines_of
from grepglass.search.sessions.findings.coverage import Coverage
from grepglass.search.sessions.findings.patch_lines import ChangedFile
from grepglass.search.sessions.replay.replayer import Replayer
from grepglass.search.sessions.shown import LineRange, merged


@dataclass(frozen=True, slots=True)
class UnseenLines:
    """Consecutive lines of a patch that no reply showed."""

    first: int
    last: int
    closest: NearCall | None


@dataclass(frozen=True, slots=True)
class FileCoverage:
    """Lines are those of the file before the patch. A new file has none."""

    path: str
    changed: tuple[int, ...]
    first_seen: Mapping[int, int]
    """For each changed line that the agent saw, the number of the first call that showed it."""
    unseen: tuple[UnseenLines, ...]
    ranges: Sequence[LineRange]
    """All the lines of the file that the agent saw, changed or not."""

    @property
    def lines(self) -> int:
        return len(self.changed)

    @property
    def seen(self) -> int:
        return len(self.first_seen)


@dataclass(frozen=True, slots=True)
class PatchCoverage:
    files: tuple[FileCoverage, ...]

    @property
    def lines(self) -> int:
        return sum(file.lines for file in self.files)

    @property
    def seen(self) -> int:
        return sum(file.seen for file in self.files)

    @property
    def old_files(self) -> int:
        """How many files the agent could have seen, since the patch does not create them."""
        return sum(file.lines > 0 for file in self.files)

    @property
    def files_seen(self) -> int:
        """How many of those it saw any line of."""
        return sum(bool(file.lines and file.ranges) for file in self.files)


def patch_coverage(
    patch: Sequence[ChangedFile],
    coverage: Coverage,
    replayer: Replayer | None,
    cancel: CancelToken,
    *,
    explain: bool,
) -> PatchCoverage:
    """Without `explain`, no call is replayed to find the closest."""
    start = coverage.calls[0] if coverage.calls else None
    engine = replayer.files_at(start, cancel).engine if replayer and start else None
    versions = [_lines_before(file, engine, cancel) for file in patch]
    finder = ClosestCalls(coverage, replayer, cancel) if explain else None
    pairs = zip(patch, versions, strict=True)
    return PatchCoverage(tuple(_covered(file, lines, coverage, finder) for file, lines in pairs))


def _lines_before(file: ChangedFile, engine: Engine | None, cancel: CancelToken) -> Sequence[str]:
    """The file that the session started with, if the patch was made against that."""
    lines = lines_of(file.path, engine, cancel) if engine and file.changed else None
    return lines if lines and file.fits(lines) else file.partial_lines()


def _covered(
    file: ChangedFile, lines: Sequence[str], coverage: Coverage, finder: ClosestCalls | None
) -> FileCoverage:
    shown = coverage.lines_shown(file.path, lines) if file.changed else {}
    first_seen = {line: shown[line][0].call.number for line in file.changed if line in shown}
    unseen = []
    for first, last in merged((line, line) for line in file.changed if line not in shown):
        closest = finder.to(FilePlace(file.path, first, lines), most=1) if finder else []
        unseen.append(UnseenLines(first, last, closest[0] if closest else None))
    ranges = merged((line, line) for line in shown)
    return FileCoverage(file.path, file.changed, first_seen, tuple(unseen), ranges)
