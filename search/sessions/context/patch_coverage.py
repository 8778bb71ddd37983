"""Which lines of a fix the agent saw, when it first saw each, and what came closest to the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grepglass.search.sessions.context.places import FilePlace, FindClosest, NearCall, lines_in
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.states import Seen
from grepglass.search.sessions.shown import LineRange, merged
from grepglass.search.sessions.trees.files import SessionTree
from grepglass.search.sessions.trees.patch_lines import ChangedFile


@dataclass(frozen=True, slots=True)
class UnseenLines:
    """Consecutive lines of a patch that the log does not hold."""

    first: int
    last: int
    closest: NearCall | None
    is_unknown: bool
    """Something that we cannot read may have shown them."""


@dataclass(frozen=True, slots=True)
class FileCoverage:
    """Lines are those of the file before the patch. A new file has none."""

    path: str
    changed: tuple[int, ...]
    first_seen: Mapping[int, int | None]
    """For each changed line that the agent saw, the first call, or None for another route."""
    unseen: tuple[UnseenLines, ...]
    ranges: Sequence[LineRange]
    """All the lines of the file that the agent saw, changed or not."""
    is_missing: bool
    """The session's tree has no such file."""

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
        return sum(file.lines for file in self.files if not file.is_missing)

    @property
    def seen(self) -> int:
        return sum(file.seen for file in self.files)

    @property
    def old_files(self) -> int:
        """How many files the agent could have seen, since the patch does not create them."""
        return sum(file.lines > 0 and not file.is_missing for file in self.files)

    @property
    def files_seen(self) -> int:
        """How many of those it saw any line of."""
        return sum(bool(file.lines and file.ranges) for file in self.files)


def patch_coverage(
    patch: Sequence[ChangedFile],
    seen: SeenIndex,
    tree: SessionTree | None,
    find_closest: FindClosest | None,
) -> PatchCoverage:
    files = (_covered(file, _lines_before(file, tree), seen, find_closest) for file in patch)
    return PatchCoverage(tuple(files))


def _lines_before(file: ChangedFile, tree: SessionTree | None) -> Sequence[str]:
    """The file that the session started with, if the patch was made against that."""
    lines = lines_in(tree.text_of(file.path, 1)) if tree and file.changed else None
    return lines if lines and file.fits(lines) else file.partial_lines()


def _covered(
    file: ChangedFile, lines: Sequence[str], seen: SeenIndex, find_closest: FindClosest | None
) -> FileCoverage:
    states = seen.of(file.path, lines=lines)
    first_seen: dict[int, int | None] = {}
    for line in file.changed:
        if first := next((each for each in states.showings if each.span_of(line)), None):
            first_seen[line] = call.number if (call := first.stay.entry.call) else None
    unseen = []
    for start, end in merged((line, line) for line in file.changed if line not in first_seen):
        closest = (
            find_closest(FilePlace(file.path, start, lines), 1)
            if find_closest and not file.is_missing
            else []
        )
        is_unknown = any(states.at(line).seen is Seen.UNKNOWN for line in range(start, end + 1))
        unseen.append(UnseenLines(start, end, next(iter(closest), None), is_unknown))
    return FileCoverage(
        file.path,
        file.changed,
        first_seen,
        tuple(unseen),
        states.ranges,
        file.is_missing and not states.showings,
    )
