"""`grepglass read`."""

from typing import Any

import click

from grepglass.tui.cli import options
from grepglass.tui.cli.answers import answer, in_own_words
from grepglass.tui.cli.searched import open_searched, session_options


@click.command("read")
@click.argument("path", type=click.Path(readable=False))
@click.option("--page", type=int, help="A page of 50 KB, from 1.")
@click.option("--offset", type=int, help="The first line, from 1 under every profile.")
@click.option("--limit", type=int, help="The most lines to show.")
@options.root_option
@options.prefix_option
@options.profile_option
@session_options
@options.json_option
def command(
    roots: tuple[str, ...],
    prefix: str | None,
    profile: str,
    session: str | None,
    before: int | None,
    as_json: bool,
    **args: Any,
) -> int:
    """Read a file a page at a time, as an agent does."""
    with open_searched(roots, prefix, session, before, profile) as searched:
        return answer(searched, in_own_words(searched.engine, "read_file", args), as_json=as_json)
