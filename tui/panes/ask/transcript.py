"""An investigation as lines: each turn, then the answer, then its citations."""

from collections.abc import Iterator
from typing import NamedTuple

from textual.content import Content

from grepglass.search.ask import Citation, CitedAnswer, InvestigationStep
from grepglass.search.harnesses import READ_FILE, load_profile
from grepglass.search.model import Call
from grepglass.search.words import counted
from grepglass.tui.drawing import (
    AGENT,
    BAD,
    MUTED,
    PATH,
    WARN,
    justify,
    multiline,
    plain,
    rule,
    truncate_left,
)
from grepglass.tui.results.status import cap_status, hidden_status
from grepglass.tui.widgets.lines import LineView

_EXCERPT_LINES = 4
_INDENT = "    "
_NARROWEST = 20


class _TranscriptLine(NamedTuple):
    text: Content
    item: InvestigationStep | Citation | None = None
    selectable: bool = True


_GAP = _TranscriptLine(Content(), selectable=False)


class Transcript(LineView):
    """The model's turns as they happen, followed by the answer and its citations."""

    def __init__(self) -> None:
        super().__init__(classes="-active")
        self.steps: list[InvestigationStep] = []
        self._answer: CitedAnswer | None = None
        self._lines: list[_TranscriptLine] = []

    @property
    def selected(self) -> InvestigationStep | Citation | None:
        return None if self.cursor is None else self._lines[self.cursor].item

    def clear(self) -> None:
        self.steps, self._answer = [], None
        self._lay_out()
        self.move_to(0)

    def add(self, step: InvestigationStep) -> None:
        """Append a step. The cursor follows the newest step, unless the user has moved it away."""
        is_following = self.cursor is None or self.cursor == self.length - 1
        self.steps.append(step)
        self._lines += _step_lines(step, self._text_width)
        self.set_length(len(self._lines))
        if is_following:
            self.move_to(self.length - 1)

    def show_answer(self, answer: CitedAnswer) -> None:
        """Show the answer. The cursor goes to the first citation if the start stays in view."""
        start, self._answer = self.length, answer
        self._lay_out()
        cited = next(self._citation_indexes(), start)
        self.scroll_top_to(start)
        self.move_to(cited if cited - start < self.size.height // 2 else start + 1)

    def step_to_citation(self, step: int) -> None:
        self.step_to(list(self._citation_indexes()), step)

    def line(self, index: int, width: int) -> Content:
        return self._lines[index].text

    def selectable(self, index: int) -> bool:
        return self._lines[index].selectable

    def on_resize(self) -> None:
        item = self.selected
        self._lay_out()
        if item:
            self.cursor = next(index for index, line in enumerate(self._lines) if line.item is item)
        self.reveal(self.cursor or 0)

    @property
    def _text_width(self) -> int:
        return max(_NARROWEST, self.scrollable_content_region.width - 1)

    def _citation_indexes(self) -> Iterator[int]:
        for index, line in enumerate(self._lines):
            if isinstance(line.item, Citation) and line.item is not self._lines[index - 1].item:
                yield index

    def _lay_out(self) -> None:
        self._lines = [line for step in self.steps for line in _step_lines(step, self._text_width)]
        if self._answer:
            self._lines += _answer_lines(self._answer, self._text_width)
        self.set_length(len(self._lines))


def _step_lines(step: InvestigationStep, width: int) -> list[_TranscriptLine]:
    turn = plain(f"{step.turn or '·':>2} ", MUTED)
    if (reply := step.reply) is None:
        words = plain(step.remark, WARN) if step.remark else plain(step.words, f"italic {MUTED}")
        return [_TranscriptLine(turn + words, step)]
    counts = cap_status(reply, load_profile(reply.profile))
    if not reply.error:
        counts += plain("  hidden ", MUTED) + hidden_status(reply)
    action = _action(reply.call, width - turn.cell_length - counts.cell_length - 1)
    lines = [justify(turn + plain(action), " " + counts, width)]
    if reply.error:
        lines.append(plain(_INDENT + reply.error.message, MUTED))
    return [_TranscriptLine(line, step) for line in lines]


def _action(call: Call, width: int) -> str:
    """Describe a call. A read keeps the end of its path, which cutting the call would lose."""
    if call.tool == READ_FILE.name and isinstance(path := call.args.get("path"), str):
        return f"{call.tool} {truncate_left(path, width - len(call.tool) - 1)}"
    return str(call)


def _answer_lines(answer: CitedAnswer, width: int) -> Iterator[_TranscriptLine]:
    yield _TranscriptLine(rule(answer.byline.removesuffix("."), width, AGENT), selectable=False)
    paragraphs = [multiline(answer.prose)] if answer.prose else []
    note_style = WARN if answer.is_weak else MUTED
    paragraphs += [multiline(note, BAD if answer.error else note_style) for note in answer.notes]
    for paragraph in paragraphs:
        yield from map(_TranscriptLine, _wrapped(paragraph, width))
    inspected = counted(len(answer.files_inspected), "file")
    label = f"{counted(len(answer.citations), 'citation')}, {inspected} inspected"
    yield from (_GAP, _TranscriptLine(rule(label, width, MUTED), selectable=False))
    for citation in answer.citations:
        yield _TranscriptLine(
            plain(" " + truncate_left(citation.location, width - 1), PATH), citation
        )
        for text in _excerpt_lines(citation, width - len(_INDENT)):
            yield _TranscriptLine(_INDENT + text, citation)
    if answer.session:
        yield from (_GAP, _TranscriptLine(plain(" Saved; the Sessions tab can audit it.", MUTED)))


def _excerpt_lines(citation: Citation, width: int) -> list[Content]:
    if citation.excerpt is None:
        return [plain("no excerpt", MUTED)]
    texts = [" ".join(line.split()) for line in citation.excerpt.splitlines() if line.strip()]
    most = _EXCERPT_LINES + 1
    lines = [row for text in texts[:most] for row in _wrapped(plain(text[: width * most]), width)]
    if len(lines) > _EXCERPT_LINES:
        lines[_EXCERPT_LINES - 1 :] = [lines[_EXCERPT_LINES - 1] + " …"]
    return lines


def _wrapped(text: Content, width: int) -> list[Content]:
    return [" " + line for line in text.wrap(width - 2)]
