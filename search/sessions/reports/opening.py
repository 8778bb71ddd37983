"""The sentences that open a review: what the agent did, and then the two worst pieces of news."""

from collections.abc import Iterator
from itertools import islice

from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.context.states import Seen
from grepglass.search.sessions.findings.finding import FindingKind, Severity
from grepglass.search.sessions.unknown_tools import unknown_tools_sentence
from grepglass.search.words import counted

CUTS = (FindingKind.CAPPED, FindingKind.SILENT_CAP, FindingKind.PARTIAL_READ)

_MOST_NEWS = 2


def opening_sentences(audit: Audit) -> tuple[str, ...]:
    if not audit.calls:
        return ("The log holds no call, so there is nothing to review.",)
    news = list(islice(_bad_news(audit), _MOST_NEWS)) or _good_news(audit)
    unknown = "" if audit.searches_and_reads else unknown_tools_sentence(audit.session)
    if not unknown:
        return _work_done(audit), *news, *_limits(audit)
    # The session's assumptions are listed further down.
    advice = [] if unknown in audit.session.assumptions else [unknown]
    return "It made no search or read that grepglass knows.", *news, *advice, *_limits(audit)


def _work_done(audit: Audit) -> str:
    read = sum(bool(file.reads) for file in audit.files_worked_on)
    changed = sum(bool(file.edits) for file in audit.files_worked_on)
    files = counted(read, "file") if read else "no file"
    return f"It read {files} and changed {changed or 'none'}."


def _bad_news(audit: Audit) -> Iterator[str]:
    misled = [each for each in audit.findings if each.severity is Severity.MISLED]
    left = [each for each in audit.findings if each.kind is FindingKind.LEFT_BEHIND]
    broken = [place for place in audit.to_check if place.is_broken]
    if misled:
        hidden = ", which its search had missed" if misled[0] in left else ""
        yield f"It {misled[0].gist}{hidden}."
    elif broken:
        first = broken[0]
        uses = counted(sum(place.change is first.change for place in broken), "use")
        yield f"It {first.change.deed}, and left {uses} as before, in {first.path} for one."
    elif failed := [each for each in audit.stranded if each.has_failed and each.is_harmful]:
        files = counted(len({each.path for each in failed}), "file")
        yield f"A build or test failed on the way, in {files} that its changes had left behind."
    if unseen := sum(place.seen is Seen.NEVER for place in audit.to_check):
        yield f"It never saw {counted(unseen, 'use')} of what it changed."
    if cuts := [f for f in audit.findings if f.kind in CUTS and f.severity is Severity.NOTE]:
        more = f", as it did after {counted(len(cuts) - 1, 'other cut')}" if cuts[1:] else ""
        yield f"Call {cuts[0].call} {cuts[0].gist}, and it went on without the rest{more}."


def _good_news(audit: Audit) -> list[str]:
    uses = sum(change.uses for change in audit.changes)
    seen = sum(change.uses_seen for change in audit.changes)
    if uses and uses == seen:
        return [
            f"It saw {'all ' if uses > 1 else 'the '}{counted(uses, 'use')} of what it changed."
        ]
    if uses:
        return [f"It saw at least {seen:,} of the {counted(uses, 'use')} of what it changed."]
    if audit.verified and audit.has_reviewed_changes:
        return ["No sign that a search misled it."]
    return []


def _limits(audit: Audit) -> Iterator[str]:
    looks = len(audit.searches_and_reads)
    if not audit.has_tree:
        yield "Its files are not at hand, so only the log was checked."
    elif not audit.has_reviewed_changes:
        yield "Its changes have not been reviewed yet."
    elif audit.verified * 2 < looks:
        yield f"Only {audit.verified:,} of its {looks:,} searches and reads could be verified."
