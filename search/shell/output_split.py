"""Works out which lines of a logged output each step of a command line printed.

It goes by the text alone: by the headings that `echo` and `printf` put between the steps, by the
numbers on numbered lines, and by reads that filled their ranges. Where those do not settle it, the
answer is that we do not know.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from grepglass.search.shell.program import program_of
from grepglass.search.shell.read_ranges import NUMBERED_LINE, is_numbered_read, printed_ranges
from grepglass.search.shell.steps import LineStep
from grepglass.search.shell.syntax.nodes import Assignment, NotReplayed, RedirectKind

_VARIABLES = re.compile(r"(?:\$(?:\w+|\?).*)?\$(?:\w+|\?)")
"""Matches from a line's first variable to its last. Any text can stand there."""
_ELSEWHERE = (RedirectKind.OUT_TO_NULL, RedirectKind.OUT_TO_FILE, RedirectKind.OUT_APPENDED)

StepLines = Sequence[str] | None
"""The lines that one step printed, or None if they cannot be told from another step's."""


class _Heading(NamedTuple):
    """Text that a step is known to print, with its blank lines counted apart."""

    patterns: tuple[str, ...]
    """A regex for each of its lines."""
    blanks_before: int
    blanks_after: int

    def starts_at(self, lines: Sequence[str], index: int) -> bool:
        own = lines[index : index + len(self.patterns)]
        return len(own) == len(self.patterns) and all(map(re.fullmatch, self.patterns, own))


def split_output(steps: Sequence[LineStep], lines: Sequence[str]) -> list[StepLines]:
    """The lines of each of the steps."""
    texts = [_fixed_text(step) for step in steps]
    headings = [_heading_of(text) if text and text.strip() else None for text in texts]
    result: list[StepLines] = [[] if text == "" else None for text in texts]
    waiting: list[int] = []  # The steps since the last heading, whose lines begin at `start`.
    start = 0

    def share_out(stop: int) -> None:
        shares = _shares([(steps[index], texts[index]) for index in waiting], lines[start:stop])
        for index, share in zip(waiting, shares, strict=True):
            result[index] = share

    for index, heading in enumerate(headings):
        if texts[index] == "":
            continue
        if not heading:
            waiting.append(index)
            continue
        places = [at for at in range(start, len(lines)) if heading.starts_at(lines, at)]
        if not places and steps[index].after != ";":
            result[index] = []  # The step did not run.
            continue
        if not places:
            return result
        # A file can hold the same text, so the heading's place must follow from more than that.
        only_blanks_before = all(texts[each] for each in waiting)
        only_blanks_after = all(_is_blank(text) for text in texts[index + 1 :])
        opens = only_blanks_before and not any(lines[start : places[0]])
        closes = only_blanks_after and not any(lines[places[-1] + len(heading.patterns) :])
        if not (opens or closes or len(places) == headings[index:].count(heading)):
            return result
        place = places[-1] if closes and not opens else places[0]
        first = place - _blanks(lines[start:place][::-1], heading.blanks_before)
        stop = place + len(heading.patterns)
        stop += _blanks(lines[stop:], heading.blanks_after)
        share_out(first)
        result[index], start, waiting = lines[first:stop], stop, []
    share_out(len(lines))
    return result


def _is_blank(text: str | None) -> bool:
    return text is not None and not text.strip()


def _fixed_text(step: LineStep) -> str | None:
    """All that the step prints, if that does not depend on any file."""
    last = step.pipeline.stages[-1]
    if isinstance(last, Assignment) or any(each.kind in _ELSEWHERE for each in last.redirects):
        return ""
    if not step.is_simple or len(step.commands) != 1:
        return None
    command = step.commands[0]
    with suppress(NotReplayed):
        text = program_of(command).output.fixed_text(command)
        is_known = text == "" or not any(word.refusal for word in command.words)
        return text if is_known and (not text or text.endswith("\n")) else None
    return None


def _heading_of(text: str) -> _Heading:
    body = text.strip("\n")
    patterns = (".*".join(map(re.escape, _VARIABLES.split(line))) for line in body.split("\n"))
    before = len(text) - len(text.lstrip("\n"))
    return _Heading(tuple(patterns), before, len(text) - len(body) - before - 1)


def _blanks(lines: Sequence[str], most: int) -> int:
    """How many blank lines `lines` start with, up to `most`. A harness may have trimmed some."""
    return next((count for count, line in enumerate(lines[:most]) if line), len(lines[:most]))


def _shares(steps: list[tuple[LineStep, str | None]], lines: Sequence[str]) -> list[StepLines]:
    """Divide the lines between two headings among the steps that printed them.

    A step that prints only blank lines comes with that text. Any other comes with None.
    """
    shares: list[StepLines] = []
    for index, (step, blank_text) in enumerate(steps):
        later = steps[index + 1 :]
        if blank_text:
            count: int | None = _blanks(lines, blank_text.count("\n"))
        elif all(text for _, text in later):
            count = len(lines) - _blanks(lines[::-1], sum(len(text or "") for _, text in later))
        else:
            count = _own_count(step, [each for each, _ in later], lines)
        if count is None:
            return shares + [None] * (len(steps) - index)
        shares.append(lines[:count])
        lines = lines[count:]
    return shares


def _own_count(step: LineStep, later: list[LineStep], lines: Sequence[str]) -> int | None:
    """How many of the first `lines` are the step's, when the `later` steps printed the rest."""
    if not lines:
        return 0
    if step.is_simple and is_numbered_read(step.commands) and (ranges := _ranges_of(step)):
        count = 0
        for number, line in zip((n for each in ranges for n in each), lines, strict=False):
            if not (found := NUMBERED_LINE.fullmatch(line)) or int(found[1]) != number:
                break
            count += 1
        return count or None
    limits = [_ranges_of(each) for each in (step, *later)]
    sizes = [sum(map(len, ranges)) for ranges in limits if ranges]
    return sizes[0] if len(sizes) == len(limits) and sum(sizes) == len(lines) else None


def _ranges_of(step: LineStep) -> list[range] | None:
    is_read_of_one_file = step.is_simple and step.commands and len(step.commands[0].paths) == 1
    return printed_ranges(step.commands) if is_read_of_one_file else None
