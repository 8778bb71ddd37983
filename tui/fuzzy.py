"""Matches typed letters against a name, in order but not side by side, as file pickers do."""

import re
from typing import NamedTuple

_WORD_SEPARATORS = "/_-. "
_LETTER = 16
_AT_WORD_START = 10
_ADJACENT = 12
_IN_LAST_PART = 6
_EACH_LETTER_SKIPPED = 1
_LONGEST_GAP = 3
_SHORTEST_LOOSE_WORD = 4


class FuzzyMatch(NamedTuple):
    score: int
    """A higher score is a better match."""
    positions: tuple[int, ...]


class FuzzyQuery:
    """Each word of the query must match, in any order. Case is ignored."""

    def __init__(self, query: str) -> None:
        self.words = _lowered(query).split()
        self._patterns = [_subsequence_pattern(word) for word in self.words]
        self._compact_patterns = [_compact_pattern(word) for word in self.words]

    def occurs_in(self, text: str) -> bool:
        """Search a long text, in which any letters would be found in order, so gaps are short."""
        lowered = _lowered(text)
        return all(pattern.search(lowered) for pattern in self._compact_patterns)

    def occurs_exactly_in(self, text: str) -> bool:
        lowered = _lowered(text)
        return all(word in lowered for word in self.words)

    def match(self, name: str) -> FuzzyMatch | None:
        """Letters score more side by side, at the start of a word, and after the last slash."""
        lowered = _lowered(name)
        if not all(pattern.match(lowered) for pattern in self._patterns):
            return None
        last_part = lowered.rfind("/") + 1
        total, positions = 0, set[int]()
        for word, pattern in zip(self.words, self._patterns, strict=True):
            candidates = _alignments(word, pattern, lowered, last_part)
            score, best = max((_score(found, name, last_part), found) for found in candidates)
            total += score
            positions.update(best)
        return FuzzyMatch(total, tuple(sorted(positions)))


def _lowered(text: str) -> str:
    # This is the only letter whose lower case is longer, which would shift the positions.
    return text.replace("İ", "i").lower()


def _subsequence_pattern(word: str) -> re.Pattern[str]:
    """Build a regex that finds each letter at its first chance, without backtracking."""
    return re.compile("".join(f"[^{letter}]*+({letter})" for letter in map(re.escape, word)))


def _compact_pattern(word: str) -> re.Pattern[str]:
    """Build a regex that lets a few characters, but no space, come between the letters."""
    if len(word) < _SHORTEST_LOOSE_WORD:
        return re.compile(re.escape(word))
    first, *rest = map(re.escape, word)
    return re.compile(first + "".join(rf"[^{c}\s]{{0,{_LONGEST_GAP}}}+{c}" for c in rest))


def _alignments(word: str, pattern: re.Pattern[str], name: str, last_part: int) -> list[list[int]]:
    """List a few likely ways to place the word's letters. Trying every way would be too slow."""
    starts = {name.find(word), name.find(word, last_part)} - {-1}
    alignments = [list(range(start, start + len(word))) for start in starts]
    for start in {0, last_part}:
        if found := pattern.match(name, start):
            earliest = [found.start(group) for group in range(1, len(word) + 1)]
            alignments += [earliest, _packed_before(word, name, found.end())]
    return alignments


def _packed_before(word: str, name: str, end: int) -> list[int]:
    """Place each letter as late as possible before `end`, which makes the match compact."""
    positions = []
    for letter in reversed(word):
        end = name.rindex(letter, 0, end)
        positions.append(end)
    return positions[::-1]


def _score(positions: list[int], name: str, last_part: int) -> int:
    skipped = positions[-1] - positions[0] + 1 - len(positions)
    score, previous = -skipped * _EACH_LETTER_SKIPPED, None
    for position in positions:
        score += _LETTER
        if previous == position - 1:
            score += _ADJACENT
        elif _starts_word(name, position):
            score += _AT_WORD_START
        if position >= last_part:
            score += _IN_LAST_PART
        previous = position
    return score


def _starts_word(name: str, position: int) -> bool:
    before = name[position - 1] if position else " "
    return before in _WORD_SEPARATORS or (before.islower() and name[position].isupper())
