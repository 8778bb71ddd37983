"""A finding with all the text that shows it, so that it can be drawn without its audit."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from grepglass.search.model import cause_label
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.findings.finding import Finding, Severity
from grepglass.search.sessions.reports.masking import masked
from grepglass.search.sessions.reports.wording import describe, remedy_text
from grepglass.search.words import one_line, printable

_REPLY_LINES = 8
_LINE_WIDTH = 200
_SENTENCE_WIDTH = 600
_MASKED_BEYOND_CUT = 2000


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

    def shared(self, *, reveal: bool) -> "FindingCard":
        """The card as others may see it: masked, and without any hidden file's text."""
        short = shortener(reveal=reveal)
        reply = self.reply if reveal else masked(self.reply)
        return replace(
            self,
            call=short(self.call, _SENTENCE_WIDTH),
            sentence=short(self.sentence, _SENTENCE_WIDTH),
            reply="\n".join(_cut(line, _LINE_WIDTH) for line in reply.split("\n")),
            target=short(self.target, _LINE_WIDTH),
            reason=short(self.reason, _LINE_WIDTH),
            excerpt=short(self.excerpt, _LINE_WIDTH) if reveal else "",
            claim=short(self.claim, _SENTENCE_WIDTH),
            remedy=short(self.remedy, _SENTENCE_WIDTH),
        )


def finding_card(audit: Audit, finding: Finding) -> FindingCard:
    """The card holds secrets and hidden text until it is `shared`."""
    call, replay = audit.call_of(finding), audit.replays.get(finding.call)
    lines = call.text.strip("\n").split("\n")
    hidden = (replay.hidden if replay and replay.verified else None) or {}
    title = (finding.fault or finding.kind).label
    return FindingCard(
        severity=finding.severity,
        title=title[0].upper() + title[1:],
        call_number=call.number,
        call=printable(call.title),
        sentence=printable(describe(finding)),
        reply=printable("\n".join(line[:_MASKED_BEYOND_CUT] for line in lines[:_REPLY_LINES])),
        reply_lines_left_out=max(0, len(lines) - _REPLY_LINES),
        hidden=tuple(f"{count:,} {cause_label(cause, None)}" for cause, count in hidden.items()),
        target=printable(finding.target or ""),
        reason=printable(cause_label(finding.cause, finding.rule))
        if finding.cause and finding.rule
        else "",
        excerpt=printable(finding.excerpt.strip()),
        claim=printable(finding.claim),
        remedy=printable(remedy_text(finding.remedy, call)),
    )


def shortener(*, reveal: bool) -> Callable[[str, int], str]:
    """A function that fits users' text on one line of a given width, masked unless revealed."""

    def shortened(text: str, width: int) -> str:
        # Masking comes first, so that no cut leaves the start of a secret behind.
        start = re.sub(r"\s*\n\s*", " ", text[: width + _MASKED_BEYOND_CUT])
        return _cut(one_line(start if reveal else masked(start)), width)

    return shortened


def _cut(line: str, width: int) -> str:
    return line if len(line) <= width else line[: width - 1] + "…"
