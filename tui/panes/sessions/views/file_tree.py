"""Chooses which entries of a repository the Files view lists."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grepglass.search.sessions import ROOT, FileMap, is_folder

_MOST_PASSED_BY = 8
"""An open folder lists this many entries that searches only passed through, before any rest."""


@dataclass(frozen=True, slots=True)
class Rest:
    """The line that stands for the entries of a folder that are not listed."""

    folder: str


class TreeRow(NamedTuple):
    entry: str
    """The path of a file or a folder."""
    name: str
    depth: int
    is_open: bool = False
    without: tuple[str, ...] = ()
    """The line for a folder's rest leaves out these, which have lines of their own."""
    is_rest: bool = False

    @property
    def key(self) -> str | Rest:
        return Rest(self.entry) if self.is_rest else self.entry


class FileTree:
    """The folders in which the agent read or changed files are open. Others open to fill the box.

    What is listed does not depend on the cursor in time, so the map fills in without moving.
    """

    def __init__(
        self,
        files: FileMap,
        choices: Mapping[str | Rest, bool],
        height: int,
        missed: Sequence[str] = (),
    ) -> None:
        """`choices` says which folds the user has set. The `missed` files are listed too."""
        self._files, self._choices, self._missed = files, choices, missed
        self._listed: dict[str, list[str]] = {}
        self._folded: dict[str, list[str]] = {}
        self._open(ROOT)
        self._fill(height)

    def rows(self, root_name: str) -> Iterator[TreeRow]:
        yield TreeRow(ROOT, root_name, 0, is_open=True)
        yield from self._rows_in(ROOT, 1)

    def _matters(self, entry: str) -> bool:
        return self._files.was_opened(entry) or any(
            path.startswith(entry) if is_folder(entry) else path == entry for path in self._missed
        )

    def _entries_of(self, folder: str) -> list[str]:
        return list(map(self._innermost, self._files.entries_of(folder)))

    def _innermost(self, entry: str) -> str:
        """A folder that holds only one entry takes no line of its own."""
        while is_folder(entry) and len(entries := self._files.entries_of(entry)) == 1:
            entry = entries[0]
        return entry

    def _open(self, folder: str) -> None:
        files, entries = self._files, self._entries_of(folder)
        passed_by = [e for e in entries if files.touched_in(e) and not self._matters(e)]
        passed_by.sort(key=lambda entry: -len(files.touched_in(entry)))
        kept = {*filter(self._matters, entries), *passed_by[:_MOST_PASSED_BY]}
        if self._choices.get(Rest(folder), bool(self._choices.get(folder)) and not kept):
            kept = set(entries)
        self._list(folder, entries, kept)
        for entry in filter(is_folder, self._listed[folder]):
            if self._choices.get(entry, self._matters(entry)):
                self._open(entry)

    def _list(self, folder: str, entries: Sequence[str], kept: set[str]) -> None:
        """A rest of one entry would save no line."""
        is_whole = len(entries) - len(kept) <= 1
        self._listed[folder] = [entry for entry in entries if is_whole or entry in kept]
        self._folded[folder] = [] if is_whole else [e for e in entries if e not in kept]

    def _fill(self, height: int) -> None:
        """List more, from the top of the tree down and touched entries first, while it fits."""
        waiting = deque([ROOT])
        while waiting and (spare := height - self._length()) > 0:
            folder = waiting.popleft()
            if folder not in self._listed:
                self._open(folder)
                if (spare := height - self._length()) < 0:
                    del self._listed[folder], self._folded[folder]
                    continue
            more = sorted(self._folded[folder], key=lambda e: not self._files.touched_in(e))
            self._list(folder, self._entries_of(folder), {*self._listed[folder], *more[:spare]})
            inner = (e for e in self._listed[folder] if is_folder(e) and self._choices.get(e, True))
            waiting += sorted(inner, key=lambda entry: not self._files.touched_in(entry))

    def _length(self) -> int:
        return 1 + sum(map(len, self._listed.values())) + sum(map(bool, self._folded.values()))

    def _rows_in(self, folder: str, depth: int) -> Iterator[TreeRow]:
        for entry in self._listed[folder]:
            yield TreeRow(entry, entry[len(folder) :], depth, entry in self._listed)
            if entry in self._listed:
                yield from self._rows_in(entry, depth + 1)
        if folded := self._folded[folder]:
            listed = tuple(self._listed[folder])
            yield TreeRow(folder, f"{len(folded):,} more", depth, without=listed, is_rest=True)


def rows_matching(files: FileMap, text: str) -> list[TreeRow]:
    """List the files whose paths hold some text, with those that were touched first."""
    wanted = text.casefold()
    paths = dict.fromkeys((*files.touched_in(ROOT), *files.files_in(ROOT)))
    return [TreeRow(path, path, 0) for path in paths if wanted in path.casefold()]
