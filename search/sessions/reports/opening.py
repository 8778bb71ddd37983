"""The sentences that open a review: what the agent did, and then the two worst pieces of news."""

from collections.abc import Iterator
from itertools import islice

from grepglass.search.model import Cause
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.context.states import Seen
from grepglass.search.sessions.findings.finding import Finding, FindingKind, Severity
from grepglass.search.sessions.unknown_tools import unknown_tools
from grepglass.search.words import counted

_CUTS = (FindingKind.CAPPED, FindingKind.SILENT_CAP, FindingKind.PARTIAL_READ)
_MOST_NEWS = 2


def opening_sentences(audit: Audit) -> tuple[str, ...]:
    if not audit.calls:
        return ("The log holds no call, so there is nothing to review.",)
    news = list(islice(_bad_news(audit), _MOST_NEWS)) or _good_news(audit)
    if audit.searches_and_reads or not (unknown := unknown_tools(audit.session)):
        return _work_done(audit), *news, *_limits(audit)
    unchecked = f"These calls are unchecked: {unknown}."
    return "It made no search or read that grepglass knows.", *news, unchecked, *_limits(audit)


def _work_done(audit: Audit) -> str:
    read = sum(bool(file.reads) for file in audit.files_worked_on)
    changed = sum(bool(file.edits) for file in audit.files_worked_on)
    files = counted(read, "file") if read else "no file"
    return f"It read {files} and changed {changed or 'none'}."


def cut_searches(audit: Audit) -> list[Finding]:
    """Cut searches of text come before listings and reads, and those that hid the most first."""

    def harmlessness(finding: Finding) -> tuple[bool, int]:
        replay = audit.replays.get(finding.call)
        hidden = (replay and replay.hidden) or {}
        return audit.call_of(finding).kind is not ToolKind.GREP, -hidden.get(Cause.CAP, 0)

    notes = (each for each in audit.findings if each.severity is Severity.NOTE)
    return sorted(
        (each for each in notes if each.kind in _CUTS and not each.claim), key=harmlessness
    )


def _bad_news(audit: Audit) -> Iterator[str]:
    harm = next(_harm(audit), "")
    yield from filter(None, [harm])
    uses = sum(change.uses for change in audit.changes)
    unseen = uses - sum(change.uses_seen + change.uses_unknown for change in audit.changes)
    named = sum(p.seen is Seen.NEVER and f"{p.path}:{p.line}" in harm for p in audit.to_check)
    if unseen > named:
        yield f"It never saw {_share(unseen, uses)} of what it changed."
    greps = (each for each in cut_searches(audit) if audit.call_of(each).kind is ToolKind.GREP)
    for cut in islice(greps, 1):
        yield f"Call {cut.call} {cut.gist}, and it went on without the rest."


def _harm(audit: Audit) -> Iterator[str]:
    for finding in (each for each in audit.findings if each.severity is Severity.MISLED):
        is_left = finding.kind is FindingKind.LEFT_BEHIND
        yield f"It {finding.gist}{', which its search had missed' if is_left else ''}."
    for reviewed in audit.changes:
        if broken := [place for place in reviewed.untouched if place.is_broken]:
            first = f"{broken[0].path}:{broken[0].line}"
            where = f"{len(broken):,} uses, starting at" if broken[1:] else "a use at"
            yield f"It {reviewed.change.deed}, and left behind {where} {first}."
    if failed := {each.path for each in audit.stranded if each.has_failed and each.is_harmful}:
        files = counted(len(failed), "file")
        yield f"Builds failed along the way, on uses that it had left in {files}."


def _share(part: int, uses: int) -> str:
    if part < uses:
        return f"{part:,} of the {uses:,} uses"
    return {1: "the one use", 2: "the two uses"}.get(uses, f"the {uses:,} uses")


def _good_news(audit: Audit) -> list[str]:
    uses = sum(change.uses for change in audit.changes)
    seen = sum(change.uses_seen for change in audit.changes)
    if seen:
        at_least = "at least " if seen < uses else ""
        return [f"It saw {at_least}{_share(seen, uses)} of what it changed."]
    if uses:
        return ["The log does not show whether it saw the uses of what it changed."]
    if audit.verified and audit.has_reviewed_changes:
        return ["No sign that a search misled it."]
    return []


def _limits(audit: Audit) -> Iterator[str]:
    looks = len(audit.searches_and_reads)
    if not audit.has_tree:
        yield "Its files are not at hand, so only the log was checked."
    elif not audit.has_reviewed_changes:
        yield "Its changes have not been reviewed yet."
    elif looks == 1 and not audit.verified:
        yield "Its one search or read could not be verified."
    elif audit.verified * 2 < looks:
        few = f"Only {audit.verified:,}" if audit.verified else "None"
        yield f"{few} of its {looks:,} searches and reads could be verified."
