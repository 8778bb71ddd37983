"""Every file in the tree, found by a fuzzy name, with the reason if the agent cannot see it."""

import difflib
import heapq
import os
import re
from collections import Counter
from functools import cache

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.explain import files_by_scope
from grepglass.search.model import cause_label
from grepglass.tui.fuzzy import FuzzyQuery
from grepglass.tui.location import FileMatch

_GLOB_SYNTAX = re.compile(r"[*?\[\]{},!\\]+")
_HIDDEN_PENALTY = 0.7
"""A file that the agent sees outranks an equally good match in a folder such as node_modules."""
_LEAST_SIMILARITY = 0.8


class FileNames:
    """Making one lists the whole tree, so do that in a worker."""

    def __init__(self, engine: Engine, cancel: CancelToken) -> None:
        label = cache(cause_label)
        self._hidden_by = {
            path: label(*exclusion) if exclusion else ""
            for path, exclusion in files_by_scope(engine, cancel)
        }

    def __len__(self) -> int:
        return len(self._hidden_by)

    def suffixes(self) -> Counter[str]:
        return Counter(filter(None, (os.path.splitext(path)[1] for path in self._hidden_by)))

    def search(self, text: str, limit: int, cancel: CancelToken) -> list[FileMatch]:
        """Return the best matches first. With no text, the files that the agent sees come first."""
        query = FuzzyQuery(text)
        ranked = []
        for path, hidden_by in self._hidden_by.items():
            cancel.check()
            if match := query.match(path):
                score = match.score * _HIDDEN_PENALTY if hidden_by else match.score
                length = len(path) if query.words else path.count("/")
                rank = (-score, bool(hidden_by), length)
                ranked.append((rank, FileMatch(path, hidden_by, match.positions)))
        return [match for _, match in heapq.nsmallest(limit, ranked)]

    def similar_to(self, glob: str, limit: int, cancel: CancelToken) -> list[FileMatch]:
        """Find what a glob that matched nothing may have meant, even with a typing mistake."""
        words = [word for part in _GLOB_SYNTAX.split(glob) if (word := part.strip("/"))]
        if not words:
            return []
        paths_by_name: dict[str, list[str]] = {}
        for path in self._hidden_by:
            paths_by_name.setdefault(_name_of(path), []).append(path)
        wanted = _name_of("".join(words))
        names = difflib.get_close_matches(wanted, paths_by_name, limit, _LEAST_SIMILARITY)
        close = [FileMatch(p, self._hidden_by[p]) for name in names for p in paths_by_name[name]]
        # Any few letters occur in order in some long path, so they must be near each other too.
        query = FuzzyQuery(text := " ".join(words))
        fuzzy = [each for each in self.search(text, limit, cancel) if query.occurs_in(each.path)]
        # A file in both lists keeps its place in the first, and its marked letters from the second.
        by_path = {match.path: match for match in (*close, *fuzzy)}
        return sorted(by_path.values(), key=lambda match: bool(match.hidden_by))[:limit]


def _name_of(path: str) -> str:
    return path.rpartition("/")[2].lower()
