"""One level of a folder, as a harness lists it in its own process."""

import os
from collections.abc import Iterable

from grepglass.search.backends.choice import PYTHON
from grepglass.search.errors import GrepglassError
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.searches import FileList
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit
from grepglass.search.scope.area import EVERYTHING
from grepglass.search.scope.inventory import EntryKinds

LISTING = Behaviour(backend=PYTHON, scope=EVERYTHING)
"""Dot names, ignored names and links are all listed."""


def entries_of(folder: str, context: Context) -> Selection[FileList]:
    """List a folder's entries as the results of the call."""
    entries = context.files(context.area(folder, max_depth=1), EntryKinds.ALL)
    if failure := entries.source.failure:
        raise GrepglassError(failure.kind, failure.message)
    return entries


def with_linked_entries(found: Iterable[Hit], folder: str, context: Context) -> list[Hit]:
    """Add, to a listing two levels deep, the entries of each linked folder in its first level."""
    hits = list(found)
    for path in [hit.path for hit in hits if os.path.dirname(hit.path) == folder]:
        if os.path.islink(path) and leads_to_folder(path, context):
            hits += context.files(context.area(path, max_depth=1), EntryKinds.ALL)
    return hits


def name_with_slash(path: str, context: Context) -> str:
    """An entry's name, followed by a slash if it leads to a folder."""
    name = os.path.basename(path)
    return f"{name}/" if leads_to_folder(path, context) else name


def leads_to_folder(path: str, context: Context) -> bool:
    """Whether `path` is a folder, or a link to one. We do not look beyond the roots."""
    return context.roots.contains(path) and os.path.isdir(path)


def sibling_names(path: str, context: Context) -> list[str]:
    """The names in the folder that would hold `path`, in the system's order."""
    folder = os.path.dirname(path)
    try:
        return os.listdir(folder) if context.roots.contains(folder) else []
    except OSError:
        return []
