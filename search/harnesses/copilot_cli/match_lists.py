"""How Copilot CLI rewrites a long grep output: grouped by file, then thinned, then summarised.

It works from ripgrep's text alone, so it can take digits in a name or a line for a line number.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from grepglass.search.harnesses.copilot_cli.path_lists import (
    OMITTED,
    SEE_ORIGINAL,
    below,
    extensions_line,
    shared_folder,
    under,
)
from grepglass.search.harnesses.kit.truncation import keep_halves
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote

GAP_END = " omitted in this file"

_NUMBERED = re.compile(r"(.+?)([:-])([0-9]+)\2(.*)", re.DOTALL)
_PATH_AND_TEXT = re.compile(r"[^:/.\\]*[/.\\][^:]*:.")
_THINNED_FILES, _THINNED_FROM, _THINNED_TO = 12, 40, 24
_SUMMARY_FILES, _SUMMARY_LINES = 10, (12, 6)
_SUMMARY_WIDTH, _SUMMARY_NAME_WIDTH = 180, 140


class RipgrepLine(NamedTuple):
    """A line of ripgrep's output. One that is only a notice has no `hit`."""

    prefix: str
    text: str = ""
    hit: Hit | None = None

    @property
    def plain(self) -> str:
        return self.prefix + self.text

    def tracked(self) -> Text:
        return self.prefix + quote(self.hit, self.text) if self.hit else self.plain


class GroupedLine(NamedTuple):
    """A line as Copilot splits it again. `label` is `12:`, `13-` or, with no number, empty."""

    label: str
    text: str
    hit: Hit | None
    is_context: bool

    def tracked(self, text: str | None = None) -> Text:
        shown = self.text if text is None else text
        return quote(self.hit, shown) if self.hit else shown


Groups = Mapping[str, list[GroupedLine]]
"""The lines of each file, by its printed name."""


def group_by_file(lines: Iterable[RipgrepLine]) -> Groups | None:
    """Split each line as Copilot does. Return None if one cannot be split."""
    groups: dict[str, list[GroupedLine]] = {}
    for line in lines:
        if numbered := _NUMBERED.fullmatch(line.plain):
            name, label, text = numbered[1], numbered[3] + numbered[2], numbered[4]
        elif ":" in line.plain:
            name, _, text = line.plain.partition(":")
            label = ""
        else:
            return None
        groups.setdefault(name, []).append(GroupedLine(label, text, line.hit, label.endswith("-")))
    return {name: _as_counted(lines) for name, lines in groups.items()}


def _as_counted(lines: list[GroupedLine]) -> list[GroupedLine]:
    """Copilot takes every line of a file for a match if it cannot tell the two kinds apart.

    That happens when the file has no match, or has a context line that looks like `path:text`.
    """
    context = [line.text for line in lines if line.is_context]
    if len(context) == len(lines) or any(map(_PATH_AND_TEXT.match, context)):
        return [line._replace(is_context=False) for line in lines]
    return lines


def with_unread_files(groups: Groups, counts: Mapping[str, int]) -> Groups:
    """Add files of which only the number of matches is known. They are too far down to be shown."""
    unread = GroupedLine("", "", None, is_context=False)
    return {**groups, **{name: [unread] * count for name, count in counts.items()}}


def is_misread(groups: Groups) -> bool:
    """Whether a line was split anywhere but before its text."""
    lines = chain.from_iterable(groups.values())
    return any(line.hit and line.text.rstrip() != line.hit.text.rstrip() for line in lines)


def match_count(lines: Iterable[GroupedLine]) -> int:
    return sum(not line.is_context for line in lines)


def shortest_needed(groups: Groups, limit: int | None) -> TrackedText:
    """The first layout that fits `limit`, or else the shortest."""
    folder = shared_folder(groups)
    total = sum(map(match_count, groups.values()))
    header = f"[grep content: {total} matches across {len(groups)} file(s){under(folder)}"
    files = [(below(name, folder), lines) for name, lines in groups.items()]
    whole = chain(
        [f"{header}]"], *(_file_block(name, lines, range(len(lines))) for name, lines in files)
    )
    fitted = fit_lines(whole, size=limit)
    if fitted.next is None or limit is None:
        return joined(fitted.kept)
    text = joined([f"{header}]", *_thinned(files)])
    for most in _SUMMARY_LINES:
        if Measure.BYTES.of(text) > limit:
            summary = _summary(files, most)
            text = joined([f"{header}; compact summary]", *summary, extensions_line(groups)])
    return text


