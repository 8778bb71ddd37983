"""The list of sessions, which is audited in the background, and the overview of that list."""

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
from grepglass.search.sessions import (
    SessionDigester,
    Verdict,
    find_sessions,
    in_project,
    resolve_sessions,
)
from grepglass.search.words import counted
from grepglass.tui import notices
from grepglass.tui.commands import IN_SESSION_LIST, OVERVIEW, bindings
from grepglass.tui.drawing import MUTED, WARN, button, justify, key_hint, plain, with_tilde
from grepglass.tui.fuzzy import FuzzyQuery
from grepglass.tui.jobs import Job
from grepglass.tui.keys import key_label
from grepglass.tui.panes.sessions.outline import Outline, OutlineLine
from grepglass.tui.panes.sessions.overview import overview_lines
from grepglass.tui.panes.sessions.session_rows import (
    ListedSession,
    SortColumn,
    describe_session,
    list_lines,
    matching,
    sorted_by,
)
from grepglass.tui.panes.sessions.source import SessionSource
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.fields import LineInput
from grepglass.tui.widgets.lines import LineView, cursor_bindings

_PAUSE_BEFORE_AUDITS = 0.3
"""Someone who is passing through the pane should not start the work."""
_WAYS_IN = (
    ("a path, typed above", "open a log, an export, or a folder of them"),
    ("grepglass --home DIR", "look under another home folder"),
    ("grepglass demo", "take the tour of some sample sessions"),
)


class SessionList(Widget):
    BINDINGS: ClassVar[list[BindingType]] = [*cursor_bindings(), *bindings(*IN_SESSION_LIST)]

    @dataclass
    class Opened(Message):
        summary: SessionSummary

    def __init__(self, project: Path, source: SessionSource) -> None:
        super().__init__()
        self.field = LineInput(
            placeholder="filter by prompt, pattern or path; or give a log's path"
        )
        self.outline = Outline(can_focus=False)
        self.shows_overview = False
        self._project, self._source = project, source
        self._totals, self._notice = Bar(self._draw_totals, id="totals"), Static(id="notice")
        self._preview = Static(id="preview")
        self._preview.display = self._totals.display = False
        self._sessions: dict[SessionSummary, ListedSession] | None = None
        """None until the logs have been looked for."""
        self._problems: Sequence[str] = ()
        self._sort_column = SortColumn.AGE
        self._looking, self._auditing = Job(self), Job(self)

    def compose(self) -> ComposeResult:
        yield from (self.field, self._totals, self._notice, self.outline, self._preview)

    def on_hide(self) -> None:
        self._auditing.cancel()

    def take_focus(self) -> None:
        self.field.focus()
        if self._sessions is not None:
            self._audit_the_rest()
        elif not self._looking.running:
            self.action_reload()

    def show_notice(self, text: Content) -> None:
        self._notice.display = bool(text)
        self._notice.update(text)

    def show_failure(self, headline: str, error: GrepglassError) -> None:
        self._sessions = self._sessions or {}
        self.show_notice(notices.failure(headline, error.message))

    def show_overview(self, is_shown: bool) -> None:
        self.shows_overview = is_shown
        self.outline.clear()
        self.redraw()

    def redraw(self) -> None:
        if self._sessions is None:
            return
        sessions, text = list(self._sessions.values()), self.field.text
        if sessions:
            self.show_notice(_problems_notice(self._problems))
        else:
            self.show_notice(Content() if text else self._no_sessions_notice())
        lay_out = partial(_lines, sessions, text, self._sort_column, self.shows_overview)
        self.outline.show(lay_out)
        self._totals.display = bool(sessions)
        self._totals.refresh()

    def action_reload(self) -> None:
        source, project = self._source, self._project
        problems: list[str] = []
        self._auditing.cancel()
        self.show_notice(plain("Looking for agents' logs…", MUTED))
        self._looking.run(
            lambda _: source.named or find_sessions(source.home, project, problems),
            partial(self._list, problems=problems),
            partial(self.show_failure, "The logs cannot be listed"),
        )

    def action_overview(self) -> None:
        self.show_overview(not self.shows_overview)

    def action_sort(self) -> None:
        columns = list(SortColumn)
        self._sort_column = columns[(columns.index(self._sort_column) + 1) % len(columns)]
        self.show_overview(False)

    def action_back(self) -> None:
        if not self.shows_overview:
            self.field.text = ""
        self.show_overview(False)

    def action_move_cursor(self, key: str) -> None:
        self.outline.action_move_cursor(key)

    def on_input_changed(self) -> None:
        self.outline.clear()
        self.redraw()

    def on_input_submitted(self) -> None:
        typed = self.field.text.strip()
        if self.shows_overview:
            self.show_overview(False)
        elif not _is_a_path(typed) and (summary := self._selected()):
            self.post_message(self.Opened(summary))
        elif typed:
            self._looking.run(
                lambda _: resolve_sessions(typed, self._source.home, self._project),
                self._open_or_list,
                partial(self.show_failure, "That cannot be opened"),
            )

    def on_line_view_moved(self, message: LineView.Moved) -> None:
        message.stop()
        key = self.outline.key
        session = (self._sessions or {}).get(key) if isinstance(key, SessionSummary) else None
        self._preview.display = session is not None
        if session:
            self._preview.update(describe_session(session))

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        self.on_input_submitted()

    def _selected(self) -> SessionSummary | None:
        if isinstance(summary := self.outline.key, SessionSummary):
            return summary
        # Enter can come before the list for the last letter has been laid out.
        found = matching(list((self._sessions or {}).values()), FuzzyQuery(self.field.text))
        return sorted_by(found, self._sort_column)[0].summary if found else None

    def _list(self, summaries: Sequence[SessionSummary], problems: Sequence[str] = ()) -> None:
        # A root stands for the folder of every session that was named with it.
        are_all_own = bool(self._source.named and self._source.root)
        self._sessions = {
            summary: ListedSession(summary, are_all_own or in_project(summary, self._project))
            for summary in summaries
        }
        self._problems = problems
        self.redraw()
        self._auditing.cancel()
        self._audit_the_rest()

    def _open_or_list(self, summaries: list[SessionSummary]) -> None:
        self.field.text = ""
        if len(summaries) == 1:
            self.redraw()
            self.post_message(self.Opened(summaries[0]))
        else:
            self._list(summaries)

    def _audit_the_rest(self) -> None:
        source, sessions = self._source, (self._sessions or {}).values()
        pending = [session for session in sessions if not session.digest and not session.error]
        if pending and self.display and not self._auditing.running:
            digester = SessionDigester(source.root, source.at, source.profile, today=source.today)
            self._auditing.stream(partial(_audited, digester, pending), self._take_audited)

    def _take_audited(self, audited: Sequence[ListedSession]) -> None:
        if self._sessions is not None:
            self._sessions |= {session.summary: session for session in audited}
            self.redraw()

    def _draw_totals(self, width: int) -> Content:
        sessions = list((self._sessions or {}).values())
        state = ""
        if pending := sum(not session.digest and not session.error for session in sessions):
            state = f"Auditing… {len(sessions) - pending:,} of {len(sessions):,}"
        elif not self.shows_overview and not self.field.text:
            digests = filter(None, (session.digest for session in _own_or_all(sessions)))
            state = str(sum((digest.verdict for digest in digests), Verdict()))
        hint = key_hint(key_label(self, OVERVIEW), "list " if self.shows_overview else "overview ")
        overview_button = button(" " + hint, "app.run_command('overview')")
        return justify(plain(f" {state}", MUTED), overview_button, width)

    def _no_sessions_notice(self) -> Content:
        home = with_tilde(os.fspath(self._source.home or "~"))
        welcome = notices.welcome(f"No agent has left a session under {home}.", _WAYS_IN)
        known = plain(f"grepglass reads the logs of: {', '.join(sorted(log_formats()))}.", MUTED)
        return Content("\n\n").join([welcome, known, _problems_notice(self._problems)])


