"""One level of a folder, as a harness lists it in its own process."""

import os

from grepglass.search.backends.choice import PYTHON
from grepglass.search.harnesses.default.notices import raise_if_failed
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.searches import FileList
from grepglass.search.pipeline.selection import Selection
from grepglass.search.scope.area import EVERYTHING
from grepglass.search.scope.inventory import EntryKinds

LISTING = Behaviour(backend=PYTHON, scope=EVERYTHING)
"""Dot names, ignored names and links are all listed."""


def entries_of(folder: str, context: Context) -> Selection[FileList]:
    """The folder's entries, as the results of the call."""
    entries = context.files(context.area(folder, max_depth=1), EntryKinds.ALL)
    raise_if_failed(entries.source)
    return entries


def leads_to_folder(path: str, context: Context) -> bool:
    """What a link out of the roots leads to is not ours to tell."""
    return context.roots.contains(path) and os.path.isdir(path)


def names_beside(path: str, context: Context) -> list[str]:
    """The names in the folder that would hold `path`, in the system's order."""
    folder = os.path.dirname(path)
    try:
        return os.listdir(folder) if context.roots.contains(folder) else []
    except OSError:
        return []
