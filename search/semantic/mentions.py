"""Finds the files that a query names, as a traceback, a link or an import does."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import takewhile

_PACKAGE_ENTRY_NAMES = ("__init__", "index", "mod")
_SEPARATOR = re.compile(r"[./\\]")


def module_path(name: str) -> list[str]:
    """`a/b.py` and `a/b/__init__.py` are both `[a, b]`."""
    parts = posixpath.splitext(name)[0].split("/")
    return parts[:-1] if len(parts) > 1 and parts[-1] in _PACKAGE_ENTRY_NAMES else parts


class Mentions:
    """Looks files up by the last two parts of their path or module name."""

    def __init__(self, names: Mapping[int, str]) -> None:
        self._by_last_part: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for file, name in names.items():
            for parts in (_SEPARATOR.split(name), module_path(name)):
                self._by_last_part["/".join(parts[-2:])].append((file, parts))

    def weights(self, paths: Iterable[str]) -> dict[int, float]:
        """Weigh each named file from 0 to 1.

        The last path counts most, because a traceback ends at the fault.
        """
        named = [files for path in paths if (files := self._files_named_by(path))]
        shared = 1 / math.sqrt(len(set(named)) or 1)
        weights: dict[int, float] = {}
        for files in named:
            weight = (1 if files == named[-1] else shared) / len(files)
            weights |= {file: max(weight, weights.get(file, 0)) for file in files}
        return weights

    def _files_named_by(self, path: str) -> frozenset[int]:
        """The files whose path has the longest ending, of two parts or more, inside `path`."""
        typed = _SEPARATOR.split(path)
        fits: dict[tuple[int, int], set[int]] = defaultdict(set)
        for end in range(2, len(typed) + 1):
            for file, parts in self._by_last_part.get("/".join(typed[end - 2 : end]), ()):
                pairs = zip(typed[end - 1 :: -1], reversed(parts), strict=False)
                length = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
                fits[length, end].add(file)
        return frozenset(fits[max(fits)] if fits else ())
