"""`grepglass report`: what search cost over many sessions, and what to change."""

import time
from pathlib import Path

import click
from more_itertools import unique_everseen

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.logs import SessionSummary
from grepglass.search.sessions import (
    PatchFolder,
    SessionDigester,
    TeamTotals,
    project_sessions,
    resolve_sessions,
    team_report,
    team_report_json,
    team_report_markdown,
    team_report_page,
    team_report_text,
)
from grepglass.search.times import parse_time
from grepglass.tui.cli import options, session_options
from grepglass.tui.cli.html_output import html_option, write_page
from grepglass.tui.cli.output import say, say_json
from grepglass.tui.cli.progress import with_progress
from grepglass.tui.cli.sessions import say_left_out


@click.command("report", short_help="Sum up what search cost over many sessions.")
@click.argument("logs", nargs=-1)
@session_options.home_option
@session_options.checkout_options
@session_options.replay_profile_option
@click.option("--no-replay", is_flag=True, help="Go by the logs alone.")
@click.option("--since", metavar="AGE_OR_DATE", help="Only sessions since then: 7d, 2026-03-01.")
@click.option(
    "--patch",
    "--patches",
    "patch_folder",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Each run's fix, as RUN.diff or RUN.patch. Gives file and line recall.",
)
@click.option("--totals-only", is_flag=True, help="Leave out every prompt, path and line of code.")
@options.json_option
@click.option("--markdown", is_flag=True, help="Print Markdown to share.")
@html_option
@click.option("--reveal", is_flag=True, help="Quote hidden lines, and mask no secrets.")
@click.option("--refresh", is_flag=True, help="Audit every session again, whatever is cached.")
def command(
    logs: tuple[str, ...],
    home: Path | None,
    root: str | None,
    at: str | None,
    today: bool,
    profile: str | None,
    no_replay: bool,
    since: str | None,
    patch_folder: Path | None,
    totals_only: bool,
    as_json: bool,
    markdown: bool,
    html_file: str | None,
    reveal: bool,
    refresh: bool,
) -> None:
    """Sum up many sessions: what search cost, what it wasted, and what is worth changing.

    LOGS are logs, folders or ZIPs of logs, or session ids; by default, this project's sessions.
    A log that cannot be read is named on standard error, and left out of the totals.
    """
    if as_json and markdown:
        raise click.UsageError("give --json or --markdown, not both")
    if no_replay and (root is not None or at is not None or today):
        raise click.UsageError(
            "--root, --at and --today are for replay, which --no-replay switches off"
        )
    problems: list[str] = []
    summaries = _chosen_sessions(logs, home, Path(root or "."), since, problems)
    patches = PatchFolder(patch_folder) if patch_folder else None
    if patches and not any(map(patches.patch_for, summaries)):
        message = f"no patch in {patch_folder} is named after a run's id, log or folder"
        raise GrepglassError(ErrorKind.MISSING, message)
    digester = SessionDigester(root, at, profile, not no_replay, patches, refresh, today, reveal)
    totals, trees = TeamTotals(), set()
    for summary in with_progress(summaries, len(summaries), "Auditing sessions"):
        try:
            digest = digester.digest(summary)
        except GrepglassError as error:
            problems.append(f"{summary.id}: {error.message}")
            continue
        totals.add(digest)
        if digest.has_tree:
            trees.add(root or summary.cwd)
    say_left_out(problems)
    if not totals.sessions:
        raise GrepglassError(ErrorKind.LOG, "no session could be audited")
    report = team_report(totals, unreadable=len(problems), totals_only=totals_only)
    if html_file:
        write_page(html_file, team_report_page(report), filter(None, trees))
    if as_json:
        say_json(team_report_json(report))
    elif markdown:
        say(team_report_markdown(report))
    elif not html_file:
        say(team_report_text(report))


def _chosen_sessions(
    logs: tuple[str, ...], home: Path | None, project: Path, since: str | None, problems: list[str]
) -> list[SessionSummary]:
    start = parse_time("--since", since, time.time()) if since else None
    found = [] if logs else project_sessions(project, home, problems)
    for name in logs:
        try:
            found += resolve_sessions(name, home, problems=problems)
        except GrepglassError as error:
            if len(logs) == 1:
                raise
            problems.append(error.message)
    found = list(unique_everseen(found, lambda session: (session.path.absolute(), session.id)))
    if start is None:
        return found
    recent = [session for session in found if (session.started or session.updated or 0) >= start]
    if not recent:
        raise GrepglassError(ErrorKind.LOG, f"none of {len(found):,} sessions began since {since}")
    return recent
