"""Outlines an audit for people: the review first, and then what supports it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

from grepglass.search.harnesses.settings_files import UnappliedSetting
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.context.patch_coverage import PatchCoverage
from grepglass.search.sessions.context.target import TargetAnswer
from grepglass.search.sessions.findings.finding import Finding
from grepglass.search.sessions.findings.verdict import Verdict, Waste, waste_by_fault
from grepglass.search.sessions.reports.coverage_text import answer_sections
from grepglass.search.sessions.reports.outline import (
    Code,
    CodeBlock,
    Indented,
    Line,
    Section,
    as_markdown,
)
from grepglass.search.sessions.reports.review import ReviewPart, ReviewRow, review_of
from grepglass.search.sessions.reports.wording import call_name, capitalised, remedy_text
from grepglass.search.words import compact_number, counted

_ROWS_LISTED = 6
_CHILDREN_LISTED = _COSTS_LISTED = 3
_DIFFERENCES_LISTED = 10


def audit_sections(
    audit: Audit,
    inquiry: TargetAnswer | None = None,
    patch: PatchCoverage | None = None,
    *,
    reveal: bool = False,
    details: bool = False,
) -> Section:
    """An answer about a target or a patch takes the place of the review's rows.

    With `reveal`, findings quote the hidden line. With `details`, every row is listed, and so
    is each call that replay could not verify.
    """
    review, session = review_of(audit), audit.session
    parts = answer_sections(inquiry, patch)
    if details or not parts:
        writer = _ReviewWriter(audit, reveal, details)
        parts += map(writer.section, review.parts)
        parts += [Section("What it cost", costs)] if (costs := list(_costs(audit))) else []
    parts.append(Section("What was checked", list(_facts(audit, details))))
    if details:
        parts += _replay_details(audit)
    if details and audit.settings:
        parts.append(Section("Settings that were applied", list(map(str, audit.settings))))
    title = f": {session.title}" if session.title else ""
    return Section(review.summary, [f"{session.harness} session {session.id}{title}"], parts)


def total_section(verdicts: Sequence[Verdict], findings: Sequence[Finding]) -> Section:
    """Sums up several audits."""
    total = sum(verdicts, Verdict())
    misled = sum(verdict.misled > 0 for verdict in verdicts)
    lines = [f"Sessions in which a call misled the agent: {misled:,}"] if misled else []
    lines += [_waste_heading(waste) for waste in waste_by_fault(findings)]
    lines.append(f"Searches and reads cost about {counted(total.tokens, 'token')}.")
    return Section(f"Total of {counted(len(verdicts), 'session')}: {total}", lines)


def finding_as_markdown(audit: Audit, finding: Finding) -> str:
    """One finding that can be understood alone. Its secrets are masked."""
    call, session = audit.call_of(finding), audit.session
    lines: list[Line] = [
        f"{session.harness} session {session.id}, {call_name(call)}",
        Code(call.title, "Call:"),
        CodeBlock(call.text, "Reply:") if call.text.strip() else "The reply was empty.",
        *_evidence_of(finding, audit, reveal=False),
    ]
    if finding.cause:
        lines.append(f"Cause: {finding.cause}" + (f" ({finding.rule})" if finding.rule else ""))
    heading = f"{capitalised(finding.severity)}: {finding.kind.label}"
    return as_markdown(Section(heading, lines), depth=2) + "\n"


def _costs(audit: Audit) -> Iterator[Line]:
    """It gives nothing for a log that does not state its requests' sizes."""
    context = audit.context
    if not (peak := context.peak):
        return
    sent = sum(request.tokens for request in context.requests)
    compactions = f", with {counted(n, 'compaction')}" if (n := len(context.compactions)) else ""
    yield (
        f"The main agent was sent {compact_number(sent)} tokens in"
        f" {counted(len(context.requests), 'request')}, and {compact_number(peak)} at most"
        f"{compactions}"
    )
    shares = context.carried_by_filler()
    total, largest = sum(shares.values()), list(shares.items())[:_COSTS_LISTED]
    yield "The largest parts: " + "; ".join(f"{n / total:.0%} {kind.label}" for kind, n in largest)
    if read := [file for file in audit.files_worked_on if file.carried]:
        has_subagents = len(audit.windows.by_agent) > 1
        yield f"The costliest files{', with what subagents read' if has_subagents else ''}:"
    for file in nlargest(_COSTS_LISTED, read, key=lambda file: file.carried):
        cost = f"{compact_number(file.tokens)} tokens, {compact_number(file.carried)} carried"
        yield Indented(f"{file.path} ({counted(len(file.reads), 'read')}, {cost})")


