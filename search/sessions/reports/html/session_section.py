"""One session's part of an audit page, as plain data, so that the audit itself can be let go."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from more_itertools import divide, map_reduce, unique_everseen

from grepglass.search.logs.session import Message
from grepglass.search.masking import masked_fields, shortened
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.costs import ModelRequest, Part
from grepglass.search.sessions.context.entries import Filler
from grepglass.search.sessions.context.layers import layered_requests
from grepglass.search.sessions.context.mentions import is_absolute
from grepglass.search.sessions.context.patch_coverage import PatchCoverage
from grepglass.search.sessions.context.states import FileStates, LineState, Seen
from grepglass.search.sessions.context.target import TargetAnswer
from grepglass.search.sessions.findings.finding import Severity
from grepglass.search.sessions.findings.verdict import Verdict
from grepglass.search.sessions.reports.cards import FindingCard, finding_card
from grepglass.search.sessions.reports.coverage_text import answer_sections
from grepglass.search.sessions.reports.outline import as_plain_text
from grepglass.search.sessions.reports.review import ReviewRow, review_of

Shortener = Callable[[str, int], str]

_SENTENCE_WIDTH = 600
_CALL_WIDTH = 240
_TITLE_WIDTH = 120
_MOST_FILES = 60
_MOST_HIDDEN = 10
_MOST_PARTS = 8
_STRIP_CELLS = 120
_HIDDEN, _WRITTEN = "hidden", "written"
_MARK_LABELS = {
    _HIDDEN: "matched, but hidden",
    _WRITTEN: "written by it",
    **{seen.value: seen.label for seen in Seen},
}


class PageRow(NamedTuple):
    """A row of the review."""

    text: str
    aside: str
    tone: str
    details: Sequence[str]
    card: FindingCard | None
    children: Sequence["PageRow"]
    is_folded: bool


class FileStrip(NamedTuple):
    name: str
    runs: Sequence[tuple[str, int]]
    """From the top of the file: each mark, and how many cells in a row have it."""
    reads: int = 0
    edits: int = 0
    carried: int = 0


class FileStrips(NamedTuple):
    folders: Sequence[tuple[str, Sequence[FileStrip]]]
    legend: Sequence[tuple[str, str]]
    left_out: int
    """The files that were seen, and have no strip."""
    untouched: int
    """It is 0 with no tree."""


class ContextChart(NamedTuple):
    requests: Sequence[ModelRequest]
    layers: Sequence[tuple[Filler, Sequence[int]]]
    """From the top down: the height of each layer's upper edge, at each request."""
    compactions: Sequence[int]
    """The index of the first request after each."""
    fillers: Sequence[tuple[Filler, int]]
    costliest: Sequence[tuple[str, int, int]]
    """Each text's title, tokens and tokens carried."""


class TimelineRow(NamedTuple):
    """A message, or a call. A message has no number."""

    label: str
    """Who spoke, or what became of the call."""
    text: str
    subagent: str
    number: int | None = None
    tokens: int = 0


class AuditSection(NamedTuple):
    title: str
    facts: Sequence[str]
    sentences: Sequence[str]
    verdict: Verdict
    answers: Sequence[str]
    """What it saw of a target or a patch, as plain text with a heading on the first line."""
    review: Sequence[tuple[str, Sequence[PageRow]]]
    context: ContextChart
    files: FileStrips
    timeline: Sequence[TimelineRow]
    footnotes: Sequence[str]


def audit_section(
    audit: Audit,
    inquiry: TargetAnswer | None = None,
    patch: PatchCoverage | None = None,
    *,
    reveal: bool = False,
) -> AuditSection:
    """Unless `reveal` is set, it is masked and holds no hidden file's text."""
    short, session, review = partial(shortened, reveal=reveal), audit.session, review_of(audit)
    facts = (session.harness, session.model, session.branch, f"session {session.id}")
    row = partial(_page_row, audit, reveal)
    section = AuditSection(
        title=short(session.title or "An untitled session", _TITLE_WIDTH),
        facts=[short(fact, _TITLE_WIDTH) for fact in facts if fact],
        sentences=[short(sentence, _SENTENCE_WIDTH) for sentence in review.sentences],
        verdict=audit.verdict,
        answers=[as_plain_text(each, reveal=reveal) for each in answer_sections(inquiry, patch)],
        review=[(part.title, list(map(row, part.rows))) for part in review.parts],
        context=_context_chart(audit, short),
        files=_file_map(audit, short),
        timeline=list(_timeline(audit, short)),
        footnotes=[short(sentence, _SENTENCE_WIDTH) for sentence in _footnotes(audit)],
    )
    return section if reveal else masked_fields(section)


def _page_row(audit: Audit, reveal: bool, row: ReviewRow) -> PageRow:
    short = partial(shortened, width=_SENTENCE_WIDTH, reveal=reveal)
    return PageRow(
        short(row.text),
        short(row.aside),
        row.severity or row.seen or "",
        list(map(short, row.details)),
        finding_card(audit, row.finding, reveal=reveal) if row.finding else None,
        [_page_row(audit, reveal, child) for child in row.children],
        row.is_folded,
    )


