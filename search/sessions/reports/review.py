"""A session's review: the sentences and rows that text, Markdown, HTML and the app all draw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from more_itertools import map_reduce

from grepglass.search.model import Cause, cause_label
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.changes.change import ChangeKind, PlaceToCheck, ReviewedChange
from grepglass.search.sessions.context.states import Seen
from grepglass.search.sessions.findings.finding import Finding, FindingKind, Severity
from grepglass.search.sessions.findings.verdict import waste_by_fault
from grepglass.search.sessions.reports.opening import cut_searches, opening_sentences
from grepglass.search.sessions.reports.wording import call_name, capitalised
from grepglass.search.words import compact_number, counted

_FAULTS_NAMED = 2
_FEWEST_FOLDED = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewRow:
    """One line of a review. Its text is the user's own, so mask it before it is shared."""

    text: str
    aside: str = ""
    """A few words for the right of the row, such as "saw 4 of 7"."""
    severity: Severity | None = None
    details: tuple[str, ...] = ()
    """Whole sentences that say more."""
    call: int | None = None
    path: str | None = None
    line: int | None = None
    before: int | None = None
    """`line` counts in the file just before this call. None stands for the session's end."""
    seen: Seen | None = None
    """Whether the agent had that line."""
    finding: Finding | None = None
    children: tuple["ReviewRow", ...] = ()
    is_folded: bool = False
    """The children matter little, so they are shown only on request."""


@dataclass(frozen=True, slots=True)
class ReviewPart:
    title: str
    rows: tuple[ReviewRow, ...]


@dataclass(frozen=True, slots=True)
class Review:
    sentences: tuple[str, ...]
    """What a person would repeat to a colleague."""
    parts: tuple[ReviewPart, ...]
    """The most important comes first, and none is empty."""

    @property
    def summary(self) -> str:
        return " ".join(self.sentences)


def review_of(audit: Audit) -> Review:
    """Build the review of an audit. This may read files, so in an app call it from a worker."""
    misled, wasted, notes = ([f for f in audit.findings if f.severity is s] for s in Severity)
    left = [each for each in notes if each.kind is FindingKind.LEFT_BEHIND]
    cut = cut_searches(audit)
    others = [each for each in notes if each not in (*left, *cut)]
    parts = {
        "Misled": _by_name(misled, audit),
        "Left behind": _by_name(left, audit),
        "What it changed": _change_rows(audit),
        "Searches that were cut": (_finding_row(each, audit) for each in cut),
        "Lesser findings": _lesser_rows(wasted, others, audit),
    }
    drawn = (ReviewPart(title, tuple(rows)) for title, rows in parts.items())
    return Review(opening_sentences(audit), tuple(part for part in drawn if part.rows))


def _by_name(findings: Sequence[Finding], audit: Audit) -> Iterator[ReviewRow]:
    """Yield a row for each name's first finding, with its other findings as children."""
    groups: dict[object, list[Finding]] = {}
    for each in findings:
        groups.setdefault((each.kind, each.name or each.call), []).append(each)
    for first, *others in groups.values():
        children = tuple(_finding_row(each, audit, f"also {each.target}") for each in others)
        yield _finding_row(first, audit, children=children)


def _finding_row(
    finding: Finding, audit: Audit, text: str = "", children: tuple[ReviewRow, ...] = ()
) -> ReviewRow:
    name = call_name(audit.call_of(finding))
    if finding.cause is Cause.CAP and finding.gist and not finding.name and not finding.claim:
        text, aside = f"{capitalised(name)} {finding.gist}", ""
    else:
        text, aside = (
            text or capitalised(finding.gist or (finding.fault or finding.kind).label),
            name,
        )
    return ReviewRow(
        text=text,
        aside=aside,
        severity=finding.severity,
        details=(finding.sentence,),
        call=finding.call,
        path=finding.path,
        line=finding.line,
        before=finding.before or finding.call,
        finding=finding,
        children=children,
    )


