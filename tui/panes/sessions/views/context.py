"""The Context view: the input's size at each request, and what filled it, costliest first."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial

from textual import events
from textual.content import Content
from textual.strip import Strip

from grepglass.search.cancel import CancelToken
from grepglass.search.logs import Message
from grepglass.search.sessions import Audit, AuditedCall, Filler, Part
from grepglass.search.words import compact_number, counted
from grepglass.tui.drawing import MUTED, justify, plain
from grepglass.tui.panes.sessions.charts import meter
from grepglass.tui.panes.sessions.curves import FILLER_STYLES, Curve, plot_column, plot_width
from grepglass.tui.panes.sessions.event_lines import event_label, short_title, speaker_of
from grepglass.tui.panes.sessions.head import Head
from grepglass.tui.panes.sessions.outline import BLANK, OutlineLine, heading, paragraph
from grepglass.tui.panes.sessions.pages.events import event_pages
from grepglass.tui.panes.sessions.pages.page import MakePages, Page
from grepglass.tui.panes.sessions.progress import Progress
from grepglass.tui.panes.sessions.views.view import ROOMY_ROWS, Destination, InTimeline, View
from grepglass.tui.widgets.sized import Sized

_MOST_PARTS = 200
_PAUSE_BETWEEN_STEPS = 0.1
_LABEL_WIDTH = max(len(filler.label) for filler in Filler)
_COLUMNS = "tokens carried"
_EXPLANATIONS = {
    Filler.START: "The system prompt, the tools' descriptions, and all else in the first request"
    " that the log does not hold. Every request pays for it again.",
    Filler.UNLOGGED: "The logged size of the requests, less all that the log lets us account for."
    " It is mostly the model's thinking, and text that the harness adds.",
}


class CurveView(Sized):
    """The curve, which stands above the Context view's list."""

    ALLOW_SELECT = False

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self.display = False
        self._progress = progress
        self._before: int | None = None
        self._curve: Curve | None = None
        self._rows: list[Content] = []

    def show(self, progress: Progress, before: int | None) -> None:
        if progress.requests is not self._progress.requests:
            self._curve = None
        self._progress, self._before, self._rows = progress, before, []
        self.refresh()

    def on_resize(self) -> None:
        self._curve, self._rows = None, []

    def on_click(self, event: events.Click) -> None:
        if self._curve and 0 <= (column := plot_column(event.x)) < self._curve.width:
            self.post_message(Head.Sought(self._curve.call_at(column)))

    def render_line(self, y: int) -> Strip:
        width, height = self.size
        if len(self._rows) != height:
            self._curve = self._curve or Curve(self._progress, plot_width(width))
            axis = self._curve.axis(self._before, self._size_now())
            self._rows = [*self._curve.rows(max(1, height - 1), self._before), axis]
        style = self.visual_style
        return Strip(self._rows[y].render_segments(style)).adjust_cell_length(
            width, style.rich_style
        )

    def _size_now(self) -> str:
        requests = [each.request for each in self._progress.requests]
        made = len(requests)
        if self._before:
            made = bisect_right(requests, self._before, key=lambda request: request.before_call)
        if not made:
            return "no request yet"
        last = requests[made - 1]
        return f"{'about ' * last.is_estimate}{compact_number(last.tokens)} at request {made:,}"


class ContextView(View):
    """Its list covers the requests until the cursor in time."""

    TITLE = "Context"

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self.curve = CurveView(progress)

    @property
    def part(self) -> Part | None:
        return self.value if isinstance(self.value, Part) else None

    @property
    def subject(self) -> object:
        part = self.part
        return id(part.entry.source) if part and part.entry else (self.key, self.before)

    @property
    def call(self) -> AuditedCall | None:
        part = self.part
        return part.entry.call if part and part.entry else None

    def footer(self, width: int) -> Content:
        return plain("carried: its tokens, times the requests it stayed for", MUTED)

    def lay_out(self, delay: float = 0) -> None:
        moment = self.moment
        self.curve.show(self.progress, moment.before)
        # The cursor starts on the costliest text, unless that would scroll the kinds out of view.
        start = 0 if self.key is None and self.screen.size.height >= ROOMY_ROWS else None
        self.show(partial(self._lines, moment.audit, moment.before), start, delay)

    def time_moved(self) -> None:
        self.lay_out(_PAUSE_BETWEEN_STEPS)

    def pages(self) -> MakePages | None:
        moment, part = self.moment, self.part
        if part and part.entry:
            return partial(event_pages, moment.audit, part.entry.source)
        filler = self.key if isinstance(self.key, Filler) else Filler.START
        return partial(_filler_pages, moment.audit, filler, moment.before)

    def destination(self) -> Destination:
        if not (part := self.part):
            return None
        return InTimeline(self.call.number if self.call else part.entered)

    def _lines(self, audit: Audit, before: int | None, width: int) -> Iterator[OutlineLine]:
        shares = audit.context.carried_by_filler(before)
        if not (total := sum(shares.values())):
            yield from paragraph("The model had not been sent anything yet.", width, MUTED)
            return
        yield heading("What filled it", "share carried")
        for filler, carried in shares.items():
            draw = partial(_filler_line, filler, carried, total, max(shares.values()))
            yield OutlineLine(draw, filler)
        parts = [part for part in audit.context.parts(before) if part.entry][:_MOST_PARTS]
        yield from (BLANK, heading("Costliest", _COLUMNS))
        for rank, part in enumerate(parts):
            yield OutlineLine(partial(_part_line, part), rank, value=part)


def _filler_line(filler: Filler, carried: int, total: int, largest: int, width: int) -> Content:
    style, share = FILLER_STYLES[filler], f"{carried / total:.0%}"
    share = "<1%" if share == "0%" else share
    left = plain(" ■ ", style) + plain(f"{filler.label:<{_LABEL_WIDTH}} ")
    right = plain(share.rjust(5)) + plain(f"{compact_number(carried):>8} ", MUTED)
    return left + meter(carried / largest, max(1, width - len(left) - len(right)), style) + right


def _part_line(part: Part, width: int) -> Content:
    right = plain(f"{compact_number(part.tokens):>6}", MUTED)
    right += plain(f"{compact_number(part.carried):>8} ")
    left, source = plain(" ■ ", FILLER_STYLES[part.filler]), part.entry and part.entry.source
    if isinstance(source, AuditedCall):
        left += plain(f"{source.number} ", MUTED)
        left += short_title(source, width - len(left) - len(right))
    elif isinstance(source, Message):
        left += speaker_of(source) + " " + plain(" ".join(source.text[:width].split()), MUTED)
    elif source:
        left += plain(event_label(source))
    return justify(left, right, width)


def _filler_pages(
    audit: Audit, filler: Filler, before: int | None, width: int, cancel: CancelToken
) -> Iterator[Page]:
    """A kind that has no texts of its own is explained, above the costliest of all."""
    parts = [part for part in audit.context.parts(before) if part.entry]
    own: Sequence[Part] = [part for part in parts if part.filler is filler]
    note = [*paragraph(_EXPLANATIONS[filler], width)] if filler in _EXPLANATIONS else []
    lines = [
        heading("Costliest" if own else "Apart from that", _COLUMNS),
        *(OutlineLine(partial(_part_line, part)) for part in (own or parts)[:_MOST_PARTS]),
    ]
    yield Page(filler.label.capitalize(), counted(len(own), "text") if own else "", lines, note)