def _context_chart(audit: Audit, short: Shortener) -> ContextChart:
    context = audit.context
    requests, parts = context.requests, context.parts()[:_MOST_PARTS]
    layered = layered_requests(audit.windows, context)
    edges = zip(*(accumulate(each.layers.values()) for each in layered), strict=True)
    return ContextChart(
        requests,
        list(zip(Filler, edges, strict=False))[::-1],
        [sum(each.before_call < call for each in requests) for call in context.compactions],
        list(context.carried_by_filler().items()),
        [(_title_of(part, short), part.tokens, part.carried) for part in parts],
    )


def _title_of(part: Part, short: Shortener) -> str:
    if not part.entry:
        return "the system prompt, tools and instructions"
    return _call_title(part.entry.call, short) if part.entry.call else part.entry.route


def _file_map(audit: Audit, short: Shortener) -> FileStrips:
    """It has the files that were changed, those with a miss, and then the costliest read."""
    uses = {file.path: file for file in audit.files_worked_on}
    missed = [finding.path for finding in audit.findings if finding.severity is Severity.MISLED]
    missed += (place.path for place in audit.to_check if not place.seen.was_shown)
    hidden = [path for path in audit.seen.hidden_matches if not is_absolute(path)][:_MOST_HIDDEN]
    edited = [file.path for file in audit.files if file.edits]
    read = [file.path for file in audit.files if file.reads]
    wanted = unique_everseen(filter(None, [*edited, *missed[:_MOST_HIDDEN], *hidden, *read]))
    drawn = sorted(islice(wanted, _MOST_FILES))

    def strip(path: str) -> FileStrip:
        name, runs = short(os.path.basename(path), _TITLE_WIDTH), _runs(audit.seen.of(path))
        if use := uses.get(path):
            return FileStrip(name, runs, len(use.reads), len(use.edits), use.carried)
        return FileStrip(name, runs)

    folders = map_reduce(drawn, lambda path: short(os.path.dirname(path), _CALL_WIDTH), strip)
    marks = {mark for strips in folders.values() for each in strips for mark, _ in each.runs}
    others = {file.path for file in audit.files}.difference(drawn)
    return FileStrips(
        sorted(folders.items(), key=lambda item: -sum(each.carried for each in item[1])),
        [(mark, label) for mark, label in _MARK_LABELS.items() if mark in marks],
        len(others),
        len(set(audit.tree.paths(None) if audit.tree else ()).difference(others, drawn)),
    )


def _runs(states: FileStates) -> list[tuple[str, int]]:
    """A cell stands for several lines. It has the best of their marks, so that none is lost."""
    marks = [
        _HIDDEN if number in states.hidden else _mark_of(state)
        for number, state in enumerate(states.lines, 1)
    ] or [_mark_of(states.state)]
    parts = divide(min(len(marks), _STRIP_CELLS), marks)
    cells = (min(lines, key=list(_MARK_LABELS).index) for lines in parts)
    return [(mark, len(list(run))) for mark, run in groupby(cells)]


def _mark_of(state: LineState) -> str:
    return _WRITTEN if state.is_own else state.seen.value


def _timeline(audit: Audit, short: Shortener) -> Iterator[TimelineRow]:
    for event in audit.events:
        if isinstance(event, Message):
            subagent = short(event.subagent or "", _TITLE_WIDTH)
            yield TimelineRow(event.speaker, short(event.text, _SENTENCE_WIDTH), subagent)
        elif isinstance(event, AuditedCall):
            subagent = short(event.logged.subagent or "", _TITLE_WIDTH)
            tokens, title = audit.context.cost_of(event).tokens, _call_title(event, short)
            yield TimelineRow(_outcome(audit, event), title, subagent, event.number, tokens)


def _call_title(call: AuditedCall, short: Shortener) -> str:
    """An edit goes by its files, since its arguments are the files' own text."""
    if edited := not call.command and call.logged.edited:
        return short(" ".join([call.logged.tool, *map(call.name_of, edited)]), _CALL_WIDTH)
    return short(call.title if call.kind or call.command else call.logged.tool, _CALL_WIDTH)


def _outcome(audit: Audit, call: AuditedCall) -> str:
    """The worst severity among the call's findings, or else whether it was verified."""
    severities = {finding.severity for finding in audit.findings_of(call)}
    replay = audit.replays.get(call.number)
    check = "verified" if replay and replay.verified else "unverified" if call.kind else ""
    return next((severity for severity in Severity if severity in severities), check)


def _footnotes(audit: Audit) -> Iterator[str]:
    verdict = audit.verdict
    if audit.has_tree:
        yield (
            f"Replay on the files as they were agreed with the log for {verdict.verified:,} of"
            f" {verdict.searches_and_reads:,} searches and reads."
        )
    else:
        yield "No call was replayed, so what the replies hid is not known."
    yield from audit.session.assumptions
