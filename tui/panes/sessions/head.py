"""The box above a session's views: its title, the review's sentence, and the context's size."""

import re
from dataclasses import dataclass
from textwrap import wrap

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from grepglass.search.sessions import Filler
from grepglass.search.words import compact_number, counted
from grepglass.tui.drawing import AGENT, GOOD, MUTED, WARN, plain
from grepglass.tui.panes.sessions.curves import Curve
from grepglass.tui.panes.sessions.moment import Moment
from grepglass.tui.panes.sessions.progress import Progress
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.box import Box

_SENTENCE_LINES = 2
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_COLUMNS_A_CALL = 4
_NARROWEST_SPARKLINE = 24
_TIMES = {1: "once", 2: "twice"}


class Head(Box):
    @dataclass
    class Sought(Message):
        """The user has clicked a moment on the sparkline."""

        before: int

    def __init__(self, progress: Progress, cached_sentence: str) -> None:
        """`cached_sentence` is an earlier audit's, and stands until this one has its review."""
        super().__init__(id="head")
        self._progress, self._cached_sentence = progress, cached_sentence
        self._before: int | None = None
        self._sentence, self._sparkline = Static(id="sentence"), Bar(self._draw_sparkline)
        self._fitted: tuple[int, Curve, Content] | None = None

    def compose(self) -> ComposeResult:
        yield from (self._sentence, self._sparkline)

    def show_progress(self, progress: Progress) -> None:
        self._progress, self._fitted = progress, None
        self._fit_sentence()
        session = progress.audit.session
        facts = "".join(f" · {fact}" for fact in (session.model, session.branch) if fact)
        self.set_footer(plain(session.harness, AGENT) + plain(facts, MUTED))
        self._sparkline.refresh()

    def show_moment(self, moment: Moment, *, is_running: bool, is_playing: bool) -> None:
        session, self._before = moment.audit.session, moment.before
        state = plain(moment.words, "bold" if moment.before else MUTED)
        if is_playing:
            state = plain("▶ playing", GOOD) + " · " + state
        elif is_running:
            state = plain("● running", GOOD) + " · " + state
        self.set_title(session.title or session.id, state)
        self._sparkline.redraw()

    def show_warning(self, warning: str) -> None:
        """It covers the agent's name until the next progress."""
        self.set_footer(plain(f"! {warning}", WARN))

    def on_resize(self) -> None:
        self._fit_sentence()

    def _fit_sentence(self) -> None:
        if (sentence := self._sentence_text()) != self._sentence.content:
            self._sentence.update(sentence)

    def on_click(self, event: events.Click) -> None:
        column, row = event.screen_offset - self._sparkline.region.offset
        if self._fitted and not row and 0 <= column < (curve := self._fitted[1]).width:
            self.post_message(self.Sought(curve.call_at(column)))

    def _sentence_text(self) -> Content:
        """Whole sentences are left out from the end, so that the views keep their room."""
        audit, review = self._progress.audit, self._progress.review
        if not (summary := review.summary if review else self._cached_sentence):
            done, total = len(audit.replays), len(audit.searches_and_reads)
            return plain(f"Checking what it saw… {done:,} of {total:,} searches and reads", MUTED)
        sentences, width = _SENTENCE_END.split(summary), max(1, self.size.width)
        while sentences[2:] and len(wrap(" ".join(sentences), width)) > _SENTENCE_LINES:
            sentences.pop()
        return plain(" ".join(sentences), "bold")

    def _draw_sparkline(self, width: int) -> Content:
        if not self._fitted or self._fitted[0] != width:
            facts = _context_facts(self._progress)
            while facts[1:] and len(" · ".join(facts)) + 2 + _NARROWEST_SPARKLINE > width:
                facts.pop()
            words = plain("  " + " · ".join(facts), MUTED)
            widest = _COLUMNS_A_CALL * (len(self._progress.settled.calls) + 1)
            self._fitted = width, Curve(self._progress, min(widest, width - len(words))), words
        _, curve, words = self._fitted
        return curve.sparkline(self._before) + words


def _context_facts(progress: Progress) -> list[str]:
    context, shares = progress.settled.context, progress.shares
    if not (largest := max((each.request.tokens for each in progress.requests), default=0)):
        return ["no request yet"]
    facts = [f"context {'' if context.peak else 'about '}{compact_number(largest)} at most"]
    if compactions := len(context.compactions):
        facts.append(f"compacted {_TIMES.get(compactions) or counted(compactions, 'time')}")
    if carried := shares.get(Filler.FILES):
        facts.append(f"{carried / sum(shares.values()):.0%} was file text")
    return facts
