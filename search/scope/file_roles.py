"""Tells from a file's path and opening what part it plays in a project."""

import re
from enum import IntEnum


class FileRole(IntEnum):
    """A file's part in a project. Files are embedded in this order."""

    SOURCE = 0
    PROSE = 1
    LEGACY = 2
    EXAMPLE = 3
    DATA = 4
    TEST = 5
    HISTORY = 6
    TRANSLATION = 7
    GENERATED = 8


INSTALLED_FOLDERS = (
    *("node_modules", "bower_components", "site-packages", "dist-packages", "venv", ".venv"),
    "Pods",
)
"""Where package managers put a project's dependencies."""
DEPENDENCY_FOLDERS = (
    *INSTALLED_FOLDERS,
    *("vendor", "vendored", "_vendor", "_vendored", "third_party", "thirdparty"),
)
"""Those, and the folders in which a project keeps its own copies of others' code."""

_OPENING_BYTES = 600
_MINIFIED_LINE_BYTES = 2000
_PROSE = re.compile(
    r"\.(md|mdx|markdown|rst|txt|text|adoc|asciidoc|org|tex|pdf|docx|eml|[1-8])$"
    r"|(^|/)(readme|licen[cs]e|copying|authors|notice|contributing)$",
    re.IGNORECASE,
)
_SETTINGS = re.compile(
    r"\.(json[lc5]?|ya?ml|toml|ini|cfg|conf|env|properties|xml|\w*proj|sln|csv|html|lock|log|mod|sum)$"
)
_INSTALLED = re.compile(
    rf"(^|/)({'|'.join(map(re.escape, INSTALLED_FOLDERS))}|\.git|\.tox"
    r"|__pycache__|\.(\w+_)?cache|\.?worktrees)/"
)
_BUILT = re.compile(
    r"(^|/)(build|dist|out|target|coverage|\.next)/|\.(pyc|o|class|log|map|min\.\w+)$"
    r"|(^|/)\.(gitkeep|keep|DS_Store)$"
)
_GENERATED_MARK = re.compile(
    rb"(?m)^\W*(?:@generated|(?:code |this file (?:is|was) )?(?:auto-?|automatically )generated\b"
    rb"|(?:code )?generated (?:by|from)\b|.{0,60}\bdo not edit\b)"
)
_LANGUAGE = r"(ar|de|es|fa|fr|he|ja|ko|nl|pt|ru|tr|uk|vi|zh)([-_][A-Za-z]{2,4})?"
_BY_PATH = {
    FileRole.GENERATED: r"[.-]min\.\w+$|\.(map|lock|snap|svg|sum)$|-lock\.\w+$"
    r"|_pb2\w*\.py|\.pb\.\w+$"
    rf"|(^|/)({'|'.join(map(re.escape, DEPENDENCY_FOLDERS))}|dist|_*generated_*)/",
    FileRole.TRANSLATION: r"\.(pot?|xlf|xliff|arb|strings)$"
    r"|(^|/)(locales?|i18n|l10n|translations?|lang)/(?!en\b)[a-z]{2}([-_]\w+)?[/.]"
    rf"|(^|/)docs?/{_LANGUAGE}/|[._-]{_LANGUAGE}\.(md|rst)$",
    FileRole.TEST: r"(^|/)(tests|__tests__|__mocks__|spec|e2e|\w+_tests|testdata|fixtures)/"
    # Inside a Python package, `test` is usually the library's own support for testing.
    r"|^test(ing)?/|/test/(?!.*\.py$)|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|[._-](tests?|spec)(-d)?\.\w+$|[a-z]Tests?\.\w+$",
    FileRole.HISTORY: r"(?i:(^|/)(change(log|s)|history|news|release[-_]?notes)(\.(md|rst|txt))?$"
    r"|(^|/)(releases|release[-_]?notes|changelogs?|whats_?new|changes)/.*\.(md|rst|txt)$)",
    FileRole.EXAMPLE: r"(^|/)(_?examples?|samples?|demos?|bench(marks?)?|docs?_src|playground)/"
    r"|^docs?/.*\.(py|js|ts|tsx|css)$",
    FileRole.LEGACY: r"(^|/)_?(compat|legacy|deprecated)/|\.d\.ts$|\.pyi$",
    FileRole.DATA: r"\.(json[l5c]?|csv|tsv|xml|log|dat|geojson|ipynb)$",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _BY_PATH.items()}


def is_prose(path: str) -> bool:
    return _PROSE.search(path) is not None


def is_code(path: str) -> bool:
    """Whether a path names a file of code, and not a document, settings or a dotfile."""
    name = path.rpartition("/")[2]
    has_extension = "." in name and not name.startswith(".")
    return has_extension and not (is_prose(path) or _SETTINGS.search(path))


def is_test(path: str) -> bool:
    return role_of(path, b"") is FileRole.TEST


def is_installed(path: str) -> bool:
    """Whether a file is part of a dependency, a cache, or another checkout inside this one."""
    return _INSTALLED.search(path) is not None


def is_by_product(path: str) -> bool:
    """Whether a tool put the file there, by installing or by building."""
    return is_installed(path) or _BUILT.search(path) is not None


def role_of(path: str, text: bytes) -> FileRole:
    """Classify a file. `path` is relative to its root, so the folders above it do not count."""
    for role, pattern in _PATTERNS.items():
        if pattern.search(path):
            return role
    if is_prose(path):
        return FileRole.PROSE
    is_minified = len(text) > _MINIFIED_LINE_BYTES * (text.count(b"\n") + 1)
    is_marked = _GENERATED_MARK.search(text[:_OPENING_BYTES].lower())
    return FileRole.GENERATED if is_minified or is_marked else FileRole.SOURCE
