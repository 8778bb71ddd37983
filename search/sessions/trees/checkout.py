"""The local tree that a session is replayed on."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.logs.session import Session
from grepglass.search.scope.roots import Roots, allowed, is_under
from grepglass.search.sessions.trees.git_export import export

_SYSTEM_FOLDERS = ("/etc", "/private/etc", "/proc", "/sys", "/dev", "/run", "/boot")
_HOMES = ("/home", "/Users")


@dataclass(frozen=True, slots=True)
class Checkout:
    """With no `engine` there is no tree, and `description` says why."""

    engine: Engine | None
    description: str
    _resources: ExitStack = field(default_factory=ExitStack, repr=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove any temporary folder."""
        self._resources.close()


NO_REPLAY = Checkout(None, "replay is switched off")


def open_checkout(
    session: Session,
    root: str | None = None,
    at: str | None = None,
    cancel: CancelToken | None = None,
) -> Checkout:
    """`root` stands for the session's folder; with `at`, as it was at that commit.

    With no `root` the log's own folder is used, if it is here and is fit to be opened unasked.
    """
    own = session.roots or (session.cwd or "",)
    if root is None and (objection := _objection_to(own, takes_archives=bool(session.roots))):
        if at is not None:
            raise GrepglassError(ErrorKind.BAD_ARGUMENT, f"--at needs --root: {objection}")
        return Checkout(None, f"{objection}; give --root")
    with ExitStack() as resources:
        roots = Roots(own if root is None else [root], session.prefix or None)
        resources.callback(roots.close)
        description = ", ".join(roots.given)
        if at is not None:
            made = resources.enter_context(tempfile.TemporaryDirectory(prefix="grepglass-"))
            folder, commit = export(roots.cwd, at, Path(made).resolve(), cancel or CancelToken())
            roots = Roots([folder], session.prefix or None, trusted=True)
            description += f" at {commit[:12]}, which has no untracked or ignored files"
        return Checkout(resources.enter_context(Engine(roots)), description, resources.pop_all())


def _objection_to(paths: Sequence[str], *, takes_archives: bool) -> str | None:
    """A log is untrusted, so each folder that it names must look like one project."""
    for path in paths:
        if not path:
            return "the log names no folder"
        is_here = os.path.isdir(path) or (takes_archives and os.path.isfile(path))
        if not (os.path.isabs(path) and is_here):
            return f"the log's folder, {path}, is not on this machine"
        if not _is_a_project(os.path.realpath(path)):
            return f"the log's folder, {path}, is too wide or too private to open unasked"
    try:
        allowed(list(paths))
    except GrepglassError as error:
        return error.message
    return None


def _is_a_project(folder: str) -> bool:
    home, parent = os.path.realpath(os.path.expanduser("~")), os.path.dirname(folder)
    if is_under(home, folder) or parent in _HOMES or folder == "/root":
        return False
    if any(is_under(folder, system) for system in _SYSTEM_FOLDERS):
        return False
    is_private = folder.startswith((f"{home}/.", f"{home}/Library"))
    return not (is_private or parent == "/") or os.path.exists(os.path.join(folder, ".git"))
