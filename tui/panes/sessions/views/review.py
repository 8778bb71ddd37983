"""The Review view: the review's own rows, and then the files that were changed and read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.logs import Message, Speaker
from grepglass.search.model import Row
from grepglass.search.sessions import (
    Audit,
    AuditedCall,
    FileStates,
    FileUse,
    FindingKind,
    ReviewRow,
    Severity,
)
from grepglass.search.words import counted
from grepglass.tui.drawing import FAINT, MUTED, justify, plain
from grepglass.tui.marks import Mark
from grepglass.tui.panes.sessions.charts import file_strip
from grepglass.tui.panes.sessions.event_lines import SEVERITY_STYLES
from grepglass.tui.panes.sessions.moment import mark_of_seen
from grepglass.tui.panes.sessions.outline import (
    BLANK,
    OutlineLine,
    heading,
    paragraph,
    wrapped_words,
)
from grepglass.tui.panes.sessions.pages.diffs import call_diff_pages, session_diff_pages
from grepglass.tui.panes.sessions.pages.events import event_pages
from grepglass.tui.panes.sessions.pages.files import file_pages
from grepglass.tui.panes.sessions.pages.page import MakePages, Page, Place
from grepglass.tui.panes.sessions.pages.surroundings import with_surroundings
from grepglass.tui.panes.sessions.paths import drawn_path, short_path
from grepglass.tui.panes.sessions.progress import Progress
from grepglass.tui.panes.sessions.views.view import Destination, InSearchPane, InTimeline, View

_STRIP_WIDTH = 12
_MOST_LINES = 3
_LINES_OF_WORDS = 24


@dataclass(frozen=True, slots=True)
class _UsedFile:
    path: str
    was_changed: bool


class ReviewView(View):
    """A review is of the whole session. What happens after the cursor in time is drawn faint."""

    TITLE = "Review"

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self._opened: frozenset[tuple[str, ...]] = frozenset()
        self._rows: dict[tuple[str, ...], ReviewRow] = {}
        """Each by its key, which is its text after those of the rows above it."""
        self._had_review = False

    @property
    def row(self) -> ReviewRow | None:
        return self._rows.get(self.key) if isinstance(self.key, tuple) else None

    @property
    def call(self) -> AuditedCall | None:
        row = self.row
        return self.progress.settled.calls[row.call - 1] if row and row.call else None

    def lay_out(self) -> None:
        review = self.progress.review
        self._rows = {}
        for part in review.parts if review else ():
            self._rows |= _keyed(part.rows, (part.title,))
        # The rows of a first review come above the cursor, which should start on them.
        first = next(iter(self._rows), None) if not self._had_review and not self.scroll_y else None
        self._had_review = review is not None
        self.show(partial(self._lines, self.progress, self._opened), first)

    def go_to_finding(self, kind: FindingKind) -> None:
        for key, row in self._rows.items():
            if row.finding and row.finding.kind is kind:
                self._opened |= {key[:depth] for depth in range(len(key))}
                self.show(partial(self._lines, self.progress, self._opened), key)
                return

    def time_moved(self) -> None:
        self.redraw()

    def pages(self) -> MakePages | None:
        audit, key = self.progress.settled, self.key
        if row := self.row:
            return partial(_row_pages, audit, row)
        if isinstance(key, _UsedFile) and key.was_changed:
            return partial(session_diff_pages, audit, key.path)
        if isinstance(key, _UsedFile):
            return partial(file_pages, audit, Place(key.path), ())
        if isinstance(key, Message):
            return partial(event_pages, audit, key)
        return _no_pages

    def toggle_fold(self) -> bool:
        row, key = self.row, self.key
        if not (row and _is_fold(row) and isinstance(key, tuple)):
            return False
        self._opened ^= {key}
        self.lay_out()
        return True

    def destination(self) -> Destination:
        row, call, key = self.row, self.call, self.key
        if not row:
            return Place(key.path) if isinstance(key, _UsedFile) else None
        if call and call.kind and self.progress.settled.tree:
            return InSearchPane(call, Row(row.path, row.line) if row.path else None)
        if row.path:
            return Place(row.path, row.line, row.before)
        return InTimeline(call.number) if call else None

    def _lines(
        self, progress: Progress, opened: frozenset[tuple[str, ...]], width: int
    ) -> Iterator[OutlineLine]:
        for part in progress.review.parts if progress.review else ():
            yield heading(part.title)
            for key, row in _keyed(part.rows, (part.title,), opened).items():
                yield from self._row_lines(row, key, key in opened, width)
            yield BLANK
        files = progress.settled.files
        changed = [file for file in files if file.edits]
        read = [file for file in files if file.reads and not file.edits]
        for title, own in (("Files changed", changed), ("Files only read", read)):
            if own:
                yield heading(title, f"{len(own):,}")
                for file in own:
                    draw = partial(self._file_line, file, file.states)
                    yield OutlineLine(draw, _UsedFile(file.path, bool(file.edits)))
                yield BLANK
        if not (changed or read):
            yield from paragraph("It has not read or changed a file of the project.", width, MUTED)
            yield BLANK
        yield from _message_lines(progress.settled, width)

    def _row_lines(
        self, row: ReviewRow, key: tuple[str, ...], is_open: bool, width: int
    ) -> Iterator[OutlineLine]:
        """A row that is too long wraps, and its aside goes at the right or underneath."""
        depth = len(key) - 2
        symbol, style = SEVERITY_STYLES[row.severity] if row.severity else (" ", "")
        arrow = ("▾" if is_open else "▸") if _is_fold(row) else ""
        indent, mark = " " * (1 + 2 * depth), plain(arrow or symbol, style)
        if row.seen and (depth or not row.severity):
            indent, mark = f"{arrow} ".rjust(len(indent)), mark_of_seen(row.seen).drawn
        label = plain(indent, MUTED) + mark + " "
        room, style = width - len(label) - 1, style if depth else f"bold {style}"
        parts = wrapped_words(_with_short_path(row, room), room, _MOST_LINES + 1)
        lines = [label + plain(parts[0], style)]
        lines += [plain(" " * len(label) + part, style) for part in parts[1:]]
        if len(parts[-1]) + len(row.aside) + 2 <= room:
            lines[-1] = justify(lines[-1], plain(f"{row.aside} ", MUTED), width)
        elif row.aside:
            under = wrapped_words(row.aside, room - 2, _MOST_LINES)
            lines += [plain(" " * (len(label) + 2) + part, MUTED) for part in under]
        for index, line in enumerate(lines):
            draw = partial(self._faint_if_later, row.call, line)
            yield OutlineLine(draw, None if index else key, is_stop=not (index or depth))

    def _file_line(self, file: FileUse, states: FileStates, width: int) -> Content:
        times = counted(len(file.edits), "edit") if file.edits else counted(len(file.reads), "read")
        strip = file_strip(states, _STRIP_WIDTH) if states.lines else Content()
        right = " " + strip + plain(f"{times:>9} ", MUTED)
        mark = Mark.WRITTEN.drawn if file.edits else Content(" ")
        left = " " + mark + " " + drawn_path(file.path, width - right.cell_length - 3)
        first = file.edits[0] if file.edits else file.reads[0].stay.entered - 1
        return self._faint_if_later(first, justify(left, right, width), width)

    def _faint_if_later(self, call: int | None, line: Content, width: int) -> Content:
        is_later = call and self.before and call >= self.before
        return Content.styled(line.plain, FAINT) if is_later else line


def _is_fold(row: ReviewRow) -> bool:
    return row.is_folded and bool(row.children)


def _with_short_path(row: ReviewRow, room: int) -> str:
    """Leave out as many of the path's folders as keep the row on one line, but never its name."""
    if not row.path:
        return row.text
    name, others = row.path.rpartition("/")[2], len(row.text) - len(row.path)
    widths = room - others - len(row.aside) - 2, room - others
    if_wrapped = min(room, max(len(name), room // 2))
    width = next((each for each in widths if len(name) <= each), if_wrapped)
    return row.text.replace(row.path, short_path(row.path, width), 1)


def _keyed(
    rows: Sequence[ReviewRow],
    above: tuple[str, ...],
    opened: frozenset[tuple[str, ...]] | None = None,
) -> dict[tuple[str, ...], ReviewRow]:
    """List rows with their children. With `opened`, leave out those in a closed fold."""
    keyed: dict[tuple[str, ...], ReviewRow] = {}
    for row in rows:
        key = (*above, f"{row.text} {row.call} {row.path}")
        keyed[key] = row
        if opened is None or not row.is_folded or key in opened:
            keyed |= _keyed(row.children, key, opened)
    return keyed


def _row_pages(audit: Audit, row: ReviewRow, width: int, cancel: CancelToken) -> Iterator[Page]:
    note = [line for sentence in row.details for line in paragraph(sentence, width)]
    call = audit.calls[row.call - 1] if row.call else None
    # A change is shown as its diff, and a search that was merely cut as its reply.
    is_the_edit = call and not row.finding and row.before == row.call
    is_a_cut = call and call.kind and row.finding and row.finding.kind is FindingKind.CAPPED
    if call and is_the_edit and row.path:
        pages = call_diff_pages(audit, call, note, width, cancel, Place(row.path, row.line))
        yield from with_surroundings(pages, audit, call, width)
    elif call and (not row.path or (is_a_cut and row.severity is Severity.NOTE)):
        yield from event_pages(audit, call, width, cancel, note)
    elif row.path:
        place = Place(row.path, row.line, row.before)
        pages = file_pages(audit, place, note, width, cancel)
        yield from with_surroundings(pages, audit, call, width) if call else pages
    elif row.children:
        yield from _row_pages(audit, row.children[0], width, cancel)
    else:
        yield Page(row.text, row.aside, note)


def _message_lines(audit: Audit, width: int) -> Iterator[OutlineLine]:
    said = [event for event in audit.events if isinstance(event, Message) and not event.subagent]
    if prompts := [message for message in said if message.speaker is Speaker.USER]:
        yield heading("Asked", counted(len(prompts), "prompt"))
        for prompt in prompts:
            label, most = plain(" › ", MUTED), max(_MOST_LINES, _LINES_OF_WORDS // len(prompts))
            yield from paragraph(prompt.text, width, label=label, most_lines=most, key=prompt)
    if said and (last := said[-1]).speaker is Speaker.AGENT:
        yield from (BLANK, heading("Its last words"))
        label, most = Content("   "), _LINES_OF_WORDS
        yield from paragraph(last.text, width, MUTED, label=label, most_lines=most, key=last)


def _no_pages(width: int, cancel: CancelToken) -> Iterator[Page]:
    yield Page("Nothing yet", lines=list(paragraph("The log has no message.", width, MUTED)))
