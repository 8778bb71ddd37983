"""`grepglass read`."""

from typing import Any

import click

from grepglass.search import Engine
from grepglass.tui.cli import options
from grepglass.tui.cli.answers import answer, in_own_words


@click.command("read")
@click.argument("path", type=click.Path(readable=False))
@click.option("--page", type=int, help="A page of 50 KB, from 1.")
@click.option("--offset", type=int, help="The first line, from 1 under every profile.")
@click.option("--limit", type=int, help="The most lines to show.")
@options.root_option
@options.prefix_option
@options.profile_option
@options.json_option
def command(
    roots: tuple[str, ...], prefix: str | None, profile: str, as_json: bool, **args: Any
) -> int:
    """Read a file a page at a time, as an agent does."""
    with Engine(roots, profile=profile, prefix=prefix) as engine:
        return answer(engine, in_own_words(engine, "read_file", args), as_json=as_json)
