"""What a session did with each file, and what each file cost."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from grepglass.search.logs.session import Attachment
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.costs import ContextUse
from grepglass.search.sessions.context.entries import Filler
from grepglass.search.sessions.context.mentions import is_absolute
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.states import FileStates
from grepglass.search.sessions.context.stays import Stay, Windows
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.files import SessionTree

_EXPANDED = re.compile(r"[*?$`{\[]")
_LONGEST_NOTICE = 2000
"""A longer reply to the read of one file is that file's text, so it need not be parsed."""


@dataclass(frozen=True, slots=True)
class FileRead:
    """One time that a file was read or attached, with the file's share of the cost."""

    stay: Stay
    tokens: int
    carried: int


@dataclass(frozen=True, slots=True)
class FileUse:
    """The work of subagents counts too."""

    path: str
    _states_of: Callable[[str], FileStates] = field(repr=False)
    reads: list[FileRead] = field(default_factory=list)
    edits: list[int] = field(default_factory=list)
    """The calls that changed it."""

    @property
    def states(self) -> FileStates:
        """They are worked out only when asked for."""
        return self._states_of(self.path)

    @property
    def tokens(self) -> int:
        return sum(read.tokens for read in self.reads)

    @property
    def carried(self) -> int:
        return sum(read.carried for read in self.reads)


def files_worked_on(
    folder: LogFolder,
    windows: Windows,
    tree: SessionTree | None,
    seen: SeenIndex,
    context: ContextUse,
) -> list[FileUse]:
    """The project's files that were read or changed. It seldom needs the index."""
    files: dict[str, FileUse] = {}

    def use_of(path: str) -> FileUse:
        return files.get(path) or files.setdefault(path, FileUse(path, seen.of))

    for stay in windows.stays:
        entry, call = stay.entry, stay.entry.call
        if call and entry.is_own:
            changed = tree.changed_by(call.number) if tree else ()
            for path in _inside(changed or list(map(call.name_of, call.logged.edited))):
                use_of(path).edits.append(call.number)
        elif entry.filler is Filler.FILES:
            cost, shares = context.cost_of_stay(stay), _shares(stay, folder, seen)
            for path in _inside(list(shares)):
                share = shares[path] / sum(shares.values())
                read = FileRead(stay, round(cost.tokens * share), round(cost.carried * share))
                use_of(path).reads.append(read)
    return list(files.values())


def with_files_seen(files: Sequence[FileUse], seen: SeenIndex) -> list[FileUse]:
    """Add the files that were seen by any other route, and put the costliest first."""
    known = {file.path for file in files}
    others = (FileUse(path, seen.of) for path in seen.paths() if path not in known)
    return sorted([*files, *others], key=lambda file: (-file.carried, -file.tokens, file.path))


def _shares(stay: Stay, folder: LogFolder, seen: SeenIndex) -> Mapping[str, float]:
    """How a read divides among its files: by its rows, or else by the lines that were placed."""
    source = stay.entry.source
    if isinstance(source, Attachment):
        return {folder.shown(source.source): 1} if source.source else {}
    assert isinstance(source, AuditedCall)
    paths = source.paths
    if source.found_nothing or (paths and not _inside(paths)):
        return {}
    if not source.command and len(paths) == 1 and len(source.text) > _LONGEST_NOTICE:
        return {paths[0]: 1}
    sizes: Counter[str] = Counter()
    for row in source.rows or ():
        sizes[row.path] += len(row.text) + 1 if row.line else 0
    if +sizes:
        return +sizes
    # git names a file in a commit as REVISION:PATH.
    named = {name for path in _inside(paths) for name in (path, path.rpartition(":")[2])}
    are_literal = named and not any(map(_EXPANDED.search, named))
    for path in sorted(named) if are_literal else seen.paths():
        showings = (each for each in seen.of(path).showings if each.stay is stay)
        sizes[path] = sum(span.last - span.first + 1 for each in showings for span in each.spans)
    return +sizes


def _inside(paths: Sequence[str]) -> list[str]:
    return [path for path in paths if not is_absolute(path)]
