"""The `grepglass` command."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """Keep the garbage collector off what is imported here, since imports make no garbage."""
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
        gc.freeze()  # Otherwise Python would walk the whole heap as it exits.
