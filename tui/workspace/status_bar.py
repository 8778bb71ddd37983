"""The status bar, which shows a reply's warnings, backend, cap, hidden count, tokens and time."""

import operator
import re

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from grepglass.search.model import Backend, FlagKind, Reply
from grepglass.search.words import compact_number
from grepglass.tui.commands import DETAILS
from grepglass.tui.drawing import (
    DIVIDER,
    MUTED,
    WARN,
    button,
    plain,
)
from grepglass.tui.keys import key_label
from grepglass.tui.panes.pane import Pane
from grepglass.tui.results.status import cap_status, duration, hidden_status, warnings_of

_MOST_WARNINGS = 2
_DURATION = re.compile(r"[\d.]+ m?s")


class StatusBar(Widget):
    """Shows the facts of a reply. If they do not fit, the time is dropped and the rest wrap."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.set_reactive(Widget.auto_links, False)
        self._facts: list[Content] = []
        self._warnings: list[str] = []
        self._state: tuple[object, ...] = (self,)

    def show(self, pane: Pane) -> None:
        """Show the facts of a pane's reply, or with no reply, the backend that would answer."""
        state = pane.reply, pane.busy, pane.lens_status, pane.idle_status, pane.idle_backend
        if all(map(operator.is_, state, self._state)):
            return
        self._state = state
        if reply := pane.reply:
            self._facts, self._warnings = _facts(reply, pane), warnings_of(reply)
        else:
            idle = pane.idle_backend
            waiting = pane.idle_status or plain("searching…" if pane.busy else "ready", MUTED)
            self._facts = [_backend(idle), waiting] if idle else [waiting]
            self._warnings = [idle.note] if idle and idle.note else []
        self.refresh(layout=len(self._lines(self.size.width)) != self.size.height)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        lines = _packed(self._facts, DIVIDER, width)
        if len(lines) > 1:
            tight = [f[:-3] if f.plain.endswith(" tokens") else f for f in self._facts]
            untimed = [fact for fact in tight if not _DURATION.fullmatch(fact.plain)]
            lines = min(
                lines, *(_packed(f, Content("  "), width) for f in (tight, untimed)), key=len
            )
        filled = [line.truncate(width, ellipsis=True, pad=True) for line in lines]
        return [*self._warning_lines(width), *(f.stylize_before("on $surface") for f in filled)]

    def _warning_lines(self, width: int) -> list[Content]:
        lines = [plain(f" ! {warning}", WARN) for warning in self._warnings[:_MOST_WARNINGS]]
        if more := len(self._warnings) - len(lines):
            note = plain(f"  +{more} more: {key_label(self, DETAILS)}", MUTED)
            lines[-1] = lines[-1].truncate(max(1, width - note.cell_length), ellipsis=True) + note
        return [button(line, "app.details") for line in lines]


def _packed(facts: list[Content], divider: Content, width: int) -> list[Content]:
    """Join the facts into as few lines of this width as possible."""
    lines: list[Content] = []
    for fact in facts:
        if lines and lines[-1].cell_length + len(divider) + fact.cell_length <= width:
            lines[-1] += divider + fact
        else:
            lines.append(" " + fact)
    return lines


def _facts(reply: Reply, pane: Pane) -> list[Content]:
    cap = cap_status(reply, pane.reply_engine.profile)
    facts = [_backend(reply.backend), cap, "hidden " + hidden_status(reply)]
    if pane.lens_status:
        facts.append(pane.lens_status)
    if any(flag.kind is FlagKind.ORDER_VARIES for flag in reply.flags):
        facts.append(plain("order varies", WARN))
    if reply.text or not reply.counting:
        facts.append(plain(f"~{compact_number(reply.tokens)} tokens"))
    return [*facts, plain("searching…" if pane.busy else duration(reply.seconds), MUTED)]


def _backend(backend: Backend) -> Content:
    dialect = plain(f" · {backend.dialect}" if backend.dialect else "", MUTED)
    return button(plain(str(backend)) + dialect, "app.pick_backend")
