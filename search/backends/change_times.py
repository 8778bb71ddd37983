"""Reads when each of many files last changed, on several cores."""

import os
from array import array
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from grepglass.search.backends.change_times_worker import TYPE_CODE, change_times
from grepglass.search.backends.runner import Runner, script_command

_FILES_A_PROCESS = 15_000
"""With fewer files than this, a process takes longer to start than it saves."""


def read_change_times(paths: Sequence[str], runner: Runner) -> "array[int]":
    """The ctime of each file, or 0 where it is not known.

    Threads would only take turns, since most of the time goes to the interpreter.
    """
    processes = max(1, min(os.cpu_count() or 1, len(paths) // _FILES_A_PROCESS))
    size = len(paths) // processes + 1
    own_share, *shares = (paths[n * size : (n + 1) * size] for n in range(processes))
    with ThreadPoolExecutor(processes) as pool:
        children = [pool.submit(_in_child, share, runner.unlogged()) for share in shares]
        times = change_times(own_share)
        for child in children:
            times += child.result()
    return times


def _in_child(paths: Sequence[str], runner: Runner) -> "array[int]":
    names = os.fsencode("\0".join(paths))
    done = runner.run(script_command("change_times_worker.py"), "/", stdin=names)
    return array(TYPE_CODE, [0] * len(paths) if done.status else done.stdout)
