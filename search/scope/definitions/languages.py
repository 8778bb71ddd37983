"""The languages that we parse. A grammar is loaded only when a file needs it."""

import posixpath
from enum import Enum, auto
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import tree_sitter


class Visibility(Enum):
    """Where a top-level name can be used with neither an import of it nor a prefix."""

    FILE = auto()
    FOLDER = auto()
    PROJECT = auto()


class Language(NamedTuple):
    family: str
    """Files of one family can use each other's names."""
    visibility: Visibility = Visibility.PROJECT
    grammar: str = ""
    """The module of tree-sitter's grammar, and after a colon its function if it has several."""

    @property
    def is_compiled(self) -> bool:
        return self.family in ("go", "rust", "java", "c#", "c")


_EXTENSIONS = {
    "py pyi": Language("python", Visibility.FILE, "python"),
    "js jsx mjs cjs": Language("javascript", Visibility.FILE, "javascript"),
    "ts mts cts": Language("javascript", Visibility.FILE, "typescript:language_typescript"),
    "tsx": Language("javascript", Visibility.FILE, "typescript:language_tsx"),
    "vue svelte astro": Language("javascript", Visibility.FILE),
    "go": Language("go", Visibility.FOLDER, "go"),
    "rs": Language("rust", Visibility.FILE, "rust"),
    "java": Language("java", grammar="java"),
    "kt kts scala groovy": Language("java"),
    "cs": Language("c#", grammar="c_sharp"),
    "c": Language("c", grammar="c"),
    "h cc cpp cxx hh hpp hxx": Language("c", grammar="cpp"),
    "rb rake": Language("ruby", grammar="ruby"),
    "sh bash": Language("shell", Visibility.FILE, "bash"),
}
_LANGUAGES = {f".{each}": own for listed, own in _EXTENSIONS.items() for each in listed.split()}


def language_of(path: str) -> Language:
    """A language that we do not know is a family of its own, named after its extension."""
    extension = posixpath.splitext(path)[1].lower()
    return _LANGUAGES.get(extension) or Language(extension)


def parse(code: bytes, language: Language) -> "tree_sitter.Node":
    from tree_sitter import Parser

    return Parser(_grammar(language.grammar)).parse(code).root_node


@cache
def _grammar(name: str) -> "tree_sitter.Language":
    import tree_sitter

    module, _, function = name.partition(":")
    load = getattr(import_module(f"tree_sitter_{module}"), function or "language")
    return tree_sitter.Language(load())
