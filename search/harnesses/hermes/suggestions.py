"""The names that Hermes offers in place of one that is missing."""

import os

from grepglass.search.harnesses.hermes.state import state_of
from grepglass.search.harnesses.kit.folders import sibling_names
from grepglass.search.pipeline.context import Context

_MOST = 5
_PATHS_SEEN, _FILES_SEEN = 20, 50
_SHORTEST_PART = 3
_SHARED_LETTERS = 0.4


def similar_paths(typed: str, context: Context) -> list[str]:
    wanted = os.path.basename(typed).lower()

    def is_similar(name: str) -> bool:
        return wanted in name or name in wanted or name.startswith(wanted[:_SHORTEST_PART])

    names = _listed(typed, context)[:_PATHS_SEEN] if wanted else []
    return _beside(typed, [name for name in names if is_similar(name.lower())])


def similar_files(typed: str, context: Context) -> list[str]:
    wanted = os.path.basename(typed).lower()
    names = _listed(typed, context)[:_FILES_SEEN]
    ranks = {name: rank for name in names if (rank := _likeness(wanted, name.lower())) is not None}
    return _beside(typed, sorted(ranks, key=ranks.__getitem__))


def _likeness(wanted: str, name: str) -> int | None:
    """Rank a name by the first test that it passes. A lower rank means a closer name."""
    (wanted_stem, wanted_ending), (stem, ending) = map(os.path.splitext, (wanted, name))
    shared = len(set(wanted) & set(name))
    tests = (
        name == wanted,
        stem == wanted_stem,
        name.startswith(wanted) or wanted.startswith(name),
        wanted in name,
        name in wanted and len(name) >= _SHORTEST_PART,
        ending == wanted_ending != "" and shared >= _SHARED_LETTERS * max(len(wanted), len(name)),
    )
    return tests.index(True) if any(tests) else None


def _listed(typed: str, context: Context) -> list[str]:
    """The names beside a missing path, as `ls` lists them."""
    names = sibling_names(os.path.join(state_of(context).folder or context.cwd, typed), context)
    return sorted(name for name in names if not name.startswith("."))


def _beside(typed: str, names: list[str]) -> list[str]:
    return [os.path.join(os.path.dirname(typed) or ".", name) for name in names[:_MOST]]
