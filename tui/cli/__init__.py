"""The `grepglass` command."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""A reply is made of many small objects, which Python's own threshold of 700 visits often."""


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
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with loading():
        from grepglass.tui.cli.commands import run
    try:
        run()
    finally:
        gc.freeze()  # Otherwise Python would walk the whole heap as it exits.
