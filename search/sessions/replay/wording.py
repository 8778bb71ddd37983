"""Tells a harness's wording, which changes between versions, from what a reply states in it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from grepglass.search.model import Row

_FIGURE = re.compile(r"(?<![\w./-])\d[\d,]*+(?![\w/]|\.\d| ?(?:[KM]i?B|bytes|char|token))")
"""A count. A reply's size is none, since it depends on the length of the folder's name."""
_WORD_BEFORE = re.compile(r"([A-Za-z]+)\W{1,3}\Z")
_WORD_AFTER = re.compile(r" ([A-Za-z]+?)(?:e?s)?\b")
_QUOTED = re.compile(r"""<(\w+)>([^<]+)</\1>|(\w+):? "([^"]*)\"""")


def states_otherwise(logged: Iterable[str], replayed: Iterable[str]) -> bool:
    """Whether two replies' headers and footers give one thing two values, as a total or a path."""
    ours, theirs = _statements(logged), _statements(replayed)
    return any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())


def states_something(lines: Iterable[str]) -> bool:
    return bool(_statements(lines))


def repeats_a_line(logged: Sequence[str], replayed: Sequence[str]) -> bool:
    """Whether a line that both replies have comes more often in one of them."""
    ours, theirs = Counter(logged), Counter(replayed)
    return any(ours[line] != theirs[line] for line in ours.keys() & theirs.keys() - {"", "--"})


def wording_in(lines: Iterable[str], rows: Iterable[Row]) -> Iterator[str]:
    """The lines that print none of the rows."""
    endings = {row.text.strip() or row.path.rpartition("/")[2] for row in rows}
    for line in lines:
        parts = (line[mark.end() :].strip() for mark in re.finditer(r"^|[:\t/|→-]", line[:400]))
        if endings.isdisjoint(parts):
            yield line


def _statements(lines: Iterable[str]) -> dict[str, set[str]]:
    """Each figure and quotation, by the words that stand beside it."""
    found: dict[str, set[str]] = {}
    for line in lines:
        for figure in _FIGURE.finditer(line):
            before = _WORD_BEFORE.search(line, 0, figure.start())
            after = _WORD_AFTER.match(line, figure.end())
            name = f"{before[1] if before else ''} # {after[1] if after else ''}".lower()
            if before or after:
                found.setdefault(name, set()).add(figure[0].replace(",", ""))
        for tag, content, label, quotation in _QUOTED.findall(line):
            found.setdefault(tag or label, set()).add((content or quotation).lower())
    return found
