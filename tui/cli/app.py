"""`grepglass app`, which is also what `grepglass` alone runs."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grepglass.search import Engine, ErrorKind, GrepglassError
from grepglass.search.backends import Runner
from grepglass.search.harnesses import DEFAULT
from grepglass.search.words import printable
from grepglass.tui.cli import loading, options, session_options

if TYPE_CHECKING:
    from grepglass.search.logs import SessionSummary
    from grepglass.tui.app import GrepglassApp

_SEARCH_NICENESS = 5
_THREAD_TURN_SECONDS = 0.001
_SHORT_COLLECTIONS = (1000, 5, 2000)
"""Collect young garbage in small steps. The app collects the whole heap when the user pauses."""


@click.command("app")
@click.argument("roots", nargs=-1, type=click.Path(readable=False), metavar="[ROOT]...")
@options.prefix_option
@options.profile_option
@options.backend_option
@options.in_shell_option
@click.option(
    "--session",
    metavar="ID_OR_PATH",
    help="Open an agent's session; `last` is this project's newest.",
)
@click.option(
    "--patch", metavar="FILE_OR_REV", help="Show which lines of this fix the session's agent saw."
)
@session_options.home_option
@session_options.checkout_options
def command(
    roots: tuple[str, ...],
    prefix: str | None,
    profile: str,
    backend: str | None,
    in_shell: str | None,
    session: str | None,
    patch: str | None,
    home: Path | None,
    root: str | None,
    at: str | None,
    today: bool,
) -> int:
    """Open the app on some folders or ZIP archives. The word `app` can be left out.

    It opens on Grep. With --session, or any option listed below that one, it opens on Sessions.
    """
    folders = roots or (() if root is None else (root,))
    with Engine(folders, profile=profile, backend=backend, prefix=prefix, shell=in_shell) as engine:
        named = () if session is None else _sessions_named(session, home, engine if roots else None)
        require_terminal()
        with loading():
            if not today and all(given is None for given in (session, patch, home, root, at)):
                from grepglass.tui.app import GrepglassApp

                app = GrepglassApp(engine)
            else:
                from grepglass.tui.panes.sessions.source import SessionSource
                from grepglass.tui.sessions_app import SessionsApp

                replay_profile = profile if named and profile != DEFAULT else None
                source = SessionSource(home, named, root, at, today, patch, replay_profile)
                app = SessionsApp(engine, source)
        return run(app)


def _sessions_named(name: str, home: Path | None, project: Engine | None) -> "list[SessionSummary]":
    from grepglass.search.sessions import project_of, resolve_sessions

    return resolve_sessions(name, home, project_of(project.roots) if project else None)


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        message = "the app needs a terminal; see `grepglass --help` for commands that do not"
        raise GrepglassError(ErrorKind.REFUSED, message)


def keep_responsive() -> None:
    """Set the interpreter and its child processes up for short pauses."""
    Runner.niceness = _SEARCH_NICENESS
    gc.set_threshold(*_SHORT_COLLECTIONS)
    # A busy worker otherwise keeps the screen waiting 5 ms each time that it wants a turn.
    sys.setswitchinterval(_THREAD_TURN_SECONDS)


def run(app: "GrepglassApp") -> int:
    """Run an app until it quits, and give its exit status."""
    from grepglass.tui.jobs import jobs_of
    from grepglass.tui.priority import run_with_priority

    keep_responsive()
    jobs = jobs_of(app)
    try:
        run_with_priority(app.run_async())
    finally:
        jobs.stop()
    for traceback in jobs.tracebacks:
        click.echo(f"grepglass met a bug, and carried on:\n{printable(traceback)}", err=True)
    # Textual gives no status after a failure outside a handler, and 1 after one inside.
    return 2 if jobs.tracebacks or app.return_code in (None, 1) else app.return_code or 0