def _file_block(name: str, lines: list[GroupedLine], kept: Iterable[int]) -> Iterator[Text]:
    """The lines of one file whose indexes are `kept`, with a note for each gap."""
    if len(lines) == 1:
        yield f"{name}:{lines[0].label} " + lines[0].tracked()
        return
    yield from ("", _heading(name, lines))
    following = 0
    for index in kept:
        yield from _gap(lines[following:index])
        yield f"  {lines[index].label} " + lines[index].tracked()
        following = index + 1
    yield from _gap(lines[following:])


def _heading(name: str, lines: list[GroupedLine]) -> str:
    return f"{name} ({match_count(lines)} match(es)):"


def _gap(lines: Sequence[GroupedLine]) -> Iterator[str]:
    context = sum(line.is_context for line in lines)
    matches = len(lines) - context
    if matches and context:
        yield f"  ... {matches} more match(es) and {context} context line(s){GAP_END}"
    elif matches:
        yield f"  ... {matches} more match(es){GAP_END}"
    elif context:
        yield f"  ... {context} more context line(s){GAP_END}"


def _thinned(files: list[tuple[str, list[GroupedLine]]]) -> Iterator[Text]:
    for name, lines in files[:_THINNED_FILES]:
        matches = _match_indexes(lines)
        if len(lines) <= _THINNED_FROM:
            kept = list(range(len(lines)))
        elif len(matches) > _THINNED_TO:
            kept = matches[: _THINNED_TO // 2] + matches[-_THINNED_TO // 2 :]
        else:
            kept = _with_nearest_context(matches, len(lines), _THINNED_TO)
        yield from _file_block(name, lines, kept)
    if rest := files[_THINNED_FILES:]:
        yield from ("", _omitted_files(rest) + SEE_ORIGINAL)


def _summary(files: list[tuple[str, list[GroupedLine]]], most: int) -> Iterator[Text]:
    for name, lines in files[:_SUMMARY_FILES]:
        matches = _match_indexes(lines)
        if len(matches) > most:
            step = (len(matches) - 1) / (most - 1)
            kept = [matches[math.floor(place * step + 0.5)] for place in range(most)]
        else:
            kept = _with_nearest_context(matches, len(lines), most)
        is_long = len(name) > _SUMMARY_NAME_WIDTH
        yield _heading(f"{name[: _SUMMARY_NAME_WIDTH - 3]}..." if is_long else name, lines)
        yield from ("  " + _compact(lines[index]) for index in kept)
        yield from _gap([line for index, line in enumerate(lines) if index not in kept])
    if rest := files[_SUMMARY_FILES:]:
        yield f"{_omitted_files(rest)}]"


def _omitted_files(files: list[tuple[str, list[GroupedLine]]]) -> str:
    matches = sum(match_count(lines) for _, lines in files)
    return f"{OMITTED}{matches} match(es) in {len(files)} file(s)"


def _match_indexes(lines: list[GroupedLine]) -> list[int]:
    return [index for index, line in enumerate(lines) if not line.is_context]


def _with_nearest_context(matches: list[int], line_count: int, most: int) -> list[int]:
    """Keep `most` lines: every match, and then those nearest to a match, earlier ones first."""

    def distance(index: int) -> int:
        return min(abs(index - match) for match in matches)

    return sorted(sorted(range(line_count), key=distance)[:most])


def _compact(line: GroupedLine) -> TrackedText:
    """Make each run of white space one space, and cut the middle out of a long line."""
    words = " ".join(line.text.split())
    label = f"{line.label} " if line.label and words else line.label
    text = TrackedText(label, line.tracked(words))
    if len(text) <= _SUMMARY_WIDTH:
        return text
    mark = f" ... [+{len(text) - _SUMMARY_WIDTH} chars] ... "
    return keep_halves(text, _SUMMARY_WIDTH - len(mark), Measure.CHARACTERS).around(mark)
