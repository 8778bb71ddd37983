"""The Compare pane, which runs one request under every agent's profile."""

from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.explain import compared_profiles
from grepglass.search.harnesses import Values
from grepglass.search.model import Row
from grepglass.search.pipeline import Param, Role, ToolKind
from grepglass.search.settings import load_settings, save_setting
from grepglass.themes import stylesheet
from grepglass.tui.commands import CHOOSE_AGENTS, REPLY_TEXT
from grepglass.tui.drawing import notify
from grepglass.tui.jobs import Job
from grepglass.tui.messages import FocusViewer, OpenCall
from grepglass.tui.panes.compare.agents import AgentsDialog, kept_profiles
from grepglass.tui.panes.compare.views import AnswersView, BlindSpotsView
from grepglass.tui.panes.pane import Pane
from grepglass.tui.widgets.box import Box
from grepglass.tui.widgets.fields import FieldEdited
from grepglass.tui.widgets.form import ArgumentForm
from grepglass.tui.widgets.lines import LineView, cursor_bindings

_DEBOUNCE_SECONDS = 0.3
_SWITCHES = (Role.IGNORE_CASE, Role.LITERAL)
_ROLES = {
    ToolKind.GREP: (Role.PATTERN, Role.PATH, Role.GLOB, *_SWITCHES),
    ToolKind.FIND: (Role.PATTERN, Role.PATH),
    ToolKind.READ: (Role.PATH, Role.OFFSET, Role.LIMIT),
    ToolKind.SHELL: (Role.COMMAND,),
}
_KIND = Param("kind", default=ToolKind.GREP.value, choices=tuple(kind.value for kind in _ROLES))
_VARIANTS = Param("variants", bool, False, help="Also each harness's other backends and settings.")
_PROMPT = "type a {}, and see how each agent's answer differs"
_BLIND_SPOT_HINTS = (("enter", "read"), (CHOOSE_AGENTS, "your agents"))
_ANSWER_HINTS = (("enter", "open"), (REPLY_TEXT, "two replies"), (CHOOSE_AGENTS, "your agents"))


