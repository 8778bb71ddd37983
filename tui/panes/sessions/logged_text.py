"""Shows a call or a message as the log has it, and sends a call to the search panes."""

import os
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget

from grepglass.search.logs import Message, Speaker
from grepglass.search.model import Row
from grepglass.search.sessions import AuditedCall, OpenedCall
from grepglass.tui.dialogs.dialog import Dialog
from grepglass.tui.jobs import Job
from grepglass.tui.location import TextPreview
from grepglass.tui.panes.pane import OpenCall
from grepglass.tui.panes.sessions.controller import AuditController
from grepglass.tui.widgets.text_view import TextView


class LoggedTextDialog(Dialog[None]):
    DEFAULT_CSS = "LoggedTextDialog TextView { height: auto; min-height: 3; max-height: 75vh; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q,f3", "close", priority=True)]

    def __init__(self, event: Message | AuditedCall) -> None:
        self._preview = logged_text(event)
        super().__init__(self._preview.title, "↑↓ scroll · Esc close")

    def contents(self) -> ComposeResult:
        yield TextView()

    def on_mount(self) -> None:
        self.query_one(TextView).show(self._preview.text)


def logged_text(event: Message | AuditedCall) -> TextPreview:
    if isinstance(event, Message):
        title = "The prompt" if event.speaker is Speaker.USER else "What the agent said"
        return TextPreview(title, event.text, is_prose=True)
    text = event.text
    if event.logged.text is None:
        text = "[The log has no reply to this call.]"
    elif not text.strip():
        text = "[The reply was empty.]"
    if notice := event.logged.notice:
        text += f"\n\n[Sent beside the reply:]\n{notice}"
    is_error = bool(event.logged.is_error)
    return TextPreview(
        f"What call {event.number} told the agent, as logged", text, is_prose=is_error
    )


def open_call(
    job: Job, owner: Widget, controller: AuditController, call: AuditedCall, target: Row | None
) -> None:
    """Open a call in the pane for its tool. With no tree to search, show its logged text."""

    def show(opened: OpenedCall) -> None:
        if opened.engine:
            title = ""
            if controller.engine and controller.is_rebuilt(opened.engine):
                title = f"{os.path.basename(controller.engine.roots.cwd)} at call {call.number}"
            owner.post_message(
                OpenCall(opened.engine, opened.call, opened.reply, opened.caption, target, title)
            )
        else:
            owner.app.push_screen(LoggedTextDialog(call))

    job.run(lambda cancel: controller.auditor.audit.open_call(call, cancel), show)
