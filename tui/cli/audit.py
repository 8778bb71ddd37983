"""`grepglass audit`: where a session's searches and reads misled its agent."""

import sys
from pathlib import Path

import click

from grepglass.search.errors import GrepglassError
from grepglass.search.logs import Session
from grepglass.search.sessions import (
    NO_REPLAY,
    Audit,
    Auditor,
    FindingKind,
    Inquiry,
    as_markdown,
    as_plain_text,
    audit_json,
    audit_page,
    audit_section,
    audit_sections,
    load_summary,
    open_checkout,
    resolve_sessions,
)
from grepglass.search.words import one_line
from grepglass.tui.cli import options, session_options
from grepglass.tui.cli.html_output import html_option, write_page
from grepglass.tui.cli.output import say, say_json
from grepglass.tui.cli.sessions import say_left_out

_ANY = "any"


@click.command("audit", short_help="Find where a session's searches misled the agent.")
@click.argument("name", metavar="ID_OR_PATH")
@session_options.home_option
@session_options.checkout_options
@session_options.replay_profile_option
@click.option("--no-replay", is_flag=True, help="Go by the log alone.")
@click.option("--target", metavar="PATH[:LINE]", help="Did the agent ever see this? If not, why?")
@click.option(
    "--fail-on",
    multiple=True,
    metavar="KIND",
    type=click.Choice([_ANY, *(kind.value for kind in FindingKind)]),
    help=f"Exit with 1 on a finding of this kind; repeatable: {', '.join([*FindingKind, _ANY])}.",
)
@options.json_option
@click.option("--markdown", is_flag=True, help="Print a Markdown report to share.")
@html_option
@click.option("--reveal", is_flag=True, help="Quote hidden lines, and mask no secrets.")
def command(
    name: str,
    home: Path | None,
    root: str | None,
    at: str | None,
    profile: str | None,
    no_replay: bool,
    target: str | None,
    fail_on: tuple[str, ...],
    as_json: bool,
    markdown: bool,
    html_file: str | None,
    reveal: bool,
) -> None:
    """Find where a session's searches and reads misled the agent, likeliest first.

    ID_OR_PATH is a session's id, `last`, a log, or a folder of logs. Exits with 1 if --fail-on
    met a finding or --target was never seen, with 2 if a log could not be read, and else with 0.
    """
    if as_json and markdown:
        raise click.UsageError("give --json or --markdown, not both")
    if no_replay and (root is not None or at is not None):
        raise click.UsageError("--root and --at are for replay, which --no-replay switches off")
    problems: list[str] = []
    summaries, failed = resolve_sessions(name, home, problems=problems), False
    sections, trees = [], []
    for place, summary in enumerate(summaries):
        try:
            audit, inquiry = _audited(
                load_summary(summary, profile), root, at, target, replays=not no_replay
            )
        except GrepglassError as error:
            if len(summaries) == 1:
                raise
            problems.append(f"{summary.id}: {error.message}")
            continue
        if html_file:
            sections.append(audit_section(audit, reveal=reveal))
            trees += [root or summary.cwd] if audit.has_tree else []
        if as_json:
            say_json(audit_json(audit, inquiry, reveal=reveal))
        elif markdown or not html_file:
            write = as_markdown if markdown else as_plain_text
            outline = audit_sections(audit, inquiry, reveal=reveal)
            say("\n" * bool(place) + write(outline, reveal=reveal))
        failed |= _fails(audit, fail_on) or (inquiry is not None and not inquiry.seen)
    say_left_out(problems)
    if html_file:
        write_page(html_file, audit_page(sections), filter(None, trees))
    if problems or failed:
        raise SystemExit(2 if problems else 1)


def _audited(
    session: Session, root: str | None, at: str | None, target: str | None, *, replays: bool
) -> tuple[Audit, Inquiry | None]:
    with open_checkout(session, root, at) if replays else NO_REPLAY as checkout:
        auditor = Auditor(session, checkout)
        shows_progress = auditor.audit.has_tree and sys.stderr.isatty()
        for audit in auditor.replay():
            if shows_progress:
                click.echo(f"\r{one_line(session.id)[:40]}: {audit.progress}", err=True, nl=False)
        if shows_progress:
            click.echo("\r\x1b[K", err=True, nl=False)
        return auditor.audit, None if target is None else auditor.inquire(target)


def _fails(audit: Audit, kinds: tuple[str, ...]) -> bool:
    found = {finding.kind.value for finding in audit.findings if not finding.may_not_have_existed}
    return bool(found if _ANY in kinds else found.intersection(kinds))
