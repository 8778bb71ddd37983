"""A finding with all the text that shows it, so that it can be drawn without its audit."""

from dataclasses import dataclass
from functools import partial

from grepglass.search.masking import cut, masked, shortened
from grepglass.search.model import cause_label
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.findings.finding import Finding, Severity
from grepglass.search.sessions.reports.wording import capitalised, remedy_text
from grepglass.search.words import printable

_REPLY_LINES = 8
_LINE_WIDTH = 200
_SENTENCE_WIDTH = 600


@dataclass(frozen=True, slots=True, kw_only=True)
class FindingCard:
    """What the agent got goes above the line, and what it did not goes below."""

    severity: Severity
    title: str
    call_number: int
    call: str
    sentence: str
    reply: str
    """The start of the logged reply."""
    reply_lines_left_out: int
    hidden: tuple[str, ...]
    """How much the reply hid, a line for each cause. It is empty if that is not known."""
    target: str
    reason: str
    excerpt: str
    """The hidden text at the target. Only a revealed card has it."""
    claim: str
    remedy: str


def finding_card(audit: Audit, finding: Finding, *, reveal: bool = False) -> FindingCard:
    """Unless `reveal` is set, the card is masked and holds no hidden file's text."""
    call, replay = audit.call_of(finding), audit.replays.get(finding.call)
    lines = call.text.strip("\n").split("\n")
    reply = "\n".join(lines[:_REPLY_LINES])
    reply_lines = (reply if reveal else masked(reply)).split("\n")
    hidden = (replay.hidden if replay and replay.verified else None) or {}
    about = "" if replay and replay.hidden_is_exact else "about "
    title = (finding.kind if finding.name else finding.fault or finding.kind).label
    reason = cause_label(finding.cause, finding.rule) if finding.cause and finding.rule else ""
    short = partial(shortened, reveal=reveal)
    return FindingCard(
        severity=finding.severity,
        title=capitalised(title),
        call_number=call.number,
        call=short(call.title, _SENTENCE_WIDTH),
        sentence=short(finding.sentence, _SENTENCE_WIDTH),
        reply="\n".join(cut(printable(line), _LINE_WIDTH) for line in reply_lines),
        reply_lines_left_out=max(0, len(lines) - _REPLY_LINES),
        hidden=tuple(f"{about}{n:,} {cause_label(cause, None)}" for cause, n in hidden.items()),
        target=short(finding.target or "", _LINE_WIDTH),
        reason=short(reason, _LINE_WIDTH),
        excerpt=short(finding.excerpt, _LINE_WIDTH) if reveal else "",
        claim=short(finding.claim, _SENTENCE_WIDTH),
        remedy=short(remedy_text(finding.remedy, call), _SENTENCE_WIDTH),
    )
