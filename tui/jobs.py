"""Work that runs off the UI thread, and that newer work replaces."""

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
from grepglass.tui.drawing import tell

T = TypeVar("T")
OnError = Callable[[GrepglassError], object]

_GRACE_SECONDS = 0.25
_LONGEST_DRAW_SECONDS = 0.1


class JobRegistry:
    """All the work that one app has under way."""

    def __init__(self) -> None:
        self.running: dict[CancelToken, threading.Thread] = {}
        self.faults: list[str] = []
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


_CREWS: WeakKeyDictionary[object, JobRegistry] = WeakKeyDictionary()


def crew_of(app: App[T]) -> JobRegistry:
    return _CREWS.setdefault(app, JobRegistry())


class Job:
    """One piece of work at a time: starting another cancels it, and drops its late results.

    The work gets a cancel token, and touches no widget. Callbacks run on the UI thread, while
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
        self.stream(lambda cancel: [work(cancel)], on_result, on_error, delay)

    def stream(
        self,
        work: Callable[[CancelToken], Iterable[T]],
        on_result: Callable[[T], object],
        on_error: OnError | None = None,
        delay: float = 0,
    ) -> None:
        """As `run`, with a callback for each value that the work yields."""
        self.cancel()
        self._token = token = CancelToken()
        app = self._owner.app
        crew = crew_of(app)

        def carry_out() -> None:
            try:
                token.sleep(delay)
                for result in work(token):
                    token.check()
                    self.report(token, on_result, result)
            except Cancelled:
                pass
            except GrepglassError as error:
                self.report(token, on_error or self._complain, error)
            except Exception as bug:
                crew.faults.append(traceback.format_exc())
                fault = GrepglassError(ErrorKind.BACKEND, f"a bug in grepglass: {bug!r}")
                self.report(token, on_error or self._complain, fault)
            finally:
                app.call_later(self._finish, token, crew)

        self._app = app
        crew.running[token] = threading.Thread(target=carry_out, daemon=True)
        crew.running[token].start()

    def report(self, token: CancelToken, callback: Callable[[T], object], value: T) -> None:
        """From the work's thread: hand `value` to `callback`, unless the work is stale by then."""

        def deliver() -> None:
            if not token.cancelled and self._owner.is_attached:
                callback(value)

        self._app.call_later(deliver)

    def wait_until_drawn(self, token: CancelToken) -> None:
        """From the work's thread: leave the processor to the screen, to draw what was reported."""
        drawn = threading.Event()
        self._app.call_later(self._owner.call_after_refresh, drawn.set)
        with token.on_cancel(drawn.set):
            drawn.wait(_LONGEST_DRAW_SECONDS)

    def _finish(self, token: CancelToken, crew: JobRegistry) -> None:
        crew.running.pop(token, None)
        if token is self._token:
            self._token = None

    def _complain(self, error: GrepglassError) -> None:
        tell(self._owner, error.message, bad=True)
