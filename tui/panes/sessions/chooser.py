"""The list of sessions: this project's first, newest on top."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import ClassVar, NamedTuple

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
from grepglass.search.sessions import find_sessions, in_project, resolve_sessions
from grepglass.search.words import age_text, counted
from grepglass.tui import notices
from grepglass.tui.drawing import MUTED, WARN, justify, plain, rule, truncate_left, with_tilde
from grepglass.tui.jobs import Job
from grepglass.tui.panes.sessions.controller import SessionSource
from grepglass.tui.panes.sessions.outline import Line, Outline
from grepglass.tui.widgets.fields import LineInput
from grepglass.tui.widgets.lines import LineView, cursor_bindings

_HARNESS_WIDTH = 13
_WAYS_IN = (
    ("a path, typed above", "open a log, an export, or a folder of them"),
    ("grepglass --home DIR", "look under another home folder"),
    ("grepglass demo", "take the tour of a sample session"),
)


class _Found(NamedTuple):
    sessions: Sequence[SessionSummary]
    problems: Sequence[str] = ()


class Chooser(Widget):
    BINDINGS: ClassVar[list[BindingType]] = cursor_bindings()

    @dataclass
    class Chosen(Message):
        summary: SessionSummary

    def __init__(self, project: Path, source: SessionSource) -> None:
        super().__init__()
        self.field = LineInput(placeholder="filter, or the path of a log")
        self.list = Outline(classes="-active")
        self.list.can_focus = False
        self._project, self._source = project, source
        self._notice = Static(id="notice")
        self._found: _Found | None = None
        self._looking = Job(self)

    def compose(self) -> ComposeResult:
        yield from (self.field, self._notice, self.list)

    def take_focus(self) -> None:
        self.field.focus()
        if not self._found and not self._looking.running:
            self.look()

    def look(self) -> None:
        source, project = self._source, self._project

        def work(cancel: CancelToken) -> _Found:
            problems: list[str] = []
            return _Found(source.named or find_sessions(source.home, project, problems), problems)

        self.say(plain("Looking for agents' logs…", MUTED))
        self._looking.run(work, self._take, partial(self.complain, "The logs cannot be listed"))

    def say(self, words: Content) -> None:
        self._notice.display = bool(words)
        self._notice.update(words)

    def complain(self, headline: str, error: GrepglassError) -> None:
        self._found = self._found or _Found(())
        self.say(notices.failure(headline, error.message))

    def action_move_cursor(self, key: str) -> None:
        self.list.action_move_cursor(key)

    def on_input_changed(self) -> None:
        self.list.clear()
        self.show()

    def on_input_submitted(self) -> None:
        typed = self.field.text.strip()
        if isinstance(summary := self.list.key, SessionSummary):
            self.post_message(self.Chosen(summary))
        elif sessions := self._matching():
            self.post_message(self.Chosen(sessions[0]))
        elif typed:
            self._looking.run(
                lambda _: resolve_sessions(typed, self._source.home, self._project),
                self._take_named,
                partial(self.complain, "That cannot be opened"),
            )

    def on_line_view_chosen(self, message: LineView.Chosen) -> None:
        message.stop()
        self.on_input_submitted()

    def show(self) -> None:
        if not (found := self._found):
            return
        sessions, project = self._matching(), self._project
        if not sessions and self.field.text:
            self.say(plain("No session matches. Enter opens it as a path or an id.", MUTED))
        else:
            self.say(_problems(found.problems) if sessions else self._no_sessions(found))
        self.list.show(lambda width: _lay_out(sessions, lambda s: in_project(s, project)))

    def _matching(self) -> list[SessionSummary]:
        words = self.field.text.casefold().split()

        def matches(session: SessionSummary) -> bool:
            facts = f"{session.title} {session.harness} {session.cwd or ''} {session.id}".casefold()
            return all(word in facts for word in words)

        return list(filter(matches, self._found.sessions if self._found else ()))

    def _take(self, found: _Found) -> None:
        self._found = found
        self.show()

    def _take_named(self, sessions: list[SessionSummary]) -> None:
        self.field.text = ""
        if len(sessions) == 1:
            self.show()
            self.post_message(self.Chosen(sessions[0]))
        else:
            self._take(_Found(sessions))

    def _no_sessions(self, found: _Found) -> Content:
        home = with_tilde(os.fspath(self._source.home or "~"))
        words = notices.welcome(f"No agent has left a session under {home}.", _WAYS_IN)
        known = plain(f"grepglass reads the logs of: {', '.join(sorted(log_formats()))}.", MUTED)
        return Content("\n\n").join([words, known, _problems(found.problems)])


def _problems(problems: Sequence[str]) -> Content:
    if not problems:
        return Content()
    return plain(f"! {counted(len(problems), 'log')} left out; the first: {problems[0]}", WARN)


def _lay_out(
    sessions: Sequence[SessionSummary], is_own: Callable[[SessionSummary], bool]
) -> Iterator[Line]:
    now = time.time()
    for own, group in groupby(sorted(sessions, key=lambda s: not is_own(s)), is_own):
        members = list(group)
        where = "in this project" if own else "in other folders"
        yield Line(partial(rule, f"{counted(len(members), 'session')} {where}", style=MUTED))
        yield from (Line(partial(_session_line, each, own, now), each) for each in members)


def _session_line(session: SessionSummary, is_own: bool, now: float, width: int) -> Content:
    age = "?" if session.started is None else age_text(now - session.started)
    folder = "" if is_own else truncate_left(with_tilde(session.cwd or "?"), width // 4)
    left = Content.assemble(
        plain(f"{age:>4}  ", MUTED),
        plain(f"{session.harness:<{_HARNESS_WIDTH}}", "$secondary"),
        plain(session.title) if session.title else plain(session.id, MUTED),
    )
    return justify(left, plain(f"  {folder} ", MUTED), width)
