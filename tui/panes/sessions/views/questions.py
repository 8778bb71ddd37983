"""Two views that answer a question: did the agent see this, and did it see the lines of a fix."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Row
from grepglass.search.sessions import (
    Audit,
    AuditedCall,
    FileCoverage,
    NearCall,
    PatchCoverage,
    TargetAnswer,
    describe_patch,
    remedy_text,
)
from grepglass.search.words import counted
from grepglass.tui.drawing import BAD, GOOD, HIDDEN, MUTED, WARN, justify, plain
from grepglass.tui.jobs import Job
from grepglass.tui.location import line_ranges, target_of
from grepglass.tui.marks import Mark
from grepglass.tui.panes.sessions.event_lines import NUMBER_WIDTH, numbered_title
from grepglass.tui.panes.sessions.moment import mark_of_seen, mark_of_state
from grepglass.tui.panes.sessions.outline import (
    BLANK,
    LayOut,
    OutlineLine,
    fixed,
    heading,
    paragraph,
)
from grepglass.tui.panes.sessions.pages.events import event_pages
from grepglass.tui.panes.sessions.pages.files import file_pages
from grepglass.tui.panes.sessions.pages.page import MakePages, Place
from grepglass.tui.panes.sessions.paths import short_path
from grepglass.tui.panes.sessions.progress import Progress
from grepglass.tui.panes.sessions.views.view import Destination, InSearchPane, InTimeline, View

_INDENT = Content(" " * (NUMBER_WIDTH + 1))


class QuestionView(View):
    """It waits for the first complete audit, since replay tells what some replies showed."""

    def __init__(self, progress: Progress, subject: str) -> None:
        super().__init__(progress)
        self.asked = subject
        self._is_asked = False
        self._asking = Job(self)

    @property
    def call(self) -> AuditedCall | None:
        return self.key[0] if isinstance(self.key, InSearchPane) else None

    def footer(self, width: int) -> Content:
        return plain(short_path(self.asked, width))

    def lay_out(self) -> None:
        if not self._is_asked:
            self.show(partial(paragraph, "Trying the calls that came near it…", style=MUTED))
        if self.progress.review and not self._is_asked:
            self._is_asked = True
            self._asking.run(partial(self.answer, self.progress.settled), self.show, self._fail)

    def answer(self, audit: Audit, cancel: CancelToken) -> LayOut:
        """This runs in a worker."""
        raise NotImplementedError

    def pages(self) -> MakePages | None:
        if isinstance(key := self.key, Place):
            return partial(file_pages, self.progress.settled, key, ())
        return partial(event_pages, self.progress.settled, self.call) if self.call else None

    def destination(self) -> Destination:
        key, call = self.key, self.call
        if call and not (call.kind and self.progress.settled.tree):
            return InTimeline(call.number)
        return key if isinstance(key, Place | InSearchPane) else None

    def _fail(self, error: GrepglassError) -> None:
        self.show(partial(paragraph, error.message, style=BAD))


class TargetView(QuestionView):
    TITLE = "Seen?"

    def __init__(self, progress: Progress, target: str, as_before: int | None) -> None:
        """A line in `target` counts in the file as it was before the call `as_before`."""
        super().__init__(progress, target)
        self._as_before = as_before

    def answer(self, audit: Audit, cancel: CancelToken) -> LayOut:
        answer = audit.target(self.asked, cancel, as_before=self._as_before)
        return partial(_target_lines, answer, self._as_before)


class PatchView(QuestionView):
    TITLE = "Patch"

    def answer(self, audit: Audit, cancel: CancelToken) -> LayOut:
        coverage = audit.patch_coverage(audit.read_patch(self.asked, cancel), cancel)
        return partial(_patch_lines, coverage)


def _target_lines(answer: TargetAnswer, before: int | None, width: int) -> Iterator[OutlineLine]:
    yield from paragraph(answer.sentence, width, "bold")
    target = Row(answer.path, answer.line) if answer.path else None
    if answer.places:
        seen = f"saw {answer.places_seen:,} of {len(answer.places):,}"
        yield from (BLANK, heading("Lines that hold this very text", seen))
        for path, line, state in answer.places:
            yield _place_line(Place(path, line), mark_of_state(state))
    elif target:
        yield BLANK
        yield _place_line(Place(answer.path, answer.line, before), mark_of_seen(answer.state))
    if answer.closest:
        yield from (BLANK, heading("The calls that came closest"))
        for near in answer.closest:
            yield from _near_call_lines(near, target, width)
    elif target and not answer.seen:
        yield from (BLANK, *paragraph("No search or read came near it.", width, MUTED))
    closest = {near.call for near in answer.closest}
    for title, calls in (("Shown by", answer.shown_by), ("Perhaps shown by", answer.unknown)):
        if others := [call for call in calls if call not in closest]:
            yield from (BLANK, heading(title))
            for call in others:
                yield OutlineLine(partial(numbered_title, call), InSearchPane(call, target))


def _place_line(place: Place, mark: Mark) -> OutlineLine:
    words = plain(f" {mark.words} ", mark.style)

    def draw(width: int) -> Content:
        name = short_path(target_of(Row(place.path, place.line)), width - len(words) - 3)
        return justify(" " + mark.drawn + plain(f" {name}"), words, width)

    return OutlineLine(draw, place, is_stop=not mark.was_seen)


def _near_call_lines(near: NearCall, target: Row | None, width: int) -> Iterator[OutlineLine]:
    """Draw a call that came close to a line, with the reason why it missed."""
    explanation = near.explanation
    yield OutlineLine(partial(numbered_title, near.call), InSearchPane(near.call, target))
    cause = plain(f"{explanation.cause}: " if explanation.cause else "", f"bold {HIDDEN}")
    yield from paragraph(explanation.sentence, width, label=_INDENT + cause)
    if remedy := remedy_text(explanation.remedy, near.call):
        yield from paragraph(remedy, width, GOOD, label=_INDENT + plain("remedy: ", MUTED))
    if not near.is_replayed:
        yield from paragraph("This is from the log alone.", width, WARN, label=_INDENT)


def _patch_lines(coverage: PatchCoverage, width: int) -> Iterator[OutlineLine]:
    yield from paragraph(describe_patch(coverage), width, "bold")
    for file in coverage.files:
        amount = f"{file.seen:,} of {counted(file.lines, 'line')}" if file.lines else "no old lines"
        yield from (BLANK, heading(short_path(file.path, width - len(amount) - 6), amount))
        yield from _changed_lines(file, width)


def _changed_lines(file: FileCoverage, width: int) -> Iterator[OutlineLine]:
    """A patch's lines are those of the file as the session found it."""
    for unseen in file.unseen:
        words = "not known" if unseen.is_unknown else "never seen"
        words += "; closest was" if unseen.closest else "; no call came close"
        text = plain(f" ✗ {_range_text(unseen.first, unseen.last)} {words}", HIDDEN)
        yield fixed(text, Place(file.path, unseen.first, 1))._replace(is_stop=True)
        if unseen.closest:
            yield from _near_call_lines(unseen.closest, Row(file.path, unseen.first), width)
    for number, lines in groupby(sorted(file.first_seen), file.first_seen.get):
        for first, last in line_ranges(lines):
            route = f"first seen in call {number}" if number else "seen outside any call"
            text = plain(f" ✓ {_range_text(first, last)}", GOOD) + f" {route}"
            yield fixed(text, Place(file.path, first, number + 1 if number else 1))


def _range_text(first: int, last: int) -> str:
    return f"line {first:,}" if first == last else f"lines {first:,}-{last:,}"
