"""`grepglass sessions`: the agent sessions on this machine."""

import time
from collections.abc import Iterable
from pathlib import Path

import click

from grepglass.search.logs import SessionSummary
from grepglass.search.sessions import find_sessions, sessions_at
from grepglass.search.words import age_text, one_line, with_tilde
from grepglass.tui.cli import session_options
from grepglass.tui.cli.output import say_json
from grepglass.tui.cli.tables import say_table


@click.command("sessions")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@session_options.home_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each session.")
def command(path: Path | None, home: Path | None, as_json: bool) -> None:
    """List agent sessions, this folder's first, newest on top.

    With PATH, list those in that log, folder or ZIP instead.
    """
    if path and home:
        raise click.UsageError("give PATH or --home, not both")
    problems: list[str] = []
    sessions = sessions_at(path, problems) if path else find_sessions(home, Path.cwd(), problems)
    if as_json:
        for session in sessions:
            say_json(session.to_json())
    elif sessions:
        say_table(("AGE", "HARNESS", "ID", "FOLDER", "TITLE"), [*map(_row, sessions)])
    say_left_out(problems)
    if not sessions:
        click.echo(f"No agent sessions under {one_line(str(home or '~'))}.", err=True)
        raise SystemExit(1)


def say_left_out(problems: Iterable[str]) -> None:
    for problem in problems:
        click.echo(f"Left out {one_line(problem)}", err=True)


def _row(session: SessionSummary) -> tuple[str, ...]:
    age = "?" if session.started is None else age_text(time.time() - session.started)
    return age, session.harness, session.id, with_tilde(session.cwd or "?"), session.title
