"""`grepglass mcp`: the default tools, for an agent."""

import click

from grepglass.search import Engine
from grepglass.tui.cli import options


@click.command("mcp")
@click.argument("more_roots", nargs=-1, type=click.Path(readable=False), metavar="[ROOT]...")
@options.root_option
@options.prefix_option
def command(more_roots: tuple[str, ...], roots: tuple[str, ...], prefix: str | None) -> None:
    """Serve grep, find, read_file and file_search over MCP on stdio.

    The agent sees nothing outside the roots. Its calls are logged as a session, which the app
    follows live.
    """
    with Engine((*roots, *more_roots), prefix=prefix) as engine:
        from grepglass.tui.cli.mcp_server import serve

        serve(engine)
