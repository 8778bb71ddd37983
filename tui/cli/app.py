"""`grepglass app`, which is also what `grepglass` alone runs."""

import gc
import sys
from typing import TYPE_CHECKING

import click

from grepglass.search import Engine, ErrorKind, GrepglassError
from grepglass.search.words import printable
from grepglass.tui.cli import options

if TYPE_CHECKING:
    from grepglass.tui.app import GrepglassApp

_THREAD_TURN_SECONDS = 0.001


@click.command("app")
@click.argument("roots", nargs=-1, type=click.Path(readable=False), metavar="[ROOT]...")
@options.prefix_option
@options.profile_option
@options.backend_option
def command(roots: tuple[str, ...], prefix: str | None, profile: str, backend: str | None) -> int:
    """Open the app on some folders or ZIP archives. The word `app` can be left out."""
    with Engine(roots, profile=profile, backend=backend, prefix=prefix) as engine:
        require_terminal()
        gc.disable()  # Loading makes many objects and no garbage.
        from grepglass.tui.app import GrepglassApp

        return run(GrepglassApp(engine))


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        message = "the app needs a terminal; see `grepglass --help` for commands that do not"
        raise GrepglassError(ErrorKind.REFUSED, message)


def run(app: "GrepglassApp") -> int:
    """Run an app until it quits, and give its exit status."""
    from grepglass.tui.jobs import crew_of

    gc.freeze()
    gc.enable()
    # A busy worker otherwise keeps the screen waiting 5 ms each time that it wants a turn.
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    crew = crew_of(app)
    try:
        app.run()
    finally:
        crew.stop()
    for fault in crew.faults:
        click.echo(f"grepglass met a bug, and carried on:\n{printable(fault)}", err=True)
    return 2 if app.return_code else 0
