"""Where a grep looked, and which files there its rules kept it from."""

from collections import Counter
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.model import Call, cause_label
from grepglass.search.pipeline.searches import LineSearch


class Reach(NamedTuple):
    """The files under a grep's paths that pass its globs and types."""

    pattern: str
    ignores_case: bool
    is_literal: bool
    paths: list[str]
    files: int
    """How many are in scope. Binary files are among them, since no file is opened to count."""
    left_out: Counter[str]
    """How many are out of scope, by the label of the rule."""


def reach_of(engine: Engine, call: Call, cancel: CancelToken) -> Reach | None:
    """Return None unless the call makes exactly one grep of files."""
    searches = [each for each in engine.sources_of(call, cancel) if isinstance(each, LineSearch)]
    if len(searches) != 1:
        return None
    pattern, inventory = searches[0].pattern, searches[0].inventory
    counts: Counter[str] = Counter()
    for exclusion, paths in inventory.by_exclusion(inventory.entries):
        counts[cause_label(*exclusion) if exclusion else ""] += len(paths)
    shown = list(map(engine.roots.display, inventory.searched_paths))
    files = counts.pop("", 0)
    return Reach(pattern.text, pattern.ignore_case, pattern.literal, shown, files, counts)
