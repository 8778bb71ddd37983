"""The Files view: the repository as a tree, with a strip of what the agent had of each entry."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.sessions import (
    ROOT,
    Audit,
    FileMap,
    FolderTotals,
    MapAtCall,
    MappedFile,
    Seen,
    Severity,
    is_folder,
)
from grepglass.search.words import compact_number, counted
from grepglass.tui.drawing import BRAND, HIDDEN, MUTED, plain
from grepglass.tui.jobs import Job
from grepglass.tui.marks import Mark, legend
from grepglass.tui.panes.sessions.charts import file_strip, stacked
from grepglass.tui.panes.sessions.moment import mark_of_seen
from grepglass.tui.panes.sessions.outline import OutlineLine, paragraph
from grepglass.tui.panes.sessions.pages.diffs import changed_paths
from grepglass.tui.panes.sessions.pages.files import file_pages, lines_shown
from grepglass.tui.panes.sessions.pages.folders import folder_pages, marks_in
from grepglass.tui.panes.sessions.pages.page import MakePages, Place
from grepglass.tui.panes.sessions.paths import short_path
from grepglass.tui.panes.sessions.progress import Progress
from grepglass.tui.panes.sessions.views.file_tree import FileTree, Rest, TreeRow, rows_matching
from grepglass.tui.panes.sessions.views.view import Destination, View

_NOTE_WIDTH = 18
_ROOMY_NAME = 42
_NARROWEST_STRIP, _WIDEST_STRIP = 12, 40
_STRIPS_KEPT = 1024
_MOST_MISSED = 8
_SHORT_WORDS = {
    Mark.WRITTEN: "wrote",
    Mark.SUBAGENT: "subagent",
    Mark.HIDDEN: "hidden",
    Mark.NEVER: "never",
    Mark.UNKNOWN: "unknown",
}


class _Map:
    """The map of one audit. The first worker that needs it makes it."""

    def __init__(self, audit: Audit) -> None:
        self.audit = audit

    @cached_property
    def files(self) -> FileMap:
        audit = self.audit
        return FileMap(audit.tree.paths(None) if audit.tree else (), audit.seen, audit.files)

    @cached_property
    def marks(self) -> list[Mark]:
        """The marks that the legend has at every call of this session."""
        agents = self.audit.windows.by_agent
        occurs = {
            Mark.WRITTEN: any(file.edits for file in self.audit.files),
            Mark.FORGOTTEN: any(stay.absences for stay in agents[None].stays),
            Mark.SUBAGENT: len(agents) > 1,
            Mark.UNKNOWN: False,
        }
        return [mark for mark in Mark if occurs.get(mark, True)]


class _Drawable(NamedTuple):
    """All that the rows in view need at one moment."""

    totals: MapAtCall
    files: Mapping[str, MappedFile]
    latest: str | None
    """The file that the last call read or changed."""
    marks: tuple[Mark, ...]
    """What the legend explains."""


class FilesView(View):
    TITLE = "Files"
    IS_FILTERED = True

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self.follows_the_agent = True
        """Whether the cursor goes to each file as it is read. Moving the cursor ends that."""
        self._map = _Map(progress.settled)
        self._choices: dict[str | Rest, bool] = {}
        self._drawable: _Drawable | None = None
        self._loading = Job(self)

    @property
    def row(self) -> TreeRow | None:
        return self.value if isinstance(self.value, TreeRow) else None

    @property
    def subject(self) -> object:
        """A file's page stays as it is until a call bears on the file."""
        key, drawable = self.key, self._drawable
        if not isinstance(key, str) or is_folder(key):
            return key, self.before
        return key, drawable and drawable.files.get(key)

    def footer(self, width: int) -> Content:
        return _legend(self._drawable.marks, width) if self._drawable else Content()

    def lay_out(self) -> None:
        has_grown = len(self.progress.settled.calls) > len(self._map.audit.calls)
        if self._map.audit is not self.progress.settled:
            self._map = _Map(self.progress.settled)
        self.show(partial(self._lines, self._map, dict(self._choices), self.filter_text))
        self._load(follows=has_grown)

    def time_moved(self) -> None:
        self._load(follows=True)

    def pages(self) -> MakePages | None:
        if not (row := self.row):
            return None
        before = self.moment.before
        if not is_folder(row.entry):
            return partial(file_pages, self._map.audit, Place(row.entry, None, before), ())
        title = f"The rest of {row.entry or './'}" if row.is_rest else row.entry or row.name
        return partial(folder_pages, self._map.files, title, row.entry, row.without, before)

    def toggle_fold(self) -> bool:
        if not (row := self.row) or not is_folder(row.entry):
            return False
        self._choices[row.key] = not row.is_open
        self.lay_out()
        return True

    def destination(self) -> Destination:
        return Place(self.key, None, self.moment.before) if isinstance(self.key, str) else None

    def action_move_cursor(self, key: str) -> None:
        self.follows_the_agent = False
        super().action_move_cursor(key)

    def clicked(self, index: int, times: int) -> None:
        self.follows_the_agent = False
        super().clicked(index, times)

    def _lines(
        self, own: _Map, choices: Mapping[str | Rest, bool], text: str, width: int
    ) -> Iterator[OutlineLine]:
        if text:
            rows = rows_matching(own.files, text)
        else:
            name = os.path.basename(own.audit.folder.path.rstrip("/")) + "/"
            missed = _missed_files(own.audit)
            name = name if own.audit.tree else "the files in the log"
            rows = list(FileTree(own.files, choices, self.size.height, missed).rows(name))
        longest = max((2 * row.depth + len(row.name) for row in rows if row.key), default=0) + 4
        room = min(width - _NOTE_WIDTH - _NARROWEST_STRIP - 2, max(_ROOMY_NAME, width // 2))
        name_width = min(max(longest, _ROOMY_NAME * 2 // 3), room)
        for row in rows:
            is_touched = not row.is_rest and bool(own.files.touched_in(row.entry))
            draw = partial(self._draw, row, is_touched, name_width)
            yield OutlineLine(draw, row.key, is_stop=is_touched and not row.is_open, value=row)
        if not rows:
            yield from paragraph("No file's path holds that text.", width, MUTED)

    def _load(self, *, follows: bool = False) -> None:
        """Read what the rows in view need. Until it comes, they stay as they were."""
        own, moment, near = self._map, self.moment, self.keys_near_the_view

        def work(cancel: CancelToken) -> _Drawable:
            files, totals = own.files, own.files.at(moment.before, cancel)
            latest = _file_of_call(moment.audit, moment.next_call - 1)
            paths = (p for p in (*near, latest) if isinstance(p, str) and not is_folder(p))
            mapped = {path: files.file(path, moment.before) for path in paths}
            counts = (totals.totals_of(ROOT).by_state, *(f.states.counts for f in mapped.values()))
            unknown = [Mark.UNKNOWN] if any(each[Seen.UNKNOWN] for each in counts) else []
            return _Drawable(totals, mapped, latest, (*own.marks, *unknown))

        self._loading.run(work, partial(self._take, follows=follows))

    def _load_if_idle(self) -> None:
        if not self._loading.running:
            self._load()

    def _take(self, drawable: _Drawable, *, follows: bool) -> None:
        self._loading.cancel()  # It has ended, and a row that it missed may ask for another.
        self._drawable = drawable
        self.redraw()
        if follows and self.follows_the_agent and drawable.latest:
            self.go_to(drawable.latest)
        self.post_message(self.Moved(self))

    def _draw(self, row: TreeRow, is_touched: bool, name_width: int, width: int) -> Content:
        drawable = self._drawable
        had: FolderTotals | MappedFile | None = None
        if drawable and is_folder(row.entry):
            had = drawable.totals.totals_of(row.entry, row.without)
        elif drawable and not (had := drawable.files.get(row.entry)):
            self.call_later(self._load_if_idle)
        is_latest = drawable is not None and row.entry == drawable.latest and bool(self.before)
        name = _name(row, name_width - 3, is_touched, is_latest)
        return name + _facts(had, width - name_width)


@lru_cache(1)
def _legend(marks: tuple[Mark, ...], width: int) -> Content:
    """A narrow box gets shorter words."""
    if (whole := legend(marks)).cell_length <= width:
        return whole
    short = {m: m.drawn + plain(f" {_SHORT_WORDS.get(m, m.words)}", MUTED) for m in marks}
    if Content(" ").join(short.values()).cell_length > width:
        short.pop(Mark.WRITTEN, None)
    return Content(" ").join(short.values())


def _missed_files(audit: Audit) -> list[str]:
    """Give the first few files that the review points at: its findings', and the unseen uses'."""
    found = (each.path for each in audit.findings if each.severity is not Severity.WASTED)
    unseen = (place.path for place in audit.to_check if not place.seen.was_shown)
    return list(dict.fromkeys(filter(None, (*found, *unseen))))[:_MOST_MISSED]


def _file_of_call(audit: Audit, number: int) -> str | None:
    if not 0 < number <= len(audit.calls):
        return None
    call = audit.calls[number - 1]
    shown = call.shown.paths if call.kind else ()
    return next(iter(changed_paths(audit, call) or (shown if len(shown) == 1 else ())), None)


@lru_cache(_STRIPS_KEPT)
def _name(row: TreeRow, width: int, is_touched: bool, is_latest: bool) -> Content:
    arrow, style = "  ", "" if is_touched else MUTED
    if is_folder(row.entry):
        arrow = "" if not row.depth else "▾ " if row.is_open else "▸ "
        style = f"italic {MUTED}" if row.is_rest else style or "bold"
    indent = " " * (1 + min(2 * max(0, row.depth - 1), width // 2)) + arrow
    text = plain(short_path(row.name, width - len(indent)), f"bold {BRAND}" if is_latest else style)
    return (plain(indent, MUTED) + text).truncate(width, pad=True)


def _facts(had: FolderTotals | MappedFile | None, width: int) -> Content:
    """Draw what stands after a name: the mark of an edit, the strip, and a note."""
    strip_width = min(_WIDEST_STRIP, width - _NOTE_WIDTH - 2)
    if isinstance(had, MappedFile):
        return _file_facts(had, strip_width)
    if had is None:
        return Content()
    strip = stacked(tuple(marks_in(had).items()), strip_width).truncate(strip_width, pad=True)
    return Content.assemble("   ", strip, "  ", _folder_note(had))


@lru_cache(_STRIPS_KEPT)
def _file_facts(file: MappedFile, strip_width: int) -> Content:
    strip = " " * strip_width if file.is_absent else file_strip(file.states, strip_width)
    mark = Mark.WRITTEN.drawn if file.edits else " "
    return Content.assemble(" ", mark, " ", strip, "  ", _file_note(file))


def _folder_note(totals: FolderTotals) -> Content:
    if totals.shown:
        share = f"saw {totals.shown:,} of {totals.files:,}"
        return plain(share if len(share) <= _NOTE_WIDTH else share.removeprefix("saw "))
    if totals.hidden:
        return plain(f"hid in {counted(totals.hidden, 'file')}", HIDDEN)
    return plain(counted(totals.files, "file"), MUTED)


def _file_note(file: MappedFile) -> Content:
    states = file.states
    state = states.state
    if file.is_absent:
        return plain("removed" if file.edits else "not there", MUTED)
    if hidden := Counter(match.call for match in states.hidden.values()):
        who = f"call {min(hidden)}" if len(hidden) == 1 else counted(len(hidden), "call")
        return plain(f"{who} hid {hidden.total():,}", HIDDEN)
    if state.seen is Seen.FORGOTTEN:
        return plain(f"forgotten at {state.forgotten_at}", mark_of_seen(state.seen).style)
    if file.reads:
        cost = f"read {file.reads}× · {compact_number(file.tokens)} tok"
        return plain(cost if len(cost) <= _NOTE_WIDTH else cost.replace(" · ", " "), MUTED)
    if file.edits:
        return plain(counted(file.edits, "edit"), MUTED)
    shown = lines_shown(states)
    return plain(f"saw {counted(shown, 'line')}" if shown else "", MUTED)
