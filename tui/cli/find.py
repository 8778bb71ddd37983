"""`grepglass find`."""

from typing import Any

import click

from grepglass.tui.cli import options
from grepglass.tui.cli.answers import answer_search, show_hidden_option
from grepglass.tui.cli.searched import session_options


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
@session_options
@options.json_option
def command(**given: Any) -> int:
    """Find files by a glob or a part of their name, and count what the reply hides."""
    return answer_search("find", **given)
