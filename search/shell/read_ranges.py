"""Tells from a pipeline that reads a file, without the file, which of its lines it prints."""

import re
from collections.abc import Sequence
from itertools import pairwise

from grepglass.search.shell.pipes import ALL, EVERY_LINE
from grepglass.search.shell.program import program_of
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import NotReplayed

NUMBERED_LINE = re.compile(r" *(\d{1,12})\t(.*)")


def printed_ranges(stages: Sequence[ParsedCommand]) -> list[range] | None:
    """The numbers of the lines that come out, in order, if the file is long enough to have them."""
    ranges = [EVERY_LINE]
    for stage in stages:
        own = [EVERY_LINE] if program_of(stage).output.numbers_lines(stage) else _ranges_of(stage)
        if own is None or (own != [EVERY_LINE] and len(ranges) != 1):
            return None
        if own != [EVERY_LINE]:
            shift, end = ranges[0].start - 1, ranges[0].stop
            ranges = [
                range(min(each.start + shift, ALL), min(each.stop + shift, end)) for each in own
            ]
    return ranges


def is_numbered_read(stages: Sequence[ParsedCommand]) -> bool:
    """Whether each line that comes out starts with its own number in the file, and a tab."""
    for index, stage in enumerate(stages):
        if program_of(stage).output.numbers_lines(stage):
            return all(map(keeps_lines, stages[index + 1 :]))
        if _ranges_of(stage) != [EVERY_LINE]:
            return False
    return False


def keeps_lines(stage: ParsedCommand) -> bool:
    """Whether each line that a filter prints is one of its input's, unchanged."""
    try:
        return program_of(stage).output.keeps_lines(stage)
    except NotReplayed:
        return False


def _ranges_of(stage: ParsedCommand) -> list[range] | None:
    """None if the ranges overlap, since a line is then printed twice."""
    try:
        ranges = sorted(
            program_of(stage).output.line_ranges(stage) or (), key=lambda each: each.start
        )
    except NotReplayed:
        return None
    overlap = any(one.stop > other.start for one, other in pairwise(ranges))
    return ranges if ranges and not overlap else None
