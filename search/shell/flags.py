"""Splits a program's arguments into flags and operands, by a list of the flags that it may take."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from grepglass.search.model import Span

_NUMBER = re.compile(r"-\d+", re.ASCII)


class Argument(NamedTuple):
    text: str
    span: Span
    """Of the word that it came from, quotes included."""


class ParsedFlag(NamedTuple):
    """One flag as it was given. Flags that share a word, as in `-rn`, share its span."""

    name: str
    """The last spelling in its grammar's entry; for a flag that is not listed, as typed."""
    typed: str
    span: Span
    value: Argument | None = None
    is_listed: bool = True

    @property
    def text(self) -> str:
        return self.value.text if self.value else ""


class Grammar:
    """The flags that a program may be replayed with.

    Entries are parted by commas, and each lists one flag's spellings. A final `=` means that it
    takes a value; `=?`, that it may have one attached. `-NUM` stands for a dash and digits.
    """

    def __init__(self, entries: str = "", *, flags_first: bool = False) -> None:
        self._flags_first = flags_first
        self._flags: dict[str, tuple[str, str]] = {}
        for entry in filter(str.strip, entries.split(",")):
            names, mark, optional = entry.strip().partition("=")
            spellings = names.split()
            self._flags |= dict.fromkeys(spellings, (spellings[-1], mark + optional))

    def split(self, arguments: Iterable[Argument]) -> tuple[list[ParsedFlag], list[Argument]]:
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
                options += self._cluster(word, rest)
            else:
                operands.append(word)
        return options, [*operands, *rest]

    def _cluster(self, word: Argument, rest: deque[Argument]) -> Iterator[ParsedFlag]:
        for place, letter in enumerate(word.text[1:], 2):
            if self._flags.get(typed := "-" + letter, ("", ""))[1]:
                yield self._option(typed, word.text[place:] or None, word, rest)
                return
            yield self._option(typed, None, word, rest)

    def _option(
        self, typed: str, attached: str | None, word: Argument, rest: deque[Argument]
    ) -> ParsedFlag:
        name, takes = self._flags.get(typed, (typed, "=?"))
        value = None if attached is None else Argument(attached, word.span)
        if takes == "=" and not value and rest:
            value = rest.popleft()
        fits = takes == "=?" or bool(takes) == bool(value)
        return ParsedFlag(name, typed, word.span, value, typed in self._flags and fits)


def split_expression(
    arguments: Iterable[Argument], primaries: Mapping[str, bool]
) -> tuple[list[ParsedFlag], list[Argument]]:
    """For `find`: its starting points, then an expression. True marks a primary with a value."""
    rest = deque(arguments)
    options: list[ParsedFlag] = []
    operands: list[Argument] = []
    while rest and rest[0].text in ("-H", "-L", "-P"):
        text, span = rest.popleft()
        options.append(ParsedFlag(text, text, span))
    while rest and not rest[0].text.startswith(("-", "(", "!")):
        operands.append(rest.popleft())
    while rest:
        text, span = rest.popleft()
        value = rest.popleft() if primaries.get(text) and rest else None
        options.append(ParsedFlag(text, text, span, value, primaries.get(text) == bool(value)))
    return options, operands
