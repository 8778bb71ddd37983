"""The running app: first frame, first rows, stalls and memory. Each in a fresh process."""

import asyncio
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from timing import in_child, medians, process

SIZE = (120, 36)
MOST_MEGABYTES = 250
MOST_STALL_SECONDS = 0.05


def start_up():
    with tempfile.TemporaryDirectory() as tree:
        ours, baseline = medians(
            process(sys.executable, __file__, "first_frame", tree),
            process(sys.executable, __file__, "empty_frame"),
        )
    yield "First frame, to an empty Textual app (s)", ours, baseline, 1.5


def on_linux(tree, share=1):
    from engine import PATTERNS, ripgreps_first_rows

    for pattern in PATTERNS:
        (ours,) = in_child(__file__, "first_rows", tree, pattern)
        allowed = 1.2 * ripgreps_first_rows(pattern, tree) + 0.05
        yield f"First rows for {pattern}, to 1.2 x ripgrep's plus 50 ms (s)", ours, allowed, 1
    stall, memory = in_child(__file__, "typing", tree, "grep", "struct")
    yield "Longest stall, typing struct and searching, to 50 ms (s)", stall, MOST_STALL_SECONDS, 1
    yield "Peak memory with those matches, to 250 (MB)", memory, MOST_MEGABYTES, 1
    with tempfile.TemporaryDirectory() as folder:
        with open(Path(folder, "big.log"), "wb") as file:
            for _ in range(1024 // share):
                file.write((b"x" * 63 + b"\n") * 16384)
        (memory,) = in_child(__file__, "big_file", folder)
    yield f"Peak memory with a {1024 // share} MB file open, to 250 (MB)", memory, MOST_MEGABYTES, 1


def on_django(tree):
    stall, _ = in_child(__file__, "typing", tree, "semantic", "how are urls resolved to views", 25)
    yield "Longest stall, typing while indexing, to 50 ms (s)", stall, MOST_STALL_SECONDS, 1


def app_on(tree, tab="grep"):
    from grepglass.search import Engine
    from grepglass.tui.app import GrepglassApp

    return GrepglassApp(Engine(tree), tab)


def run_until_painted(app):
    async def stop(pilot):
        pilot.app.call_after_refresh(pilot.app.exit)

    app.run(headless=True, size=SIZE, auto_pilot=stop)


def first_frame(tree):
    run_until_painted(app_on(tree))


def empty_frame():
    from textual.app import App

    run_until_painted(App())


async def until(condition):
    while not condition():
        await asyncio.sleep(0.002)


async def idle(app):
    from grepglass.tui.jobs import crew_of

    await asyncio.sleep(0.3)
    await until(lambda: not crew_of(app).busy)


async def first_rows(tree, pattern):
    from grepglass.search.tools.params import Role

    app, taken = app_on(tree), []
    async with app.run_test(size=SIZE):
        pane = app.workspace.pane
        for _ in range(7):
            pane.ask({})
            await idle(app)
            started, painted = time.perf_counter(), asyncio.Event()
            pane.ask({Role.PATTERN: pattern})
            await until(lambda: pane.reply and pane.reply.rows)
            app.call_after_refresh(painted.set)
            await painted.wait()
            taken.append(time.perf_counter() - started)
            await idle(app)
    print(statistics.median(taken))


async def typing(tree, tab, text, linger="0"):
    from textual.events import Key

    app, stalls = app_on(tree, tab), []

    async def watch():
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.002)
            stalls.append(time.perf_counter() - before - 0.002)

    async with app.run_test(size=SIZE):
        await asyncio.sleep(0.5)
        watcher = asyncio.create_task(watch())
        for letter in text:
            app.post_message(Key(letter, letter))
            await asyncio.sleep(0.18)
        await (asyncio.sleep(float(linger)) if float(linger) else idle(app))
        watcher.cancel()
    print(max(stalls), peak_megabytes())


async def big_file(folder):
    from grepglass.search import Row

    app = app_on(folder)
    async with app.run_test(size=SIZE):
        for line in (1, 1_500_000):
            app.workspace.pane.show_file(Row("big.log", line))
            await idle(app)
    print(peak_megabytes())


def peak_megabytes():
    unit = 1024 * 1024 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


if __name__ == "__main__":
    started = globals()[sys.argv[1]](*sys.argv[2:])
    if started:
        asyncio.run(started)
