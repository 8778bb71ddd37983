"""One-line controls, one for each type of a tool's argument."""

import json
import shlex
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.reactive import Reactive
from textual.widget import Widget
from textual.widgets import Input

from grepglass.search.pipeline import Param
from grepglass.search.words import counted, one_line
from grepglass.themes import stylesheet
from grepglass.tui.drawing import BRAND, MUTED, notify, plain

_NUMBER_WIDTH, _TEXT_WIDTH, _WIDEST = 4, 7, 28
_LONGEST_TYPED_LIST = 3
_LONGEST_TEXT = 50_000
_EDITING_ACTIONS = {
    key: binding.action
    for binding in Input.BINDINGS
    if isinstance(binding, Binding)
    and binding.action.startswith(("delete", "cursor", "home", "end"))
    for key in binding.key.split(",")
}


@dataclass
class FieldEdited(Message):
    """The user changed a field."""

    field: Widget


class LineInput(Input):
    """A text input that keeps all of a paste, and draws control characters as symbols."""

    DEFAULT_CSS = stylesheet("field")
    # Its size never follows its text, so a key need not lay out and repaint the whole screen.
    virtual_size = Reactive(Size(0, 0))

    def __init__(self, text: str = "", placeholder: str = "", *, id: str | None = None) -> None:
        super().__init__(placeholder=placeholder, select_on_focus=False, id=id)
        self.set_reactive(Input.cursor_blink, False)
        self._originals: dict[int, str] = {}
        self._initial_text = text

    def on_mount(self) -> None:
        if self._initial_text and not self.value:
            self.text = self._initial_text

    @property
    def text(self) -> str:
        """The value, with the control characters that it was given."""
        return self.value.translate(self._originals)

    @text.setter
    def text(self, text: str) -> None:
        self._originals = {}
        with self.prevent(Input.Changed):
            self.value = text
        self.cursor_position = len(text)

    def validate_value(self, value: str) -> str:
        shown = one_line(value)
        if shown != value:
            self._originals |= {ord(a): b for a, b in zip(shown, value, strict=True) if a != b}
        return shown

    async def on_key(self, event: events.Key) -> None:
        # A binding is routed through the app, so letters typed just after it would overtake it.
        if action := _EDITING_ACTIONS.get(event.key):
            event.stop()
            await self.run_action(action)

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default().stop()
        if (length := len(self.value) - len(self.selected_text) + len(event.text)) > _LONGEST_TEXT:
            problem = f"{length:,} characters; a field holds {_LONGEST_TEXT:,}."
            notify(self, f"Nothing was pasted. That would make {problem}", bad=True)
            return
        text = event.text.replace("\r\n", "\n").replace("\r", "\n").strip("\n")
        self.replace(text, *self.selection)


class TextField(LineInput):
    """A field for text, a number or a list. Text that does not parse is sent as typed."""

    def __init__(self, param: Param, placeholder: str) -> None:
        super().__init__(placeholder=placeholder)
        self.param = param

    @property
    def natural_width(self) -> int:
        narrowest = _NUMBER_WIDTH if self.param.type is int else _TEXT_WIDTH
        return min(max(narrowest, len(self.value or self.placeholder) + 1), _WIDEST)

    @property
    def chip(self) -> str:
        return f"{self.param.name} {self.value}"

    def get(self) -> Any:
        if not (text := self.text) or self.param.type is str:
            return text or None
        with suppress(ValueError, RecursionError):
            if self.param.type is not list or text.lstrip().startswith("["):
                return json.loads(text)
            return [int(word) if word.isdecimal() else word for word in shlex.split(text)]
        return text

    def put(self, value: Any) -> None:
        if value is None:
            self.text = ""
        else:
            self.text = value if isinstance(value, str) else json.dumps(value)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.post_message(FieldEdited(self))


class ListField(TextField):
    """A list field that shows a long list, such as Find's results, as its count until edited."""

    _long_list: list[Any] | None = None

    def get(self) -> Any:
        return self._long_list or super().get()

    def put(self, value: Any) -> None:
        self._long_list = (
            value if isinstance(value, list) and len(value) > _LONGEST_TYPED_LIST else None
        )
        super().put(f"‹{counted(len(value), 'file')}›" if self._long_list else value)

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._long_list:
            self.put(None)


class Toggle(Widget, can_focus=True):
    """A field that steps through a flag's two values, or through an argument's choices."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,enter,right", "step(1)", show=False),
        Binding("left", "step(-1)", show=False),
    ]

    def __init__(self, param: Param) -> None:
        super().__init__()
        self.param = param
        self._value: Any = None

    @property
    def natural_width(self) -> int:
        return self.render().cell_length

    @property
    def effective(self) -> Any:
        return self.param.default if self._value is None else self._value

    @property
    def chip(self) -> str:
        if self.param.type is bool:
            return self.param.name if self._value else f"no {self.param.name}"
        return f"{self.param.name} {self._value}"

    def get(self) -> Any:
        return self._value

    def put(self, value: Any) -> None:
        self._value = value
        self.refresh()

    def render(self) -> Content:
        focus = "underline " if self.has_focus else ""
        style = focus + ("$foreground" if self._value is not None else MUTED)
        if self.param.type is bool:
            box = plain("■ ", BRAND) if self.effective else plain("□ ", MUTED)
            return box + plain(self.param.name, style)
        name = plain(f"{self.param.name} ", MUTED)
        return name + plain(f"‹{self.effective or 'any'}›", style)

    def action_step(self, step: int) -> None:
        default = self.param.default
        others = [not default] if self.param.type is bool else self.param.choices
        values = [None, *(value for value in others if value != default)]
        position = values.index(self._value) if self._value in values else 0
        self.put(values[(position + step) % len(values)])
        self.post_message(FieldEdited(self))

    def on_click(self) -> None:
        self.action_step(1)


Field = TextField | Toggle


def field_for(param: Param, placeholder: str) -> Field:
    if param.type is bool or param.choices:
        return Toggle(param)
    return (ListField if param.type is list else TextField)(param, placeholder)
