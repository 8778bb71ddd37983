"""Divides the unnumbered lines of a text, such as a command's output, among the files it names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grepglass.search.sessions.context.alignment import LineAligner, Run, Wording

Readings = tuple[str, ...]
"""A line as it was printed, and then as it is without each of its margins."""

_LONG_RUN = 4


@dataclass(eq=False)
class LooseLines:
    """The lines of one text that carry no path of their own."""

    lines: list[Readings] = field(default_factory=list)

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(text for line in self.lines for text in line)

    def texts_inside(self, file: LineAligner) -> list[str]:
        """The file's lines that stand anywhere in these, as in a word diff or a quoted string."""
        words, letters = self._wording
        phrases = (file.phrases[word] for word in words & file.phrases.keys()) if words else ()
        return [text for own in phrases for text, part in own if part in letters]

    @cached_property
    def _wording(self) -> tuple[frozenset[str], str]:
        wording = Wording.of("\n".join(line[0] for line in self.lines if line))
        return frozenset(wording.words), wording.letters

    def runs_in(self, file: LineAligner) -> list[Run]:
        """The stretches that the file may have given."""
        places = file.places
        if self.texts.isdisjoint(file.telling):
            return []
        texts = [next((text for text in line if text in places), "\0") for line in self.lines]
        return file.runs(texts, is_sure=False)


@dataclass(frozen=True, slots=True)
class Division:
    """How one text's loose lines were shared out among files.

    Files have lines in common, such as imports, so each line is given to one file at most.
    """

    placed: Mapping[str, tuple[LineAligner, Sequence[Run]]]
    """By path, the version of the file at that time, and the runs in it."""
    rest: LooseLines

    def has_placed(self, path: str) -> bool:
        return path in self.placed and bool(self.placed[path][1])

    def leaves_open(self, text: str, path: str) -> bool:
        """Whether a line of the text is unplaced, and may be from that file."""
        if text not in self.rest.texts:
            return False
        return path in self.placed or all(text not in f.places for f, _ in self.placed.values())


def divided(loose: LooseLines, files: Sequence[tuple[str, LineAligner]]) -> Division:
    """Long runs are placed first, and the files that have most of the lines choose first.

    A short run is placed only if it has a line that no other of the files has.
    """
    shared = {path: loose.texts & file.telling for path, file in files}
    holders = Counter(text for texts in shared.values() for text in texts)
    placed: dict[str, tuple[LineAligner, list[Run]]] = {path: (file, []) for path, file in files}
    rest = LooseLines(list(loose.lines))
    for takes_short_runs in (False, True):
        for path in sorted(filter(shared.get, shared), key=lambda path: -len(shared[path])):
            file, runs = placed[path]
            for run in rest.runs_in(file):
                texts = file.lines[run.start : run.start + run.size]
                is_its_own = takes_short_runs and any(holders[text] == 1 for text in texts)
                if is_its_own or run.size >= _LONG_RUN:
                    rest.lines[run.quoted : run.quoted + run.size] = [()] * run.size
                    runs.append(run)
        rest = LooseLines(rest.lines)
    return Division(placed, rest)
