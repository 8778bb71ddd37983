"""The session screen: what a step in time costs in each view, and its longest stall.

The session is that of `replay.py`, made ten times as long, in a repository of 1,500 files.
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

import replay
from screen import (
    BARE_LIST,
    KEY_REPEAT_SECONDS,
    MOST_STALL_SECONDS,
    MOVES,
    SIZE,
    idle,
    launched,
    stall_figures,
    until,
)
from timing import GREPGLASS, in_child, medians

VIEWS = ("Review", "Timeline", "Files", "Context")
TURNS = 10 * replay.TURNS
LEFT, DOWN = b"\x1b[D", b"\x1b[B"
HUGE_TREE = 100_000


def write_session(scratch):
    folder, log = scratch / "shop", scratch / "session.jsonl"
    folder.mkdir()
    names = replay.write_history(folder)
    replay.git(folder, "checkout", "-q", f"main~{replay.COMMITS // 2}")
    replay.write_session(folder, names, log, TURNS)
    return log, folder


def held(terminal, key):
    """The CPU seconds that each repeat of a held key costs."""
    terminal.wait_until_still()
    before = terminal.cpu_seconds()
    for _ in range(MOVES):
        os.write(terminal.descriptor, key)
        terminal.read_for(KEY_REPEAT_SECONDS)
    terminal.wait_until_still()
    return (terminal.cpu_seconds() - before) / MOVES


def steps(log, folder):
    def in_view(number):
        terminal.seconds_until(bool, b"2")
        for key in (b"\x1b[F", str(number).encode()):  # End goes back to the last call.
            terminal.wait_until_still()
            os.write(terminal.descriptor, key)
        taken = held(terminal, LEFT)
        terminal.seconds_until(bool, b"1" if number > 1 else b"3")
        return taken

    with (
        launched(GREPGLASS, "--session", log, "--root", folder) as terminal,
        launched(sys.executable, "-c", BARE_LIST) as bare,
    ):
        terminal.seconds_until(lambda drawn: b"reads verified" in drawn)
        bare.seconds_until(lambda drawn: b"commands" in drawn)
        measures = [lambda number=number: in_view(number) for number in range(1, len(VIEWS) + 1)]
        *ours, baseline = medians(*measures, lambda: held(bare, DOWN), rounds=3)
    for view, taken in zip(VIEWS, ours, strict=True):
        yield f"A step in {view}, to a bare Textual list (CPU s a key)", taken, baseline, 2.5


def huge_tree(log, folder):
    """Listing the tree and counting its folders, which a worker does."""
    from grepglass.search.cancel import CancelToken
    from grepglass.search.sessions import ROOT, FileMap, open_audit
    from grepglass.tui.panes.sessions.views.file_tree import FileTree

    def draw(count):
        paths = sorted(f"src/{n % 40}/{n % 1000}/file_{n}.py" for n in range(count))
        files = FileMap(paths, audit.seen, audit.files)
        files.at(None, CancelToken())
        started = time.process_time()
        rows = list(FileTree(files, {}, SIZE[1]).rows(ROOT))
        totals = files.at(len(audit.calls), CancelToken())
        for row in rows[: SIZE[1]]:
            totals.totals_of(row.entry, row.without)
        return time.process_time() - started

    with open_audit(log, root=folder) as audit:
        (taken,) = medians(lambda: draw(HUGE_TREE), rounds=3)
    yield f"The map of {HUGE_TREE:,} files, to 50 ms (CPU s)", taken, MOST_STALL_SECONDS, 1


async def touring(log, folder):
    """Open the session, and step through each view."""
    from grepglass.tui.cli import loading

    with loading():
        from textual.events import Key

        from grepglass.search import Engine
        from grepglass.search.sessions import sessions_at
        from grepglass.tui.cli.app import keep_responsive
        from grepglass.tui.panes.sessions.source import SessionSource
        from grepglass.tui.sessions_app import SessionsApp

    async def watch():
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.002)
            stalls.append(time.perf_counter() - before - 0.002)

    keep_responsive()
    source, stalls = SessionSource(named=sessions_at(Path(log)), root=folder), []
    app = SessionsApp(Engine(folder), source)
    async with app.run_test(size=SIZE):
        await until(lambda: app.sessions.session and app.sessions.session.view.length)
        await asyncio.sleep(0.1)
        watcher = asyncio.create_task(watch())
        await until(lambda: app.sessions.session.progress.review)
        for view in range(1, len(VIEWS) + 1):
            for key in (str(view), *["left"] * 20):
                app.post_message(Key(key, None))
                await asyncio.sleep(0.1)
            await idle(app)
        watcher.cancel()
    print(max(stalls))


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        log, folder = write_session(Path(scratch).resolve())
        yield from steps(log, folder)
        yield from huge_tree(log, folder)
        stalls = [in_child(__file__, log, folder)[0] for _ in range(3)]
        yield from stall_figures("replaying a session and stepping through its views", stalls)


if __name__ == "__main__":
    asyncio.run(touring(*sys.argv[1:]))
