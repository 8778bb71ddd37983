"""`grepglass demo`."""

import shlex
import time
from pathlib import Path

import click

from grepglass.search import Engine
from grepglass.search.words import printable
from grepglass.tui.cli import loading
from grepglass.tui.cli.app import require_terminal, run

_FAREWELL = """\
The sample is gone. In a project of your own:

  grepglass --session last   what your agent changed, and what it never saw
  grepglass report           where the tokens went in all of its sessions
  grepglass                  any search, as any agent would see it"""

_HOW_TO_USE = """\
The sample is a repository and its agents' logs. To run the manual's commands on it:

  cd {root}
  grepglass audit last --home ..
  grepglass report --home ..
  grepglass --session last --home ..

The logs name this folder, so they will not replay if you move it."""


@click.command("demo", short_help="Take a one-minute tour of some sample sessions.")
@click.option(
    "--keep",
    metavar="DIR",
    type=click.Path(path_type=Path, readable=False),
    help="Take no tour, but write the sample into this new folder.",
)
def command(keep: Path | None) -> int:
    """Take a one-minute tour of a rename that goes wrong, in a made-up repository.

    It needs git, but no network, key or agent, and reads none of your logs until you ask. The
    sample is made in a temporary folder, which is removed when you quit.

    The agents' words and edits are scripted. The replies to their searches and reads, and every
    number in the tour, come from the engine.
    """
    if keep is None:
        return _tour()
    from grepglass.tui.demo.sample import keep_sample

    root = keep_sample(keep, time.time()).root
    click.echo(_HOW_TO_USE.format(root=printable(shlex.quote(str(root)))))
    return 0


def _tour() -> int:
    require_terminal()
    click.echo("Writing the sample…", err=True)
    with loading():
        from grepglass.tui.demo.sample import temporary_sample
        from grepglass.tui.demo.tour import DemoApp
        from grepglass.tui.panes.sessions.source import SessionSource
        from grepglass.tui.sessions_app import SessionsApp

    with temporary_sample(time.time()) as sample, Engine(sample.root) as engine:
        status = run(app := DemoApp(engine, sample))
    if app.wants_own_sessions:
        with Engine() as engine:
            return run(SessionsApp(engine, SessionSource()))
    click.echo(_FAREWELL)
    return status
