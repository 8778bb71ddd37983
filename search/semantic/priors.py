"""How likely each file is to be the one wanted, whatever words it holds."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from grepglass.search.scope.file_roles import FileRole
from grepglass.search.semantic.postings import Floats, Integers, Mask
from grepglass.search.semantic.query import ParsedQuery
from grepglass.search.semantic.segment import IndexedFile

# Each role's factor, and the words by which a query asks for that role and lifts the penalty.
_ROLES = {
    FileRole.SOURCE: (1.0, ""),
    FileRole.PROSE: (0.85, "docs?|documentation|readme|guide|tutorial|manual"),
    FileRole.LEGACY: (0.85, "compat|compatibility|legacy|deprecated|stubs?"),
    FileRole.EXAMPLE: (0.7, "examples?|samples?|demos?|benchmarks?"),
    FileRole.DATA: (0.7, "json|csv|xml|data|logs?|notebooks?"),
    FileRole.TEST: (0.55, r"tests?|specs?|fixtures?|test_\w+"),
    FileRole.HISTORY: (0.6, "changelog|changes|releases?|history|news?"),
    FileRole.TRANSLATION: (0.5, "translations?|translated|locales?|i18n"),
    FileRole.GENERATED: (0.5, "generated|vendored|lockfile"),
}
_PRIVATE_FACTOR = 0.85
_REEXPORT_FACTOR = 0.85
_SUPERSEDED_FACTOR = 0.8
_FEW_NAME_TERMS = 20
_PRIVATE = re.compile(r"(^|/)_[a-z]")
_PACKAGE_ENTRY_FILE = re.compile(r"(^|/)(__init__\.py|index\.[jt]sx?|mod\.rs)$")
_VERSIONED = re.compile(r"((?:.*/)?)v(\d{1,3})/(.*)")


class Priors:
    """Lowers the scores of tests, examples, old versions and other unlikely answers."""

    def __init__(self, entries: Sequence[IndexedFile], live: Mask, name_terms: Integers) -> None:
        names = [entry.name for entry in entries]
        self._roles = np.array([entry.role for entry in entries], dtype=np.int64)
        self._private = _matching(_PRIVATE, names)
        self._reexports = _matching(_PACKAGE_ENTRY_FILE, names) & (name_terms < _FEW_NAME_TERMS)
        self._old_versions = _old_versions(names, live)

    def factors(self, query: ParsedQuery) -> Floats:
        """A factor for each file, from 0 to 1."""
        by_role = [1.0 if asks_for(query, role) else _ROLES[role][0] for role in FileRole]
        factors: Floats = np.array(by_role)[self._roles]
        factors[self._reexports] *= _REEXPORT_FACTOR
        if not query.is_report:  # A bug is often in a project's internals.
            factors[self._private] *= _PRIVATE_FACTOR
        for folder, files in self._old_versions.items():
            if folder not in query.words:
                factors[files] *= _SUPERSEDED_FACTOR
        return factors


def asks_for(query: ParsedQuery, role: FileRole) -> bool:
    """Whether the query names this kind of file. A bug report names tests only in passing."""
    _, names = _ROLES[role]
    return not query.is_report and any(re.fullmatch(names, word.lower()) for word in query.words)


def _matching(pattern: re.Pattern[str], names: Sequence[str]) -> Mask:
    return np.array([pattern.search(name) is not None for name in names], dtype=bool)


def _old_versions(names: Sequence[str], live: Mask) -> dict[str, list[int]]:
    """The files in a folder like `v1` that stands beside a `v2`, or beside files of its names."""
    present = {names[file] for file in np.flatnonzero(live).tolist()}
    folders: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)
    for file, name in enumerate(names):
        if live[file] and (match := _VERSIONED.fullmatch(name)):
            folders[match[1], int(match[2])][file] = match[3]
    newest = dict(sorted(folders))
    old: dict[str, list[int]] = defaultdict(list)
    for (parent, version), inside in folders.items():
        same_names = sum(parent + name in present for name in inside.values())
        if version < newest[parent] or 2 * same_names > len(inside):
            old[f"v{version}"] += inside
    return old
