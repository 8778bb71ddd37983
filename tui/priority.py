"""Gives the screen's thread the interpreter first.

Python shares its time evenly between busy threads, so two workers would make each frame take three
times as long. A worker therefore pauses, at its next check of its token, while the screen is busy.
"""

import asyncio
import selectors
import threading
import time
from collections.abc import Coroutine
from typing import Any

from grepglass.search.cancel import CancelToken

_LONGEST_PAUSE_SECONDS = 0.05
"""After this the workers go on, since the screen's thread may be waiting for one of them."""


class _ScreenState:
    def __init__(self) -> None:
        self.is_idle = threading.Event()
        self.pause_until = 0.0


_SCREEN = _ScreenState()


class _ScreenSelector(selectors.DefaultSelector):
    """An event loop is idle just while it waits in `select` for something to do."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout == 0:
            return super().select(timeout)
        _SCREEN.pause_until = 0
        _SCREEN.is_idle.set()
        try:
            return super().select(timeout)
        finally:
            _SCREEN.is_idle.clear()
            _SCREEN.pause_until = time.monotonic() + _LONGEST_PAUSE_SECONDS


class YieldingToken(CancelToken):
    """The token of work that runs beside the screen."""

    def check(self) -> None:
        if _SCREEN.pause_until and not self.cancelled:
            _SCREEN.is_idle.wait(_SCREEN.pause_until - time.monotonic())
        super().check()


def run_with_priority(main: Coroutine[Any, Any, object]) -> None:
    """Do as `asyncio.run` does, on a loop for which work with a `YieldingToken` pauses."""
    with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(_ScreenSelector())) as loop:
        loop.run(main)
