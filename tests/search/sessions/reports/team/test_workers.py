"""The worker processes, and how they end."""

import os
import signal
import subprocess
import sys

import pytest

SCRIPT = """
import os, sys
from grepglass.search.sessions.reports.team import workers
from grepglass.search.temporary import TemporaryFolder

def work(seconds, cancel):
    with TemporaryFolder(sys.argv[1]):
        os.write(1, b"started\\n")
        cancel.sleep(seconds)
    return seconds * 2

if __name__ == "__main__":
    workers._cores = lambda: 2
    if sys.argv[2] == "spawn":
        sys.platform = "darwin"
    print(sorted(workers.in_parallel(work, [int(word) for word in sys.argv[3:]])))
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "scratch").mkdir()

    def started(*words):
        command = [sys.executable, tmp_path / "script.py", tmp_path / "scratch", *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, text=True, start_new_session=True, **pipes)

    return started


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_each_item_gets_its_own_result(start, method):
    output, _ = start(method, "0", "1", "0").communicate(timeout=60)
    assert output.endswith("[(0, 0), (0, 0), (1, 2)]\n")


def test_ctrl_c_ends_every_worker_and_leaves_nothing(start, tmp_path):
    process = start("fork", *["600"] * 5)
    assert [process.stdout.readline() for _ in range(2)] == ["started\n"] * 2
    os.killpg(process.pid, signal.SIGINT)
    output, errors = process.communicate(timeout=60)
    assert (output, errors.count("KeyboardInterrupt")) == ("", 1)
    assert not list((tmp_path / "scratch").iterdir())


def test_workers_do_not_outlive_a_parent_that_is_killed(start):
    process = start("fork", "600", "600")
    assert [process.stdout.readline() for _ in range(2)] == ["started\n"] * 2
    process.kill()
    assert process.communicate(timeout=60)[0] == ""  # The pipes close only when all have ended.


LEAVES_A_CYCLE = """
import weakref
from grepglass.search.sessions.reports.team import workers

class Audit:
    alive = weakref.WeakSet()

def work(item, cancel):
    audit = Audit()
    audit.itself = audit
    Audit.alive.add(audit)
    return len(Audit.alive)

if __name__ == "__main__":
    workers._cores = lambda: 2
    print(max(alive for _, alive in workers.in_parallel(work, range(6))))
"""


def test_a_worker_frees_one_items_cycles_before_the_next(start, tmp_path):
    (tmp_path / "script.py").write_text(LEAVES_A_CYCLE)
    assert start().communicate(timeout=60) == ("1\n", "")
