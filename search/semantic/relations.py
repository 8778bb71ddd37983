"""Passes evidence between related files: those in one folder, and a test and its subject."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from grepglass.search.semantic.mentions import module_path
from grepglass.search.semantic.postings import Floats, Mask

_TEST_MARK = re.compile(r"^test_|[._-](?:tests?|spec)$|(?<=[a-z])Tests?$")
_SHARPNESS = 6
"""Scores are raised to this power, so that a folder gains from its best files and not its size."""


class FileRelations:
    """Relates files by their paths alone, so it works for any language."""

    def __init__(self, names: list[str], live: Mask, is_test: Mask) -> None:
        folders = [posixpath.dirname(name) for name in names]
        numbers = {folder: number for number, folder in enumerate(dict.fromkeys(folders))}
        self._folders = np.array([numbers[folder] for folder in folders], dtype=np.int64)
        tests = {int(file): names[file] for file in np.flatnonzero(live & is_test)}
        others = {int(file): names[file] for file in np.flatnonzero(live & ~is_test)}
        pairs = np.array(list(_tests_and_subjects(tests, others)), dtype=np.int64)
        self._tests, self._subjects = pairs.reshape(-1, 2).T

    def from_folder(self, scores: Floats) -> Floats:
        """Give each file a measure of how well the best files in its folder score."""
        return np.sqrt(np.bincount(self._folders, scores**_SHARPNESS))[self._folders]

    def from_tests(self, scores: Floats) -> Floats:
        """Give each file the score of its best test. A test often has a bug report's words."""
        passed_on = np.zeros_like(scores)
        np.maximum.at(passed_on, self._subjects, scores[self._tests])
        return passed_on


def _tests_and_subjects(
    tests: Mapping[int, str], others: Mapping[int, str]
) -> Iterator[tuple[int, int]]:
    """Pair `test_cart.py`, `cart.spec.ts` and `CartTest.java` with the nearest `cart`."""
    by_stem: dict[str, list[int]] = defaultdict(list)
    for file, name in others.items():
        by_stem[module_path(name)[-1].lstrip("_")].append(file)
    for test, name in tests.items():
        if candidates := by_stem.get(_TEST_MARK.sub("", module_path(name)[-1])):
            nearness = [_nearness(others[file], name) for file in candidates]
            yield test, candidates[nearness.index(max(nearness))]


def _nearness(path: str, test_path: str) -> tuple[int, int]:
    """A path is nearer if it shares more folder names with the test's, then if it is shorter."""
    folders = path.split("/")[:-1]
    return len(set(folders).intersection(test_path.split("/"))), -len(folders)
