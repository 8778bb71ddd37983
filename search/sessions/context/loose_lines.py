"""Divides the unnumbered lines of a text, such as a command's output, among the files it names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grepglass.search.sessions.context.alignment import LineAligner, Run

Readings = tuple[str, ...]
"""A line as it was printed, and then as it is without each of its margins."""

_SURE_RUN = 3
"""Runs of this many lines are placed first, so that no file takes a line from amid another's."""


@dataclass(eq=False)
class LooseLines:
    """The lines of one text that carry no path of their own."""

    lines: list[Readings] = field(default_factory=list)

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(text for line in self.lines for text in line)

    def runs_in(self, file: LineAligner) -> list[Run]:
        """The stretches that the file may have given."""
        places = file.places
        if self.texts.isdisjoint(file.telling):
            return []
        texts = [next((text for text in line if text in places), "\0") for line in self.lines]
        return file.runs(texts, is_sure=False)


@dataclass(frozen=True, slots=True)
class Division:
    """Each loose line goes to one file at most, since files share lines such as imports."""

    placed: Mapping[str, tuple[LineAligner, Sequence[Run]]]
    """By path, the version of the file at that time, and the runs in it."""
    rest: LooseLines


def divided(loose: LooseLines, files: Sequence[tuple[str, LineAligner]]) -> Division:
    """The files that have most of the lines choose first."""
    shares = {path: len(loose.texts & file.telling) for path, file in files}
    placed: dict[str, tuple[LineAligner, list[Run]]] = {path: (file, []) for path, file in files}
    rest = LooseLines(list(loose.lines))
    for shortest in (_SURE_RUN, 1):
        for path in sorted(filter(shares.get, shares), key=lambda path: -shares[path]):
            file, runs = placed[path]
            found = [run for run in rest.runs_in(file) if run.size >= shortest]
            for run in found:
                rest.lines[run.quoted : run.quoted + run.size] = [()] * run.size
            runs += found
        rest = LooseLines(rest.lines)
    return Division(placed, rest)
