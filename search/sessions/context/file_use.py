"""What a session did with each file, and what each file cost."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from grepglass.search.logs.session import Attachment
from grepglass.search.sessions.context.costs import ContextUse
from grepglass.search.sessions.context.entries import Filler
from grepglass.search.sessions.context.mentions import is_absolute
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.states import FileStates
from grepglass.search.sessions.context.stays import Stay, Windows
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.files import SessionTree


@dataclass(frozen=True, slots=True)
class FileRead:
    """One time that a file was read or attached, with the file's share of the cost."""

    stay: Stay
    tokens: int
    carried: int


@dataclass(frozen=True, slots=True)
class FileUse:
    """The work of subagents counts too."""

    states: FileStates
    reads: list[FileRead] = field(default_factory=list)
    edits: list[int] = field(default_factory=list)
    """The calls that changed it."""

    @property
    def path(self) -> str:
        return self.states.path

    @property
    def tokens(self) -> int:
        return sum(read.tokens for read in self.reads)

    @property
    def carried(self) -> int:
        return sum(read.carried for read in self.reads)


def files_used(
    folder: LogFolder,
    windows: Windows,
    tree: SessionTree | None,
    seen: SeenIndex,
    context: ContextUse,
    before: int | None,
) -> list[FileUse]:
    """The project's files that had been seen or changed by then, costliest first."""
    files = {path: FileUse(seen.of(path, before)) for path in seen.paths(before)}
    shown: dict[Stay, Counter[str]] = {}
    for file in files.values():
        for showing in file.states.showings:
            lines = sum(span.last - span.first + 1 for span in showing.spans)
            shown.setdefault(showing.stay, Counter())[file.path] += lines

    def use_of(path: str) -> FileUse:
        return files.get(path) or files.setdefault(path, FileUse(seen.of(path, before)))

    for stay in windows.stays:
        entry, call = stay.entry, stay.entry.call
        if before is not None and stay.entered > before:
            break
        if call and entry.is_own:
            changed = tree.changed_by(call.number) if tree else ()
            for path in _inside(changed or list(map(call.name_of, call.logged.edited))):
                use_of(path).edits.append(call.number)
        elif entry.filler is Filler.FILES:
            cost, shares = context.cost_of_stay(stay, before), _shares(stay, shown, folder)
            for path in _inside(list(shares)):
                share = shares[path] / sum(shares.values())
                read = FileRead(stay, round(cost.tokens * share), round(cost.carried * share))
                use_of(path).reads.append(read)
    return sorted(files.values(), key=lambda file: (-file.carried, -file.tokens, file.path))


def _shares(
    stay: Stay, shown: Mapping[Stay, Counter[str]], folder: LogFolder
) -> Mapping[str, float]:
    """How a read divides among its files: by its rows, or else by the lines that were placed."""
    source = stay.entry.source
    if isinstance(source, Attachment):
        return {folder.shown(source.source): 1} if source.source else {}
    sizes: Counter[str] = Counter()
    for row in (stay.entry.call.rows if stay.entry.call else None) or ():
        sizes[row.path] += len(row.text) + 1 if row.line else 0
    return +sizes or shown.get(stay, {})


def _inside(paths: Sequence[str]) -> list[str]:
    return [path for path in paths if not is_absolute(path)]
