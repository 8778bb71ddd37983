"""`grepglass find`."""

from typing import Any

import click

from grepglass.search import Engine
from grepglass.tui.cli import options
from grepglass.tui.cli.answers import answer, in_own_words, roots_and_path, show_hidden_option


@click.command("find", short_help="Find files by name, and count what the reply hides.")
@click.argument("pattern", default="*")
@options.path_argument
@click.option("-t", "--type", metavar="TYPE", help="file (the default), folder, link or any.")
@click.option("--newer", metavar="AGE", help="Changed within this long, such as 7d.")
@click.option("--older", metavar="AGE", help="Not changed for this long.")
@click.option("--size", metavar="SIZE", help="At least (+1M), at most (-10k) or exactly (0).")
@options.paging_options
@show_hidden_option
@options.engine_options
@options.json_option
def command(
    roots: tuple[str, ...],
    prefix: str | None,
    profile: str,
    backend: str | None,
    as_json: bool,
    show_hidden: bool,
    **args: Any,
) -> int:
    """Find files by a glob or a part of their name, and count what the reply hides."""
    roots, args["path"] = roots_and_path(roots, args["path"])
    with Engine(roots, profile=profile, backend=backend, prefix=prefix) as engine:
        call = in_own_words(engine, "find", args)
        return answer(engine, call, as_json=as_json, show_hidden=show_hidden)
