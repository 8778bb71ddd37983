"""Finds which of many files have changed, on several cores."""

import marshal
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from grepglass.search.backends.change_times_worker import changes_among
from grepglass.search.backends.runner import Runner, script_command
from grepglass.search.scope.roots import as_prefix
from grepglass.search.scope.stamps import COARSE_STEP

_FILES_A_PROCESS = 8000
"""With fewer files than this, a process takes longer to start than it saves."""


class FileChanges(NamedTuple):
    files: list[str]
    newest: int
    """The latest ctime among all the files that were looked at."""


class ChangeCheck:
    """Looks for files whose ctime has reached a mark. It starts at once, in child processes.

    Threads would only take turns, since half of the time goes to the interpreter.
    """

    def __init__(self, paths: Sequence[str], mark: int, runner: Runner) -> None:
        self._mark, self._runner = mark, runner.unlogged()
        processes = max(1, min(os.cpu_count() or 1, len(paths) // _FILES_A_PROCESS))
        size = len(paths) // processes + 1
        self._own_share, *shares = (paths[n * size : (n + 1) * size] for n in range(processes))
        pool = ThreadPoolExecutor(processes)
        self._children = [pool.submit(self._in_child, share) for share in shares]
        pool.shutdown(wait=False)

    def finish(self) -> FileChanges:
        """Do this process's share, and wait for the others."""
        own = self._own_share
        places, newest = changes_among(os.fsencode("\0".join(own)), self._mark, COARSE_STEP)
        files = [own[place] for place in places]
        for child in self._children:
            files += child.result().files
            newest = max(newest, child.result().newest)
        return FileChanges(files, newest)

    def _in_child(self, paths: Sequence[str]) -> FileChanges:
        root = self._runner.roots.cwd
        # The system resolves a relative path more quickly.
        names = "\0".join(["", *paths]).replace("\0" + as_prefix(root), "\0")[1:]
        argv = [*script_command("change_times_worker.py"), str(self._mark), str(COARSE_STEP)]
        done = self._runner.run(argv, root, stdin=os.fsencode(names))
        places, newest = (range(len(paths)), 0) if done.status else marshal.loads(done.stdout)
        return FileChanges([paths[place] for place in places], newest)
