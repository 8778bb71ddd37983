"""The temporary folders in which a session's past is rebuilt, and the engines on them."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from grepglass.search.engine import Engine
from grepglass.search.scope.roots import Roots
from grepglass.search.sessions.trees.git.repository import Repository
from grepglass.search.sessions.trees.private_copy import PrivateCopy, TreeState


class OpenCopy(NamedTuple):
    copy: PrivateCopy
    engine: Engine


class Copies:
    """One copy moves from call to call. Each of the others lasts until `close`."""

    def __init__(self, roots: Roots, inner: str) -> None:
        self._roots, self._inner = roots, inner
        self._resources, self._lock = ExitStack(), threading.Lock()
        self._moving_lock = threading.Lock()
        self._moving: PrivateCopy | None = None
        self._moving_engine: Engine | None = None
        self._lasting: list[tuple[TreeState, OpenCopy]] = []
        self._unfinished: PrivateCopy | None = None
        """A copy whose request was cancelled. The next request goes on with it."""

    def close(self) -> None:
        self._resources.close()

    def moving(self, state: TreeState, repository: Repository, time: float | None) -> OpenCopy:
        """The one copy whose files change each time that this is called."""
        with self._moving_lock:
            if not (copy := self._moving):
                copy = self._moving = _spare_copy.take(self._roots.cwd) or PrivateCopy(self._inner)
                self._resources.callback(_spare_copy.keep, self._roots.cwd, copy)
                copy.set_times(time)
            copy.move_to(state, repository, time)
        engine = self._moving_engine
        if engine is None or (state.links and not engine.roots.covers(self._roots.folders[0])):
            engine = self._moving_engine = self._engine_on(copy, state)
        return OpenCopy(copy, engine)

    def lasting(self, state: TreeState, repository: Repository, time: float | None) -> OpenCopy:
        with self._lock:
            for known, opened in self._lasting:
                if known == state:
                    return opened
            repository.cancel.check()
            if not (copy := self._unfinished):
                copy = self._resources.enter_context(closing(PrivateCopy(self._inner)))
                self._unfinished = copy
            if self._lasting:
                copy.start_from(self._lasting[-1][1].copy, repository.cancel)
            elif self._moving:
                with self._moving_lock:
                    copy.start_from(self._moving, repository.cancel)
            copy.move_to(state, repository, time)
            self._unfinished = None
            self._lasting.append((state, OpenCopy(copy, self._engine_on(copy, state))))
            return self._lasting[-1][1]

    def _engine_on(self, copy: PrivateCopy, state: TreeState) -> Engine:
        roots = Roots([os.path.join(copy.top, self._inner)], self._roots.prefix, trusted=True)
        roots.mounts, roots.ignores_case = copy.mounts, self._roots.ignores_case
        roots.copy_of = self._roots
        if state.links:
            roots = roots.widened(self._roots.folders[0])
        return self._resources.enter_context(Engine(roots))


class _SpareCopy:
    """The copy that one session leaves for the next. It is kept only inside `reusing_copies`."""

    def __init__(self) -> None:
        self.is_wanted = False
        self._lock = threading.Lock()
        self._by_checkout: dict[str, PrivateCopy] = {}

    def take(self, checkout: str) -> PrivateCopy | None:
        with self._lock:
            return self._by_checkout.pop(checkout, None)

    def keep(self, checkout: str, copy: PrivateCopy) -> None:
        self.remove()
        with self._lock:
            if self.is_wanted:
                self._by_checkout[checkout] = copy
            else:
                copy.close()

    def remove(self) -> None:
        with self._lock:
            while self._by_checkout:
                self._by_checkout.popitem()[1].close()


_spare_copy = _SpareCopy()


@contextmanager
def reusing_copies() -> Iterator[None]:
    """Let each session start from the last one's copy, and write only the files that differ."""
    _spare_copy.is_wanted = True
    try:
        yield
    finally:
        _spare_copy.is_wanted = False
        _spare_copy.remove()
