"""Puts scripts on PATH that behave as other machines' programs do."""

import os
import shutil
import sys

from grepglass.search.backends import sandbox

from support.trees import write_tree

APPLES_GREP = """#!{python} -IS
import subprocess, sys
flags = sys.argv[1 : sys.argv.index("--")] if "--" in sys.argv else sys.argv[1:]
if "-P" in flags:
    print("grep: invalid option -- P", file=sys.stderr)
    sys.exit(2)
done = subprocess.run([{real!r}, *sys.argv[1:]], stdout=subprocess.PIPE)
for line in done.stdout.splitlines(keepends=True):
    repeats = 1 + line.count(b"\\x1b[38;") // 32
    sys.stdout.buffer.write(line.replace(b"\\0", b":") if "-c" in flags else line * repeats)
sys.exit(done.returncode)
"""


def put_on_path(folder, scripts, monkeypatch, *, alone=False):
    """Write the scripts to `folder`, and make it the first or the only folder on PATH."""
    folder = write_tree(folder, scripts)
    for name in scripts:
        (folder / name).chmod(0o755)
    rest = [] if alone else [os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), *rest]))


def use_apples_grep(tmp_path, monkeypatch):
    """Apple's grep has no -P, ignores --null when it counts, and repeats a line of 32 matches."""
    script = APPLES_GREP.format(python=os.path.realpath(sys.executable), real=shutil.which("grep"))
    put_on_path(tmp_path / "apple", {"grep": script}, monkeypatch)
    monkeypatch.setattr(sandbox, "landlock_version", lambda: 0)  # A Mac has no sandbox.
