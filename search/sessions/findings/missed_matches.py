"""The results that a call did not show, and how likely each is to matter."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Call, Cause, HiddenGroup, Row, Rule
from grepglass.search.scope.definitions import defined_names
from grepglass.search.scope.file_roles import FileRole, is_prose, role_of
from grepglass.search.sessions.findings.finding import Finding

_MOST_SCANNED = 3000
_EXCERPT_WIDTH = 200
_SETTINGS = re.compile(r"\.(json[lc5]?|ya?ml|toml|ini|cfg|xml|csv|html|lock|log|mod|sum)$")
_COMMENT = re.compile(r"\s*(?://|#(?!\s*(?:define|include))|/?\*|--\s|<!--|;|\"\"\")")


@dataclass(frozen=True, slots=True)
class MissedMatch:
    row: Row
    cause: Cause | None
    """None if it was found by a search of our own, and no experiment has yet shown why."""
    rule: Rule | None = None
    condition: str = ""
    """How the call would have had to differ, such as "if case is ignored"."""
    remedy: Call | None = None
    is_newer: bool = False
    """Its file was modified after the call."""

    def attached_to(self, finding: Finding) -> Finding:
        """The finding, with this match for its target."""
        return replace(
            finding,
            path=self.row.path,
            line=self.row.line,
            excerpt=self.row.text,
            cause=self.cause,
            rule=self.rule,
            detail=self.condition,
            remedy=self.remedy,
            may_not_have_existed=self.is_newer,
        )


class FileCategory(IntEnum):
    """How likely a file is to be what an agent was after, best first."""

    SOURCE = 0
    SUPPORT = 1
    BUILD_OUTPUT = 2
    DEPENDENCY = 3
    CACHE = 4
    """This includes other worktrees inside the folder, which only repeat it, and placeholders."""


_NOISE = {
    FileCategory.CACHE: re.compile(
        r"(^|/)(__pycache__|\.\w+_cache|\.cache|\.git|\.tox|\.?worktrees)/|\.(pyc|o|class)$"
        r"|(^|/)\.(gitkeep|keep|DS_Store)$"
    ),
    FileCategory.DEPENDENCY: re.compile(
        r"(^|/)(node_modules|site-packages|\.?venv|bower_components|Pods)/"
    ),
    FileCategory.BUILD_OUTPUT: re.compile(
        r"(^|/)(build|dist|out|target|coverage|\.next)/|\.(log|map|min\.\w+)$"
    ),
}


@lru_cache(maxsize=4096)
def category_of(path: str) -> FileCategory:
    for category, pattern in _NOISE.items():
        if pattern.search(path):
            return category
    return FileCategory.SOURCE if role_of(path, b"") is FileRole.SOURCE else FileCategory.SUPPORT


def is_noise(path: str) -> bool:
    """Whether a file is build output, a dependency or a cache."""
    return category_of(path) > FileCategory.SUPPORT


def is_code(path: str) -> bool:
    """Whether a path names a file of code, and not a document, settings or a dotfile."""
    name = os.path.basename(path)
    has_extension = "." in name and not name.startswith(".")
    return has_extension and not (is_prose(path) or _SETTINGS.search(path))


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text))


def names_defined(text: str) -> set[str]:
    """The names, in lower case, that a line of code defines."""
    names = defined_names(text.encode(errors="replace") + b"\n")
    return {name.decode(errors="replace").lower() for name in names}


def hidden_matches(groups: Iterable[HiddenGroup], cancel: CancelToken) -> Iterator[MissedMatch]:
    """The first few thousand rows of each group."""
    for group in groups:
        for row in group.rows(_first_worth_reading(group), _MOST_SCANNED, cancel):
            yield MissedMatch(shortened(row), group.cause, group.rule)


def shortened(row: Row) -> Row:
    if len(row.text) <= _EXCERPT_WIDTH:
        return row
    return replace(row, text=row.text[:_EXCERPT_WIDTH], spans=())


def _first_worth_reading(group: HiddenGroup) -> int:
    """A large group is read from its first file that is not noise."""
    if group.count <= _MOST_SCANNED:
        return 0
    offset = 0
    for path, count in group.files().items():
        if not is_noise(path):
            return offset
        offset += count
    return 0
