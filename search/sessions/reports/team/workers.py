"""Runs one function on many items in worker processes, one for each core.

Only the parent obeys Ctrl-C. It then cancels the workers, so that each ends its own child
processes and removes its temporary folders.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from multiprocessing.connection import Connection
from typing import TypeVar

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.sessions.trees.copies import reusing_copies

Item = TypeVar("Item")
Result = TypeVar("Result")

_ALLOCATIONS_A_COLLECTION = 200_000
_worker_cancel = CancelToken()


def in_parallel(
    work: Callable[[Item, CancelToken], Result], items: Sequence[Item]
) -> Generator[tuple[Item, Result], None, None]:
    """Give each item with its result, as they finish. Closing the iterator stops the rest."""
    workers = min(len(items), _cores())
    if workers < 2:
        with reusing_copies():
            yield from ((item, work(item, CancelToken())) for item in items)
        return
    # A fork starts at once, but is safe only on Linux and with no other thread.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    stopped, stop = context.Pipe(duplex=False)
    with stopped, ProcessPoolExecutor(workers, context, _start_worker, (stopped, stop)) as pool:
        try:
            futures = {pool.submit(_run, work, item): item for item in items}
            for future in as_completed(futures):
                yield futures.pop(future), future.result()
        except BrokenExecutor:
            message = "a worker process was killed, perhaps for lack of memory"
            raise GrepglassError(ErrorKind.LIMIT, message) from None
        finally:
            stop.close()
            pool.shutdown(cancel_futures=True)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _run(work: Callable[[Item, CancelToken], Result], item: Item) -> Result:
    _worker_cancel.check()
    # The last audit's cycles hold its whole log. What outlives them is not worth visiting again.
    gc.collect()
    gc.freeze()
    return work(item, _worker_cancel)


def _start_worker(stopped: Connection, stop: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # An audit makes millions of small values, so the collector runs seldom within one.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    stop.close()
    threading.Thread(target=_serve_until, args=(stopped,)).start()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _serve_until(stopped: Connection) -> None:
    """The pipe closes when the parent wants no more. The worker waits for this thread to end."""
    with reusing_copies():
        stopped.poll(None)
        _worker_cancel.cancel()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _worker_cancel.cancel()
        os._exit(1)
