"""The project's files at any moment of a session, read as source."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path

from grepglass.search.cancel import CancelToken
from grepglass.search.harnesses.profile import Profile
from grepglass.search.harnesses.registry import DEFAULT, load_profile
from grepglass.search.model import Call
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Scope
from grepglass.search.scope.definitions import SourceFile
from grepglass.search.scope.file_roles import FileRole, is_by_product, role_of
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.change import Change, Use
from grepglass.search.sessions.trees.files import SessionTree

_LARGEST_FILE = 1_000_000
_RECORDS = re.compile(
    r"\.(jsonl|ndjson|patch|diff|csv|tsv)$|(^|/)\.?(plans?|planning|specs?|adrs?)[/-].*\.mdx?$"
    r"|((^|[/_-])(?i:plan)|\d{4}-\d\d-\d\d.*)\.mdx?$"
)
"""Data, and documents that tell of one day: plans, decisions, and any with a date in its path."""


@lru_cache(maxsize=8192)
def is_own_work(path: str) -> bool:
    """Whether people keep a file up to date. They do not edit output, vendored code or history."""
    if is_by_product(path) or _RECORDS.search(path):
        return False
    return role_of(path, b"") not in (FileRole.GENERATED, FileRole.HISTORY)


@dataclass
class WordIndex:
    """Which files hold which words. It is kept as a session grows, until the commit changes."""

    commit: str | None = None
    files: dict[str, list[str]] = field(default_factory=dict)
    searched: dict[str, SourceFile] = field(default_factory=dict)
    source: Callable[[str, str], SourceFile] = field(default_factory=lambda: cache(SourceFile))
    """Gives one object for each version of a file, which keeps what has been learned of it."""


class Project:
    """The session's files at any call, parsed and searchable by word.

    It changes the copy that replay uses, so only the thread that replays may use it.
    """

    def __init__(
        self, tree: SessionTree, calls: Sequence[AuditedCall], index: WordIndex, cancel: CancelToken
    ) -> None:
        self.tree, self._calls, self._index, self._cancel = tree, calls, index, cancel
        self._paths = cache(tree.paths)
        self._sources: dict[tuple[str, int], SourceFile | None] = {}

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
        if (path, before) not in self._sources:
            text = self.tree.text_of(path, before)
            self._sources[path, before] = None if text is None else self._index.source(path, text)
        return self._sources[path, before]

    def knows(self, use: Use, change: Change, before: int) -> bool:
        """Whether we know that the line was there, and that the changed file was as we have it."""
        line = use.text.partition("\n")[0]
        doubt = self.tree.doubt_about
        return not (doubt(use.path, before, line) or doubt(change.path, before))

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
            index.commit, index.files, index.searched = commit, {}, {}
        if not (new := sorted(set(words) - index.files.keys())):
            return
        last = max((calls[-1] for calls in self.writers.values()), default=len(self._calls))
        engine = self.tree.files_for(
            self._calls[last - 1], self._cancel, is_lasting=False, with_hindsight=True
        ).engine.using(_thorough_profile())
        search = Call("grep", {"pattern": "|".join(map(_literal, new)), "limit": 1})
        sources = engine.sources_of(search, self._cancel)
        found = {engine.roots.display(path): path for own in sources for path in own.reached}
        own = filter(is_own_work, found)
        files = {name: index.source(name, _read(found[name])) for name in own}
        index.searched |= files
        for word in new:
            holders = (file for file in files.values() if word in file.text)
            index.files[word] = [file.path for file in holders if file.mentions(word)]

    def count_holding(self, word: str) -> int:
        self.look_for([word])
        return len(self._index.files[word])

    def holding(
        self, word: str, before: int, is_wanted: Callable[[SourceFile], bool] = bool
    ) -> Iterator[SourceFile]:
        """The files that hold a whole word."""
        self.look_for([word])
        unchanged = [path for path in self._index.files[word] if path not in self.writers]
        paths = [path for path in unchanged if is_wanted(self._index.searched[path])]
        self.tree.load(paths, before)
        for path in sorted([*paths, *filter(is_own_work, self.writers)]):
            file = self.source(path, before)
            if file and file.mentions(word) and is_wanted(file):
                yield file


@cache
def _thorough_profile() -> Profile:
    """A profile whose grep also searches dotfiles, and obeys no ignore file but git's."""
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
