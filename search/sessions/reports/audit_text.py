"""An audit in words: as plain text for a terminal, or as Markdown to share.

Both come from one outline, so they cannot say different things.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.finding import Evidence, Finding
from grepglass.search.sessions.findings.inquiry import Inquiry
from grepglass.search.sessions.reports.masking import masked
from grepglass.search.sessions.reports.wording import describe
from grepglass.search.words import counted, one_line

_LISTED = 10
_WIDTH = 400
_EVIDENCE = {Evidence.LOG: "from the log", Evidence.REPLAY: "from replay"}
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#!$@]|:(?=//|\w+:)|(?<=www)\.|^[-+=]")


class Code(NamedTuple):
    """A line to be shown in a fixed font."""

    text: str


Line = str | Code


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    lines: Sequence[Line] = ()
    parts: Sequence["Section"] = field(default_factory=tuple)


def audit_sections(
    audit: Audit, inquiry: Inquiry | None = None, *, reveal: bool = False
) -> Section:
    """With `reveal`, findings quote the line that was hidden."""
    session = audit.session
    parts = [_inquiry(inquiry)] if inquiry else [*_findings(audit, reveal), *_doubts(audit)]
    return Section(f"{session.harness} session {session.id}", list(_facts(audit)), parts)


def as_plain_text(section: Section, *, reveal: bool = False, depth: int = 0) -> str:
    indent = "  " * max(0, depth - 1)
    lines = [indent + _safe(section.heading, reveal)]
    lines += [
        f"{indent}{'   ' if depth > 1 else '  '}{_safe(line, reveal)}" for line in section.lines
    ]
    parts = (as_plain_text(part, reveal=reveal, depth=depth + 1) for part in section.parts)
    return "\n\n".join(["\n".join(lines), *parts])


def as_markdown(section: Section, *, reveal: bool = False, depth: int = 0) -> str:
    blocks = [f"{'#' * (depth + 1)} {_escaped(_safe(section.heading, reveal))}"]
    if section.lines:
        styled = (
            (_code_span if isinstance(line, Code) else _escaped)(_safe(line, reveal))
            for line in section.lines
        )
        blocks.append("\n".join(f"- {line}" for line in styled))
    parts = (as_markdown(part, reveal=reveal, depth=depth + 1) for part in section.parts)
    return "\n\n".join([*blocks, *parts])


def _safe(line: Line, reveal: bool) -> str:
    """Masked before it is shortened, so that no cut leaves the start of a secret."""
    text = (line.text if isinstance(line, Code) else line)[: _WIDTH * 10]
    text = one_line(text if reveal else masked(text))
    return text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.strip())


def _code_span(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _facts(audit: Audit) -> Iterator[Line]:
    session, examined = audit.session, audit.searches_and_reads
    if session.title:
        yield f"Title: {session.title}"
    version, profile = session.version, audit.variant.profile
    older = f"; made from {profile.version}, and the log is from {version}"
    differs = bool(version and profile.version) and version != profile.version
    yield f"Profile: {audit.variant}{older * differs}"
    tokens = sum(call.tokens for call in examined)
    looks = counted(len(examined), "search or read", "searches and reads")
    yield f"Calls: {len(audit.calls):,}, with {looks} that cost about {counted(tokens, 'token')}"
    yield f"Checked: {audit.progress}{' on' if audit.has_tree else ':'} {audit.tree}"
    if skipped := session.skipped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        yield f"Records left out of the log: {reasons}"


def _findings(audit: Audit, reveal: bool) -> Iterator[Section]:
    sure = [finding for finding in audit.findings if not finding.may_not_have_existed]
    entries = [
        _finding(place, each, audit.call_of(each), reveal)
        for place, each in enumerate(audit.findings, 1)
    ]
    if sure:
        yield Section(f"{counted(len(sure), 'finding')}, likeliest first", (), entries[: len(sure)])
    else:
        caveat = f"{', '.join(audit.caveats)}: what the log does not show is unchecked."
        yield Section("No findings", [caveat] * bool(audit.caveats))
    if doubtful := entries[len(sure) :]:
        advice = "These rest on files modified after the call. --at REV replays on an older commit."
        yield Section("May not have existed", [advice], doubtful)


def _finding(place: int, finding: Finding, call: AuditedCall, reveal: bool) -> Section:
    lines: list[Line] = [Code(call.title), describe(finding)]
    lines += [Code(finding.excerpt.strip())] * bool(reveal and finding.excerpt.strip())
    lines += [f"The agent then said: “{finding.claim}”"] if finding.claim else []
    heading = f"{place}. {finding.kind.label[0].upper()}{finding.kind.label[1:]}"
    return Section(
        f"{heading} ({finding.kind}, {_named(call)}, {_EVIDENCE[finding.evidence]})", lines
    )


def _doubts(audit: Audit) -> Iterator[Section]:
    differing = [
        f"Call {number}: {replay.difference.sentence}"
        for number, replay in sorted(audit.replays.items())
        if replay.difference
    ]
    if differing:
        yield Section("Where replay differs from the log", _first_of(differing))
    if refusals := audit.refusals.most_common():
        lines = [f"{counted(count, 'call')}: {reason}" for reason, count in refusals]
        yield Section("Not replayed", _first_of(lines))


def _inquiry(inquiry: Inquiry) -> Section:
    lines: list[Line] = [Code(f"{_named(c)}: {c.title}") for c in inquiry.shown_by[:_LISTED]]
    lines += [Code(f"{_named(c)} may have: {c.title}") for c in inquiry.unknown[:_LISTED]]
    parts = []
    for near in inquiry.closest:
        said, evidence = near.explanation, Evidence.REPLAY if near.is_replayed else Evidence.LOG
        own: list[Line] = [Code(near.call.title), said.sentence]
        own += [Code(f"remedy: {said.remedy}")] if said.remedy else []
        heading = f"{said.cause or 'near'} ({_named(near.call)}, {_EVIDENCE[evidence]})"
        parts.append(Section(heading, own))
    if not (inquiry.seen or parts):
        lines.append("No call came close.")
    return Section(inquiry.sentence, lines, parts)


def _named(call: AuditedCall) -> str:
    subagent = call.logged.subagent
    return f"call {call.number}" + (f" by {subagent}" if subagent else "")


def _first_of(lines: Sequence[str]) -> list[str]:
    rest = len(lines) - _LISTED
    return [*lines[:_LISTED], *[f"…and {rest:,} more; --json has them all."] * (rest > 0)]
