"""Finds quoted lines in a version of their file, by their text."""

import operator
import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import compress, count, groupby
from typing import NamedTuple

TELLING_LENGTH = 8
"""A line that is shorter, such as `}` or `pass`, could be from anywhere."""
_MOST_COPIES = 20
"""A line with more copies in its file is placed only through its neighbours."""
_SHORTEST_PHRASE = 14
_LAYOUT = re.compile(r"\\+[nrt]|\^[IM]|\\")
"""Line ends and tabs as programs spell them out, and the backslashes that quoting adds."""
_WORD = re.compile(r"\w+")


class Run(NamedTuple):
    """Consecutive lines that a quotation and a file share. Both are counted from 0."""

    quoted: int
    start: int
    size: int


def bare_lines(text: str) -> list[str]:
    """The lines of a text, without their indentation and their line endings."""
    return list(map(str.strip, text.removeprefix("\ufeff").removesuffix("\n").split("\n")))


class Wording(NamedTuple):
    """A text without its layout, so that it is the same however a program printed it."""

    words: Sequence[str]
    letters: str

    @classmethod
    def of(cls, text: str) -> "Wording":
        plain = _LAYOUT.sub(" ", text)
        return cls(_WORD.findall(plain), "".join(plain.split()))


class LineAligner:
    """Holds one version of a file, as bare lines."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each text stands, from 0."""
        places: dict[str, list[int]] = {}
        for index, line in enumerate(self.lines):
            places.setdefault(line, []).append(index)
        return places

    @cached_property
    def telling(self) -> frozenset[str]:
        """The lines that are long enough to identify a place. If none is, the longest ones."""
        shortest = min(TELLING_LENGTH, max(map(len, self.places), default=0)) or 1
        return frozenset(text for text in self.places if len(text) >= shortest)

    @cached_property
    def phrases(self) -> dict[str, list[tuple[str, str]]]:
        """The lines that are distinctive enough to be recognised inside other text.

        Each is filed under its longest word, as a pair of the line and its letters.
        """
        phrases: dict[str, list[tuple[str, str]]] = {}
        for text in self.telling:
            words, letters = Wording.of(text)
            if len(words) > 1 and len(letters) >= _SHORTEST_PHRASE:
                phrases.setdefault(max(words, key=len), []).append((text, letters))
        return phrases

    def runs(self, texts: Sequence[str], start: int = 0, *, is_sure: bool) -> list[Run]:
        """Pair the texts with lines of the file, one to one, taking the longest runs first.

        `start` is where the texts are expected. `is_sure` says that each of them is from this
        file. Otherwise one line alone is placed only if the file has no other like it.
        """
        if is_sure and self.lines[start : start + len(texts)] == texts:
            return [Run(0, start, len(texts))]
        found = sorted(
            self._candidates(texts, self.places if is_sure else self.telling),
            key=lambda run: (-run.size, abs(run.start - run.quoted - start)),
        )
        taken_texts, taken_lines, runs = bytearray(len(texts)), bytearray(len(self.lines)), []
        for candidate in found:
            for run in _free_parts(candidate, taken_texts, taken_lines):
                own = texts[run.quoted : run.quoted + run.size]
                if self._is_convincing(own, is_sure=is_sure):
                    taken_texts[run.quoted : run.quoted + run.size] = b"\1" * run.size
                    taken_lines[run.start : run.start + run.size] = b"\1" * run.size
                    runs.append(run)
        return sorted(runs)

    def shared_with(self, other: "LineAligner") -> list[Run]:
        """The runs of this version that another version of the file has too."""
        old, new = self.lines, other.lines
        head = _common_start(old, new)
        tail = _common_start(old[head:][::-1], new[head:][::-1])
        old_end, new_end = len(old) - tail, len(new) - tail
        middle = LineAligner(new[head:new_end]).runs(old[head:old_end], is_sure=True)
        runs = [Run(head + run.quoted, head + run.start, run.size) for run in middle]
        return [run for run in (Run(0, 0, head), *runs, Run(old_end, new_end, tail)) if run.size]

    def _candidates(self, texts: Sequence[str], anchors: Container[str]) -> Iterator[Run]:
        """Each longest run that passes through one of the anchors, if it has few copies."""
        lines, ends = self.lines, dict[int, int]()
        for index, text in enumerate(texts):
            if not text or text not in anchors or len(places := self.places[text]) > _MOST_COPIES:
                continue
            for place in places:
                shift = place - index
                if ends.get(shift, 0) > index:
                    continue
                first, end = index, index + 1
                lowest, highest = max(0, -shift), min(len(texts), len(lines) - shift)
                while first > lowest and texts[first - 1] == lines[first - 1 + shift]:
                    first -= 1
                while end < highest and texts[end] == lines[end + shift]:
                    end += 1
                ends[shift] = end
                yield Run(first, first + shift, end - first)

    def _is_convincing(self, texts: Sequence[str], *, is_sure: bool) -> bool:
        if is_sure:
            unique = (text for text in texts if text and len(self.places[text]) == 1)
            return max(map(len, texts)) >= TELLING_LENGTH or any(unique)
        telling = [text for text in texts if text in self.telling]
        return len(telling) > 1 or any(len(self.places[text]) == 1 for text in telling)


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    differences = compress(count(), map(operator.ne, one, other))
    return next(differences, min(len(one), len(other)))


def _free_parts(run: Run, taken_texts: bytearray, taken_lines: bytearray) -> Iterator[Run]:
    """The parts of a run that no longer one has taken."""
    texts = taken_texts[run.quoted : run.quoted + run.size]
    lines = taken_lines[run.start : run.start + run.size]
    if 1 not in texts and 1 not in lines:
        yield run
    elif 0 in texts and 0 in lines:
        offset = 0
        for is_taken, steps in groupby(map(max, texts, lines)):
            size = len(list(steps))
            if not is_taken:
                yield Run(run.quoted + offset, run.start + offset, size)
            offset += size
