"""The engine beside ripgrep, and the command beside Python itself."""

import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from timing import GREPGLASS, NO_TARGET, medians, process, timed

from grepglass.search import Engine
from grepglass.search.explain.comparison import compare
from grepglass.search.harnesses.registry import built_in_profiles
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind

PATTERNS = ("PM_RESUME", "struct")


def on_linux(tree):
    engine = Engine(tree)
    group = engine.grep("struct").groups[0]
    deep, first = medians(
        *(timed(lambda at=at: list(group.rows(at, 100))) for at in (group.count // 2, 0))
    )
    yield "A page from the middle of a hidden group, to its first page (s)", deep, first, NO_TARGET


def on_django(tree):
    engine, values = Engine(tree), {Role.PATTERN: "get_queryset"}
    names = [profile.name for profile in built_in_profiles()]
    choices = (names, [name for name in names if "." not in name], names[:1])
    every, main, one = medians(
        *(timed(lambda c=c: list(compare(engine, ToolKind.GREP, values, c))) for c in choices),
        rounds=3,
    )
    yield f"Compare over the {len(choices[1])} main profiles, to one (s)", main, one, 5
    yield f"Compare over all {len(names)}, variants included, to one (s)", every, one, 5


def start_up():
    with tempfile.TemporaryDirectory() as tree:
        for number in range(50):
            Path(tree, f"{number}.txt").write_text("a line\nwanted\n")
        ours, baseline = medians(
            process(GREPGLASS, "grep", "wanted", cwd=tree),
            process(sys.executable, "-c", "pass"),
            rounds=21,
        )
    yield "grepglass grep on a small tree, to python -c pass (s)", ours, baseline, 8


def ripgreps_first_rows(pattern, tree):
    """The faster of ripgrep's two ways to a first page."""

    def sorted_search():
        argv = ["rg", "--json", "--sort", "path", pattern, "."]
        with subprocess.Popen(argv, cwd=tree, stdout=subprocess.PIPE) as rg:
            list(islice((line for line in rg.stdout if line.startswith(b'{"type":"match"')), 101))
            rg.kill()

    return min(medians(timed(sorted_search), process("rg", "-c", pattern, cwd=tree), rounds=5))
