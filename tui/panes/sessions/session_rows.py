"""Filters, sorts and draws the rows of the list of sessions."""

import time
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from textual.content import Content

from grepglass.search.logs import SessionSummary
from grepglass.search.sessions import SessionDigest
from grepglass.search.words import age_text, counted
from grepglass.tui.drawing import (
    BAD,
    GOOD,
    KEY,
    LINE,
    MUTED,
    WARN,
    compact_number,
    justify,
    plain,
    truncate_left,
    with_tilde,
)
from grepglass.tui.fuzzy import FuzzyQuery
from grepglass.tui.panes.sessions.outline import OutlineLine, heading

_WIDE_COLUMNS = 100


class SortColumn(StrEnum):
    AGE = "age"
    VERDICT = "verdict"
    WASTED = "wasted"
    TOKENS = "tokens"
    BRANCH = "branch"


class ListedSession(NamedTuple):
    summary: SessionSummary
    is_in_project: bool
    digest: SessionDigest | None = None
    """None until the session has been audited."""
    error: str = ""
    """Why the session could not be audited."""

    @property
    def branch(self) -> str:
        return (self.digest and self.digest.branch) or self.summary.branch or ""

    @property
    def searched_text(self) -> str:
        summary = self.summary
        facts = (summary.title, summary.harness, self.branch, summary.cwd or "", summary.id)
        return "\n".join((*facts, self.digest.keywords if self.digest else ""))


def matching(sessions: Sequence[ListedSession], query: FuzzyQuery) -> list[ListedSession]:
    """Keep the sessions that match, with those that hold the very words first."""
    found = [session for session in sessions if query.occurs_in(session.searched_text)]
    return sorted(found, key=lambda session: not query.occurs_exactly_in(session.searched_text))


def sorted_by(sessions: Sequence[ListedSession], column: SortColumn) -> list[ListedSession]:
    """Put this project's sessions first, and the worst first among them.

    Ties keep the order that was given, which is the newest first.
    """

    def sort_key(session: ListedSession) -> tuple[bool, int | str, int]:
        if column is SortColumn.AGE:
            return False, 0, 0
        if column is SortColumn.BRANCH:
            return not session.branch, session.branch, 0
        if not session.digest:
            return True, 0, 0
        verdict = session.digest.verdict
        amounts = {
            SortColumn.VERDICT: verdict.misled,
            SortColumn.WASTED: verdict.wasted,
            SortColumn.TOKENS: verdict.tokens,
        }
        return False, -amounts[column], -verdict.wasted

    return sorted(sessions, key=lambda session: (not session.is_in_project, sort_key(session)))


def list_lines(
    sessions: Sequence[ListedSession], column: SortColumn, query: FuzzyQuery
) -> Iterator[OutlineLine]:
    if not sessions:
        return
    now = time.time()
    yield OutlineLine(partial(_column_headings, column), is_sticky=True)
    for is_in_project, where in ((True, "in this project"), (False, "in other folders")):
        if group := [session for session in sessions if session.is_in_project is is_in_project]:
            yield heading(f"{counted(len(group), 'session')} {where}")
            for session in group:
                yield OutlineLine(partial(_session_line, session, query, now), session.summary)


def describe_session(session: ListedSession) -> Content:
    """Say what the audit of the selected session found, before it is opened."""
    lines = [plain(session.summary.title or session.summary.id)]
    if session.error:
        lines.append(plain(session.error, BAD))
    elif digest := session.digest:
        lines.append(
            plain(str(digest.verdict), f"bold {LINE}" if digest.verdict.misled else "bold")
        )
        lines += [plain(f"▲ “{card.claim}”", "italic") for card in digest.misled if card.claim]
        lines += [plain(f"△ {each.calls:,} × {each.fault.label}", MUTED) for each in digest.wasted]
    return Content("\n").join(lines)


def _columns(cells: Sequence[Content], width: int) -> Content:
    age, verdict, wasted, tokens, branch, agent = cells
    branch_width, agent_width = (18, 15) if width >= _WIDE_COLUMNS else (10, 0)
    return Content.assemble(
        age.pad_left(max(0, 4 - age.cell_length)),
        "  ",
        verdict.truncate(11, ellipsis=True, pad=True),
        *(number.pad_left(max(1, 8 - number.cell_length)) for number in (wasted, tokens)),
        "  ",
        branch.truncate(branch_width, ellipsis=True, pad=True),
        "  ",
        agent.truncate(agent_width, pad=True),
    )


def _column_headings(sorted_column: SortColumn, width: int) -> Content:
    names = [
        plain(f"▾{column}", KEY) if column is sorted_column else plain(column, MUTED)
        for column in SortColumn
    ]
    return _columns([*names, plain("agent", MUTED)], width) + plain("title", MUTED)


def _session_line(session: ListedSession, query: FuzzyQuery, now: float, width: int) -> Content:
    summary, digest = session.summary, session.digest
    age = plain("?" if summary.started is None else age_text(now - summary.started), MUTED)
    wasted = tokens = Content()
    if digest and digest.verdict.searches_and_reads:
        count = digest.verdict.wasted
        wasted = plain(f"{count:,}", WARN if count else MUTED)
        tokens = plain(f"~{compact_number(digest.verdict.tokens)}")
    branch, agent = plain(session.branch, MUTED), plain(summary.harness, "$secondary")
    columns = _columns([age, _verdict(session), wasted, tokens, branch, agent], width)
    title = plain(summary.title) if summary.title else plain(summary.id, MUTED)
    note = _note(session, query, (width - columns.cell_length) // 2)
    return justify(columns + title, note, width)


def _verdict(session: ListedSession) -> Content:
    """A session is green only if most of its calls were verified."""
    if session.error:
        return plain("unreadable", BAD)
    if not session.digest:
        return plain("…", MUTED)
    verdict = session.digest.verdict
    if verdict.misled:
        return plain(f"▲ {verdict.misled:,} misled", f"bold {LINE}")
    if not verdict.searches_and_reads:
        return plain("no searches", MUTED)
    if not verdict.verified:
        return plain("log only", MUTED)
    return plain("no sign", GOOD if 2 * verdict.verified > verdict.searches_and_reads else MUTED)


def _note(session: ListedSession, query: FuzzyQuery, width: int) -> Content:
    """Show what the filter matched if the title does not, or else another project's folder."""
    if query.words and session.digest and not query.occurs_in(session.summary.title):
        lines = session.digest.keywords.split("\n")
        if line := next((line for line in lines if query.occurs_in(line)), None):
            return plain(f"  {line}", f"italic {LINE}").truncate(width, ellipsis=True)
    if session.is_in_project:
        return Content()
    folder = truncate_left(with_tilde(session.summary.cwd or "?"), width * 2 // 3)
    return plain(f"  {folder}", MUTED)
