"""A progress bar for long commands. It goes to standard error, and only to a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

T = TypeVar("T")


def with_progress(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    is_wanted = total > 1 and sys.stderr.isatty()
    with click.progressbar(
        items, length=total, label=label, show_pos=True, file=sys.stderr, hidden=not is_wanted
    ) as bar:
        yield from bar
