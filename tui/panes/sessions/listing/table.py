"""Filters, sorts and draws the rows of the list of sessions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from textual.content import Content

from grepglass.search.words import counted
from grepglass.tui.drawing import FAINT_MATCH, KEY, MUTED, plain
from grepglass.tui.fuzzy import FuzzyQuery
from grepglass.tui.panes.sessions.listing.columns import AGE, COLUMNS, ListColumn
from grepglass.tui.panes.sessions.listing.feed import ListedSession
from grepglass.tui.panes.sessions.outline import OutlineLine, fixed, heading

_GAP = 2
_TITLE_SHARE = 0.42
"""A column is left out if it would leave the title less of the width than this."""
_BOILERPLATE_WORDS = _BOILERPLATE_TITLES = 3
"""An opening is boilerplate if it has this many words, and this many titles start with it."""


def matching(sessions: Sequence[ListedSession], query: FuzzyQuery) -> list[ListedSession]:
    """Keep the sessions that match, with those that hold the very words first."""
    if not query.words:
        return list(sessions)
    found = [session for session in sessions if query.occurs_in(_searched_text(session))]
    return sorted(found, key=lambda session: not query.occurs_exactly_in(_searched_text(session)))


def sorted_by(sessions: Sequence[ListedSession], column: ListColumn) -> list[ListedSession]:
    """Put this project's sessions first. Ties keep their order, which is the newest first."""
    return sorted(sessions, key=lambda each: (not each.is_in_project, column.cell(each).rank))


def without_boilerplate(titles: Sequence[str]) -> dict[str, str]:
    """Give each title without the opening that it shares with many, such as a template's."""
    words_of = {title: title.split() for title in titles}
    openings = Counter(
        tuple(words[:length])
        for words in words_of.values()
        for length in range(_BOILERPLATE_WORDS, len(words))
    )

    def shortened(words: list[str]) -> str:
        shared = _BOILERPLATE_WORDS
        # Only what all of these titles share is dropped, since the rest tells them apart.
        if (count := openings[tuple(words[:shared])]) < _BOILERPLATE_TITLES:
            return " ".join(words)
        while shared + 1 < len(words) and openings[tuple(words[: shared + 1])] == count:
            shared += 1
        return "… " + " ".join(words[shared:]) if words[shared:] else " ".join(words)

    return {title: shortened(words) for title, words in words_of.items()}


class SessionTable:
    """The columns that tell some sessions apart, fitted to a width."""

    def __init__(self, sessions: Sequence[ListedSession], width: int) -> None:
        self._titles = without_boilerplate([session.summary.title for session in sessions])
        self._widths: dict[ListColumn, int] = {}
        narrowest_title = width * _TITLE_SHARE
        for column in COLUMNS:
            texts = {column.cell(session).text for session in sessions}
            is_constant = len(texts) == 1 and (len(sessions) > 1 or not any(texts))
            needed = min(column.widest, max(len(column.name) + 1, *map(len, texts), 0))
            if column is AGE or (not is_constant and width - needed - _GAP >= narrowest_title):
                self._widths[column] = needed
                width -= needed + _GAP
        self._title_width = width - 1

    def lines(
        self, sessions: Sequence[ListedSession], order: ListColumn, query: FuzzyQuery
    ) -> Iterator[OutlineLine]:
        names = {column: plain(column.name, MUTED) for column in self._widths}
        if order is not AGE:
            names[order] = plain(f"▾{order.name}", KEY)
        yield fixed(self._row(names, plain("title", MUTED)))._replace(is_sticky=True)
        own = [session for session in sessions if session.is_in_project]
        yield from (OutlineLine(partial(self._draw, each, query), each.key) for each in own)
        if others := sessions[len(own) :]:
            yield heading("Other folders", counted(len(others), "session"))
        yield from (OutlineLine(partial(self._draw, each, query), each.key) for each in others)

    def _draw(self, session: ListedSession, query: FuzzyQuery, width: int) -> Content:
        summary = session.summary
        title = plain(self._titles[summary.title]) or plain(summary.id, MUTED)
        if found := _keyword_line(session, query):
            title = title.truncate(self._title_width // 2, ellipsis=True)
            title += plain(f"  {found}", FAINT_MATCH)
        cells = {column: plain(*column.cell(session)[:2]) for column in self._widths}
        return self._row(cells, title)

    def _row(self, cells: dict[ListColumn, Content], title: Content) -> Content:
        age, *others = (
            _fitted(cells[column], width, column.is_number)
            for column, width in self._widths.items()
        )
        title = _fitted(title, self._title_width, False)
        return " " + Content(" " * _GAP).join([age, title, *others])


def _fitted(text: Content, width: int, is_number: bool) -> Content:
    if is_number:
        return text.pad_left(max(0, width - text.cell_length))
    return text.truncate(width, ellipsis=True, pad=True)


def _searched_text(session: ListedSession) -> str:
    summary = session.summary
    facts = (summary.title, summary.harness, summary.branch or "", summary.cwd or "", summary.id)
    return "\n".join((*facts, session.digest.keywords if session.digest else ""))


def _keyword_line(session: ListedSession, query: FuzzyQuery) -> str:
    """Give the prompt, pattern or path that the filter matched, if the title does not match."""
    if not (query.words and session.digest) or query.occurs_in(session.summary.title):
        return ""
    return next(filter(query.occurs_in, session.digest.keywords.split("\n")), "")
