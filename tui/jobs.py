"""Runs work off the UI thread, and lets newer work replace older work."""

import threading
import time
import traceback
from collections.abc import Callable, Iterable
from typing import TypeVar
from weakref import WeakKeyDictionary

from textual.app import App
from textual.dom import DOMNode

from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.tui.drawing import notify
from grepglass.tui.priority import YieldingToken

T = TypeVar("T")
OnError = Callable[[GrepglassError], object]

_GRACE_SECONDS = 0.25
_LONGEST_DRAW_SECONDS = 0.1


class JobRegistry:
    """The threads that one app is running."""

    def __init__(self) -> None:
        self.running: dict[CancelToken, threading.Thread] = {}
        self.tracebacks: list[str] = []
        """The tracebacks of our own bugs, to print once the terminal is back."""

    @property
    def busy(self) -> bool:
        return any(not token.cancelled for token in self.running)

    def stop(self) -> None:
        """End every child process now, and give threads a moment to tidy up."""
        for token in self.running:
            token.cancel()
        deadline = time.monotonic() + _GRACE_SECONDS
        while self.running:
            self.running.popitem()[1].join(max(0, deadline - time.monotonic()))


_REGISTRIES: WeakKeyDictionary[object, JobRegistry] = WeakKeyDictionary()


def jobs_of(app: App[T]) -> JobRegistry:
    """Return the app's registry of running work."""
    return _REGISTRIES.setdefault(app, JobRegistry())


class Job:
    """Runs one piece of work at a time. Starting another cancels it and drops its late results.

    The work gets a cancel token and must not touch any widget. Callbacks run on the UI thread while
    the owner is mounted. With no `on_error`, a failure becomes a notification.
    """

    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        self._token: CancelToken | None = None

    @property
    def running(self) -> bool:
        return self._token is not None

    def cancel(self) -> None:
        if token := self._token:
            self._token = None
            token.cancel()

    def run(
        self,
        work: Callable[[CancelToken], T],
        on_result: Callable[[T], object] = lambda result: None,
        on_error: OnError | None = None,
        delay: float = 0,
    ) -> None:
        """Call `work` in a thread after `delay` seconds, and pass its result to `on_result`."""
        self.stream(lambda cancel: [work(cancel)], on_result, on_error, delay)

    def stream(
        self,
        work: Callable[[CancelToken], Iterable[T]],
        on_result: Callable[[T], object],
        on_error: OnError | None = None,
        delay: float = 0,
    ) -> None:
        """Do as `run` does, but call `on_result` for each value that the work yields."""
        self.cancel()
        self._token = token = YieldingToken()
        app = self._owner.app
        jobs = jobs_of(app)

        def run_in_thread() -> None:
            try:
                token.sleep(delay)
                for result in work(token):
                    token.check()
                    self.report(token, on_result, result)
            except Cancelled:
                pass
            except GrepglassError as error:
                self.report(token, on_error or self._notify_error, error)
            except Exception as bug:
                jobs.tracebacks.append(traceback.format_exc())
                failure = GrepglassError(ErrorKind.BACKEND, f"a bug in grepglass: {bug!r}")
                self.report(token, on_error or self._notify_error, failure)
            finally:
                app.call_later(self._finish, token, jobs)

        self._app = app
        jobs.running[token] = threading.Thread(target=run_in_thread, daemon=True)
        jobs.running[token].start()

    def report(self, token: CancelToken, callback: Callable[[T], object], value: T) -> None:
        """Pass `value` from the work's thread to `callback`, unless the work is cancelled first."""

        def deliver() -> None:
            if not token.cancelled and self._owner.is_attached:
                callback(value)

        self._app.call_later(deliver)

    def wait_until_drawn(self, token: CancelToken) -> None:
        """Pause the work's thread until the screen has drawn what was reported."""
        drawn = threading.Event()
        self._app.call_later(self._owner.call_after_refresh, drawn.set)
        with token.on_cancel(drawn.set):
            drawn.wait(_LONGEST_DRAW_SECONDS)

    def _finish(self, token: CancelToken, jobs: JobRegistry) -> None:
        jobs.running.pop(token, None)
        if token is self._token:
            self._token = None

    def _notify_error(self, error: GrepglassError) -> None:
        notify(self._owner, error.message, bad=True)
