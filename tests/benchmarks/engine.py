"""The engine beside ripgrep, and the command beside Python itself."""

import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from timing import GREPGLASS, NO_TARGET, cpu_seconds, medians, process, timed

from grepglass.search import Engine
from grepglass.search.explain import compare, compared_profiles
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


def comparing(django):
    """On an engine that has walked the tree, as in the app, and then as the command does."""
    engine, values = Engine(django), {Role.PATTERN: "get_queryset"}
    main, every = compared_profiles(), compared_profiles(with_variants=True)

    def compared(names):
        return timed(lambda: list(compare(engine, ToolKind.GREP, values, names)))

    one, of_main, of_every = medians(*map(compared, (main[:1], main, every)), rounds=3)
    yield f"Compare over the {len(main)} main profiles, to one (s)", of_main, one, 5
    yield f"... over all {len(every)}, variants included (s)", of_every, one, NO_TARGET
    command = (GREPGLASS, "compare", values[Role.PATTERN], "--root", django)
    whole, alone = medians(process(*command), process(*command, "--profile", main[0]), rounds=3)
    yield "grepglass compare, to the same for one profile (s)", whole, alone, 5


def blind_spots(sympy, baseline_command):
    """The baseline reads every long file: with `--all`, or as a release that did so unasked."""
    words = ("blindspots", "--root", sympy)
    slow = (baseline_command, *words) if baseline_command else (GREPGLASS, *words, "--all")
    ours, baseline = (cpu_seconds(process(*argv)) for argv in ((GREPGLASS, *words), slow))
    name = f"grepglass blindspots, to {'the release' if baseline_command else '--all'} (CPU s)"
    yield name, ours, baseline, 1 / 20 if baseline_command else NO_TARGET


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
