"""Shows a tool's arguments as fields. The main one has its own line, and the rest flow below."""

from collections.abc import Mapping, Sequence
from typing import Any

from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget
from textual.widgets import Static

from grepglass.search.pipeline import Args, Param
from grepglass.themes import stylesheet
from grepglass.tui.drawing import plain
from grepglass.tui.widgets.fields import Field, FieldEdited, TextField, Toggle, field_for

_GAP = 2


class FieldLabel(Static):
    """The name in front of a field."""

    def __init__(self, field: TextField, *, id: str | None = None) -> None:
        super().__init__(plain(field.param.name), id=id)
        self.field, self._words = field, field.param.name

    @property
    def natural_width(self) -> int:
        return len(self._words) + 1

    def rename(self, words: str) -> None:
        if words != self._words:
            self._words = words
            self.update(plain(words))

    def on_click(self) -> None:
        self.field.focus()


class _FlowLayout(Layout):
    """Places fields left to right, and starts a new line before a label that does not fit."""

    name = "flow"

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        placements = []
        x = y = 0
        for child in children:
            assert isinstance(child, FieldLabel | TextField | Toggle)
            width = needed = child.natural_width
            if isinstance(child, FieldLabel):
                needed += child.field.natural_width
            if x and x + needed > size.width and not isinstance(child, TextField):
                x, y = 0, y + 1
            if y == 0 and isinstance(child, TextField):
                width = size.width
            region = Region(x, y, max(1, min(width, size.width - x)), 1)
            placements.append(WidgetPlacement(region, NULL_OFFSET, NULL_SPACING, child))
            x += width + (0 if isinstance(child, FieldLabel) else _GAP)
        return placements


class ArgumentForm(Widget):
    """Posts `Edited` when the user changes a field. The main field lasts as long as the form."""

    DEFAULT_CSS = stylesheet("form")

    def __init__(self) -> None:
        self.main = TextField(Param(""), "")
        self._main_label = FieldLabel(self.main, id="main")
        super().__init__(self._main_label, self.main)
        self._flow = _FlowLayout()
        self._whole_call_label: str | None = None
        self._params: Sequence[Param] = ()
        self.fields: dict[str, Field] = {}

    @property
    def layout(self) -> Layout:
        return self._flow

    @property
    def args(self) -> dict[str, Any]:
        """The arguments whose fields have been filled in."""
        values = {name: field.get() for name, field in self.fields.items()}
        return {name: value for name, value in values.items() if value is not None}

    def set_params(self, params: Sequence[Param], placeholders: Mapping[str, str]) -> None:
        """Show a field for each of `params`, the first being the main one."""
        main, *others = params
        if params != self._params:
            self._params, self.main.param = params, main
            self._main_label.rename(main.name)
            self.fields = {main.name: self.main}
            self.fields |= {param.name: field_for(param, "") for param in others}
            # The main field is on screen, and takes keys, a frame before the others.
            self.call_after_refresh(self._mount_fields)
        for name, field in self.fields.items():
            if isinstance(field, TextField):
                default = field.param.default
                field.placeholder = placeholders.get(name, "" if default is None else str(default))

    def fill(self, args: Args) -> None:
        for name, field in self.fields.items():
            field.put(args.get(name))
        self.refresh(layout=True)

    def show_only_main(self, name: str | None) -> None:
        """Hide the other fields while the main one holds a whole call. None shows them again."""
        self._whole_call_label = name
        self._main_label.rename(name or self.main.param.name)
        for child in self.children[2:]:
            child.display = not name

    def on_field_edited(self, message: FieldEdited) -> None:
        if message.field is not self.main:
            self.refresh(layout=True)

    async def _mount_fields(self) -> None:
        others = list(self.fields.values())[1:]
        if others and others[0].parent:
            return
        had_focus = self.has_focus_within
        async with self.batch():
            await self.remove_children(self.children[2:])
            await self.mount_all([part for field in others for part in _widgets_for(field)])
            self.show_only_main(self._whole_call_label)
        if had_focus:
            self.main.focus()


def _widgets_for(field: Field) -> list[Widget]:
    field.tooltip = plain(field.param.help) if field.param.help else None
    return [FieldLabel(field), field] if isinstance(field, TextField) else [field]
