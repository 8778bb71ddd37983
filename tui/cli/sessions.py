"""`grepglass sessions`: the agent sessions on this machine."""

import json
import os
import time
from pathlib import Path

import click

from grepglass.search.harnesses.logs.values import SessionSummary
from grepglass.search.sessions.discovery import find_sessions, sessions_at
from grepglass.search.words import age_text, one_line


@click.command("sessions")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option(
    "--home",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Look under this home folder, and ignore variables such as CODEX_HOME.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each session.")
def command(path: Path | None, home: Path | None, as_json: bool) -> None:
    """List agent sessions, this folder's first, newest on top.

    With PATH, list those in that log, folder or ZIP instead.
    """
    if path and home:
        raise click.UsageError("give PATH or --home, not both")
    problems: list[str] = []
    sessions = sessions_at(path, problems) if path else find_sessions(home, Path.cwd(), problems)
    for line in [json.dumps(s.to_json()) for s in sessions] if as_json else _table(sessions):
        click.echo(line)
    for problem in problems:
        click.echo(f"Left out {one_line(problem)}", err=True)
    if not sessions:
        click.echo(f"No agent sessions under {one_line(str(home or '~'))}.", err=True)
        raise SystemExit(1)


def _table(sessions: list[SessionSummary]) -> list[str]:
    if not sessions:
        return []
    rows = [("AGE", "HARNESS", "ID", "FOLDER", "TITLE"), *map(_row, sessions)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _row(session: SessionSummary) -> tuple[str, ...]:
    age = "?" if session.started is None else age_text(time.time() - session.started)
    folder, home = session.cwd or "?", os.path.expanduser("~")
    if f"{folder}/".startswith(f"{home}/"):
        folder = "~" + folder.removeprefix(home)
    return age, session.harness, *map(one_line, (session.id, folder, session.title))
