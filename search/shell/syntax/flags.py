"""Splits a program's arguments into flags and operands, by a list of the flags that it may take."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from grepglass.search.model import Span

_NUMBER = re.compile(r"-\d+", re.ASCII)
_NO_VALUE, _NEEDS_VALUE, _MAY_HAVE_VALUE = "", "=", "=?"


class Argument(NamedTuple):
    text: str
    span: Span
    """The span of the word that it came from, quotes included."""


class ParsedFlag(NamedTuple):
    """One flag as it was given. Flags that share a word, as in `-rn`, share its span."""

    name: str
    """The last spelling in its grammar's entry. For a flag that is not listed, it is `typed`."""
    typed: str
    span: Span
    value: Argument | None = None
    is_listed: bool = True

    @property
    def text(self) -> str:
        """The flag's value, or nothing."""
        return self.value.text if self.value else ""

    @property
    def full_span(self) -> Span:
        """The span of the flag and its value."""
        return self.span[0], (self.value or self).span[1]


SplitArguments = tuple[list[ParsedFlag], list[Argument]]
"""A command's flags, and its operands."""


class ArgumentSplitter(Protocol):
    def split(self, arguments: Iterable[Argument]) -> SplitArguments: ...


class Grammar:
    """The flags that a program may be replayed with, in the usual Unix style.

    Entries are separated by commas, and each lists one flag's spellings. A final `=` means that
    the flag takes a value, and `=?` that it may have one attached. `-NUM` stands for a dash and
    digits. With `flags_first`, the first operand ends the flags.
    """

    def __init__(self, entries: str = "", *, flags_first: bool = False) -> None:
        self._flags_first = flags_first
        self._flags: dict[str, tuple[str, str]] = {}
        """For each spelling, the flag's name and whether it takes a value."""
        for entry in filter(str.strip, entries.split(",")):
            names, equals, question = entry.strip().partition("=")
            spellings = names.split()
            self._flags |= dict.fromkeys(spellings, (spellings[-1], equals + question))

    def split(self, arguments: Iterable[Argument]) -> SplitArguments:
        options: list[ParsedFlag] = []
        operands: list[Argument] = []
        rest = deque(arguments)
        while rest and not (operands and self._flags_first):
            word = rest.popleft()
            if word.text == "--":
                options.append(ParsedFlag("--", "--", word.span))
                break
            if word.text.startswith("--"):
                typed, equals, value = word.text.partition("=")
                options.append(self._option(typed, value if equals else None, word, rest))
            elif "-NUM" in self._flags and _NUMBER.fullmatch(word.text):
                number = Argument(word.text[1:], word.span)
                options.append(ParsedFlag(self._flags["-NUM"][0], word.text, word.span, number))
            elif word.text.startswith("-") and word.text != "-":
                options += self._short_flags(word, rest)
            else:
                operands.append(word)
        return options, [*operands, *rest]

    def shortest_spelling(self, option: ParsedFlag) -> str:
        """The one-letter spelling, if the flag has one. Only GNU's programs take long ones."""
        spellings = (typed for typed, (name, _) in self._flags.items() if name == option.name)
        return min(spellings, key=len, default=option.typed)

    def _short_flags(self, word: Argument, rest: deque[Argument]) -> Iterator[ParsedFlag]:
        """The flags in a word such as `-rnA3`. One that takes a value ends the word."""
        for end, letter in enumerate(word.text[1:], 2):
            typed = f"-{letter}"
            if typed in self._flags and self._flags[typed][1] != _NO_VALUE:
                yield self._option(typed, word.text[end:] or None, word, rest)
                return
            yield self._option(typed, None, word, rest)

    def _option(
        self, typed: str, attached: str | None, word: Argument, rest: deque[Argument]
    ) -> ParsedFlag:
        name, takes = self._flags.get(typed, (typed, _MAY_HAVE_VALUE))
        value = None if attached is None else Argument(attached, word.span)
        if takes == _NEEDS_VALUE and not value and rest:
            value = rest.popleft()
        is_well_formed = takes == _MAY_HAVE_VALUE or (takes == _NEEDS_VALUE) == bool(value)
        return ParsedFlag(name, typed, word.span, value, typed in self._flags and is_well_formed)
