"""The session screen: its first frame, a step in time in each view, and its longest stall.

The sessions are those of `wide_audit.py`. Each repository takes about a minute.
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

from replay import write_history
from screen import BARE_LIST, KEY_REPEAT_SECONDS, MOST_STALL_SECONDS, SIZE, idle, launched, until
from timing import GREPGLASS, NO_TARGET, in_child
from wide_audit import TURNS, large_repository, written_case

VIEWS = ("Review", "Timeline", "Files", "Context")
LEFT, DOWN, END = b"\x1b[D", b"\x1b[B", b"\x1b[F"
STEPS = 60


def held(terminal, key):
    """The CPU seconds that each repeat of a held key costs."""
    terminal.wait_until_still()
    before = terminal.cpu_seconds()
    for _ in range(STEPS):
        os.write(terminal.descriptor, key)
        terminal.read_for(KEY_REPEAT_SECONDS)
    terminal.wait_until_still()
    return (terminal.cpu_seconds() - before) / STEPS


def on_a_terminal(log, root):
    with launched(sys.executable, "-c", BARE_LIST) as bare:
        first_frame = bare.seconds_until(lambda drawn: b"commands" in drawn)
        step = held(bare, DOWN)
    with launched(GREPGLASS, "--session", log, "--root", root) as terminal:
        taken = terminal.seconds_until(lambda drawn: b"Timeline" in drawn)
        yield (
            "A session's first screen, to a bare Textual list's (s)",
            taken,
            first_frame,
            NO_TARGET,
        )
        terminal.seconds_until(lambda drawn: b"It read" in drawn)
        for number, view in enumerate(VIEWS, 1):
            for key in (b"2", END, str(number).encode()):  # End goes back to the last call.
                os.write(terminal.descriptor, key)
                terminal.wait_until_still()
            yield f"A step in {view}, to a bare list (CPU s a key)", held(terminal, LEFT), step, 2.5


async def touring(log, root):
    """Print the longest stall while the session is replayed, and while each view is stepped."""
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
    source, stalls = SessionSource(named=sessions_at(Path(log)), root=root), []
    app = SessionsApp(Engine(root), source)
    async with app.run_test(size=SIZE):
        await until(lambda: app.sessions.session and app.sessions.session.view.length)
        await asyncio.sleep(0.1)
        watcher = asyncio.create_task(watch())
        await until(lambda: app.sessions.session.progress.review)
        await idle(app)
        print(max(stalls))
        stalls.clear()
        for view in range(1, len(VIEWS) + 1):
            for key in (str(view), *["left"] * 15):
                app.post_message(Key(key, None))
                await asyncio.sleep(0.1)
        print(max(stalls))
        watcher.cancel()


def figures(log, root):
    yield from on_a_terminal(log, root)
    stalls = in_child(__file__, log, root)
    for doing, stall in zip(("replaying", "stepping"), stalls, strict=True):
        yield f"Longest stall while {doing}, to 50 ms (s)", stall, MOST_STALL_SECONDS, 1


def measure(trees=None):
    """With `trees`, the repository is the one of 100,000 files that is kept there."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        if trees:
            root, turns = large_repository(trees / "large"), TURNS
        else:
            root, turns = scratch / "shop", 4 * TURNS
            root.mkdir()
            write_history(root)
        case = written_case(root, scratch / "session.jsonl", turns)
        yield from figures(case.log, case.root)


if __name__ == "__main__":
    from grepglass.tui.priority import run_with_priority

    run_with_priority(touring(*sys.argv[1:]))
