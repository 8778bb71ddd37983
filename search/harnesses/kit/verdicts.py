"""For harnesses that apply ignore rules themselves, to what a search has found."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Slice, Source
from grepglass.search.scope.area import Exclusion

S = TypeVar("S", bound=Source)


def keep_unjudged(found: Selection[S], verdict: Callable[[str], Exclusion | None]) -> Selection[S]:
    """Drop each file that has a verdict, under its own cause and rule."""
    groups: dict[Exclusion | None, list[Slice]] = {}
    for piece in found.slices:
        groups.setdefault(verdict(piece[0]), []).append(piece)
    for judged, slices in groups.items():
        if judged:
            found.source.drop(judged.cause, judged.rule, slices)
    return replace(found, slices=groups.get(None, []))
