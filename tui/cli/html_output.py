"""The `--html` option, and the writing of its page."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.sessions import GENERATOR_TAG
from grepglass.search.settings import write_atomically
from grepglass.search.words import one_line

_STANDARD_OUTPUT = "-"
_HEAD_BYTES = 200

html_option = click.option(
    "--html",
    "html_file",
    type=click.Path(dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Write one self-contained page to share; - prints it.",
)


def write_page(file: str, page: str, searched_trees: Iterable[str]) -> None:
    """Replaces only an earlier page, so that a slip of the hand cannot destroy a log."""
    if file == _STANDARD_OUTPUT:
        click.echo(page.encode())
        return
    path = Path(file).expanduser().resolve()
    if any(path.is_relative_to(os.path.realpath(tree)) for tree in searched_trees):
        message = (
            f"{file} is inside a searched tree, and grepglass never writes there."
            " Name a file elsewhere, or redirect the output of --html -"
        )
        raise GrepglassError(ErrorKind.REFUSED, message)
    try:
        if path.exists() and not _is_replaceable(path):
            message = f"{file} already exists, and is not a page that grepglass wrote"
            raise GrepglassError(ErrorKind.REFUSED, message)
        write_atomically(path, page)
    except OSError as error:
        raise path_error(file, error) from None
    click.echo(f"Wrote {one_line(file)}", err=True)


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as existing:
        head = existing.read(_HEAD_BYTES)
    return not head or (head.startswith(b"<!doctype html>") and GENERATOR_TAG.encode() in head)
