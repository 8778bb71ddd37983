"""The project's files at any moment of a session, read as source."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from grepglass.search.cancel import CancelToken
from grepglass.search.harnesses.profile import Profile
from grepglass.search.harnesses.registry import DEFAULT, load_profile
from grepglass.search.model import Call
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Scope
from grepglass.search.scope.definitions import SourceFile, source_file
from grepglass.search.scope.file_roles import FileRole, is_by_product, role_of
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.trees.files import SessionTree

_LARGEST_FILE = 1_000_000
_RECORDS = re.compile(r"\.(jsonl|ndjson|patch|diff|csv|tsv)$")


def is_own_work(path: str) -> bool:
    """Whether people keep a file up to date. They do not edit output, vendored code or history."""
    if is_by_product(path) or _RECORDS.search(path):
        return False
    return role_of(path, b"") not in (FileRole.GENERATED, FileRole.HISTORY)


@dataclass
class WordIndex:
    """Which files hold which words. It lasts while a session grows, as far as its commit does."""

    commit: str | None = None
    files: dict[str, list[str]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


class Project:
    """It moves the files that replay uses, so it belongs to the thread that replays."""

    def __init__(
        self, tree: SessionTree, calls: Sequence[AuditedCall], index: WordIndex, cancel: CancelToken
    ) -> None:
        self.tree, self._calls, self._index, self._cancel = tree, calls, index, cancel
        self._paths = cache(tree.paths)

    @cached_property
    def writers(self) -> dict[str, list[int]]:
        """The calls that changed each file."""
        writers: dict[str, list[int]] = {}
        for call in self._calls:
            for path in self.tree.changed_by(call.number):
                writers.setdefault(path, []).append(call.number)
        return writers

    def source(self, path: str, before: int) -> SourceFile | None:
        self._cancel.check()
        text = self.tree.text_of(path, before)
        return None if text is None else source_file(path, text)

    def paths(self, before: int) -> Sequence[str]:
        return self._paths(before)

    def has(self, path: str, before: int) -> bool:
        """Whether there was such a file or folder."""
        paths = self.paths(before)
        file, inside = (bisect_left(paths, start) for start in (path, f"{path}/"))
        is_folder = any(each.startswith(f"{path}/") for each in paths[inside : inside + 1])
        return is_folder or path in paths[file : file + 1]

    def look_for(self, words: Collection[str]) -> None:
        """Searches the project once for all the words that `holding` will be asked about."""
        index, commit = self._index, next((c.commit for c in reversed(self.tree.commits)), None)
        if index.commit != commit:
            index.commit, index.files, index.texts = commit, {}, {}
        if not (new := sorted(set(words) - index.files.keys())):
            return
        last = max((calls[-1] for calls in self.writers.values()), default=len(self._calls))
        engine = self.tree.files_for(
            self._calls[last - 1], self._cancel, is_lasting=False, with_hindsight=True
        ).engine.using(_thorough_profile())
        search = Call("grep", {"pattern": "|".join(map(_literal, new)), "limit": 1})
        sources = engine.sources_of(search, self._cancel)
        found = {engine.roots.display(path): path for own in sources for path in own.reached}
        texts = {name: _read(path) for name, path in found.items() if is_own_work(name)}
        index.texts |= texts
        index.files |= {word: [path for path in texts if word in texts[path]] for word in new}

    def holding(
        self, word: str, before: int, anchors: Collection[str] = ()
    ) -> Iterator[SourceFile]:
        """The files that hold a word. With `anchors`, one must be in the file or start its path."""
        self.look_for([word])

        def fits(path: str, text: str) -> bool:
            is_near = not anchors or any(a in text or path.startswith(a) for a in anchors)
            return is_near and word in text

        unchanged = (path for path in self._index.files[word] if path not in self.writers)
        paths = [path for path in unchanged if fits(path, self._index.texts[path])]
        self.tree.load(paths, before)
        for path in sorted([*paths, *filter(is_own_work, self.writers)]):
            if (file := self.source(path, before)) and fits(path, file.text):
                yield file


@cache
def _thorough_profile() -> Profile:
    """It skips only what git ignores."""
    scope = Scope(
        dotfiles=True,
        dot_folders=True,
        ignore_files=(),
        require_git=False,
        excluded=(".git",),
        max_size=_LARGEST_FILE,
    )
    return load_profile(DEFAULT).with_behaviour({ToolKind.GREP: {"scope": scope}})


def _literal(word: str) -> str:
    """A pattern that ripgrep and Python read alike."""
    return re.sub(r"[.^$*+?()\[\]{}|\\]", r"\\\g<0>", word)


def _read(path: str) -> str:
    try:
        return Path(path).read_text("utf-8", "replace")
    except OSError:
        return ""  # One of today's files may have gone since the search.
