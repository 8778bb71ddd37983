"""Stands in for `fd --glob --hidden`: its scope, its smart case and its errors."""

import os
import re
from dataclasses import replace

from grepglass.search.backends.choice import PYTHON
from grepglass.search.errors import ErrorKind
from grepglass.search.pipeline.behaviour import Behaviour, CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.searches import FileList
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.tool import Refusal
from grepglass.search.scope import git
from grepglass.search.scope.area import Scope
from grepglass.search.scope.globs import GlobSet
from grepglass.search.scope.inventory import EntryKinds

FD = Behaviour(
    backend=PYTHON,
    stands_in_for="fd",
    scope=Scope(dotfiles=True, dot_folders=True, ignore_files=(".fdignore", ".ignore")),
    case=CaseSensitivity.SMART,
    order=Order.THREADS,
)

_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+[^]]*\]|.", re.DOTALL)
_RANGE = re.compile(r"(.)-(.)")


def search(folder: str, glob: str, context: Context, *, ignore_case: bool) -> Selection[FileList]:
    """Find files, folders and links. A glob with a slash must match the whole absolute path."""
    if not os.path.isdir(folder):
        errors = f"Search path '{folder}' is not a directory.", "No valid search paths given."
        raise _fd_error(ErrorKind.MISSING, *errors)
    if fault := _fault_in(glob):
        raise _fd_error(ErrorKind.BAD_PATTERN, f"error parsing glob '{glob}': {fault}")
    globs = GlobSet(["/" + (glob.removeprefix("/") or "*")], ignore_case=ignore_case)

    def matches(path: str) -> bool:
        return bool(globs.last_match(path[1:] if "/" in glob else os.path.basename(path)))

    area = context.area(folder, accepts=matches)
    if not git.repository_of(folder):
        area = replace(area, scope=replace(area.scope, require_git=False))
    return context.files(area, EntryKinds.ALL)


def _fault_in(glob: str) -> str | None:
    depth = 0
    for token in _TOKEN.findall(glob):
        if token == "[":
            return "unclosed character class; missing ']'"
        if token == "\\":
            return "dangling '\\'"
        for low, high in _RANGE.findall(token[1:-1]):
            if low > high:
                return f"invalid range; '{low}' > '{high}'"
        depth += {"{": 1, "}": -1}.get(token, 0)
        if depth < 0:
            return "unopened alternate group; missing '{' (maybe escape '}' with '[}]'?)"
    return "unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)" if depth else None


def _fd_error(kind: ErrorKind, *messages: str) -> Refusal:
    return Refusal(kind, "\n".join(f"[fd error]: {message}" for message in messages))