def _lesser_rows(
    wasted: Sequence[Finding], notes: Sequence[Finding], audit: Audit
) -> Iterator[ReviewRow]:
    faults = ", ".join(waste.fault.label for waste in waste_by_fault(wasted)[:_FAULTS_NAMED])
    waste = counted(len(wasted), "wasted call") + (f": {faults}" if faults else "")
    cost = f"about {compact_number(sum(each.tokens_lost for each in wasted))} tokens of input"
    for own, text, aside in ((wasted, waste, cost), (notes, counted(len(notes), "other note"), "")):
        if children := tuple(_finding_row(each, audit) for each in own):
            yield ReviewRow(
                text=text, aside=aside, severity=own[0].severity, children=children, is_folded=True
            )


def _change_rows(audit: Audit) -> Iterator[ReviewRow]:
    yield from (_change_row(each, audit) for each in audit.changes if each.uses)
    if unused := tuple(_change_row(each, audit) for each in audit.changes if not each.uses):
        text = f"{counted(len(unused), 'name')} of which no use was found"
        yield ReviewRow(text=text, children=unused, is_folded=True)


def _change_row(reviewed: ReviewedChange, audit: Audit) -> ReviewRow:
    change, left = reviewed.change, reviewed.untouched
    if new := change.renamed_to or change.moved_to:
        text = f"{change.title} → {new}"
    else:
        fate = "removed" if change.kind is ChangeKind.REMOVED else f"new {change.part}"
        text = f"{change.title}, {fate}"
    details = [f"Call {change.made_by} {change.deed}, in {change.path}."]
    if direct := sum(not place.through for place in left):
        details.append(f"The agent has not touched {direct:,} of its uses since.")
    return ReviewRow(
        text=text,
        aside=_share_seen(reviewed) if reviewed.uses else "",
        details=tuple(details),
        call=change.made_by,
        path=change.path,
        line=change.definition.line,
        before=change.made_by,
        children=tuple(_folded_by_file([_place_row(place, audit) for place in left])),
        is_folded=all(place.seen.was_shown and not place.is_broken for place in left),
    )


def _folded_by_file(rows: Sequence[ReviewRow]) -> Iterator[ReviewRow]:
    """Several uses in one file, of which the same is said, are folded under the first."""
    for alike in map_reduce(rows, lambda row: (row.path, row.aside)).values():
        first, *others = alike
        if len(alike) < _FEWEST_FOLDED:
            yield from alike
        else:
            text = f"{first.text} and {len(others):,} more"
            yield replace(first, text=text, children=tuple(others), is_folded=True)


def _share_seen(reviewed: ReviewedChange) -> str:
    uses, unknown = counted(reviewed.uses, "use"), reviewed.uses_unknown
    if unknown and not reviewed.uses_seen:
        return f"may have seen {unknown:,} of {uses}"
    return f"saw {'at least ' if unknown else ''}{reviewed.uses_seen:,} of {uses}"


def _place_row(place: PlaceToCheck, audit: Audit) -> ReviewRow:
    aside, details = place.seen.label, [f"It uses {place.name}, and has not been touched since."]
    if place.through:
        aside = f"reaches it through {place.through}; {aside}"
        details = [f"It calls {place.through}, which leads to {place.name}."]
    if match := audit.seen.of(place.path).hidden.get(place.line):
        reason = cause_label(match.hidden.cause, match.hidden.rule)
        aside = f"hidden from call {match.call}: {reason}"
        details.append(f"Call {match.call} matched it, and left it out: {reason}.")
    if place.is_broken:
        is_gone = place.change.kind is ChangeKind.REMOVED
        aside = f"{'still has the old name' if is_gone else 'still has the old arguments'}; {aside}"
    return ReviewRow(
        text=f"{place.path}:{place.line}",
        aside=aside,
        details=tuple(details),
        call=match.call if match else place.change.made_by,
        path=place.path,
        line=place.line,
        seen=place.seen,
    )
