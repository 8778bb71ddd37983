"""`grepglass grep`."""

from typing import Any

import click

from grepglass.tui.cli import options
from grepglass.tui.cli.answers import answer_search, show_hidden_option
from grepglass.tui.cli.searched import session_options


@click.command("grep")
@click.argument("pattern")
@options.path_argument
@options.grep_options
@options.paging_options
@show_hidden_option
@options.engine_options
@session_options
@options.json_option
def command(**given: Any) -> int:
    """Search the text of files, and count what the reply hides.

    PATTERN is a regex in the backend's dialect. PATH narrows the search to a file or a folder.
    """
    return answer_search("grep", **given)
