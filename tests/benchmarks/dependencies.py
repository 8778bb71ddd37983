"""Measures an audit beside a real node_modules, against the same audit without one."""

import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import monorepo
from audit import FOLDER, ClaudeLog
from replay import SESSION_TIME, git
from timing import GREPGLASS, NO_TARGET, cpu_seconds, medians

from grepglass.search import Call, Engine

TURNS = 10


def write_session(folder, path):
    """Half of its searches cover the whole project. One in five of them finds nothing."""
    engine, chooser = Engine(folder, profile="claude-code"), random.Random(8)
    names = sorted(str(file.relative_to(folder)) for file in folder.glob("packages/**/*.ts"))
    with path.open("w") as file:
        log = ClaudeLog(file)

        def call(tool, **args):
            log.call(tool, args, engine.call(Call(tool, args)).text.replace(str(folder), FOLDER))

        for turn, name in enumerate(chooser.sample(names, TURNS)):
            log.record("user", {"role": "user", "content": f"Why is {name} wrong?"})
            function = monorepo.name_from(chooser) + ("Lazily" if turn % 5 == 4 else "")
            call("Grep", pattern=f"function {function}\\(", output_mode="content")
            call("Bash", command=f"rg -n {function} {os.path.dirname(name)} | head -20")
            call("Read", file_path=name)
            before = (folder / name).read_text()
            old, new = before.split("\n")[1], "  const cart = null;"
            (folder / name).write_text(before.replace(old, new, 1))
            edit = {"file_path": name, "old_string": old, "new_string": new}
            log.call("Edit", edit, "Updated.", originalFile=before, filePath=name)
            call("Bash", command=f"sed -n 1,20p {name}")


def audit(log, root, *flags):
    argv = [GREPGLASS, "audit", log, "--root", root, "--at", "HEAD", *flags]
    return lambda: cpu_seconds(lambda: subprocess.run(argv, check=True, capture_output=True))


def measure(root, rounds=3):
    with tempfile.TemporaryDirectory() as scratch:
        bare, beside = (Path(os.path.realpath(scratch), name) for name in ("bare", "beside"))
        log = Path(scratch, "session.jsonl")
        for clone in (bare, beside):
            git(scratch, "clone", root, clone)
        shutil.copytree(root / "node_modules", beside / "node_modules", symlinks=True)
        for path in (beside / "node_modules").rglob("*"):
            os.utime(path, (SESSION_TIME - 3600,) * 2, follow_symlinks=False)
        write_session(bare, log)
        git(bare, "checkout", ".")
        for form, flags, target in (("text", (), 1.5), ("JSON", ("--json",), NO_TARGET)):
            times = medians(audit(log, beside, *flags), audit(log, bare, *flags), rounds=rounds)
            yield f"An audit as {form} beside node_modules, to one without (CPU s)", *times, target
