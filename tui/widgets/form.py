"""A tool's arguments on one line: the main field, and a chip for each other one that is set."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.events import Click
from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget
from textual.widgets import Static

from grepglass.search.pipeline import Args, Param
from grepglass.themes import stylesheet
from grepglass.tui.drawing import KEY, MUTED, plain
from grepglass.tui.widgets.bar import Bar
from grepglass.tui.widgets.fields import Field, FieldEdited, TextField, Toggle, field_for

_GAP = 2
_PROMPT = plain(" ❯ ", KEY)
_CHIP = "$text on $block-cursor-background"
_LONGEST_CHIP = 24
_LEAST_MAIN_WIDTH = 16


class FieldLabel(Static):
    """The name in front of a field."""

    def __init__(self, field: TextField) -> None:
        super().__init__(plain(field.param.name))
        self.field, self.natural_width = field, len(field.param.name) + 1

    def on_click(self) -> None:
        self.field.focus()


class _FormLayout(Layout):
    """Fills the first line, and flows the other fields below it from left to right."""

    name = "form"

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        assert isinstance(parent, ArgumentForm)
        start, chips = _PROMPT.cell_length, parent.chips(size.width).cell_length
        regions = [
            Region(0, 0, start, 1),
            Region(start, 0, max(1, size.width - start - chips), 1),
            Region(size.width - chips, 0, chips, 1),
        ]
        x, y = start, 1
        for child in children[len(regions) :]:
            assert isinstance(child, FieldLabel | TextField | Toggle)
            width = needed = child.natural_width
            if isinstance(child, FieldLabel):
                needed += child.field.natural_width
            if x > start and x + needed > size.width and not isinstance(child, TextField):
                x, y = start, y + 1
            regions.append(Region(x, y, max(1, min(width, size.width - x)), 1))
            x += width + (0 if isinstance(child, FieldLabel) else _GAP)
        return [
            WidgetPlacement(region, NULL_OFFSET, NULL_SPACING, child)
            for region, child in zip(regions, children, strict=False)
        ]


class ArgumentForm(Widget):
    """Tab unfolds the other fields, and they fold again when the focus leaves them."""

    DEFAULT_CSS = stylesheet("form")
    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "unfold", show=False)]

    def __init__(self) -> None:
        self.main = TextField(Param(""), "")
        self.main.id = "main"
        self._chips = Bar(lambda _: self.chips(self.size.width))
        super().__init__(Bar(lambda _: _PROMPT), self.main, self._chips)
        self._form_layout = _FormLayout()
        self._params: Sequence[Param] = ()
        self._other_widgets: list[Widget] = []
        self._holds_whole_call = self._is_unfolded = False
        self.fields: dict[str, Field] = {}

    @property
    def layout(self) -> Layout:
        return self._form_layout

    @property
    def args(self) -> dict[str, Any]:
        """The arguments whose fields have been filled in."""
        values = {name: field.get() for name, field in self.fields.items()}
        return {name: value for name, value in values.items() if value is not None}

    def set_params(self, params: Sequence[Param], placeholders: Mapping[str, str]) -> None:
        """Have a field for each of `params`, the first being the main one."""
        main, *others = params
        if params != self._params:
            self._params, self.main.param = params, main
            self.fields = {main.name: self.main}
            self.fields |= {param.name: field_for(param, "") for param in others}
            if self._is_unfolded:
                self.screen.set_focus(self.main)
            for widget in self._other_widgets:
                widget.display = False
                widget.remove()
            self._other_widgets, self._is_unfolded = [], False
        for name, field in self.fields.items():
            if isinstance(field, TextField):
                default = field.param.default
                field.placeholder = placeholders.get(name, "" if default is None else str(default))

    def fill(self, args: Args) -> None:
        for name, field in self.fields.items():
            field.put(args.get(name))
        self._redraw()

    def hold_whole_call(self, is_whole: bool) -> None:
        """Say whether the main field holds a whole call. If it does, the others are hidden."""
        if is_whole != self._holds_whole_call:
            self._holds_whole_call = is_whole
            self._redraw()

    def chips(self, width: int) -> Content:
        """Draw the arguments that are set. Those that do not fit are counted."""
        if self._is_unfolded or not self._other_fields:
            return Content()
        texts = [field.chip for field in self._other_fields if field.get() is not None]
        if not texts:
            return plain(" Tab ", KEY) + plain("options ", MUTED)
        chips = [plain(text).truncate(_LONGEST_CHIP, ellipsis=True) for text in texts]
        room = width - _PROMPT.cell_length - _LEAST_MAIN_WIDTH
        for kept in range(len(chips), -1, -1):
            more = [Content(f"+{len(chips) - kept}")] if kept < len(chips) else []
            padded = (chip.pad(1, 1).stylize(_CHIP) for chip in (*chips[:kept], *more))
            if (line := Content().join(" " + chip for chip in padded)).cell_length <= room:
                break
        return line

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "unfold" or bool(self._other_fields and not self._is_unfolded)

    async def action_unfold(self) -> None:
        """The other fields are mounted only when they are first wanted."""
        if not self._other_widgets:
            self._other_widgets = [
                part for each in self._other_fields for part in _widgets_for(each)
            ]
            await self.mount_all(self._other_widgets)
        self._set_unfolded(True)
        self.screen.set_focus(self._other_fields[0])

    async def on_click(self, event: Click) -> None:
        if event.widget is self._chips and self.check_action("unfold", ()):
            await self.action_unfold()

    def on_descendant_blur(self) -> None:
        # Nothing has the focus while the terminal's window is not in front.
        if (focused := self.screen.focused) and focused not in self._other_widgets:
            self._set_unfolded(False)

    def on_field_edited(self, message: FieldEdited) -> None:
        if message.field is not self.main:
            self._redraw()

    @property
    def _other_fields(self) -> list[Field]:
        return [] if self._holds_whole_call else list(self.fields.values())[1:]

    def _set_unfolded(self, is_unfolded: bool) -> None:
        if is_unfolded != self._is_unfolded:
            self._is_unfolded = is_unfolded
            for widget in self._other_widgets:
                widget.display = is_unfolded
            self._redraw()

    def _redraw(self) -> None:
        self._chips.refresh(layout=True)
        self.refresh(layout=True)


def _widgets_for(field: Field) -> list[Widget]:
    field.tooltip = plain(field.param.help) if field.param.help else None
    return [FieldLabel(field), field] if isinstance(field, TextField) else [field]
