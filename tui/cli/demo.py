"""`grepglass demo`."""

import click

from grepglass.search import ErrorKind, GrepglassError


@click.command("demo")
def command() -> int:
    """Take a two-minute tour: a sample agent session that goes wrong three ways."""
    raise GrepglassError(ErrorKind.REFUSED, "this build has no demo")