class ComparePane(Pane):
    DEFAULT_CSS = stylesheet("compare")
    BINDINGS: ClassVar[list[BindingType]] = [
        *cursor_bindings(),
        Binding("left", "move_cursor('up')", show=False),
        Binding("right", "move_cursor('down')", show=False),
    ]
    COMMANDS = (CHOOSE_AGENTS,)

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.wants_viewer = False
        self.form = ArgumentForm()
        self.blind_spots, self.answers = BlindSpotsView(), AnswersView(engine.profile.name)
        self._kind = ToolKind.GREP
        self._typed: Values = {}
        """Every value typed so far, so that a field comes back filled after a change of kind."""
        self.kept_agents: Sequence[str] = ()
        with suppress(GrepglassError):  # The app has already reported damaged settings.
            self.kept_agents = load_settings().agents

    def compose(self) -> ComposeResult:
        yield Box(self.form, title="Compare", id="request")
        yield from (self.blind_spots, self.answers)

    def on_mount(self) -> None:
        self.take_request(ToolKind.GREP, {})

    def on_hide(self) -> None:
        self.blind_spots.stop()

    def take_focus(self) -> None:
        self.form.main.focus()
        if not self._has_request:
            self._run()

    def set_engine(self, engine: Engine) -> None:
        is_changed = engine.roots is not self.engine.roots or engine.shell != self.engine.shell
        if engine.profile.name != self.engine.profile.name:
            self.answers.table.select(engine.profile.name)
        super().set_engine(engine)
        if is_changed:
            self.action_rerun()

    def take_request(self, kind: ToolKind, values: Values) -> None:
        """Compare this request. Every role in it gets a field, so that none is dropped unseen."""
        if kind not in _ROLES:
            notify(self, f"Compare takes a grep, a find, a read or a command line; not a {kind}.")
            return
        self._kind = kind
        variants = self.form.args.get(_VARIANTS.name)
        roles = dict.fromkeys((*_ROLES[kind], *values))
        main, *others = (_param(role, values.get(role)) for role in roles)
        self.form.set_params(
            [main, _KIND, *others, _VARIANTS], {main.name: _PROMPT.format(main.name)}
        )
        fields = {role.value: value for role, value in values.items()}
        kind_field = None if kind is ToolKind.GREP else kind.value
        self.form.fill(fields | {_KIND.name: kind_field, _VARIANTS.name: variants})
        self._run()

    def on_field_edited(self, event: FieldEdited) -> None:
        event.stop()
        if (kind := ToolKind(self.form.args.get(_KIND.name, _KIND.default))) is self._kind:
            self._run(_DEBOUNCE_SECONDS)
        else:
            self._typed = {**self._typed, **self._values}
            self.take_request(
                kind, {role: v for role, v in self._typed.items() if role in _ROLES[kind]}
            )
            self.take_focus()

    def on_input_submitted(self) -> None:
        self.on_line_view_chosen()

    def on_line_view_chosen(self) -> None:
        entry = self.answers.table.selected
        if entry and entry.call:
            self.post_message(OpenCall(self.reply_engine, entry.call, entry.reply))
        elif self.location and not self.location.row.folder:
            self.post_message(FocusViewer())

    def on_line_view_moved(self, event: LineView.Moved) -> None:
        event.stop()
        entry = self.answers.table.selected
        if entry and entry.reply:
            self.show_reply(entry.reply, self.engine.using(entry.profile))
        else:
            self.show_reply(None, busy=self.answers.is_comparing)
        self.show_file(self._selected_file())

    def action_move_cursor(self, key: str) -> None:
        view = self.answers.table if self._has_request else self.blind_spots.list
        view.action_move_cursor(key)

    def action_reply_text(self) -> None:
        self.answers.flip()

    def action_rerun(self) -> None:
        self.blind_spots.forget()
        self._run()

    def action_choose_agents(self) -> None:
        self.app.push_screen(AgentsDialog(compared_profiles(), self.kept_agents), self._keep_agents)

    @property
    def _values(self) -> Values:
        not_roles = (_KIND.name, _VARIANTS.name)
        return {Role(name): v for name, v in self.form.args.items() if name not in not_roles}

    @property
    def _has_request(self) -> bool:
        return _ROLES[self._kind][0] in self._values

    def _run(self, delay: float = 0) -> None:
        with_variants = bool(self.form.args.get(_VARIANTS.name))
        profiles = kept_profiles(self.kept_agents, with_variants=with_variants)
        has_request = self._has_request
        self.answers.display, self.blind_spots.display = has_request, not has_request
        self.HINTS = _ANSWER_HINTS if has_request else _BLIND_SPOT_HINTS
        if has_request:
            self.blind_spots.stop()
            self.answers.start(self.engine, self._kind, self._values, profiles, delay)
        else:
            self.answers.clear()
            self.blind_spots.start(self.engine, profiles)

    def _keep_agents(self, agents: list[str] | None) -> None:
        if agents is not None:
            self.kept_agents = agents
            Job(self).run(lambda _: save_setting("agents", agents))
            self._run()

    def _selected_file(self) -> Row | None:
        if self._has_request:
            file = self.answers.grid.selected
            return Row(file[0]) if file else None
        if not (spot := self.blind_spots.list.selected):
            return None
        path = spot.paths[0].path
        return Row(path.removesuffix("/"), folder=path.endswith("/"))


def _param(role: Role, value: object) -> Param:
    if value is not None:
        return Param(role.value, type(value), role=role)
    if role in _SWITCHES:
        return Param(role.value, bool, role=role)
    return Param(role.value, int if role in (Role.OFFSET, Role.LIMIT) else str, role=role)
