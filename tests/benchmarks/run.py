"""Runs the benchmarks, each beside its baseline. docs/performance.md says how to get the trees.

uv run python tests/benchmarks/run.py TREES [PART...] [--cpu]
"""

import argparse
import os
import tempfile
from itertools import chain
from pathlib import Path

import audit
import dependencies
import engine
import grep
import letters
import listing
import monorepo
import replay
import report
import screen
import semantic
import session_screen
import timing
import wide
import wide_audit


def parts(options, scratch):
    """Each part, as a function that gives its figures, or else prints a table of its own."""
    linux, django, sympy = (options.trees / name for name in ("linux", "django", "sympy"))

    def shop():
        return monorepo.build(options.trees / "monorepo")

    def tenth():
        small_linux = timing.tenth_of(linux, scratch / "linux")
        yield from chain(engine.on_linux(small_linux), screen.on_linux(small_linux, share=10))
        yield from engine.comparing(timing.tenth_of(django, scratch / "django"))

    return {
        "typing": lambda: letters.measure(linux, shop()),
        "first-grep": lambda: grep.first_grep(linux),
        "grep": lambda: chain(
            grep.on_monorepo(shop()), grep.on_linux(linux), engine.on_linux(linux)
        ),
        "blindspots": lambda: engine.blind_spots(sympy, options.release),
        "compare": lambda: engine.comparing(django),
        "semantic-cold": lambda: semantic.from_cold(sympy),
        "semantic": lambda: semantic.measure(django, linux, options.semble),
        "start-up": lambda: chain(engine.start_up(), screen.start_up()),
        "first-rows": lambda: grep.on_screen(linux, shop()),
        "screen": lambda: screen.on_linux(linux),
        "moving": lambda: screen.moving(django),
        "indexing": lambda: screen.indexing(django),
        "session-screen": session_screen.measure,
        "large-session-screen": lambda: session_screen.measure(options.trees),
        "listing": listing.measure,
        "audit": audit.measure,
        "audit-searches": lambda: grep.audit_of_searches(shop()),
        "audit-dependencies": lambda: dependencies.measure(shop()),
        "replay": replay.measure,
        "report": report.measure,
        "wide": lambda: wide.print_table(options.tree or sympy, options.release, scratch),
        "wide-audit": lambda: wide_audit.measure(options.trees, options.session),
        "tenth": tenth,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path, help="the folder that holds linux, django and sympy")
    parser.add_argument("parts", nargs="*", help="the parts to run; all of them by default")
    parser.add_argument("--cpu", action="store_true", help="use CPU seconds, for a busy machine")
    parser.add_argument("--release", type=Path, help="the grepglass command of an earlier release")
    parser.add_argument("--tree", type=Path, help="any project of some 1,500 files, for wide")
    parser.add_argument("--semble", type=Path, help="a Python that has semble installed")
    parser.add_argument(
        "--session", nargs=2, type=Path, metavar=("LOG", "ROOT"), help="a real one, for wide-audit"
    )
    options = parser.parse_args()
    options.trees, timing.uses_cpu = options.trees.resolve(), options.cpu
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("FASTEMBED_CACHE_PATH", os.path.join(scratch, "models"))
        os.environ["HOME"] = scratch
        os.environ.pop("XDG_CACHE_HOME", None)
        known = parts(options, Path(scratch))
        if unknown := set(options.parts) - set(known):
            parser.error(f"there is no part {min(unknown)}; the parts are {', '.join(known)}")
        for name in options.parts or known:
            if figures := known[name]():
                timing.print_table(name, figures)


if __name__ == "__main__":
    main()
