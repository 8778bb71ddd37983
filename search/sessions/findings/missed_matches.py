"""The few hidden matches that a person would want to look at first."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Cause, HiddenGroup, Row, Rule
from grepglass.search.scope.definitions import defined_names
from grepglass.search.scope.file_roles import FileRole, role_of

KEPT = 50

_SCANNED = 3000
_EXCERPT_WIDTH = 200
_CACHES = re.compile(r"(^|/)(__pycache__|\.\w+_cache|\.cache|\.git|\.tox)/|\.(pyc|o|class)$")
_DEPENDENCIES = re.compile(r"(^|/)(node_modules|site-packages|\.?venv|bower_components|Pods)/")
_BUILD_OUTPUT = re.compile(r"(^|/)(build|dist|out|target|coverage|\.next)/|\.(log|map|min\.\w+)$")


class FileCategory(IntEnum):
    """How likely a file is to be what an agent was after, best first."""

    SOURCE = 0
    SUPPORT = 1
    BUILD_OUTPUT = 2
    DEPENDENCY = 3
    CACHE = 4


@dataclass(frozen=True, slots=True)
class MissedMatch:
    row: Row
    cause: Cause
    rule: Rule | None
    is_named: bool
    """It holds a name that the agent then denied."""
    is_definition: bool
    is_newer: bool
    """Its file was modified after the call."""

    @property
    def worth(self) -> FileCategory:
        return worth_of(self.row.path)


def worth_of(path: str) -> FileCategory:
    kinds = {
        FileCategory.CACHE: _CACHES,
        FileCategory.DEPENDENCY: _DEPENDENCIES,
        FileCategory.BUILD_OUTPUT: _BUILD_OUTPUT,
    }
    noise = (worth for worth, pattern in kinds.items() if pattern.search(path))
    return next(
        noise,
        FileCategory.SOURCE if role_of(path, b"") is FileRole.SOURCE else FileCategory.SUPPORT,
    )


def defines(text: str, names: Iterable[str]) -> bool:
    """Whether `text` defines something with one of the lower-case `names` in its own."""
    defined = b" ".join(defined_names(text.encode(errors="replace"))).decode().lower()
    return any(name in defined for name in names)


@dataclass(frozen=True, slots=True)
class MissRanker:
    """Picks leads for one call."""

    root: str
    time: float | None
    terms: frozenset[str]
    """What the call looked for."""
    names: frozenset[str]
    """What the agent then denied."""
    own_log: str

    def best_of_groups(
        self, groups: Iterable[HiddenGroup], cancel: CancelToken
    ) -> list[MissedMatch]:
        return self.best(
            (row, group.cause, group.rule) for group in groups for row in _sample(group, cancel)
        )

    def best(self, rows: Iterable[tuple[Row, Cause, Rule | None]]) -> list[MissedMatch]:
        files: dict[str, tuple[FileCategory, bool]] = {}
        ranked = []
        for row, cause, rule in rows:
            if row.path not in files:
                is_own = os.path.join(self.root, row.path) == self.own_log
                worth = FileCategory.CACHE if is_own else worth_of(row.path)
                files[row.path] = worth, self.is_newer(row.path)
            worth, is_newer = files[row.path]
            if worth is FileCategory.CACHE:
                continue
            text = row.text[:_EXCERPT_WIDTH]
            is_named = any(name in (row.text or row.path).lower() for name in self.names)
            is_definition = bool(text) and defines(text, self.names if is_named else self.terms)
            lead = MissedMatch(
                replace(row, text=text), cause, rule, is_named, is_definition, is_newer
            )
            is_noise = worth > FileCategory.SUPPORT
            ranked.append(((is_newer, not is_named, is_noise, not is_definition, worth), lead))
        leads = [lead for _, lead in sorted(ranked, key=lambda pair: pair[0])]
        # The very last is the least likely to have been shown by some other call.
        return leads[:KEPT] + leads[KEPT:][-1:]

    def is_newer(self, path: str) -> bool:
        """Whether a file, or if it is gone the nearest folder above it, changed after the call."""
        path = os.path.normpath(os.path.join(self.root, path))
        while self.time is not None and path.startswith(self.root):
            try:
                return os.stat(path).st_mtime > self.time
            except (OSError, ValueError):
                if path == (path := os.path.dirname(path)):
                    break
        return False


def _sample(group: HiddenGroup, cancel: CancelToken) -> Iterator[Row]:
    """A large group is read from its first file that is not noise."""
    offset = 0
    for path, count in group.files().items() if group.count > _SCANNED else ():
        if worth_of(path) <= FileCategory.SUPPORT:
            break
        offset += count
    return group.rows(offset if offset < group.count else 0, _SCANNED, cancel)
