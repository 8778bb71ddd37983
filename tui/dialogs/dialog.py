"""The frame that every dialog shares, and three general dialogs: text, a prompt and a picker."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.themes import stylesheet
from grepglass.tui.drawing import BAD, MUTED, multiline, plain
from grepglass.tui.jobs import Job
from grepglass.tui.widgets.fields import LineInput
from grepglass.tui.widgets.lines import ChoiceList, cursor_bindings

T = TypeVar("T")


class _Frame(VerticalScroll, can_focus=False, inherit_bindings=False):
    """A dialog's scrolling box, which leaves the arrow keys to the dialog."""


class Dialog(ModalScreen[T], Generic[T]):
    """A modal window. Escape, or a click outside it, closes it with no result."""

    DEFAULT_CSS = stylesheet("dialog")
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close"), *cursor_bindings()]

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self.frame = _Frame(id="dialog")
        self.frame.border_title = plain(title)
        self.frame.border_subtitle = plain(keys)
        self.job = Job(self)

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.contents()

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def close(self, result: T | None = None) -> None:
        self.job.cancel()
        if self.is_active:
            self.dismiss(result)

    def action_close(self) -> None:
        self.close()

    def action_move_cursor(self, key: str) -> None:
        lines = self.frame.size.height - 1 if key.startswith("page") else 1
        self.frame.scroll_relative(y=lines if key.endswith("down") else -lines, animate=False)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.close()


class TextDialog(Dialog[None]):
    """A dialog with text to read."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q,f1,f6", "close")]

    def __init__(self, title: str, text: Content, keys: str = "") -> None:
        super().__init__(title, f"{keys}↑↓ scroll · Esc close")
        self._text = text

    def contents(self) -> ComposeResult:
        yield Static(self._text)


def headed_sections(sections: Mapping[str, Sequence[Content]]) -> Iterator[Content]:
    """Yield each section's lines under its heading. Empty sections are left out."""
    for heading, lines in sections.items():
        if lines:
            yield from (Content(), plain(heading, "bold"), *lines)


class Prompt(Dialog[str]):
    """Asks for a line of text, and passes it to `act` in a thread. After an error it asks again."""

    def __init__(
        self,
        title: str,
        question: str,
        text: str = "",
        act: Callable[[str, CancelToken], str] = lambda text, cancel: text,
    ) -> None:
        super().__init__(title, "Enter go · Esc cancel")
        self._input, self._act = LineInput(text), act
        self._message = Static(plain(question, MUTED))

    def contents(self) -> ComposeResult:
        yield from (self._input, self._message)

    def on_input_submitted(self) -> None:
        if (text := self._input.text) and not self.job.running:
            self._message.update(plain("Working…", MUTED))
            self.job.run(lambda cancel: self._act(text, cancel), self.close, self._show_error)

    def _show_error(self, error: GrepglassError) -> None:
        self._message.update(multiline(error.message, BAD))


class Option(NamedTuple, Generic[T]):
    value: T
    name: str
    detail: str = ""


class Picker(Dialog[T]):
    """A list that narrows as the user types. It opens at once, and a worker loads its options."""

    def __init__(
        self, title: str, load: Callable[[], Sequence[Option[T]]], current: T | None = None
    ) -> None:
        super().__init__(title, "Enter choose · Esc cancel")
        self._load, self._current = load, current
        self._options: Sequence[Option[T]] | None = None
        self._name_width = 0
        self._chooses_when_loaded = False
        self._input = LineInput(placeholder="type to filter")
        self._list = ChoiceList(self._draw, classes="-active")
        self._list.can_focus = False

    def contents(self) -> ComposeResult:
        yield from (self._input, self._list)

    def on_mount(self) -> None:
        self.job.run(lambda _: self._load(), self._keep_options)

    def _keep_options(self, options: Sequence[Option[T]]) -> None:
        self._options = options
        self._name_width = max((len(option.name) for option in options), default=0)
        if not options:
            self._input.placeholder = "there are none yet"
        self.on_input_changed()
        if self._chooses_when_loaded:
            self.on_input_submitted()

    def on_input_changed(self) -> None:
        typed, options = self._input.text.casefold(), self._options or ()
        if not typed:
            values = [option.value for option in options]
            self._list.show(options, values.index(self._current) if self._current in values else 0)
            return

        def has_every_word(text: str) -> bool:
            return all(word in text.casefold() for word in typed.split())

        def sort_key(option: Option[T]) -> tuple[bool, bool]:
            return not option.name.casefold().startswith(typed), not has_every_word(option.name)

        found = (option for option in options if has_every_word(f"{option.name} {option.detail}"))
        self._list.show(sorted(found, key=sort_key))

    def on_input_submitted(self) -> None:
        self._chooses_when_loaded = self._options is None
        if option := self._list.selected:
            self.close(option.value)

    def on_line_view_chosen(self) -> None:
        self.on_input_submitted()

    def action_move_cursor(self, key: str) -> None:
        self._list.action_move_cursor(key)

    def _draw(self, option: Option[T], width: int) -> Content:
        is_current = option.value == self._current
        name = plain(option.name, "bold" if is_current else "")
        name = name.truncate(min(self._name_width, width * 2 // 3), ellipsis=True, pad=True)
        mark = " "
        if self._current is not None:
            mark = " ● " if is_current else "   "
        return Content.assemble(
            mark,
            name,
            "  ",
            plain(option.detail, MUTED),
        )
