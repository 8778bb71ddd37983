"""Fills the page templates. Jinja escapes every value, so users' text stays text."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from grepglass.search.logs.session import Message
from grepglass.search.masking import masked_fields, shortened
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.finding import Severity
from grepglass.search.sessions.reports.cards import FindingCard, finding_card
from grepglass.search.sessions.reports.team import wording
from grepglass.search.sessions.reports.team.digest import digest_of
from grepglass.search.sessions.reports.team.report import TeamReport, team_report
from grepglass.search.sessions.reports.team.totals import TeamTotals
from grepglass.search.words import counted

if TYPE_CHECKING:
    from jinja2 import Environment

GENERATOR_TAG = '<meta name="generator" content="grepglass">'

_MESSAGE_WIDTH = 400
_CALL_WIDTH = 240
_TITLE_WIDTH = 120


class TimelineRow(NamedTuple):
    """A message, or a search or read. A message has no number."""

    label: str
    """Who spoke, or what became of the call."""
    text: str
    subagent: str
    number: int | None = None
    tokens: int = 0


class AuditSection(NamedTuple):
    """One session's part of an audit page."""

    title: str
    facts: Sequence[str]
    report: TeamReport
    cards: dict[str, list[FindingCard]]
    """By severity."""
    timeline: Sequence[TimelineRow]


def audit_section(audit: Audit, *, reveal: bool = False) -> AuditSection:
    """Keeps only what the page shows, so that the audit itself can be let go."""
    short, session = partial(shortened, reveal=reveal), audit.session
    totals = TeamTotals()
    totals.add(digest_of(audit, reveal=reveal))
    cards: dict[str, list[FindingCard]] = {severity: [] for severity in Severity}
    for finding in audit.shown_findings:
        cards[finding.severity].append(finding_card(audit, finding, reveal=reveal))
    facts = (session.harness, session.model, session.branch, f"session {session.id}")
    section = AuditSection(
        title=short(session.title or "An untitled session", _TITLE_WIDTH),
        facts=[short(fact, _TITLE_WIDTH) for fact in facts if fact],
        report=team_report(totals),
        cards=cards,
        timeline=list(_timeline(audit, reveal)),
    )
    return section if reveal else masked_fields(section)


def audit_page(sections: Sequence[AuditSection]) -> str:
    return _templates().get_template("audit.html").render(sections=sections)


def team_report_page(report: TeamReport) -> str:
    return _templates().get_template("report.html").render(report=report)


def _timeline(audit: Audit, reveal: bool) -> Iterator[TimelineRow]:
    short = partial(shortened, reveal=reveal)
    for event in audit.timeline:
        if isinstance(event, Message):
            subagent = short(event.subagent or "", _TITLE_WIDTH)
            yield TimelineRow(event.speaker, short(event.text, _MESSAGE_WIDTH), subagent)
        elif event.kind:
            subagent = short(event.logged.subagent or "", _TITLE_WIDTH)
            title = short(event.title, _CALL_WIDTH)
            yield TimelineRow(_outcome(audit, event), title, subagent, event.number, event.tokens)


def _outcome(audit: Audit, call: AuditedCall) -> str:
    """The worst severity among the call's findings, or else whether it was verified."""
    severities = {finding.severity for finding in audit.findings_of(call)}
    replay = audit.replays.get(call.number)
    check = "verified" if replay and replay.verified else "unverified"
    return next((severity for severity in Severity if severity in severities), check)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"wording": wording, "counted": counted}
    environment.filters |= {"number": "{:,}".format, "rounded": _rounded, "percent_of": _percent_of}
    return environment


def _rounded(number: int) -> str:
    """`950`, `12k`, `1.3M`."""
    if number < 10_000:
        return f"{number:,}"
    return f"{number / 1000:.0f}k" if number < 999_500 else f"{number / 1_000_000:.1f}M"


def _percent_of(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}%" if whole else "0%"
