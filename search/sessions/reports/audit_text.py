"""Outlines an audit for people: the verdict first, and then what supports it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.context.patch_coverage import PatchCoverage
from grepglass.search.sessions.context.target import TargetAnswer
from grepglass.search.sessions.findings.finding import Evidence, Finding, Severity
from grepglass.search.sessions.findings.verdict import Verdict, Waste, waste_by_fault
from grepglass.search.sessions.reports.coverage_text import inquiry_section, patch_section
from grepglass.search.sessions.reports.outline import (
    Code,
    CodeBlock,
    Indented,
    Line,
    Section,
    as_markdown,
)
from grepglass.search.sessions.reports.wording import call_name, describe, remedy_text
from grepglass.search.words import counted

_WASTED_LISTED = 3
_DIFFERENCES_LISTED = 10
_EVIDENCE = {Evidence.LOG: "from the log", Evidence.REPLAY: "from replay"}


def audit_sections(
    audit: Audit,
    inquiry: TargetAnswer | None = None,
    patch: PatchCoverage | None = None,
    *,
    reveal: bool = False,
    details: bool = False,
) -> Section:
    """An answer about a target or a patch takes the place of the findings.

    With `reveal`, findings quote the hidden line. With `details`, every finding is listed, and so
    is each call that replay could not verify.
    """
    parts = [inquiry_section(inquiry)] if inquiry else []
    if patch:
        parts.append(patch_section(patch))
    if details or not parts:
        parts += _findings(audit, reveal, details)
    if details:
        parts += _replay_details(audit)
    if details and audit.settings:
        parts.append(Section("Settings that were applied", list(map(str, audit.settings))))
    return Section(str(audit.verdict), list(_facts(audit, details)), parts)


def total_section(verdicts: Sequence[Verdict], findings: Sequence[Finding]) -> Section:
    """Sums up several audits."""
    total = sum(verdicts, Verdict())
    misled = sum(verdict.misled > 0 for verdict in verdicts)
    lines = [f"Sessions in which a call misled the agent: {misled:,}"] if misled else []
    lines += [_waste_heading(waste) for waste in waste_by_fault(findings)]
    lines.append(f"Searches and reads cost about {counted(total.tokens, 'token')}.")
    return Section(f"Total of {counted(len(verdicts), 'session')}: {total}", lines)


def finding_as_markdown(audit: Audit, finding: Finding, *, reveal: bool = False) -> str:
    """One finding that can be understood alone. Secrets are masked unless `reveal` is set."""
    call, session = audit.call_of(finding), audit.session
    lines: list[Line] = [
        f"{session.harness} session {session.id}, {call_name(call)}",
        Code(call.title, "Call:"),
        CodeBlock(call.text, "Reply:") if call.text.strip() else "The reply was empty.",
        *_evidence_of(finding, audit, reveal),
    ]
    if finding.cause:
        lines.append(f"Cause: {finding.cause}" + (f" ({finding.rule})" if finding.rule else ""))
    heading = f"{_capitalised(finding.severity)}: {finding.kind.label}"
    return as_markdown(Section(heading, lines), reveal=reveal, depth=2) + "\n"


def _facts(audit: Audit, details: bool) -> Iterator[Line]:
    session, verdict = audit.session, audit.verdict
    title = f": {session.title}" if session.title else ""
    yield f"{session.harness} session {session.id}{title}"
    looks = counted(verdict.searches_and_reads, "search or read", "searches and reads")
    cost = counted(verdict.tokens, "token")
    yield f"{counted(len(audit.calls), 'call')}, with {looks} that cost about {cost}"
    if audit.has_tree:
        yield f"Replayed on {audit.tree_description}"
    else:
        yield f"Not replayed: {audit.tree_description}" + (
            "; give --root" if audit.needs_root else ""
        )
    if audit.has_tree and audit.caveats:
        advice = "" if details else "; --details says why"
        yield f"Not verified: {', '.join(audit.caveats)}{advice}"
    yield from session.assumptions
    if skipped := session.skipped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        yield f"Records left out of the log: {reasons}"


def _findings(audit: Audit, reveal: bool, details: bool) -> Iterator[Section]:
    def of(severity: Severity) -> list[Finding]:
        return [finding for finding in audit.shown_findings if finding.severity is severity]

    if misled := of(Severity.MISLED):
        yield Section("Misled", (), [_entry(finding, audit, reveal) for finding in misled])
    if wasted := waste_by_fault(audit.findings):
        yield Section("Wasted", (), [_waste(waste, audit, reveal, details) for waste in wasted])
    if (notes := of(Severity.NOTE)) and details:
        yield Section("Notes", (), [_entry(finding, audit, reveal) for finding in notes])
    elif notes:
        kinds = Counter(finding.kind for finding in notes).most_common()
        lines = [f"{_capitalised(kind.label)}: {count:,}" for kind, count in kinds]
        yield Section("Notes, with no sign of harm (--details lists them)", lines)


def _entry(finding: Finding, audit: Audit, reveal: bool) -> Section:
    call = audit.call_of(finding)
    tags = f"{finding.kind}, {_EVIDENCE[finding.evidence]}"
    heading = f"{_capitalised(call_name(call))}: {finding.kind.label} ({tags})"
    return Section(heading, [Code(call.title), *_evidence_of(finding, audit, reveal)])


def _evidence_of(finding: Finding, audit: Audit, reveal: bool) -> Iterator[Line]:
    yield describe(finding)
    if finding.claim:
        yield f"The agent then said: “{finding.claim}”"
    if reveal and finding.excerpt.strip():
        yield Code(finding.excerpt.strip(), f"{finding.target}:")
    if finding.may_not_have_existed:
        yield "That may not have existed yet: its file was modified after the call."
    if remedy := remedy_text(finding.remedy, audit.call_of(finding)):
        yield Code(remedy, "Remedy:")


def _waste(waste: Waste, audit: Audit, reveal: bool, details: bool) -> Section:
    lines: list[Line] = []
    listed = waste.findings if details else waste.findings[:_WASTED_LISTED]
    for finding in listed:
        call = audit.call_of(finding)
        evidence = _evidence_of(finding, audit, reveal) if details else [describe(finding)]
        lines += [Code(call.title, f"{_capitalised(call_name(call))}:"), *map(Indented, evidence)]
    if rest := waste.findings[len(listed) :]:
        lines.append(
            f"Also in {'calls' if rest[1:] else 'call'} {', '.join(str(f.call) for f in rest)}."
        )
    return Section(_waste_heading(waste), lines)


def _waste_heading(waste: Waste) -> str:
    cost = f"{counted(waste.calls, 'call')}, about {counted(waste.tokens, 'token')}"
    return f"{_capitalised(waste.fault.label)}: {cost}"


def _replay_details(audit: Audit) -> Iterator[Section]:
    version, profile = audit.session.version, audit.variant.profile
    lines = [f"{_capitalised(audit.progress)}.", f"Profile: {audit.variant}"]
    if version and profile.version and version != profile.version:
        lines.append(f"The profile is of version {profile.version}, and the log of {version}.")
    for used in audit.commits:
        where = f" in {used.folder}" if used.folder else ""
        lines.append(
            f"From call {used.first_call}{where}, commit {used.commit[:12]}: {used.reason}."
        )
    yield Section("Replay", lines)
    differing = [
        f"Call {number}: {replay.difference.sentence}"
        for number, replay in sorted(audit.replays.items())
        if replay.difference
    ]
    if differing:
        yield Section("Where replay differs from the log", _first_of(differing))
    if refusals := audit.refusals.most_common():
        reasons = [f"{counted(count, 'call')}: {reason}" for reason, count in refusals]
        yield Section("Not replayed", _first_of(reasons))


def _first_of(lines: Sequence[str]) -> list[str]:
    listed, rest = list(lines[:_DIFFERENCES_LISTED]), len(lines) - _DIFFERENCES_LISTED
    return [*listed, f"…and {rest:,} more; --json has them all."] if rest > 0 else listed


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]
