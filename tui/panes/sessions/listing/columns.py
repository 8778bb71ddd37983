"""The columns of the list of sessions. To add one, add a record to `COLUMNS`."""

import time
from collections.abc import Callable
from typing import NamedTuple

from grepglass.search.sessions import SessionDigest
from grepglass.search.words import age_text, compact_number, with_tilde
from grepglass.tui.drawing import (
    AGENT,
    BAD,
    GOOD,
    HIDDEN,
    MISLED,
    MUTED,
)
from grepglass.tui.panes.sessions.listing.feed import ListedSession


class Cell(NamedTuple):
    text: str = ""
    style: str = ""
    rank: float | str = 0
    """Sorting by the column puts the lowest rank first."""


class ListColumn(NamedTuple):
    name: str
    cell: Callable[[ListedSession], Cell]
    is_number: bool = False
    widest: int = 20


def _age(session: ListedSession) -> Cell:
    started = session.summary.started or session.summary.updated
    if session.is_running:
        return Cell("● running", GOOD, -1)
    return Cell("?" if started is None else age_text(time.time() - started), MUTED)


def _verdict(session: ListedSession) -> Cell:
    if session.error:
        return Cell("unreadable", BAD, 1)
    if not (digest := session.digest):
        return Cell("…", MUTED, 2)
    if misled := digest.verdict.misled:
        return Cell(f"▲ {misled:,} misled", f"bold {MISLED}", -misled)
    return Cell("no sign", MUTED) if digest.has_tree else Cell("log only", MUTED, 0.5)


def _amount(of: Callable[[SessionDigest], int | None], style: str = "") -> Callable[..., Cell]:
    def cell(session: ListedSession) -> Cell:
        amount = (session.digest and of(session.digest)) or 0
        return Cell(compact_number(amount) if amount else "", style, -amount)

    return cell


def _word(text: str | None, style: str) -> Cell:
    return Cell(text or "", style, text or "\U0010ffff")


def _folder(session: ListedSession) -> Cell:
    folder = with_tilde(session.summary.cwd or "?").rstrip("/").rpartition("/")[2]
    return _word("" if session.is_in_project else folder, MUTED)


AGE = ListColumn("age", _age)
COLUMNS = (
    AGE,
    ListColumn("verdict", _verdict),
    ListColumn("folder", _folder),
    ListColumn("unseen uses", _amount(lambda digest: digest.unseen_uses, HIDDEN), is_number=True),
    ListColumn("agent", lambda session: _word(session.summary.harness, AGENT)),
    ListColumn("calls", _amount(lambda digest: digest.calls), is_number=True),
    ListColumn("changed", _amount(lambda digest: digest.files_changed), is_number=True),
    ListColumn("context", _amount(lambda digest: digest.peak), is_number=True),
    ListColumn("branch", lambda session: _word(session.summary.branch, MUTED)),
)
"""The title comes after the age. In a narrow terminal, the last columns are left out."""
