"""The local tree that a session is replayed on."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from math import inf
from typing import Self

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError, system_limits
from grepglass.search.logs.session import Session
from grepglass.search.scope import git
from grepglass.search.scope.roots import Roots, allowed, is_under
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder, main_checkout_of
from grepglass.search.sessions.trees.change_times import ChangeTimes
from grepglass.search.sessions.trees.files import SessionTree
from grepglass.search.sessions.trees.git.repository import Repository
from grepglass.search.sessions.trees.rebuilder import Rebuilder
from grepglass.search.sessions.trees.record.session_record import SessionRecord, record_of
from grepglass.search.sessions.trees.todays import TodaysTree

_SYSTEM_FOLDERS = ("/etc", "/private/etc", "/proc", "/sys", "/dev", "/run", "/boot")
_HOMES = ("/home", "/Users")


@dataclass(frozen=True, slots=True)
class Checkout:
    """The local folder that stands for a session's. With no `engine`, `description` says why."""

    engine: Engine | None
    """On today's files."""
    description: str
    rebuilder: Rebuilder | None = None
    """Without one, calls are replayed on today's files."""
    problem: str = ""
    """Why there is no rebuilder, though the folder is in a git repository."""
    _records: dict[str, SessionRecord] = field(default_factory=dict, repr=False)
    _resources: ExitStack = field(default_factory=ExitStack, repr=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove any temporary folder."""
        self._resources.close()

    def tree_for(
        self, session: Session, calls: Sequence[AuditedCall], cancel: CancelToken
    ) -> SessionTree | None:
        """The files for each of the session's calls. This reads the repository, so it is slow."""
        if not self.engine:
            return None
        description, problem, roots = self.description, self.problem, self.engine.roots
        if self.rebuilder:
            try:
                with system_limits():
                    return self.rebuilder.rebuild(session, calls, cancel)
            except GrepglassError as error:
                if self.rebuilder.start:
                    raise
                problem = error.message
        if problem:
            description += f" as it is today; its past is unknown: {problem}"
        record = record_of(session, calls, roots, ".", self._records.get(session.id))
        self._records[session.id] = record
        times = ChangeTimes.for_session(session, record.end)
        if roots.is_temporary:
            times = replace(times, logged=inf)  # We unpacked the archive's files ourselves.
        return TodaysTree(self.engine, record.folder, description, record, times, problem)


NO_REPLAY = Checkout(None, "replay is switched off")


def open_checkout(
    session: Session,
    root: str | None = None,
    at: str | None = None,
    cancel: CancelToken | None = None,
    *,
    today: bool = False,
) -> Checkout:
    """Open `root`, or else the log's own folder if that is here and is fit to be opened unasked.

    In a git repository, each call gets the files as they were, unless `today` is set. `at` names
    the commit that the session started from.
    """
    own = session.roots or (_or_its_repository(session.cwd or ""),)
    if root is None and (objection := _objection_to(own, takes_archives=bool(session.roots))):
        if at is not None:
            raise GrepglassError(ErrorKind.BAD_ARGUMENT, f"--at needs --root: {objection}")
        return Checkout(None, objection)
    with ExitStack() as resources:
        roots = Roots(own if root is None else [root], session.prefix or None)
        roots.ignores_case |= LogFolder(session.cwd or "").ignores_case
        engine = resources.enter_context(Engine(roots))
        checkout = resources.enter_context(checkout_of(engine, at, cancel, today=today))
        return replace(checkout, _resources=resources.pop_all())


def checkout_of(
    engine: Engine, at: str | None = None, cancel: CancelToken | None = None, *, today: bool = False
) -> Checkout:
    """As `open_checkout`, for roots that are open already. Closing it leaves the engine open."""
    if today and at is not None:
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, "give --at or --today, not both")
    description, resources = ", ".join(engine.roots.given), ExitStack()
    if today:
        return Checkout(engine, f"{description} as it is today")
    try:
        rebuilder = _rebuilder_for(engine.roots, at, cancel or CancelToken())
    except GrepglassError as error:
        if at is not None:
            raise
        return Checkout(engine, description, problem=error.message)
    if rebuilder:
        resources.callback(rebuilder.close)
    return Checkout(engine, description, rebuilder, _resources=resources)


def _rebuilder_for(roots: Roots, at: str | None, cancel: CancelToken) -> Rebuilder | None:
    """None unless the root is one folder that a git repository has committed."""
    top = None if roots.is_temporary else git.repository_of(roots.cwd)
    if not top:
        if at is None:
            return None
        message = f"--at needs a git repository; {roots.given[0]} is none"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    repository, inner = Repository(top, cancel), os.path.relpath(roots.cwd, top)
    if at is not None:
        if not repository.has_folder(start := repository.resolve(at), inner):
            raise GrepglassError(ErrorKind.MISSING, f"{at} has no folder {inner}")
        return Rebuilder(roots, top, start)
    can_rebuild = len(roots.given) == 1 and repository.has_folder("HEAD", inner)
    return Rebuilder(roots, top, None) if can_rebuild else None


def _or_its_repository(folder: str) -> str:
    """A worktree that has been removed is stood in for by the repository that it lay in."""
    main = folder if os.path.isdir(folder) else main_checkout_of(folder)
    return main if os.path.exists(os.path.join(main, ".git")) else folder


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
