"""Measures the audit of an ordinary session on the files as they were, against today's files.

The repository has 1,500 files and 1,000 commits. The session's log names no commit, and it starts
with an uncommitted change. A longer session is then followed as it gains its last call.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from audit import FOLDER, ClaudeLog
from timing import GREPGLASS, cpu_seconds, in_child, medians, peak_megabytes

from grepglass.search import Call, Engine, open_audit

FILES, COMMITS, TURNS, LONG_TURNS = 1500, 1000, 8, 125
SESSION_TIME = int(datetime.fromisoformat("2026-05-28T10:00:00Z").timestamp())
WORDS = ClaudeLog(None)


def git(folder, *words, stdin=None):
    subprocess.run(["git", "-C", folder, *words], input=stdin, check=True, capture_output=True)


def source_of(number):
    """Ten functions, each of which calls one in the file before."""
    return "".join(
        f"def step_{number}_{part}():\n    step_{number - 1}_{part}()\n"
        + "".join(f"{WORDS.code()}\n" for _ in range(18))
        for part in range(10)
    )


def write_history(folder, other_files=()):
    """One commit an hour, half of them after the session. Gives the files' names."""
    names, chooser, stream = sorted({WORDS.path() for _ in range(FILES)}), random.Random(7), []
    for number in range(COMMITS):
        time = SESSION_TIME + 3600 * (number - COMMITS // 2) + 1800
        stream.append(f"commit refs/heads/main\ncommitter A <a@example.com> {time} +0000\ndata 0\n")
        changed = chooser.sample(names, 5) if number else names
        files = [(name, source_of(names.index(name))) for name in changed]
        for name, text in files if number else [*files, *other_files]:
            stream.append(f"M 644 inline {name}\ndata {len(text)}\n{text}\n")
    git(folder, "init", "-b", "main")
    git(folder, "fast-import", stdin="".join(stream).encode())
    return names


def write_session(folder, names, path, turns=TURNS):
    """An agent searches, reads and edits the checked-out files, and the engine answers it."""
    engine, chooser = Engine(folder, profile="claude-code"), random.Random(8)
    with path.open("w") as file:
        log = ClaudeLog(file)

        def call(tool, **args):
            log.call(tool, args, engine.call(Call(tool, args)).text.replace(str(folder), FOLDER))

        for turn, name in enumerate(chooser.sample(names, turns)):
            log.record("user", {"role": "user", "content": f"Why is {name} wrong?"})
            if turn == 0:
                (folder / name).write_text("uncommitted\n" + (folder / name).read_text())
            call("Grep", pattern=f"{log.name()} = cart", output_mode="content", head_limit=40)
            call("Read", file_path=name)
            before = (folder / name).read_text()
            old, new = before.split("\n")[50], "    fixed = True"
            (folder / name).write_text(before.replace(old, new, 1))
            edit = {"file_path": name, "old_string": old, "new_string": new}
            log.call("Edit", edit, "Updated.", originalFile=before, filePath=name)
            call("Bash", command=f"sed -n 40,60p {name}")


def audit_command(log, root, *flags):
    argv = [GREPGLASS, "audit", log, "--root", root, "--json", *flags]
    return lambda: cpu_seconds(lambda: subprocess.run(argv, check=True, capture_output=True))


def first_timeline(log, root, *, today):
    def work():
        with open_audit(log, root=root, today=today, wait=False):
            pass

    return lambda: cpu_seconds(work)


def growth(root, names, log):
    """What each of a long session's last calls costs to take in, and what all before them cost."""
    git(root, "checkout", "-f", f"main~{COMMITS // 2}")
    write_session(root, names, log, LONG_TURNS + 1)
    git(root, "checkout", "-f", "main")
    lines = log.read_text().splitlines(keepends=True)
    log.write_text("".join(lines[:-8]))
    with open_audit(log, root=root, wait=False) as audit:
        whole, costs = cpu_seconds(audit.finished), []
        for call, reply in zip(lines[-8::2], lines[-7::2], strict=True):
            with log.open("a") as file:
                file.write(call + reply)
            costs.append(cpu_seconds(lambda: list(audit.follow())))
    return statistics.mean(costs), whole


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(os.path.realpath(scratch), "shop")).mkdir()
        names, log = write_history(root), Path(scratch, "session.jsonl")
        git(root, "checkout", f"main~{COMMITS // 2}")
        write_session(root, names, log)
        git(root, "checkout", "-f", "main")
        times = medians(audit_command(log, root), audit_command(log, root, "--today"), rounds=3)
        yield "Audit on the files as they were, to today's files (CPU s)", *times, 3
        times = medians(*(first_timeline(log, root, today=today) for today in (False, True)))
        yield "Its first timeline, to the same on today's files (CPU s)", *times, 2
        megabytes, verified, calls = in_child(__file__, log, root)
        yield "Its peak memory, to 300 MB", megabytes, 300, 1
        yield "Its searches and reads, to those verified", calls, verified, 1.25
        yield (
            "One more call, to the audit of 500 before it (CPU s)",
            *growth(root, names, log),
            0.05,
        )


if __name__ == "__main__":
    with open_audit(sys.argv[1], root=sys.argv[2]) as audit:
        print(peak_megabytes(), audit.verified, len(audit.searches_and_reads))
