"""Turns a word into arguments as the shell does: braces, then variables, then globs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from grepglass.search.shell.globbing import WILDCARD, Globber, is_glob
from grepglass.search.shell.syntax.flags import Argument
from grepglass.search.shell.syntax.nodes import NotReplayed, Word, WordPart

MAX_ALTERNATIVES = 1000
_MOST_BRACES = 30
_LONGEST_VALUE = 4096
_HOME_IS_OUTSIDE = "~ is the agent's home folder, which is outside the roots"

_Parts = Sequence[WordPart]
_OPEN, _COMMA, _CLOSE, _TILDE, _EQUALS = map(WordPart, "{,}~=")
_RANGE = re.compile(r"(0|[1-9]\d{0,8})\.\.(0|[1-9]\d{0,8})", re.ASCII)
_OTHER_RANGE = re.compile(r"(-?\d+\.\.-?\d+|[A-Za-z]\.\.[A-Za-z])(\.\.-?\d+)?", re.ASCII)
_SUBSCRIPT_OR_MODIFIER = re.compile(r"\[|:[A-Za-z&]")


class ExpansionError(Exception):
    """zsh would not run the command. The message is its own."""

    def __init__(self, message: str, *, always_ends_shell: bool = False) -> None:
        super().__init__(message)
        self.message, self.always_ends_shell = message, always_ends_shell


@dataclass(frozen=True, slots=True)
class WordExpander:
    """Expands words with one shell's variables, in its folder."""

    variables: Mapping[str, str]
    globber: Globber
    is_zsh: bool

    def arguments(self, word: Word) -> Iterator[Argument]:
        """Raises `ExpansionError` where zsh would refuse the word."""
        for alternative in _brace_alternatives(word):
            parts = self._with_values(alternative)
            if parts[:1] == [_TILDE]:
                raise NotReplayed(_HOME_IS_OUTSIDE)
            text = "".join(part.text for part in parts)
            matches = self.globber.matches(parts)
            if self.is_zsh and not matches:
                _check_as_zsh(parts, text)
            if parts or self.is_zsh:  # bash drops an empty alternative, as in `{,a}`.
                yield from (Argument(each, word.span) for each in matches or [text])

    def single_value(self, word: Word) -> str:
        """The word in an assignment or in `[[ ]]`, where braces and globs are not expanded."""
        if _TILDE in word.parts:
            raise NotReplayed(_HOME_IS_OUTSIDE)
        parts = self._with_values([part._replace(quoted=True) for part in word.parts])
        if len(value := "".join(part.text for part in parts)) > _LONGEST_VALUE:
            raise NotReplayed(f"a variable would hold over {_LONGEST_VALUE:,} characters")
        return value

    def _with_values(self, parts: _Parts) -> list[WordPart]:
        result = []
        for index, part in enumerate(parts):
            if not part.is_variable:
                result.append(part)
                continue
            following = "".join(later.text for later in parts[index + 1 : index + 3])
            if self.is_zsh and _SUBSCRIPT_OR_MODIFIER.match(following):
                raise NotReplayed(f"what zsh makes of ${part.text}{following} is not modelled")
            result.append(WordPart(self._value_of(part), quoted=True))
        return result

    def _value_of(self, variable: WordPart) -> str:
        if variable.text not in self.variables:
            raise NotReplayed(f"the value of ${variable.text} is not known")
        value = self.variables[variable.text]
        bash_would_split = value.split() != [value] or WILDCARD.search(value)
        if not variable.quoted and (not value if self.is_zsh else bash_would_split):
            raise NotReplayed(f"splitting ${variable.text} into words is not modelled")
        return value


def _check_as_zsh(parts: _Parts, text: str) -> None:
    """Raise zsh's error for a word that bash would pass on as it is."""
    if parts and parts[0] == _EQUALS and len(text) > 1:  # It stands for the path of a command.
        if text[1].isalnum():
            raise NotReplayed(f"the path that zsh puts for {text} is not known")
        raise ExpansionError(f"{text[1:]} not found", always_ends_shell=True)
    if is_glob(parts):
        raise ExpansionError(f"no matches found: {text}")
    if WordPart("[") in parts and text != "[":
        raise ExpansionError(f"bad pattern: {text}")


def _brace_alternatives(word: Word) -> list[_Parts]:
    if word.parts.count(_OPEN) > _MOST_BRACES:
        raise NotReplayed(f"a word has over {_MOST_BRACES} pairs of braces")
    alternatives = list(islice(_expand_braces(word.parts), MAX_ALTERNATIVES + 1))
    if len(alternatives) > MAX_ALTERNATIVES:
        raise NotReplayed(f"braces may stand for at most {MAX_ALTERNATIVES:,} words")
    return alternatives


def _expand_braces(word: _Parts) -> Iterator[_Parts]:
    waiting = [word]
    while waiting:
        parts = waiting.pop()
        if found := _first_braces(parts):
            start, stop, choices = found
            waiting += [(*parts[:start], *choice, *parts[stop:]) for choice in reversed(choices)]
        else:
            yield parts


def _first_braces(parts: _Parts) -> tuple[int, int, list[_Parts]] | None:
    """The start and end of the leftmost braces that expand, and what they stand for."""
    first = None
    unclosed: list[list[int]] = []  # For each open brace, its index and those of its commas.
    for index, part in enumerate(parts):
        if part == _OPEN:
            unclosed.append([index])
        elif part == _COMMA and unclosed:
            unclosed[-1].append(index)
        elif part == _CLOSE and unclosed:
            marks = [*unclosed.pop(), index]
            choices = [parts[left + 1 : right] for left, right in pairwise(marks)]
            if len(choices) == 1:
                choices = _number_range(choices[0])
            if choices and (not first or marks[0] < first[0]):
                first = marks[0], index + 1, choices
    return first


def _number_range(parts: _Parts) -> list[_Parts]:
    """The numbers that `1..5` stands for, or nothing if the text is not a range."""
    text = "".join("'" if part.quoted else part.text for part in parts[:30])
    if ends := _RANGE.fullmatch(text):
        first, last = int(ends[1]), int(ends[2])
        numbers = range(first, last + 1) if first <= last else range(first, last - 1, -1)
        return [[WordPart(str(number))] for number in numbers[: MAX_ALTERNATIVES + 1]]
    if _OTHER_RANGE.fullmatch(text):
        raise NotReplayed(f"the range {{{text}}} is not modelled")
    return []
