"""`grepglass report`: what search cost over many sessions, and what to change."""

import time
from contextlib import closing
from pathlib import Path

import click
from more_itertools import unique_everseen

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.logs import SessionSummary
from grepglass.search.sessions import (
    PatchFolder,
    SessionDigest,
    SessionDigester,
    project_sessions,
    resolve_sessions,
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


@click.command("report", short_help="Find where the tokens of many sessions went.")
@click.argument("logs", nargs=-1)
@session_options.home_option
@session_options.checkout_options
@session_options.replay_profile_option
@click.option("--no-replay", is_flag=True, help="Go by the logs alone.")
@click.option("--since", metavar="AGE_OR_DATE", help="Only sessions since then: 7d, 2026-03-01.")
@click.option("--until", metavar="AGE_OR_DATE", help="Only sessions that began before then.")
@click.option(
    "--split", metavar="AGE_OR_DATE", help="Compare the sessions before then with those since."
)
@click.option(
    "--what-if",
    "what_ifs",
    multiple=True,
    metavar="PROFILE",
    help="What would this profile's caps and rules have saved, and hidden? Repeatable.",
)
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
    until: str | None,
    split: str | None,
    what_ifs: tuple[str, ...],
    patch_folder: Path | None,
    totals_only: bool,
    as_json: bool,
    markdown: bool,
    html_file: str | None,
    reveal: bool,
    refresh: bool,
) -> None:
    """Sum up many sessions: where their tokens went, and what is worth changing.

    LOGS are logs, folders or ZIPs of logs, or session ids; by default, this project's sessions.
    A log that cannot be read is named on standard error, and left out of the totals.
    """
    if as_json and markdown:
        raise click.UsageError("give --json or --markdown, not both")
    if no_replay and (root is not None or at is not None or today or what_ifs):
        raise click.UsageError(
            "--root, --at, --today and --what-if are for replay, which --no-replay switches off"
        )
    problems: list[str] = []
    start, end, middle = _time("--since", since), _time("--until", until), _time("--split", split)
    summaries = _between(start, end, _named_sessions(logs, home, Path(root or "."), problems))
    patches = PatchFolder(patch_folder) if patch_folder else None
    if patches and not any(map(patches.patch_for, summaries)):
        message = f"no patch in {patch_folder} is named after a run's id, log or folder"
        raise GrepglassError(ErrorKind.MISSING, message)
    digester = SessionDigester(
        root, at, profile, not no_replay, patches, refresh, today, reveal, what_ifs, for_list=False
    )
    digested = _digested(digester, summaries, problems)
    report = digester.report(
        digested, unreadable=len(problems), split=middle, totals_only=totals_only
    )
    if what_ifs and report.without_tree == report.sessions:
        message = "--what-if needs the sessions' files, and none are here; give --root"
        raise GrepglassError(ErrorKind.MISSING, message)
    if html_file:
        trees = {digest.root for _, digest in digested if digest.root}
        write_page(html_file, team_report_page(report), trees)
    if as_json:
        say_json(team_report_json(report))
    elif markdown:
        say(team_report_markdown(report))
    elif not html_file:
        say(team_report_text(report))


def _digested(
    digester: SessionDigester, summaries: list[SessionSummary], problems: list[str]
) -> list[tuple[SessionSummary, SessionDigest]]:
    digested = []
    with closing(digester.digests(summaries)) as results:
        for summary, result in with_progress(results, len(summaries), "Auditing sessions"):
            if isinstance(result, str):
                problems.append(f"{summary.id}: {result}")
            else:
                digested.append((summary, result))
    say_left_out(problems)
    if not digested:
        raise GrepglassError(ErrorKind.LOG, "no session could be audited")
    return digested


def _named_sessions(
    logs: tuple[str, ...], home: Path | None, project: Path, problems: list[str]
) -> list[SessionSummary]:
    found = [] if logs else project_sessions(project, home, problems)
    for name in logs:
        try:
            found += resolve_sessions(name, home, problems=problems)
        except GrepglassError as error:
            if len(logs) == 1:
                raise
            problems.append(error.message)
    return list(unique_everseen(found, lambda session: (session.path.absolute(), session.id)))


def _time(option: str, text: str | None) -> float | None:
    return None if text is None else parse_time(option, text, time.time())


def _between(
    start: float | None, end: float | None, sessions: list[SessionSummary]
) -> list[SessionSummary]:
    def is_chosen(session: SessionSummary) -> bool:
        began = session.started or session.updated or 0
        return (start is None or began >= start) and (end is None or began < end)

    chosen = list(filter(is_chosen, sessions))
    if sessions and not chosen:
        raise GrepglassError(
            ErrorKind.LOG, f"none of {len(sessions):,} sessions began in that time"
        )
    return chosen
