"""Gathers the blind spots of one tree under several profiles."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from grepglass.search.backends.git_grep import SAFE_GIT
from grepglass.search.backends.runner import Runner, find_program
from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.explain.blind_spots.file_sizes import FileSizes
from grepglass.search.explain.blind_spots.unread import (
    LongFile,
    ReaderTrial,
    RefusedFile,
    UntriedFile,
)
from grepglass.search.explain.blind_spots.unsearched import GrepReach, UnsearchedPath
from grepglass.search.model import Cause
from grepglass.search.scope.git import repository_of


@dataclass(frozen=True, slots=True)
class BlindSpots:
    """What one profile cannot see. Where `error` is set, the rest is unknown, not empty."""

    profile: str
    files: int = 0
    """How many files the tree has, less version-control metadata."""
    tracked: int | None = None
    unsearched: tuple[UnsearchedPath, ...] = ()
    refused: tuple[RefusedFile, ...] = ()
    long_files: tuple[LongFile, ...] = ()
    untried: tuple[str, ...] = ()
    """The files whose read grepglass cannot imitate, so that nothing is known of them."""
    error: str | None = None

    def to_json(self) -> dict[str, Any]:
        found = {
            "files": self.files,
            "tracked": self.tracked,
            "unsearched": [each.to_json() for each in self.unsearched],
            "refused": [each.to_json() for each in self.refused],
            "several_reads": [each.to_json() for each in self.long_files],
            "reads_not_tried": list(self.untried),
        }
        known = dict.fromkeys(found) if self.error else found
        return {"profile": self.profile, **known, "error": self.error}


def find_blind_spots(
    engine: Engine,
    profiles: Iterable[str],
    cancel: CancelToken | None = None,
    *,
    read_all: bool = False,
) -> Iterator[BlindSpots]:
    """Try each profile's grep and reader on the engine's first root.

    With `read_all`, each file that a reader refuses or cuts is read, which is far slower.
    """
    cancel, engine = cancel or CancelToken(), engine.assuming_unchanged()
    tracked, sizes = _tracked_files(engine, cancel), FileSizes(cancel)
    for name in profiles:
        try:
            yield _blind_spots_of(engine.using(name), tracked, sizes, read_all, cancel)
        except GrepglassError as error:
            yield BlindSpots(name, error=error.message)


def _blind_spots_of(
    engine: Engine,
    tracked: Collection[str] | None,
    sizes: FileSizes,
    read_all: bool,
    cancel: CancelToken,
) -> BlindSpots:
    reach = GrepReach(engine, cancel)
    # The reader is tried on the project's own files: those tracked, or else those not ignored.
    own = {
        path: exclusion
        for path, exclusion in reach.exclusions.items()
        if (path in tracked if tracked else not (exclusion and exclusion.cause is Cause.IGNORED))
    }
    problems = ReaderTrial(engine, sizes, cancel).problems(own, read_all=read_all)
    return BlindSpots(
        profile=engine.profile.name,
        files=len(reach.exclusions),
        tracked=None if tracked is None else sum(path in tracked for path in reach.exclusions),
        unsearched=tuple(reach.unsearched(tracked)),
        refused=tuple(each for each in problems if isinstance(each, RefusedFile)),
        long_files=tuple(each for each in problems if isinstance(each, LongFile)),
        untried=tuple(each.path for each in problems if isinstance(each, UntriedFile)),
    )


def _tracked_files(engine: Engine, cancel: CancelToken) -> frozenset[str] | None:
    """The absolute paths in git's index; None if git cannot tell."""
    top = engine.roots.cwd
    if not repository_of(top) or not find_program("git"):
        return None
    listing = Runner(engine.roots, cancel).run([*SAFE_GIT, "ls-files", "-z"], top)
    if listing.status:
        return None
    names = os.fsdecode(listing.stdout).split("\0")[:-1]
    return frozenset(os.path.join(top, name) for name in names)
