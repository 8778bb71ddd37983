"""Decides which files a search covers: the roots, the walk, ignore rules and archives."""

from typing import TYPE_CHECKING

from grepglass.search.exports import import_on_demand
from grepglass.search.scope.pages import PagedFile
from grepglass.search.scope.roots import Roots, ancestors, checked_name
from grepglass.search.scope.text import line_text

if TYPE_CHECKING:
    from grepglass.search.scope.definitions import defined_names
else:
    __getattr__ = import_on_demand(__name__, {"definitions": ["defined_names"]})

__all__ = [
    "PagedFile",
    "Roots",
    "ancestors",
    "checked_name",
    "defined_names",
    "line_text",
]
