"""Why the agent missed a target, and the call that would have shown it."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.explain import Explanation, split_target, why
from grepglass.search.model import Reply, Row
from grepglass.tui.dialogs.dialog import Dialog
from grepglass.tui.drawing import BAD, GOOD, HIDDEN, KEY, MUTED, multiline, plain
from grepglass.tui.messages import OpenCall
from grepglass.tui.widgets.fields import LineInput

_DEBOUNCE_SECONDS = 0.25
_QUESTION = plain("Type a path, or path:line, that the agent should have found.", MUTED)


class WhyDialog(Dialog[OpenCall]):
    """Explains a miss. If the user accepts the remedy, the dialog closes with that call."""

    def __init__(self, engine: Engine, reply: Reply, target: str) -> None:
        super().__init__("Why did the agent not see…", "type another target · Esc close")
        self._engine, self._reply = engine, reply
        self._input = LineInput(target, "src/app.py:12")
        self._answer = Static()
        self._remedy: OpenCall | None = None

    def contents(self) -> ComposeResult:
        yield from (self._input, self._answer)

    def on_mount(self) -> None:
        self._input.select_all()
        self._explain()

    def on_input_changed(self) -> None:
        self._explain(_DEBOUNCE_SECONDS)

    def on_input_submitted(self) -> None:
        if self._remedy:
            self.close(self._remedy)

    def _explain(self, delay: float = 0) -> None:
        target, reply = self._input.text.strip(), self._reply
        self._remedy = None
        self._answer.update(plain("Trying one change at a time…", MUTED) if target else _QUESTION)

        def work(cancel: CancelToken) -> Explanation:
            return why(self._engine, reply.call, target, None if reply.counting else reply, cancel)

        if target:
            self.job.run(work, self._show, self._show_error, delay)
        else:
            self.job.cancel()

    def _show_error(self, error: GrepglassError) -> None:
        self._answer.update(multiline(error.message, BAD))

    def _show(self, found: Explanation) -> None:
        verdict = plain("✓ SEEN", f"bold {GOOD}")
        if not found.seen:
            verdict = plain(f"✗ NOT SEEN: {found.cause}", f"bold {HIDDEN}")
        lines = [verdict, multiline(found.sentence), Content()]
        if found.remedy:
            target = Row(*split_target(self._input.text.strip()))
            self._remedy = OpenCall(self._engine, found.remedy, select=target)
            lines += [
                plain("Enter", KEY) + plain(" runs the remedy, which was tried and shows it:"),
                plain(str(found.remedy), GOOD),
                Content(),
            ]
        self._answer.update(Content("\n").join(lines))
