"""Runs the benchmarks other than those of speed_table.py, each beside its baseline.

uv run python tests/benchmarks/run.py LINUX DJANGO [--only PART] [--semble PYTHON]
"""

import argparse
import os
import tempfile
from itertools import chain
from pathlib import Path

import audit
import engine
import listing
import replay
import report
import screen
import semantic
from timing import print_table, tenth_of


def parts(linux, django, scratch, semble):
    def tenth():
        small_linux = tenth_of(linux, scratch / "linux")
        yield from chain(engine.on_linux(small_linux), screen.on_linux(small_linux, share=10))
        yield from engine.on_django(tenth_of(django, scratch / "django"))

    return {
        "start-up": chain(engine.start_up(), screen.start_up()),
        "engine": chain(engine.on_linux(linux), engine.on_django(django)),
        "screen": chain(screen.on_linux(linux), screen.on_django(django)),
        "tenth": tenth(),
        "audit": audit.measure(),
        "listing": listing.measure(),
        "replay": replay.measure(),
        "report": report.measure(),
        "semantic": semantic.measure(django, linux, semble),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linux", type=Path, help="Debian's linux-source-6.1, unpacked")
    parser.add_argument("django", type=Path, help="a Django checkout")
    parser.add_argument("--only", action="append", help="a part's name; repeatable")
    parser.add_argument("--semble", type=Path, help="a Python that has semble installed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("FASTEMBED_CACHE_PATH", os.path.join(scratch, "models"))
        os.environ["HOME"] = scratch
        trees = options.linux.resolve(), options.django.resolve()
        for name, figures in parts(*trees, Path(scratch), options.semble).items():
            if not options.only or name in options.only:
                print_table(name, figures)


if __name__ == "__main__":
    main()
