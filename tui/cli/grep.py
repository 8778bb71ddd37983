"""`grepglass grep`."""

from typing import Any

import click

from grepglass.search import Engine
from grepglass.tui.cli import options
from grepglass.tui.cli.answers import answer, in_own_words, roots_and_path, show_hidden_option


@click.command("grep")
@click.argument("pattern")
@options.path_argument
@options.grep_options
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
    """Search the text of files, and count what the reply hides."""
    roots, args["path"] = roots_and_path(roots, args["path"])
    with Engine(roots, profile=profile, backend=backend, prefix=prefix) as engine:
        call = in_own_words(engine, "grep", args)
        return answer(engine, call, as_json=as_json, show_hidden=show_hidden)
