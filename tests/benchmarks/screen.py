"""The running app: first frame, first rows, stalls and memory. Each in a fresh process."""

import asyncio
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path

from timing import GREPGLASS, in_child, medians, peak_megabytes

SIZE = (120, 36)
MOST_MEGABYTES = 250
MOST_STALL_SECONDS = 0.05
SECONDS_OF_EMBEDDING = 2
MOVES, KEY_REPEAT_SECONDS = 90, 1 / 30
BARE_LIST = """
from textual.app import App
from textual.widgets import OptionList
class Bare(App):
    def compose(self):
        yield OptionList(*(f"{number} commands" for number in range(100)))
Bare().run()
"""


class Terminal:
    def __init__(self, descriptor, pid):
        self.descriptor, self.pid = descriptor, pid

    def cpu_seconds(self):
        """Its threads are counted too. This needs Linux."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def read_for(self, seconds):
        end = time.perf_counter() + seconds
        while select.select([self.descriptor], [], [], max(0, end - time.perf_counter()))[0]:
            os.read(self.descriptor, 65536)

    def seconds_until(self, is_drawn, keys=b""):
        started, drawn = time.perf_counter(), b""
        os.write(self.descriptor, keys)
        while not is_drawn(drawn):
            drawn += os.read(self.descriptor, 65536)
        return time.perf_counter() - started

    def wait_until_still(self):
        while select.select([self.descriptor], [], [], 0.4)[0]:
            os.read(self.descriptor, 65536)


@contextmanager
def launched(*argv):
    ours, its = pty.openpty()
    termios.tcsetwinsize(its, SIZE[::-1])
    with subprocess.Popen(argv, stdin=its, stdout=its, stderr=its) as program:
        os.close(its)
        yield Terminal(ours, program.pid)
        program.kill()
    os.close(ours)


def start_up():
    def first_frame(argv, is_drawn):
        with launched(*argv) as terminal:
            return terminal.seconds_until(is_drawn)

    empty = (sys.executable, "-c", "from textual.app import App; App().run()")
    with tempfile.TemporaryDirectory() as tree:
        ours, baseline = medians(
            lambda: first_frame((GREPGLASS, tree), lambda drawn: b"commands" in drawn),
            lambda: first_frame(empty, lambda drawn: drawn.count(b" " * SIZE[0]) >= SIZE[1]),
            rounds=15,
        )
    yield "First frame, to an empty Textual app (s)", ours, baseline, 1.5


def first_rows(tree, pattern):
    """From pasting the pattern to the cursor of the list, less the debounce."""
    from grepglass.tui.panes.search import DEBOUNCE_SECONDS

    def search():
        terminal.wait_until_still()
        paste = f"\x1b[200~{pattern}\x1b[201~".encode()
        taken = terminal.seconds_until(lambda drawn: "▶".encode() in drawn, paste)
        terminal.wait_until_still()
        os.write(terminal.descriptor, b"\x15")  # Ctrl+U empties the field.
        return taken - DEBOUNCE_SECONDS

    with launched(GREPGLASS, tree) as terminal:
        terminal.seconds_until(lambda drawn: b"commands" in drawn)
        return medians(search)[0]


def on_linux(tree, share=1):
    from engine import PATTERNS, ripgreps_first_rows

    for pattern in PATTERNS:
        ours, allowed = first_rows(tree, pattern), 1.2 * ripgreps_first_rows(pattern, tree) + 0.05
        yield f"First rows for {pattern}, to 1.2 x ripgrep's plus 50 ms (s)", ours, allowed, 1
    stalls, memory = typed(tree, "grep", "struct")
    yield from stall_figures("typing struct and searching", stalls)
    yield "Peak memory with those matches, to 250 (MB)", memory, MOST_MEGABYTES, 1
    with tempfile.TemporaryDirectory() as folder:
        with open(Path(folder, "big.log"), "wb") as file:
            for _ in range(1024 // share):
                file.write((b"x" * 63 + b"\n") * 16384)
        (memory,) = in_child(__file__, "big_file", folder)
    yield f"Peak memory with a {1024 // share} MB file open, to 250 (MB)", memory, MOST_MEGABYTES, 1


def indexing(tree):
    """From the first letter, through the keywords and the model's loading, into the vectors."""
    stalls, _ = typed(tree, "semantic", "how are urls resolved")
    yield from stall_figures("typing while indexing", stalls)


def moving(tree, pattern="get_queryset"):
    """The CPU that a held arrow key costs, with the viewer following, on a real terminal."""

    def cpu_seconds(argv, keys):
        with launched(*argv) as terminal:
            terminal.seconds_until(lambda drawn: b"commands" in drawn)
            terminal.wait_until_still()
            os.write(terminal.descriptor, keys)
            terminal.wait_until_still()
            before = terminal.cpu_seconds()
            for _ in range(MOVES):
                os.write(terminal.descriptor, b"\x1b[B")
                terminal.read_for(KEY_REPEAT_SECONDS)
            terminal.wait_until_still()
            return (terminal.cpu_seconds() - before) / MOVES

    ours, baseline = medians(
        lambda: cpu_seconds((GREPGLASS, tree), pattern.encode()),
        lambda: cpu_seconds((sys.executable, "-c", BARE_LIST), b""),
        rounds=3,
    )
    yield "Moving through results, to a bare Textual list (CPU s a key)", ours, baseline, 2.5


def typed(*args):
    """Each of five runs' longest stall, and their peak memory."""
    stalls, memories = zip(*(in_child(__file__, "typing", *args) for _ in range(5)), strict=True)
    return stalls, max(memories)


def stall_figures(doing, stalls):
    for name, pick in (("median", statistics.median), ("worst", max)):
        yield (
            f"Longest stall, {doing}, {name} run, to 50 ms (s)",
            pick(stalls),
            MOST_STALL_SECONDS,
            1,
        )


def app_on(tree, tab="grep"):
    """As the command sets it up."""
    from grepglass.tui.cli import loading

    with loading():
        from grepglass.search import Engine
        from grepglass.tui.app import GrepglassApp
        from grepglass.tui.cli.app import keep_responsive

    keep_responsive()
    return GrepglassApp(Engine(tree), tab)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.002)


async def idle(app):
    from grepglass.tui.jobs import jobs_of

    await asyncio.sleep(0.3)
    await until(lambda: not jobs_of(app).busy)


async def typing(tree, tab, text):
    from textual.events import Key

    app, stalls = app_on(tree, tab), []

    async def watch():
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.002)
            stalls.append(time.perf_counter() - before - 0.002)

    cache = tempfile.TemporaryDirectory()  # So that every run builds the index.
    os.environ["XDG_CACHE_HOME"] = cache.name
    async with app.run_test(size=SIZE):
        await asyncio.sleep(0.5)
        watcher = asyncio.create_task(watch())
        for letter in text:
            app.post_message(Key(letter, letter))
            await asyncio.sleep(0.18)
        await until(lambda: (reply := app.workspace.pane.reply) and not reply.counting)
        await (asyncio.sleep(SECONDS_OF_EMBEDDING) if tab == "semantic" else idle(app))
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


if __name__ == "__main__":
    from grepglass.tui.priority import run_with_priority

    run_with_priority(globals()[sys.argv[1]](*sys.argv[2:]))
