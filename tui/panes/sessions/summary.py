"""Lists a session's findings above its timeline: misled in full, then wasted calls, then notes."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from textual.content import Content

from grepglass.search.sessions import Audit, AuditedCall, Finding, Severity, waste_by_fault
from grepglass.search.words import counted
from grepglass.tui.drawing import (
    LINE,
    MUTED,
    PATH,
    WARN,
    compact_number,
    justify,
    plain,
    truncate_left,
)
from grepglass.tui.panes.sessions.call_titles import numbered_title, short_title
from grepglass.tui.panes.sessions.outline import OutlineLine, fixed, heading, paragraph
from grepglass.tui.panes.sessions.spots import Fold, spot_of

_SAID = plain("   said ", MUTED)
_BUT = plain("    but ", MUTED)
_INDENT = Content(" " * _BUT.cell_length)
_LINES_OF_A_QUOTE = 3


def summary_lines(audit: Audit, open_folds: Collection[Fold], width: int) -> Iterator[OutlineLine]:
    if misled := _findings_of(audit, Severity.MISLED):
        yield heading("misled", LINE)
        for finding in misled:
            yield from _misled_lines(audit.call_of(finding), finding, width)
    if wasted := waste_by_fault(audit.findings):
        yield heading("wasted")
        for waste in wasted:
            is_open = waste.fault in open_folds
            cost = f" {counted(waste.calls, 'call')}  ~{compact_number(waste.tokens)} tokens "
            label = _arrow(is_open) + plain(waste.fault.label, WARN)
            yield OutlineLine(partial(justify, label, plain(cost, MUTED)), waste.fault)
            if is_open:
                yield from _call_lines(audit, waste.findings)
    if notes := _findings_of(audit, Severity.NOTE):
        is_open = Severity.NOTE in open_folds
        label = plain(f"{counted(len(notes), 'note')}, with no sign of harm", MUTED)
        yield fixed(_arrow(is_open) + label, Severity.NOTE)
        if is_open:
            yield from _call_lines(audit, notes)


def findings_in_order(audit: Audit) -> list[Finding]:
    """List the findings as the summary does."""
    wasted = (finding for waste in waste_by_fault(audit.findings) for finding in waste.findings)
    return [*_findings_of(audit, Severity.MISLED), *wasted, *_findings_of(audit, Severity.NOTE)]


def _findings_of(audit: Audit, severity: Severity) -> list[Finding]:
    return [finding for finding in audit.shown_findings if finding.severity is severity]


def _misled_lines(call: AuditedCall, finding: Finding, width: int) -> Iterator[OutlineLine]:
    label = plain(f" ▲ call {call.number}  ", f"bold {LINE}")
    title = short_title(call, width - label.cell_length)
    yield fixed(label + title, spot_of(finding, in_summary=True))
    if finding.claim:
        yield from paragraph(_SAID, f"“{finding.claim}”", "italic", width, _LINES_OF_A_QUOTE)
    if finding.target:
        yield fixed(_BUT + plain(truncate_left(finding.target, width - _BUT.cell_length), PATH))
        if excerpt := finding.excerpt.strip():
            yield from paragraph(_INDENT, excerpt, "", width, 1)


def _call_lines(audit: Audit, findings: Sequence[Finding]) -> Iterator[OutlineLine]:
    for finding in findings:
        draw = partial(numbered_title, audit.call_of(finding))
        yield OutlineLine(draw, spot_of(finding, in_summary=True))


def _arrow(is_open: bool) -> Content:
    return plain(" ▾ " if is_open else " ▸ ")
