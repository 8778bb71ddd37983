"""The Compare pane: a table of profiles, over either the grid or two replies."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.explain import (
    ProfileReply,
    compare,
    compared_profiles,
    visibility_by_file,
)
from grepglass.search.harnesses import Values
from grepglass.search.model import Row
from grepglass.search.pipeline import Param, Role, ToolKind
from grepglass.themes import stylesheet
from grepglass.tui import notices
from grepglass.tui.commands import FLIP_VIEW, IN_COMPARE, NEXT_KIND, PIN, bindings
from grepglass.tui.drawing import MUTED, justify, notify, plain, rule
from grepglass.tui.jobs import Job
from grepglass.tui.panes.compare import grid, table
from grepglass.tui.panes.pane import OpenCall, Pane
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.fields import FieldEdited, Toggle
from grepglass.tui.widgets.form import ArgumentForm
from grepglass.tui.widgets.lines import ChoiceList, LineView, cursor_bindings
from grepglass.tui.widgets.text_view import TextView

_DEBOUNCE_SECONDS = 0.3
_ROWS_MEASURED = 200
_SWITCHES = (Role.IGNORE_CASE, Role.LITERAL)
_ROLES = {
    ToolKind.GREP: (Role.PATTERN, Role.PATH, Role.GLOB, *_SWITCHES),
    ToolKind.FIND: (Role.PATTERN, Role.PATH),
    ToolKind.READ: (Role.PATH, Role.OFFSET, Role.LIMIT),
    ToolKind.SHELL: (Role.COMMAND,),
}
_KIND = Param("kind", default=ToolKind.GREP.value, choices=tuple(kind.value for kind in _ROLES))
_VARIANTS = Param("variants", bool, False, help="Also each harness's other backends and settings.")
_WELCOME = notices.welcome(
    "The same search gets a different answer from every agent. Type one, and see them all.",
    (("F9", "in another pane, brings its search here"), ("^F", "grep, find, read or a command")),
)


class _Answer(NamedTuple):
    entry: ProfileReply
    engine: Engine | None


class ComparePane(Pane):
    DEFAULT_CSS = stylesheet("compare")
    BINDINGS: ClassVar[list[BindingType]] = [
        *cursor_bindings(),
        *bindings(*IN_COMPARE),
        Binding("left", "move_cursor('up')", show=False),
        Binding("right", "move_cursor('down')", show=False),
    ]
    COMMANDS = IN_COMPARE
    HINTS = ((FLIP_VIEW, "grid/replies"), (PIN, "pin"), ("enter", "open"), (NEXT_KIND, "kind"))

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.wants_viewer = False
        self.form = ArgumentForm()
        self.table = ChoiceList(self._draw_entry, id="table", classes="-active")
        self.grid = ChoiceList(self._draw_file, id="grid")
        self._texts = TextView(), TextView()
        self._entries: list[ProfileReply] = []
        self._engines: dict[str, Engine | None] = {}
        self._pinned = engine.profile.name
        self._longest_path = 0
        self._typed: Values = {}
        self._kind = ToolKind.GREP
        self._comparing, self._gridding = Job(self), Job(self)

    def compose(self) -> ComposeResult:
        yield from (self.form, Static(_WELCOME, id="welcome"))
        with Vertical(id="answers"):
            yield from (Bar(lambda width: table.heading(self._entries, width)), self.table)
            with Vertical(id="files"):
                yield Bar(lambda width: rule("who sees what", width, MUTED))
                yield Bar(lambda width: self._columns(width - 2).heading(), id="names")
                yield from (self.grid, Bar(self._draw_sight))
            with Horizontal(id="replies"):
                yield Vertical(Bar(lambda w: self._draw_name(self._left, w)), self._texts[0])
                yield Vertical(
                    Bar(lambda w: self._draw_name(self.table.selected, w)), self._texts[1]
                )

    def on_mount(self) -> None:
        self.ask(ToolKind.GREP, {})

    def take_focus(self) -> None:
        self.form.main.focus()

    def set_engine(self, engine: Engine) -> None:
        has_moved = engine.roots is not self.engine.roots
        super().set_engine(engine)
        if has_moved:
            self.action_rerun()

    def ask(self, kind: ToolKind, values: Values) -> None:
        """Compare this request. Any role in it gets a field, so that none is lost unseen."""
        if kind not in _ROLES:
            notify(self, f"Compare takes a grep, a find, a read or a command line; not a {kind}.")
            return
        self._kind = kind
        variants = self.form.args.get(_VARIANTS.name)
        roles = dict.fromkeys((*_ROLES[self._kind], *values))
        main, *others = (_param(role, values.get(role)) for role in roles)
        self.form.set_params([main, _KIND, *others, _VARIANTS], {})
        fields = {role.value: value for role, value in values.items()}
        kind_field = None if self._kind is ToolKind.GREP else self._kind.value
        self.form.fill(fields | {_KIND.name: kind_field, _VARIANTS.name: variants})
        self.action_rerun()

    def on_field_edited(self, event: FieldEdited) -> None:
        event.stop()
        if (kind := ToolKind(self.form.args.get(_KIND.name, _KIND.default))) is self._kind:
            self.action_rerun(_DEBOUNCE_SECONDS)
        else:
            self._typed = {**self._typed, **self._values}
            self.ask(kind, {r: v for r, v in self._typed.items() if r in _ROLES[kind]})
            self.take_focus()

    def on_input_submitted(self) -> None:
        self.on_line_view_chosen()

    def on_line_view_chosen(self) -> None:
        entry = self.table.selected
        if entry and entry.call and (engine := self._engines[entry.profile]):
            self.post_message(OpenCall(engine, entry.call, entry.reply))

    def on_line_view_moved(self, event: LineView.Moved) -> None:
        event.stop()
        self._follow_cursors()

    def action_move_cursor(self, key: str) -> None:
        self.table.action_move_cursor(key)

    def action_flip_view(self) -> None:
        self.toggle_class("-replies")

    def action_pin(self) -> None:
        if entry := self.table.selected:
            self._pinned = entry.profile
            self.add_class("-replies")
            self.table.refresh()
            self._follow_cursors()

    def action_next_kind(self) -> None:
        if isinstance(kind := self.form.fields[_KIND.name], Toggle):
            kind.action_step(1)

    def action_rerun(self, delay: float = 0) -> None:
        engine, kind, values = self.engine, self._kind, self._values
        with_variants = bool(self.form.args.get(_VARIANTS.name))
        self._comparing.cancel()
        self._gridding.cancel()
        self._entries, self._engines = [], {}
        self.table.show(self._entries)
        self.grid.show(())
        self.set_class(_ROLES[kind][0] in values, "-asked")

        def work(cancel: CancelToken) -> Iterator[_Answer | None]:
            names = compared_profiles(with_variants=with_variants)
            for entry in compare(engine, kind, values, names, cancel):
                yield _Answer(entry, engine.using(entry.profile) if entry.reply else None)
            yield None

        if self.has_class("-asked"):
            self._comparing.stream(work, self._add, delay=delay)

    @property
    def _values(self) -> Values:
        args = self.form.args
        return {Role(n): v for n, v in args.items() if n not in (_KIND.name, _VARIANTS.name)}

    @property
    def _left(self) -> ProfileReply | None:
        pinned = (entry for entry in self._entries if entry.profile == self._pinned)
        return next(pinned, self._entries[0] if self._entries else None)

    def _add(self, answer: _Answer | None) -> None:
        """None follows the last answer."""
        if answer:
            self._entries = [*self._entries, answer.entry]
            self._engines[answer.entry.profile] = answer.engine
            self.table.show(self._entries, self.table.cursor or 0)
        else:
            entries = self._entries
            self._gridding.run(lambda _: list(visibility_by_file(entries).items()), self._show_grid)

    def _show_grid(self, rows: list[grid.GridRow]) -> None:
        self._longest_path = max((len(path) for path, _ in rows[:_ROWS_MEASURED]), default=0)
        self.grid.show(rows)

    def _follow_cursors(self) -> None:
        entry, file = self.table.selected, self.grid.selected
        engine = self._engines[entry.profile] if entry else None
        is_starting = self._comparing.running and not entry
        self.show_reply(entry.reply if entry else None, engine, busy=is_starting)
        self.show_file(file and Row(file[0]))
        for view, own in zip(self._texts, (self._left, entry), strict=True):
            view.show(own.reply.text if own and own.reply else "")
        for widget in (self.grid, *self.query(Bar)):
            widget.refresh()

    def _columns(self, width: int) -> grid.Columns:
        return grid.Columns(self._entries, self.table.cursor or 0, self._longest_path, width)

    def _draw_entry(self, entry: ProfileReply, width: int) -> Content:
        is_pinned = self.has_class("-replies") and entry is self._left
        return " " + table.entry_line(entry, self._entries, is_pinned, width - 1)

    def _draw_file(self, row: grid.GridRow, width: int) -> Content:
        return self._columns(width).line(row)

    def _draw_sight(self, width: int) -> Content:
        entry, file = self.table.selected, self.grid.selected
        if not entry or not file:
            is_working = self._comparing.running or self._gridding.running
            return plain(" comparing…" if is_working else " No profile has a result.", MUTED)
        words = plain(" " + grid.sight_words(file[0], entry.profile, file[1].get(entry.profile)))
        fits = words.cell_length + grid.LEGEND.cell_length + 3 <= width
        return justify(words, grid.LEGEND + " ", width) if fits else words

    def _draw_name(self, entry: ProfileReply | None, width: int) -> Content:
        words = str(entry.call) if entry and entry.call else ""
        name = plain(f" {entry.profile}  " if entry else "", "bold $secondary")
        return name + plain(words, MUTED)


def _param(role: Role, value: object) -> Param:
    usual = bool if role in _SWITCHES else int if role in (Role.OFFSET, Role.LIMIT) else str
    return Param(role.value, usual if value is None else type(value), role=role)
