"""Finds the lines of a reply in another version of their file, by their text."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from grepglass.search.model import Row

_TELLING_LENGTH = 8
"""A line that is shorter, such as `}` or `pass`, could be from anywhere."""


class LinePair(NamedTuple):
    in_file: int
    in_reply: int | None


class LineAligner:
    """Holds one version of a file. Indentation and line endings are not compared."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = [line.strip() for line in lines]

    def has(self, text: str) -> bool:
        return text.strip() in self._numbers

    def place_rows(self, rows: Sequence[Row]) -> Iterator[LinePair]:
        """A row whose text is no longer in the file has no place."""
        for run in _consecutive(rows):
            first = run[0]
            if first.line and first.end_line:  # This is a passage, of which the text is a part.
                yield from (LinePair(n, n) for n in range(first.line, first.end_line + 1))
            elif first.line and all(map(self._is_in_place, run)):
                numbers = (row.line for row in run if row.line and row.line <= len(self._lines))
                yield from (LinePair(number, number) for number in numbers)
            elif len(run) == 1:
                yield from self._nearest(first)
            else:
                yield from self._by_stretches(run)

    def place_text(self, texts: Sequence[str]) -> Iterator[LinePair]:
        """For output in which only some lines are from the file."""
        return (LinePair(number, None) for _, number in self._blocks(texts))

    def _is_in_place(self, row: Row) -> bool:
        if not row.line or row.line > len(self._lines):
            return not row.text.strip()  # Some tools print an empty line after the last.
        line, text = self._lines[row.line - 1], row.text.strip()
        # Harnesses cut long lines, and `grep -o` prints only the match.
        return text == line or (len(text) >= _TELLING_LENGTH and text in line)

    def _nearest(self, row: Row) -> Iterator[LinePair]:
        numbers = self._numbers.get(row.text.strip(), [])
        if len(numbers) == 1 or (numbers and row.line and row.text.strip()):
            yield LinePair(min(numbers, key=lambda n: abs(n - (row.line or 0))), row.line)

    def _by_stretches(self, run: Sequence[Row]) -> Iterator[LinePair]:
        numbers = dict(self._blocks([row.text for row in run]))
        for index, row in enumerate(run):
            is_telling = len(row.text.strip()) >= _TELLING_LENGTH
            if index in numbers:
                yield LinePair(numbers[index], row.line)
            elif row.line and is_telling and self._is_in_place(row):
                yield LinePair(row.line, row.line)

    def _blocks(self, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Pairs the indexes of `texts` with line numbers, in stretches that fit nowhere else."""
        stripped = [text.strip() for text in texts]
        self._matcher.set_seq1(stripped)
        for start, start_in_file, size in self._matcher.get_matching_blocks():
            block = stripped[start : start + size]
            telling = [text for text in block if len(text) >= _TELLING_LENGTH]
            if len(telling) > 1 or any(len(self._numbers[text]) == 1 for text in block if text):
                yield from ((start + step, start_in_file + step + 1) for step in range(size))

    @cached_property
    def _matcher(self) -> "SequenceMatcher[str]":
        return SequenceMatcher(b=self._lines)

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, line in enumerate(self._lines, 1):
            numbers.setdefault(line, []).append(number)
        return numbers


def _consecutive(rows: Sequence[Row]) -> list[list[Row]]:
    """Splits rows where their numbers jump. Rows with text but no numbers stay together."""
    runs: list[list[Row]] = []
    for row in (row for row in rows if row.line or row.text):
        last = runs[-1][-1] if runs else None
        if last and not row.end_line and row.line == (last.line and last.line + 1):
            runs[-1].append(row)
        else:
            runs.append([row])
    return runs
