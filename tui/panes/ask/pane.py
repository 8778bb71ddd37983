"""The Ask pane."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from grepglass.search.ask import (
    REASONING_EFFORTS,
    Citation,
    CitedAnswer,
    Endpoint,
    InvestigationStep,
    Limits,
    choose_endpoint,
    investigate,
)
from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses import DEFAULT, READ_FILE
from grepglass.search.model import Reply, Row
from grepglass.search.pipeline import Args, Param, read_arguments
from grepglass.search.settings import Settings, load_settings, settings_file
from grepglass.search.words import counted, with_tilde
from grepglass.themes import stylesheet
from grepglass.tui import notices
from grepglass.tui.commands import NEXT, KeyHint
from grepglass.tui.drawing import BAD, GOOD, MUTED, WARN, notify, plain
from grepglass.tui.jobs import Job
from grepglass.tui.location import LineRange, line_ranges
from grepglass.tui.messages import FocusViewer, OpenCall
from grepglass.tui.panes.ask.transcript import Transcript
from grepglass.tui.panes.pane import Pane
from grepglass.tui.widgets.box import Box
from grepglass.tui.widgets.fields import FieldEdited
from grepglass.tui.widgets.form import ArgumentForm
from grepglass.tui.widgets.lines import LineView, cursor_bindings

_PROVIDER, _NO_MODEL = "provider", "no model"
_QUESTION = Param("question", required=True)
_MODEL = Param("model", help="In place of the provider's own model.")
_EFFORT = Param("effort", choices=REASONING_EFFORTS, help="How hard the model should reason.")
_TURNS = Param("turns", int, Limits().iterations, help="The model's turns, its answer included.")
_FILES = Param("files", int, Limits().files, help="The most files that may be opened.")
_WELCOME = notices.welcome(
    "Ask about these files, PDF and DOCX too. Citations are checked.",
    (
        ("Enter", "asks; on a citation, opens the excerpt"),
        ("Esc", "cancels, keeping what was read"),
    ),
)


class AskPane(Pane):
    DEFAULT_CSS = stylesheet("ask")
    BINDINGS: ClassVar[list[BindingType]] = [
        *cursor_bindings(),
        Binding("escape", "cancel", show=False),
    ]

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.form, self.transcript = ArgumentForm(), Transcript()
        self._destination = Static(id="destination")
        welcome = Static(_WELCOME, id="welcome")
        self._box = Box(self.form, self._destination, welcome, self.transcript, title="Ask")
        self._settings: Settings | GrepglassError = Settings()
        self._asked_engine = engine
        self._asked_args: Args | None = None
        self._asking = Job(self)
        self._stop: CancelToken | None = None

    def compose(self) -> ComposeResult:
        yield self._box

    @property
    def hints(self) -> Sequence[KeyHint]:
        if self._stop:
            return (("escape", "cancel"),)
        return (("enter", "ask/open"), (NEXT, "next citation")) if self._asked_args else ()

    def take_focus(self) -> None:
        """Read the settings again, so that a provider can be set up while the app is open."""
        try:
            self._settings = load_settings()
        except GrepglassError as error:
            self._settings = error
        kept = self.form.args
        self.form.set_params(
            self._params(), {_QUESTION.name: "what you want to know about these files"}
        )
        self.form.fill(kept)
        self._show_destination()
        self.form.main.focus()
        if self.form.args == self._asked_args:
            self.form.main.select_all()

    def on_field_edited(self, event: FieldEdited) -> None:
        event.stop()
        self._show_destination()

    def on_input_submitted(self) -> None:
        """Ask a new question. While the question is unchanged, open what the cursor is on."""
        if self.form.args == self._asked_args:
            self.transcript.action_choose()
        else:
            self.action_rerun()

    def on_line_view_moved(self, event: LineView.Moved) -> None:
        event.stop()
        item, engine = self.transcript.selected, self._asked_engine
        reply = item.reply if isinstance(item, InvestigationStep) else None
        row = None
        if isinstance(item, Citation):
            text = (item.excerpt or "").replace("\r\n", "\n")
            last = item.line and item.line + text.count("\n")
            # The gutter shows an excerpt of several lines, which keeps its syntax colours.
            spans = () if "\n" in text else ((0, len(text)),)
            row = Row(item.path, item.line, text, spans, end_line=last)
            reply = next(reversed(self._reads_of(item.path)), None)
        elif reply and reply.results and self._stop is None:
            row = reply.results[0]
        self.show_reply(reply, engine, busy=self._stop is not None)
        self.show_file(row, engine, self._lines_read(row.path) if row else None)

    def on_line_view_chosen(self) -> None:
        item = self.transcript.selected
        reply = item.reply if isinstance(item, InvestigationStep) else None
        if reply and not reply.error and reply.call.tool != READ_FILE.name:
            self.post_message(OpenCall(self._asked_engine, reply.call, reply, "From Ask."))
        elif self.location:
            self.post_message(FocusViewer())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "cancel" or self._stop is not None

    def action_move_cursor(self, key: str) -> None:
        if self.has_class("-asked"):
            self.transcript.action_move_cursor(key)

    def action_next(self) -> None:
        self.transcript.step_to_citation(1)

    def action_previous(self) -> None:
        self.transcript.step_to_citation(-1)

    def action_cancel(self) -> None:
        if self._stop:
            self._stop.cancel()

    def action_rerun(self) -> None:
        try:
            args = read_arguments((_QUESTION, _TURNS, _FILES), self.form.args, strict=False)
            endpoint, limits = self._endpoint(), Limits(args[_TURNS.name], args[_FILES.name])
        except GrepglassError as error:
            notify(self, error.message, bad=True)
            return
        # Escape cancels this token, because cancelling the job would drop the answer so far.
        stop = self._stop = CancelToken()
        engine = self._asked_engine = self.engine.using(DEFAULT)

        def work(cancel: CancelToken) -> CitedAnswer:
            def report(step: InvestigationStep) -> None:
                self._asking.report(cancel, self.transcript.add, step)

            with cancel.on_cancel(stop.cancel):
                return investigate(engine, args[_QUESTION.name], endpoint, limits, stop, report)

        self.add_class("-asked")
        self.transcript.clear()
        self._box.set_title("Ask")
        # The question stays focused and selected, so that typing starts the next one.
        self._asked_args = self.form.args
        self.form.main.focus()
        self.form.main.select_all()
        self._asking.run(work, self._show_answer, self._show_failure)
        self._destination.update(plain("Investigating… ", "bold") + self._destination_words())

    def _show_answer(self, answer: CitedAnswer) -> None:
        self._stop = None
        self.transcript.show_answer(answer)
        self._box.set_title("Ask", counted(len(answer.citations), "citation"))
        self._show_destination()

    def _show_failure(self, error: GrepglassError) -> None:
        self._show_answer(CitedAnswer(notes=(error.message,)))

    def _params(self) -> list[Param]:
        settings = self._settings
        if not isinstance(settings, Settings) or not settings.providers:
            return [_QUESTION, _FILES]
        choices = (*settings.providers, _NO_MODEL)
        provider = Param(_PROVIDER, default=_default_provider(settings), choices=choices)
        return [_QUESTION, provider, _MODEL, _EFFORT, _TURNS, _FILES]

    def _endpoint(self) -> Endpoint | None:
        if isinstance(self._settings, GrepglassError):
            raise self._settings
        args = self.form.args
        if (provider := args.get(_PROVIDER, _default_provider(self._settings))) == _NO_MODEL:
            return None
        model, effort = args.get(_MODEL.name), args.get(_EFFORT.name)
        return choose_endpoint(self._settings, provider, model, effort)

    def _show_destination(self) -> None:
        """Say where a question would be sent. While one runs, keep saying where it went."""
        if self._stop is None:
            self._destination.update(self._destination_words())

    def _destination_words(self) -> Content:
        try:
            endpoint = self._endpoint()
        except GrepglassError as error:
            return plain(with_tilde(error.message), BAD)
        if endpoint is None:
            where = f" Providers go in {with_tilde(str(settings_file()))}"
            hint = plain("" if _PROVIDER in self.form.fields or self._asked_args else where, MUTED)
            return plain("No model: nothing leaves this machine.", GOOD) + hint
        if endpoint.is_loopback:
            return plain(f"Asks {endpoint}, at {endpoint.host}.", GOOD)
        return plain(f"Sends the question and file text to {endpoint}, at {endpoint.host}.", WARN)

    def _reads_of(self, path: str) -> list[Reply]:
        replies = (step.reply for step in self.transcript.steps if step.reply)
        reads = (reply for reply in replies if reply.call.tool == READ_FILE.name)
        return [reply for reply in reads if reply.rows and reply.rows[0].path == path]

    def _lines_read(self, path: str) -> list[LineRange] | None:
        rows = (row for reply in self._reads_of(path) for row in reply.rows)
        return line_ranges(row.line for row in rows if row.line) or None


def _default_provider(settings: Settings) -> str:
    """Return the default provider. Among several with no default, none is chosen."""
    only = next(iter(settings.providers)) if len(settings.providers) == 1 else _NO_MODEL
    return settings.default_provider or only
