"""`grepglass audit`: the review of a session."""

import sys
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import click

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.sessions import (
    Audit,
    AuditSection,
    Finding,
    FindingKind,
    PatchCoverage,
    Section,
    Severity,
    TargetAnswer,
    Verdict,
    as_markdown,
    as_plain_text,
    audit_json,
    audit_page,
    audit_section,
    audit_sections,
    open_audit,
    resolve_sessions,
    total_section,
)
from grepglass.search.words import one_line
from grepglass.tui.cli import options, session_options
from grepglass.tui.cli.html_output import html_option, write_page
from grepglass.tui.cli.output import say, say_json
from grepglass.tui.cli.sessions import say_left_out

_ANY = "any"
_FAIL_ON = (_ANY, *map(str, Severity), *map(str, FindingKind))


@click.command("audit", short_help="Review what an agent changed, never saw and left behind.")
@click.argument("name", metavar="ID_OR_PATH")
@session_options.home_option
@session_options.checkout_options
@session_options.replay_profile_option
@click.option("--no-replay", is_flag=True, help="Go by the log alone.")
@click.option(
    "--target", metavar="PATH[:LINE]|TEXT", help="Did the agent ever see this? If not, why?"
)
@click.option(
    "--patch",
    metavar="FILE_OR_REV",
    help="Which lines of this fix did the agent see? Give a diff, a commit or a range.",
)
@click.option(
    "--fail-on",
    multiple=True,
    metavar="KIND",
    type=click.Choice(_FAIL_ON),
    help="Exit with 1 on a finding of this severity or kind; repeatable. `any` leaves out"
    f" `wasted`. One of: {', '.join(_FAIL_ON)}.",
)
@click.option("--details", is_flag=True, help="List every row, and what replay did not verify.")
@options.json_option
@click.option("--markdown", is_flag=True, help="Print Markdown, to paste on a pull request.")
@html_option
@click.option("--reveal", is_flag=True, help="Quote hidden lines, and mask no secrets.")
def command(
    name: str,
    home: Path | None,
    root: str | None,
    at: str | None,
    today: bool,
    profile: str | None,
    no_replay: bool,
    target: str | None,
    patch: str | None,
    fail_on: tuple[str, ...],
    details: bool,
    as_json: bool,
    markdown: bool,
    html_file: str | None,
    reveal: bool,
) -> None:
    """Review a session: what the agent changed, which uses it never saw, and what misled it.

    ID_OR_PATH is a session's id, `last`, a log, or a folder of logs. Exits with 1 if --fail-on
    met a finding or --target was never seen, with 2 if a log could not be read or --fail-on
    could not rebuild its files, and else with 0.
    """
    if as_json and markdown:
        raise click.UsageError("give --json or --markdown, not both")
    if no_replay and (root is not None or at is not None or today):
        raise click.UsageError(
            "--root, --at and --today are for replay, which --no-replay switches off"
        )
    opened = partial(
        open_audit,
        root=root,
        at=at,
        today=today,
        profile=profile,
        replay=not no_replay,
        wait=False,
        count_dependencies=as_json,
    )
    problems: list[str] = []
    summaries = resolve_sessions(name, home, problems=problems)
    output = _AuditPrinter(as_json, markdown, html_file, details, reveal, len(summaries) > 1)
    unchecked, failed = [], False
    for summary in summaries:
        try:
            with opened(summary) as from_the_log:
                audit, answer, coverage = _audited(from_the_log, target, patch)
                failing = [finding for finding in audit.findings if _fails(finding, fail_on)]
                output.add(audit, answer, coverage, failing)
        except GrepglassError as error:
            if len(summaries) == 1:
                raise
            problems.append(f"{summary.id}: {error.message}")
            continue
        if audit.problem:
            unchecked.append(f"{summary.id} could not be checked: {audit.problem}")
        failed = failed or bool(failing) or (answer is not None and not answer.seen)
    output.finish(problems, root)
    _exit(unchecked if fail_on and not failed else [], bool(problems), failed)


@dataclass
class _AuditPrinter:
    """Prints each audit as it is made, and keeps only what the total and the page need."""

    as_json: bool
    markdown: bool
    html_file: str | None
    details: bool
    reveal: bool
    has_several: bool
    _verdicts: list[Verdict] = field(default_factory=list)
    _findings: list[Finding] = field(default_factory=list)
    _sections: list[AuditSection] = field(default_factory=list)
    _folders: list[str | None] = field(default_factory=list)

    def add(
        self,
        audit: Audit,
        answer: TargetAnswer | None,
        coverage: PatchCoverage | None,
        failing: list[Finding],
    ) -> None:
        self._verdicts.append(audit.verdict)
        self._findings += audit.findings
        if self.html_file:
            self._sections.append(audit_section(audit, answer, coverage, reveal=self.reveal))
            self._folders += [audit.session.cwd] if audit.has_tree else []
        if self.as_json:
            say_json(audit_json(audit, answer, coverage, reveal=self.reveal))
        elif self._prints_text:
            # A build that fails on a note has to show that note.
            details = self.details or any(each.severity is Severity.NOTE for each in failing)
            sections = audit_sections(audit, answer, coverage, reveal=self.reveal, details=details)
            say(self._written(sections) + "\n" * self.has_several)

    def finish(self, problems: list[str], root: str | None) -> None:
        if self.has_several and self._prints_text:
            say(self._written(total_section(self._verdicts, self._findings)))
        say_left_out(problems)
        if self.html_file:
            searched = filter(None, (root or folder for folder in self._folders))
            write_page(self.html_file, audit_page(self._sections), searched)

    @property
    def _prints_text(self) -> bool:
        return self.markdown or not (self.as_json or self.html_file)

    def _written(self, section: Section) -> str:
        if self.markdown:  # A top heading would shout the opening sentences.
            return as_markdown(section, depth=2, reveal=self.reveal)
        return as_plain_text(section, reveal=self.reveal)


def _exit(unchecked: list[str], has_unread_logs: bool, failed: bool) -> None:
    if unchecked:
        raise GrepglassError(ErrorKind.UNREADABLE, "\n".join(unchecked))
    if has_unread_logs or failed:
        raise SystemExit(2 if has_unread_logs else 1)


def _audited(
    audit: Audit, target: str | None, patch: str | None
) -> tuple[Audit, TargetAnswer | None, PatchCoverage | None]:
    # The patch is read first, so that a mistake in its name does not cost a replay.
    audit = audit.with_tree()
    changes = None if patch is None else audit.read_patch(patch)
    if audit.has_tree and sys.stderr.isatty():
        for newer in audit.follow():
            click.echo(f"\r{one_line(audit.session.id)[:40]}: {newer.progress}", err=True, nl=False)
        click.echo("\r\x1b[K", err=True, nl=False)
    audit = audit.finished()
    answer = None if target is None else audit.target(target)
    return audit, answer, None if changes is None else audit.patch_coverage(changes)


def _fails(finding: Finding, fail_on: tuple[str, ...]) -> bool:
    if finding.may_not_have_existed:
        return False
    is_any = _ANY in fail_on and finding.severity is not Severity.WASTED
    return is_any or finding.kind in fail_on or finding.severity in fail_on
