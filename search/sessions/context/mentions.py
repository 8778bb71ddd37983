"""Finds the entries that may show some of a file."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from grepglass.search.logs.folders import is_windows_path
from grepglass.search.logs.session import Message
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.alignment import TELLING_LENGTH
from grepglass.search.sessions.context.entries import Entry
from grepglass.search.sessions.context.excerpts import (
    Excerpt,
    Quotations,
    quotations_in,
)
from grepglass.search.sessions.context.loose_lines import LooseLines
from grepglass.search.sessions.log_paths import LogFolder, file_name

_DISTINCTIVE_LENGTH = 24
"""A shorter line says nothing about a file that its text does not name."""
_LONGEST_HEADER = 400
_TASK_ID = re.compile(r"\b[Rr]unning (?:in background )?with (?:session )?ID:? (\w+)")
AT_MENTION = re.compile(r"(?<!\S)@([\w./~\\-]*\w)")
"""How a prompt or an instruction file takes in another file."""
_LEADING_DOTS = re.compile(r"(?:\.{1,3}/|~/)+")


class Mention(NamedTuple):
    """What one entry may show of one file."""

    excerpts: list[Excerpt]
    loose: bool
    """Whether the entry's loose lines may be from the file too."""


class MentionIndex:
    """Holds what each entry quotes, by the names of the files. It only ever grows."""

    def __init__(self, folder: LogFolder) -> None:
        self._folder = folder
        self._fold = str.lower if folder.ignores_case else str
        self._quotations: dict[Entry, Quotations] = {}
        self._by_path: dict[str, list[tuple[Entry, str]]] = {}
        self._by_name: dict[str, list[tuple[Entry, str]]] = {}
        self._globs: list[tuple[Entry, str]] = []
        self._by_text: dict[str, list[Entry]] = {}
        self._attaching: dict[str, list[Entry]] = {}
        self._words_behind: dict[str, set[str]] = {}

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry not in self._quotations:
                self._add(entry, quotations_in(entry, self._folder))

    @property
    def exact_paths(self) -> Iterator[str]:
        """The files that rows and edits name."""
        return (own[0][1] for own in self._by_path.values())

    def named_among(self, paths: Sequence[str]) -> set[str]:
        """The files that some text may name, other than by a row or an edit."""
        names = (self._fold(path[max(path.rfind("/"), path.rfind(" ")) + 1 :]) for path in paths)
        named = {path for path, name in zip(paths, names, strict=True) if name in self._by_name}
        for glob in {glob for _, glob in self._globs}:
            ending = glob.rpartition("*")[2].rpartition("]")[2]
            named.update(p for p in paths if p.endswith(ending) and self._is_named(p, glob))
        return named

    def of(self, path: str, is_a_file: Callable[[str], bool]) -> dict[Entry, Mention]:
        """Find what each entry may show of a file.

        A short path such as `package.json` is not taken for `web/package.json` if the top folder
        has a file of that name.
        """
        found: dict[Entry, Mention] = {}
        for entry, spelling in self._by_path.get(self._fold(path), ()):
            found.setdefault(entry, Mention([], False)).excerpts.extend(
                self._quotations[entry].by_path[spelling]
            )
        for entry, word in (*self._by_name.get(self._name_of(path), ()), *self._globs):
            if self._is_named(path, word):
                own = self._quotations[entry]
                excerpts, loose = found.get(entry, ([], False))
                loose = loose or word in own.words
                added = own.by_word.get(word, [])
                if added and path.endswith(f"/{word}") and is_a_file(word):
                    added = [excerpt for excerpt in added if excerpt.first]
                found[entry] = Mention([*excerpts, *added], loose)
        return found

    def holders_of(self, line: str) -> Sequence[Entry]:
        """The entries that hold a distinctive line loose, whichever file it is from."""
        return self._by_text.get(line, ())

    def prompts_attaching(self, path: str) -> Sequence[Entry]:
        """The prompts in which the user wrote `@path`."""
        return self._attaching.get(self._fold(path), ())

    def loose_lines_in(self, entry: Entry) -> LooseLines:
        return self._quotations[entry].loose

    def new_lines_in(self, entry: Entry) -> set[str]:
        return self._quotations[entry].new_lines

    def _add(self, entry: Entry, found: Quotations) -> None:
        self._quotations[entry] = found
        if entry.call and not entry.is_own:
            self._follow_late_output(entry.call, found)
        elif isinstance(entry.source, Message) and not (entry.is_own or entry.subagent):
            for word in AT_MENTION.findall(entry.text):
                self._attaching.setdefault(self._fold(self._folder.shown(word)), []).append(entry)
        lines = (line[0] for line in found.loose.lines)
        if is_a_list_of_names := not any(" " in n or "(" in n or "=" in n for n in lines):
            found.words = set(found.typed_words)
        for path in found.by_path:
            self._by_path.setdefault(self._fold(path), []).append((entry, path))
        for word in found.words.union(found.by_word):
            if "*" in word:
                self._globs.append((entry, word))
            else:
                self._by_name.setdefault(self._name_of(word), []).append((entry, word))
        # Whatever a search or a read prints is from some file, however short it is.
        is_from_files = entry.call and entry.call.kind in (ToolKind.GREP, ToolKind.READ)
        shortest = TELLING_LENGTH if is_from_files else _DISTINCTIVE_LENGTH
        for text in () if is_a_list_of_names else found.loose.texts:
            if len(text) >= shortest:
                self._by_text.setdefault(text, []).append(entry)

    def _follow_late_output(self, call: AuditedCall, found: Quotations) -> None:
        """Link a read of a spill file or of a task's output to the call that produced it.

        The files that the first call named then count as named by the later read too.
        """
        outside = (w for w in found.words if w.startswith("/") and not self._folder.split(w))
        handles = [*outside, *_TASK_ID.findall(call.text[:_LONGEST_HEADER])]
        asked = [] if call.command or call.kind else call.typed.split()
        for handle in (*handles, *asked):
            found.words |= self._words_behind.get(handle, set())
        for handle in handles:
            self._words_behind.setdefault(handle, found.words)

    def _name_of(self, path: str) -> str:
        """The last word of a file's name, since a text's words end at spaces."""
        return self._fold(file_name(path).rpartition(" ")[2])

    def _is_named(self, path: str, word: str) -> bool:
        if is_absolute(word):
            word = self._folder.shown(word)
            if not (is_absolute(word) or "*" in word):
                return self._fold(word) == self._fold(path)
        return _names(self._fold(word.replace("\\", "/")), self._fold(path))


def is_absolute(path: str) -> bool:
    return os.path.isabs(path) or is_windows_path(path)


def _names(word: str, path: str) -> bool:
    """Whether a word agrees with the end of a path, as far as both go."""
    if dots := _LEADING_DOTS.match(word):
        word = word[dots.end() :]
    if "*" not in word:
        # Many folders have a README, so a longer word must agree on a folder too.
        is_longer = "/" in path and word.endswith(f"/{path}")
        return word == path or is_longer or path.endswith((f"/{word}", f" {word}"))
    # A bare `*` could be in any folder, so a glob needs a folder, or else is in the top one.
    parts, globs = path.split("/"), word.split("/")
    fits = len(globs) <= len(parts) if len(globs) > 1 else len(parts) == 1
    return fits and all(map(fnmatchcase, reversed(parts), reversed(globs)))