def _facts(audit: Audit, details: bool) -> Iterator[Line]:
    session, verdict = audit.session, audit.verdict
    looks = counted(verdict.searches_and_reads, "search or read", "searches and reads")
    cost = counted(verdict.tokens, "token")
    yield f"{counted(len(audit.calls), 'call')}, with {looks} that cost about {cost}"
    if audit.has_tree:
        yield f"{verdict.verified:,} verified by replay on {audit.tree_description}"
    else:
        yield f"Not replayed: {audit.tree_description}" + (
            "; give --root" if audit.needs_root else ""
        )
    if audit.has_tree and audit.caveats:
        advice = "" if details else "; --details says why"
        yield f"Not verified: {', '.join(audit.caveats)}{advice}"
    yield from session.assumptions
    yield from (str(rule) for rule in audit.settings if isinstance(rule, UnappliedSetting))
    if skipped := session.skipped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        yield f"Records left out of the log: {reasons}"


@dataclass(frozen=True)
class _ReviewWriter:
    """Without `details`, it keeps a review short enough to paste on a pull request."""

    audit: Audit
    reveal: bool
    details: bool

    def section(self, part: ReviewPart) -> Section:
        return Section(part.title, list(self._lines(part.rows, _ROWS_LISTED)))

    def _lines(self, rows: Sequence[ReviewRow], most: int) -> Iterator[Line]:
        listed = rows if self.details else rows[:most]
        for row in listed:
            yield f"{row.text} ({row.aside})" if row.aside else row.text
            is_leading = most == _ROWS_LISTED
            yield from map(Indented, self._evidence(row, is_leading=is_leading))
            if self.details or not row.is_folded:
                yield from map(Indented, self._lines(row.children, _CHILDREN_LISTED))
        if rest := len(rows) - len(listed):
            yield f"…and {rest:,} more; --details lists them."

    def _evidence(self, row: ReviewRow, *, is_leading: bool) -> Iterator[Line]:
        if not (finding := row.finding):
            return
        call = Code(self.audit.call_of(finding).title, f"Call {finding.call}:")
        is_search = self.audit.call_of(finding).kind is not None
        if self.details or (is_leading and (finding.name or finding.claim)):
            yield from [call] if is_search else []
            yield from _evidence_of(finding, self.audit, self.reveal)
        elif is_leading:
            yield call
            yield from [f"One that it never saw is {finding.target}."] if finding.target else []


def _evidence_of(finding: Finding, audit: Audit, reveal: bool) -> Iterator[Line]:
    yield finding.sentence
    if finding.claim:
        yield f"The agent then said: “{finding.claim}”"
    if reveal and finding.excerpt.strip():
        yield Code(finding.excerpt.strip(), f"{finding.target}:")
    if finding.may_not_have_existed:
        yield "That may not have existed: we do not know its file as it was then."
    if remedy := remedy_text(finding.remedy, audit.call_of(finding)):
        yield Code(remedy, "Remedy:")


def _waste_heading(waste: Waste) -> str:
    cost = f"{counted(waste.calls, 'call')}, about {counted(waste.tokens, 'token')}"
    return f"{capitalised(waste.fault.label)}: {cost}"


def _replay_details(audit: Audit) -> Iterator[Section]:
    version, profile = audit.session.version, audit.variant.profile
    lines = [f"{capitalised(audit.progress)}.", f"Profile: {audit.variant}"]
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
