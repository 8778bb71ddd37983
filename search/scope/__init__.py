"""Decides which files a search covers: the roots, the walk, ignore rules and archives."""

from grepglass.search.scope.definitions import defined_names
from grepglass.search.scope.pages import PagedFile
from grepglass.search.scope.roots import Roots, ancestors, checked_name
from grepglass.search.scope.text import line_text

__all__ = [
    "PagedFile",
    "Roots",
    "ancestors",
    "checked_name",
    "defined_names",
    "line_text",
]
