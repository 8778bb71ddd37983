"""The app as a process, on a terminal of its own."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import zipfile
from contextlib import contextmanager, suppress

import pytest

GREPGLASS = (sys.executable, "-c", "from grepglass.tui.cli import main; main()")
PATIENCE_SECONDS = 60
LEAVE_FULL_SCREEN, SHOW_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"


class Terminal:
    def __init__(self):
        self.ours, self.its = pty.openpty()
        fcntl.ioctl(self.its, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 120, 0, 0))
        self.modes = termios.tcgetattr(self.its)
        self.output = b""

    def read_until(self, is_done):
        for _ in range(PATIENCE_SECONDS * 20):
            if select.select([self.ours], [], [], 0.05)[0]:
                self.output += os.read(self.ours, 65536)
            elif is_done():
                return
        pytest.fail(self.output[-2000:].decode(errors="replace"))

    def expect(self, text):
        self.read_until(lambda: text in self.output)

    def send(self, keys):
        self.output = b""
        os.write(self.ours, keys)


@contextmanager
def launched(*args, program=GREPGLASS, **variables):
    terminal = Terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.its)
    environment = os.environ | {"TERM": "xterm-256color"} | variables
    process = subprocess.Popen([*program, *args], env=environment, **streams)
    try:
        terminal.expect(b"commands")
        yield terminal, process
    finally:
        process.kill()
        process.wait()
        with suppress(OSError):  # A test may have closed it.
            os.close(terminal.ours)
        os.close(terminal.its)


def processes():
    """Each live process's parent."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = map(str.split, listing.splitlines())
    return {pid: parent for pid, parent, state in rows if not state.startswith("Z")}


@pytest.mark.parametrize("how", ["key", "signal"])
def test_quitting_mid_search_leaves_no_child_temp_file_or_broken_terminal(tmp_path, how):
    with zipfile.ZipFile(tmp_path / "tree.zip", "w") as archive:
        archive.writestr("a.txt", "a" * 60 + "!\n")
    (temp := tmp_path / "temp").mkdir()
    with launched(tmp_path / "tree.zip", "--backend", "python", TMPDIR=str(temp)) as (
        terminal,
        app,
    ):
        children = set()

        def is_stuck():
            """The same child on two looks: the regex that never ends."""
            earlier = set(children)
            children.clear()
            children.update(pid for pid, parent in processes().items() if parent == str(app.pid))
            return children & earlier

        terminal.send(b"(a+)+$")
        terminal.read_until(is_stuck)
        assert list(temp.iterdir())
        terminal.send(b"\x11") if how == "key" else app.send_signal(signal.SIGTERM)
        terminal.read_until(lambda: app.poll() is not None)
        assert LEAVE_FULL_SCREEN in terminal.output
        assert SHOW_CURSOR in terminal.output
        assert b"Traceback" not in terminal.output
        assert termios.tcgetattr(terminal.its) == terminal.modes
        assert app.returncode == (0 if how == "key" else 128 + signal.SIGTERM)
        terminal.read_until(lambda: children.isdisjoint(processes()))
    assert not list(temp.iterdir())


def after(setup):
    """The command, with some Python run before it."""
    return (*GREPGLASS[:2], f"{setup}\n{GREPGLASS[2]}")


def test_stray_bytes_and_a_coloured_paste_leave_the_app_working(shop):
    with launched(shop) as (terminal, app):
        terminal.send(b"\x1b[MC\x90%caf\xe9\x1b[200~" + b"\x1b[31mred\x1b[0m " * 200 + b"\x1b[201~")
        terminal.expect(b"no results")
        terminal.send(b"\x11")
        terminal.read_until(lambda: app.poll() is not None)
        assert app.returncode == 0


@pytest.mark.parametrize("keys", [b"", b"\x11"])
@pytest.mark.parametrize("hangs_up", [False, True])
def test_the_process_ends_when_its_terminal_closes(shop, keys, hangs_up):
    with launched(shop) as (terminal, app):
        terminal.send(keys)
        os.close(terminal.ours)
        terminal.ours = -1
        if hangs_up:
            app.send_signal(signal.SIGHUP)
        assert app.wait(20) in (0, 128 + signal.SIGHUP, -signal.SIGHUP)


@pytest.mark.parametrize(
    "broken",
    [
        "import grepglass.tui.terminal as t; t.InputReader.feed = None",
        "import grepglass.tui.actions as a; a.Actions.press_key = None",
    ],
)
def test_a_crash_exits_with_2(shop, broken):
    with launched(shop, program=after(broken)) as (terminal, app):
        terminal.send(b"x")
        terminal.read_until(lambda: app.poll() is not None)
        assert app.returncode == 2
        assert termios.tcgetattr(terminal.its) == terminal.modes


@pytest.mark.parametrize("first", ["pass", "os.kill(os.getpid(), signal.SIGINT)"])
def test_ctrl_c_while_tidying_up_leaves_no_temporary_copy(tmp_path, first):
    setup = f"""
import os, shutil, signal
from grepglass.search.temporary import TemporaryFolder
from grepglass.tui.cli import commands
def remove(*args, remove=shutil.rmtree, **options):
    os.kill(os.getpid(), signal.SIGINT)
    remove(*args, **options)
def work(**_):
    with TemporaryFolder({str(tmp_path / "temp")!r}):
        {first}
shutil.rmtree, commands.grepglass.main = remove, work
"""
    (tmp_path / "temp").mkdir()
    done = subprocess.run(after(setup), capture_output=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, b"")
    assert not list((tmp_path / "temp").iterdir())


def test_the_editor_opens_at_the_line_and_the_app_comes_back(shop, tmp_path):
    editor = tmp_path / "editor"
    editor.write_text('#!/bin/sh\necho "editing $*"\n')
    editor.chmod(0o755)
    with launched(shop, VISUAL=str(editor)) as (terminal, _):
        terminal.send(b"handle_logout")
        terminal.expect(b"page 1 of 1")
        terminal.send(b"\x0f")
        terminal.expect(f"editing +26 {shop}/shop/auth.py".encode())
        terminal.expect(b"commands")


@pytest.mark.parametrize(
    ("args", "cause"),
    [((), "needs a terminal"), (("gone",), "no such file"), (("--profile", "x"), "no profile 'x'")],
)
def test_what_stops_the_app_from_opening_is_said_plainly(tmp_path, args, cause):
    done = subprocess.run([*GREPGLASS, *args], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert cause in done.stderr
