"""The temporary folders in which a session's past is rebuilt, and the engines on them."""

import os
import threading
from contextlib import ExitStack
from typing import NamedTuple

from grepglass.search.engine import Engine
from grepglass.search.scope.roots import Roots
from grepglass.search.sessions.trees.errors import while_copying
from grepglass.search.sessions.trees.git.repository import Repository
from grepglass.search.sessions.trees.private_copy import PrivateCopy, TreeState
from grepglass.search.temporary import TemporaryFolder


class OpenCopy(NamedTuple):
    copy: PrivateCopy
    engine: Engine


class Copies:
    """One copy moves from call to call. Each of the others lasts until `close`."""

    def __init__(self, roots: Roots, inner: str) -> None:
        self._roots, self._inner = roots, inner
        self._resources, self._lock = ExitStack(), threading.Lock()
        self._moving_lock = threading.Lock()
        self._moving: OpenCopy | None = None
        self._lasting: list[tuple[TreeState, OpenCopy]] = []

    def close(self) -> None:
        self._resources.close()

    def moving(self, state: TreeState, repository: Repository, time: float | None) -> OpenCopy:
        """The one copy whose files change each time that this is called."""
        copy, engine = self._moving or (self._new_copy(), None)
        with self._moving_lock:
            copy.move_to(state, repository, time)
        if engine is None or (state.links and not engine.roots.covers(self._roots.folders[0])):
            engine = self._engine_on(copy, state)
        self._moving = OpenCopy(copy, engine)
        return self._moving

    def lasting(self, state: TreeState, repository: Repository, time: float | None) -> OpenCopy:
        with self._lock:
            for known, opened in self._lasting:
                if known == state:
                    return opened
            copy = self._new_copy()
            if self._lasting:
                copy.start_from(self._lasting[-1][1].copy)
            elif self._moving:
                with self._moving_lock:
                    copy.start_from(self._moving.copy)
            copy.move_to(state, repository, time)
            self._lasting.append((state, OpenCopy(copy, self._engine_on(copy, state))))
            return self._lasting[-1][1]

    def _new_copy(self) -> PrivateCopy:
        with while_copying():
            folder = self._resources.enter_context(TemporaryFolder()).path
        return PrivateCopy(str(folder), self._inner)

    def _engine_on(self, copy: PrivateCopy, state: TreeState) -> Engine:
        roots = Roots([os.path.join(copy.top, self._inner)], self._roots.prefix, trusted=True)
        roots.mounts, roots.ignores_case = copy.mounts, self._roots.ignores_case
        roots.copy_of = self._roots
        if state.links:
            roots = roots.widened(self._roots.folders[0])
        return self._resources.enter_context(Engine(roots))
