"""A limit on the matches in each file, as grep's `--max-count` sets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit, ranges_by_file, without
from grepglass.search.pipeline.surroundings import with_context


def hide_past_max_count(found: Selection[LineSearch], most: int | None) -> Selection[LineSearch]:
    """Keep the first `most` matching lines of each file."""
    if most is None:
        return found
    kept = _first_of_each(found, most)
    rest = without(found.slices, ranges_by_file(kept.slices))
    found.source.drop(Cause.CAP, Rule(f"the cap of {most:,} in each file"), rest)
    return kept


def lines_within_max_count(
    found: Selection[LineSearch], most: int | None, before: int, after: int
) -> Iterator[Hit]:
    """The lines that ripgrep prints, with their context. Matches past `most` are hidden.

    A match past the limit is still printed as a match if it lies in the context of the last one.
    """
    kept = hide_past_max_count(found, most)
    if not most or not after:
        return with_context(kept, before, after)
    return _with_trailing_matches(_first_of_each(found, most + after), most, before, after)


def _with_trailing_matches(
    found: Iterable[Hit], most: int, before: int, after: int
) -> Iterator[Hit]:
    for _, in_file in groupby(found, lambda hit: hit.path):
        matches = list(in_file)
        trailing = {hit.line: hit for hit in matches[most:]}
        for hit in with_context(matches[:most], before, after):
            yield trailing.get(hit.line, hit)


def _first_of_each(found: Selection[LineSearch], most: int) -> Selection[LineSearch]:
    slices = [(path, start, min(stop, most)) for path, start, stop in found.slices if start < most]
    return replace(found, slices=slices)
