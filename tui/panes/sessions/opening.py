"""Takes a logged call to the normal panes, or shows its text where there is no tree for them."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget

from grepglass.search.logs import Message
from grepglass.search.model import Row
from grepglass.search.sessions import AuditedCall, OpenedCall
from grepglass.tui.dialogs.dialog import Dialog
from grepglass.tui.jobs import Job
from grepglass.tui.panes.pane import OpenCall
from grepglass.tui.panes.sessions.controller import AuditController
from grepglass.tui.widgets.text_view import TextView


class LoggedText(Dialog[None]):
    DEFAULT_CSS = "LoggedText TextView { height: auto; min-height: 3; max-height: 75vh; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q,f3", "close", priority=True)]

    def __init__(self, title: str, text: str) -> None:
        super().__init__(title, "↑↓ scroll · Esc close")
        self._text = text

    def contents(self) -> ComposeResult:
        yield TextView()

    def on_mount(self) -> None:
        self.query_one(TextView).show(self._text)


def read_text(owner: Widget, event: Message | AuditedCall) -> None:
    if isinstance(event, Message):
        dialog = LoggedText(f"What the {event.speaker} said", event.text)
    else:
        text = "The log has no reply to this call." if event.logged.text is None else event.text
        if notice := event.logged.notice:
            text += f"\n\n[Sent beside the reply:]\n{notice}"
        dialog = LoggedText(f"What call {event.number} told the agent, as logged", text)
    owner.app.push_screen(dialog)


def open_call(
    job: Job, owner: Widget, case: AuditController, call: AuditedCall, target: Row | None
) -> None:
    def show(opened: OpenedCall) -> None:
        if not opened.engine:
            read_text(owner, call)
        else:
            order = OpenCall(opened.engine, opened.call, opened.reply, opened.caption, target)
            owner.post_message(order)

    job.run(lambda cancel: case.auditor.open(call, cancel), show)
