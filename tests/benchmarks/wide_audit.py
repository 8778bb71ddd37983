"""Times every command that opens a session, on sessions and repositories of several sizes."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from replay import COMMITS, git, source_of, write_history, write_session
from timing import GREPGLASS, seconds

TURNS, LARGE_REPOSITORY = 20, 100_000
FIRST_SCREEN = "open_audit, to a first screen"
IN_THE_LARGE_REPOSITORY = (FIRST_SCREEN, "sessions", "audit", "grep --session", "read --session")
"""The other commands make the same copy of its files, which is most of their time."""
OPEN_AUDIT = """
import sys, grepglass.search
with grepglass.search.open_audit(sys.argv[1], root=sys.argv[2], wait=sys.argv[3:] != []):
    pass
"""


class Case(NamedTuple):
    log: Path
    root: Path
    file: str
    """One of the repository's files."""


def commands(log, root, file):
    audit = [GREPGLASS, "audit", log, "--root", root]
    report = [GREPGLASS, "report", log, "--root", root]
    in_session = ["--session", log, "--root", root]
    return {
        "sessions": [GREPGLASS, "sessions", log],
        FIRST_SCREEN: [sys.executable, "-c", OPEN_AUDIT, log, root],
        "open_audit": [sys.executable, "-c", OPEN_AUDIT, log, root, "wait"],
        "audit": audit,
        "audit --json": [*audit, "--json"],
        "audit --html": [*audit, "--html", "-"],
        "audit --markdown": [*audit, "--markdown"],
        "audit --target": [*audit, "--target", f"{file}:3"],
        "audit --patch": [*audit, "--patch", "HEAD~3..HEAD"],
        "report --html": [*report, "--html", "-"],
        "report again, with --split": [*report, "--split", "2026-01-01"],
        "report --what-if": [*report, "--what-if", "opencode"],
        "grep --session": [GREPGLASS, "grep", "return|cart", *in_session],
        "find --session": [GREPGLASS, "find", f"**/*{Path(file).suffix}", *in_session],
        "read --session": [GREPGLASS, "read", file, *in_session],
    }


def run(argv):
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    assert done.returncode < 2 and b"Traceback" not in done.stderr, done.stderr


def large_repository(root):
    """The usual repository with many more files, unless an earlier run has made it."""
    if not root.exists():
        shutil.rmtree(unfinished := root.with_suffix(".new"), ignore_errors=True)
        unfinished.mkdir()
        names = (f"lib/{n // 2000}/{n // 20}/part_{n}.py" for n in range(LARGE_REPOSITORY))
        text = source_of(0)[:2000]
        write_history(unfinished, [(name, f"# {name}\n{text}\n") for name in names])
        git(unfinished, "checkout", "-f", "main")
        unfinished.rename(root)
    return root


def written_case(root, log, turns):
    git(root, "checkout", "-f", f"main~{COMMITS // 2}")
    names = sorted(str(path.relative_to(root)) for path in root.glob("src/*/*.py"))
    write_session(root, names, log, turns)
    git(root, "checkout", "-f", "main")
    return Case(log, root, names[0])


def real_case(log, root):
    listing = subprocess.check_output(["git", "-C", root, "ls-files", "README*"], text=True)
    return Case(log, root, listing.splitlines()[0])


def measure(trees, real_session=None):
    """Print a table of seconds, and give the figures that have a target."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(os.path.realpath(folder))
        (root := scratch / "shop").mkdir()
        write_history(root)
        usual = written_case(root, scratch / "usual.jsonl", TURNS)
        longer = written_case(root, scratch / "longer.jsonl", TURNS * 10)
        large = written_case(large_repository(trees / "large"), scratch / "large.jsonl", TURNS)
        cases = {"80 calls": usual, "800 calls": longer, "80 calls, 100,000 files": large}
        cases |= {"A real session": real_case(*real_session)} if real_session else {}
        print(f"\n| Seconds | {' | '.join(cases)} |\n|{'---|' * (len(cases) + 1)}")
        taken = {}
        for name in commands(*usual):
            for case in cases.values():
                if case is not large or name in IN_THE_LARGE_REPOSITORY:
                    taken[name, case] = seconds(run, commands(*case)[name])
            cells = (f"{taken[name, c]:.1f}" if (name, c) in taken else "" for c in cases.values())
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
    worst = max(commands(*usual), key=lambda name: taken[name, longer] / taken[name, usual])
    first_screens = taken[FIRST_SCREEN, large], taken[FIRST_SCREEN, usual]
    return [
        (f"Ten times the calls, at worst: {worst}", taken[worst, longer], taken[worst, usual], 10),
        ("A first screen among 100,000 files, to one among 1,000", *first_screens, 1.5),
    ]
