"""`grepglass demo`."""

import os
import time

import click

from grepglass.tui.cli import loading
from grepglass.tui.cli.app import require_terminal, run

_FAREWELL = """\
The sample is gone. In a project of your own:

  grepglass --session last   where your agent's last session was misled
  grepglass report           what search has cost in all of its sessions
  grepglass                  any search, as any agent would see it"""


@click.command("demo", short_help="Take a two-minute tour of some sample sessions.")
def command() -> int:
    """Take a two-minute tour of a session that goes wrong three ways, and of a team's overview.

    It needs no network, key or agent, and reads none of your logs. The sample is made in a
    temporary folder, which is removed when you quit.
    """
    require_terminal()
    with loading():
        from grepglass.tui.demo.sample import temporary_sample
        from grepglass.tui.demo.tour import DemoApp

    with temporary_sample(time.time()) as sample:
        # Queries of the sample do not belong in the user's history.
        os.environ["XDG_DATA_HOME"] = str(sample.home / ".local" / "share")
        os.environ["ALLOWED_ROOTS"] = sample.engine.roots.cwd
        status = run(DemoApp(sample))
    click.echo(_FAREWELL)
    return status
