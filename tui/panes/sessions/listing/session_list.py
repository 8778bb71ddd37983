"""The list of sessions, above the overview of those that match its filter."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses import log_formats
from grepglass.search.logs import SessionSummary
from grepglass.search.sessions import SessionDigester, resolve_sessions
from grepglass.search.words import counted, with_tilde
from grepglass.tui import notices
from grepglass.tui.drawing import BAD, MUTED, WARN, plain
from grepglass.tui.fuzzy import FuzzyQuery
from grepglass.tui.jobs import Job
from grepglass.tui.panes.sessions.listing.columns import AGE, COLUMNS, ListColumn
from grepglass.tui.panes.sessions.listing.feed import POLL_SECONDS, ListedSession, SessionFeed
from grepglass.tui.panes.sessions.listing.overview import make_overview
from grepglass.tui.panes.sessions.listing.table import SessionTable, matching, sorted_by
from grepglass.tui.panes.sessions.outline import LayOut, Outline, OutlineLine, paragraph
from grepglass.tui.panes.sessions.source import SessionSource
from grepglass.tui.widgets.box import Box
from grepglass.tui.widgets.fields import LineInput
from grepglass.tui.widgets.lines import LineView, cursor_bindings

_PAUSE_BEFORE_OVERVIEW = 0.15
_LARGEST_SHARE, _SHARE_WHILE_READING = 0.68, 0.25
_ROWS_AROUND, _PREVIEW_ROWS = 3, 3
_WAYS_IN = (
    ("a path, typed above", "open a log, an export, or a folder of them"),
    ("grepglass --home DIR", "look under another home folder"),
    ("grepglass demo", "take the tour of some sample sessions"),
)


class SessionList(Widget):
    BINDINGS: ClassVar[list[BindingType]] = cursor_bindings()

    @dataclass
    class Opened(Message):
        summary: SessionSummary

    def __init__(self, project: Path, source: SessionSource) -> None:
        super().__init__()
        self.field = LineInput(
            placeholder="filter by prompt, pattern or path; or give a log's path"
        )
        self.outline, self.overview = Outline(can_focus=False), Outline()
        self.feed = SessionFeed(self, project, source, self.redraw)
        self._project, self._source = project, source
        self._notice, self._preview = Static(id="notice"), Static(id="preview")
        parts = self.field, self._notice, self.outline, self._preview
        self._list_box = Box(*parts, title="Sessions", id="list")
        self._overview_box = Box(self.overview, title="Overview", id="overview")
        self._failure = Content()
        self._order = AGE
        self._resolving, self._reporting = Job(self), Job(self)

    def compose(self) -> ComposeResult:
        yield from (self._list_box, self._overview_box)

    def on_mount(self) -> None:
        self.redraw()
        self.set_interval(POLL_SECONDS, self.poll)

    def on_resize(self) -> None:
        self._share_height()

    def on_descendant_focus(self) -> None:
        self._share_height()

    def on_show(self) -> None:
        self.redraw()

    def on_hide(self) -> None:
        self.feed.stop_auditing()
        self._reporting.cancel()

    def take_focus(self) -> None:
        self.field.focus()
        self.feed.poll()
        self.feed.audit_next()

    def poll(self) -> None:
        if self.is_on_screen:
            self.feed.poll()
            self.feed.audit_next()

    def show_failure(self, headline: str, error: GrepglassError) -> None:
        self._failure = notices.failure(headline, error.message)
        self.redraw()

    def redraw(self) -> None:
        sessions, text = self.feed.listed, self.field.text
        notice = self._failure or self._notice_text()
        self._notice.update(notice)
        self._notice.display = bool(notice)
        self.set_class(not sessions, "-empty")
        self._share_height()
        self.outline.show(partial(_lines, sessions, text, self._order))
        self._list_box.set_title("Sessions", _progress(sessions))
        if self.is_on_screen:
            overview = partial(_overview_of, sessions, text, self.feed.digester)
            self._reporting.run(overview, self.overview.show, delay=_PAUSE_BEFORE_OVERVIEW)
            self.feed.audit_next()

    def action_sort(self) -> None:
        """Go on to the next column that would tell the sessions apart."""
        sessions, start = self.feed.listed, COLUMNS.index(self._order) + 1
        useful = (c for c in COLUMNS[start:] if len({c.cell(each).rank for each in sessions}) > 1)
        self._order = next(useful, AGE)
        self.outline.clear()
        self.redraw()

    def action_back(self) -> None:
        if self.field.has_focus:
            self.field.text = ""
            self.on_input_changed()
        self.field.focus()

    def action_move_cursor(self, key: str) -> None:
        self.outline.action_move_cursor(key)

    def on_input_changed(self) -> None:
        self._failure = Content()
        self.outline.clear()
        self.redraw()

    def on_input_submitted(self) -> None:
        typed = self.field.text.strip()
        self._failure = Content()
        if not _is_a_path(typed) and (session := self._selected()):
            self.post_message(self.Opened(session.summary))
        elif typed:
            self._resolving.run(
                lambda _: resolve_sessions(typed, self._source.home, self._project),
                self._open_or_list,
                partial(self.show_failure, "That cannot be opened"),
            )

    def on_line_view_moved(self, message: LineView.Moved) -> None:
        message.stop()
        if message.view is self.outline:
            session = self._selected()
            self._preview.update(_preview(session) if session else "")

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        self.on_input_submitted()

    def _share_height(self) -> None:
        """The list takes what it needs, but the box that has the focus gets most."""
        sessions, is_reading = self.feed.listed, self.overview.has_focus
        rows = 1 + len(sessions) + any(not session.is_in_project for session in sessions)
        most = int(self.size.height * (_SHARE_WHILE_READING if is_reading else _LARGEST_SHARE))
        self._preview.display = bool(sessions) and not is_reading
        around = _ROWS_AROUND + _PREVIEW_ROWS * self._preview.display
        self.outline.styles.height = max(2, min(rows, most - around))

    def _selected(self) -> ListedSession | None:
        if isinstance(key := self.outline.key, tuple):
            return self.feed.sessions.get(key)
        # Enter can come before the list for the last letter has been laid out.
        found = matching(self.feed.listed, FuzzyQuery(self.field.text))
        return next(iter(sorted_by(found, self._order)), None)

    def _open_or_list(self, summaries: list[SessionSummary]) -> None:
        self.field.text = ""
        if len(summaries) == 1:
            self.post_message(self.Opened(summaries[0]))
        else:
            self.feed.named = summaries
            self.feed.poll()
        self.redraw()

    def _notice_text(self) -> Content:
        feed = self.feed
        if feed.error:
            return notices.failure("The logs cannot be listed", feed.error.message)
        if not feed.has_looked:
            return plain("Looking for agents' logs…", MUTED)
        parts = []
        if not feed.sessions:
            home = with_tilde(os.fspath(self._source.home or "~"))
            known = f"grepglass reads the logs of: {', '.join(sorted(log_formats()))}."
            welcome = f"No agent has left a session under {home}. One will appear when it starts."
            parts += [notices.welcome(welcome, _WAYS_IN), plain(known, MUTED)]
        if feed.problems:
            left_out = counted(len(feed.problems), "log")
            parts.append(plain(f"! {left_out} left out; the first: {feed.problems[0]}", WARN))
        return Content("\n\n").join(parts)


def _lines(
    sessions: Sequence[ListedSession], text: str, order: ListColumn, width: int
) -> Iterator[OutlineLine]:
    query = FuzzyQuery(text)
    if found := matching(sessions, query):
        yield from SessionTable(sessions, width).lines(sorted_by(found, order), order, query)
    elif text:
        yield from paragraph("No session matches. Enter opens it as a path or an id.", width, MUTED)


def _overview_of(
    sessions: Sequence[ListedSession], text: str, digester: SessionDigester, cancel: CancelToken
) -> LayOut:
    """The overview covers this project's sessions, or all of them if it has none."""
    found = matching(sessions, FuzzyQuery(text))
    own = [session for session in found if session.is_in_project]
    return make_overview(own or found, digester, cancel)


def _progress(sessions: Sequence[ListedSession]) -> str:
    own = f"{sum(session.is_in_project for session in sessions):,} in this project"
    if pending := sum(not (session.digest or session.error) for session in sessions):
        return f"auditing {len(sessions) - pending:,} of {len(sessions):,} · {own}"
    return own if sessions else ""


def _preview(session: ListedSession) -> Content:
    if session.error:
        return plain(session.error, BAD)
    return plain(session.digest.summary) if session.digest else plain("Not audited yet.", MUTED)


def _is_a_path(text: str) -> bool:
    return text.startswith(("/", "~", "./", "../")) and os.path.exists(os.path.expanduser(text))
