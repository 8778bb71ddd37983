"""The `grepglass` command."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """Imports make many objects and no garbage, so the collector is kept off them for good."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main() -> None:
    with loading():
        from grepglass.tui.cli.commands import run
    try:
        run()
    finally:
        gc.freeze()  # Or Python would walk the whole heap on its way out.
