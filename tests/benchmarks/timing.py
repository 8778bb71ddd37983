"""What the benchmarks share. A figure is (name, ours, baseline, target ratio)."""

import math
import os
import re
import resource
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

NO_TARGET = math.inf
GREPGLASS = os.path.join(sysconfig.get_path("scripts"), "grepglass")

uses_cpu = False
"""Whether `seconds` and `now` give processor time, which other load barely changes."""


def now(pid=None):
    """The time by the chosen clock. Processor time is that of one process and its children."""
    return cpu_now(pid) if uses_cpu else time.perf_counter()


def cpu_now(pid=None):
    """This process's by default. Another's can be read only on Linux."""
    if pid is None:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def seconds(work, *args, clock=now):
    started = clock()
    work(*args)
    return clock() - started


def cpu_seconds(work, *args):
    return seconds(work, *args, clock=cpu_now)


def medians(*measures, rounds=7):
    """Take the measures in turns, after a warm-up, so that a busy moment affects all alike."""
    taken = [[measure() for measure in measures] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*taken[1:], strict=True)]


def timed(work, *args):
    return lambda: seconds(work, *args)


def process(*argv, cwd=None):
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    return timed(lambda: subprocess.run(argv, cwd=cwd, check=False, **quiet))


def print_table(title, figures):
    """Print a Markdown table, a row as soon as each figure is measured."""
    print(f"\n### {title}\n\n| Measure | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    for name, ours, baseline, target in figures:
        ratio = ours / baseline
        outcome = "met" if ratio <= target else "MISSED"
        goal = "" if target == NO_TARGET else f"{target:.2g} {outcome}"
        print(f"| {name} | {ours:.3g} | {baseline:.3g} | {ratio:.2f} | {goal} |", flush=True)


def in_child(script, *args):
    """The numbers that a fresh Python prints."""
    done = subprocess.run(
        [sys.executable, script, *map(str, args)], stdout=subprocess.PIPE, check=True
    )
    return [float(word) for word in done.stdout.split()]


def peak_megabytes():
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    # On Linux that figure would include the peak of the process that started this one.
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def tenth_of(tree, scratch):
    """A copy of every tenth folder's files."""
    for number, (folder, _, names) in enumerate(sorted(os.walk(tree))):
        if number % 10 == 0 and "/.git" not in folder:
            copy = scratch / os.path.relpath(folder, tree)
            copy.mkdir(parents=True, exist_ok=True)
            for name in names:
                if os.path.isfile(source := os.path.join(folder, name)):
                    with open(source, "rb") as file:
                        (copy / name).write_bytes(file.read())
    return scratch