def _audited(
    digester: SessionDigester, sessions: Sequence[ListedSession], cancel: CancelToken
) -> Iterator[list[ListedSession]]:
    """Yield all that the cache holds at once, and then each other session as it is audited."""
    looked_up = []
    for session in sessions:
        cancel.check()
        looked_up.append(session._replace(digest=digester.cached(session.summary)))
    yield looked_up
    cancel.sleep(_PAUSE_BEFORE_AUDITS)
    for session in looked_up:
        if not session.digest:
            try:
                yield [session._replace(digest=digester.digest(session.summary, cancel))]
            except GrepglassError as error:
                yield [session._replace(error=error.message)]


def _lines(
    sessions: Sequence[ListedSession], text: str, column: SortColumn, is_overview: bool, width: int
) -> Iterator[OutlineLine]:
    query = FuzzyQuery(text)
    found = matching(sessions, query)
    if text and not found:
        message = plain(" No session matches. Enter opens it as a path or an id.", MUTED)
        yield OutlineLine(lambda width: message)
    elif is_overview and found:
        yield from overview_lines(_own_or_all(found), width)
    else:
        yield from list_lines(sorted_by(found, column), column, query)


def _own_or_all(sessions: Sequence[ListedSession]) -> Sequence[ListedSession]:
    """Totals cover this project's sessions, or all of them if it has none."""
    return [session for session in sessions if session.is_in_project] or sessions


def _is_a_path(text: str) -> bool:
    return text.startswith(("/", "~", "./", "../")) and os.path.exists(os.path.expanduser(text))


def _problems_notice(problems: Sequence[str]) -> Content:
    if not problems:
        return Content()
    return plain(f"! {counted(len(problems), 'log')} left out; the first: {problems[0]}", WARN)
