"""Grok Build's list_dir: a tree, opened breadth first for as long as its budget lasts."""

import os
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.grok_build import reply_parser, wording
from grepglass.search.harnesses.kit.file_types import extension_of
from grepglass.search.harnesses.kit.folders import LISTING
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.searches import FileList
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote
from grepglass.search.scope.area import Scope
from grepglass.search.scope.inventory import EntryKinds

_INDENT = "  "
_EXTENSIONS_NAMED = 3
_MOST_WALKED = 100_000
_TOO_LARGE = (
    "    ...\n\nNote: this directory is too large to list fully. "
    "Try list_dir on a narrower path, or use grep / run_terminal_command."
)
_WALKED_ON = Flag(
    FlagKind.STAND_IN, f"the real walk stops at {_MOST_WALKED:,} entries; ours did not"
)


@dataclass(eq=False)
class _TreeEntry:
    """A file or folder in the printed tree. A folder that is not open shows only a summary."""

    hit: Hit
    depth: int
    is_folder: bool
    children: list["_TreeEntry"] = field(default_factory=list)
    extensions: Counter[str] = field(default_factory=Counter)
    """How many of the files below it have each extension."""
    is_open: bool = False

    @property
    def name(self) -> str:
        name = os.path.basename(self.hit.path)
        return f"{name}/" if self.is_folder else name

    def summary(self) -> str:
        if not self.extensions:
            return ""
        ranked = sorted(self.extensions.items(), key=lambda item: (-item[1], item[0]))
        named = [
            f"{count} *no-ext" if extension == "no-ext" else f"{count} *.{extension}"
            for extension, count in ranked[:_EXTENSIONS_NAMED]
        ]
        if len(ranked) > _EXTENSIONS_NAMED:
            named.append("...")
        kinds = ", ".join(named)
        files = plural(self.extensions.total(), "file")
        return f"{_INDENT * (self.depth + 1)}[{files} in subtree: {kinds}]\n"

    def collapsed(self) -> TrackedText:
        return f"{_INDENT * self.depth}- " + quote(self.hit, self.name) + f"\n{self.summary()}"

    def lines(self) -> Iterator[Text]:
        for child in self.children:
            if child.is_open:
                yield child.collapsed().removesuffix(child.summary())
                yield from child.lines()
            else:
                yield child.collapsed()


def _run(args: Args, context: Context) -> Answer:
    typed = args["target_directory"].removeprefix("./")
    top, shown = wording.located(None if typed in ("", ".") else typed, context)
    require_folder(
        top,
        missing=wording.missing(shown),
        is_file=f"Error: {shown} is a file, not a directory.",
        kind=ErrorKind.NOT_A_FILE,
    )
    found, budget = context.files(context.area(top), EntryKinds.ALL), context.behaviour.output_limit
    root = _tree(found.hide_after(context.behaviour.limit), top, context.behaviour.order)
    flags = (_WALKED_ON,) if len(found) > _MOST_WALKED else ()
    top_level = fit_lines(root.lines(), size=budget, gap=0)
    if top_level.next is not None:
        return Answer(joined([f"- {shown}/\n", *top_level.kept, _TOO_LARGE], ""), True, flags=flags)
    is_capped = _open_folders(root, None if budget is None else budget - top_level.size)
    body = joined(root.lines(), "").removesuffix("\n")
    return Answer(f"- {shown}/\n" + body, says_capped=is_capped, flags=flags)


def _tree(found: Selection[FileList], top: str, order: Order) -> _TreeEntry:
    root = _TreeEntry(Hit(found.source, top), 0, True)
    hits, folders = list(found), {top: root}
    for hit in sorted(hits, key=lambda hit: hit.path.count("/")):
        if parent := folders.get(os.path.dirname(hit.path)):
            entry = _TreeEntry(hit, parent.depth + 1, hit.path in found.source.inventory.folders)
            parent.children.append(entry)
            if entry.is_folder:
                folders[hit.path] = entry
    for folder in reversed(folders.values()):
        if order is Order.PATH:
            folder.children.sort(key=lambda child: os.fsencode(child.name).lower())
        for child in folder.children:
            own = [] if child.is_folder else [extension_of(child.name) or "no-ext"]
            folder.extensions.update(child.extensions or own)
    return root


def _open_folders(root: _TreeEntry, room: int | None) -> bool:
    """Open each folder that fits in `room`. Return whether any stayed closed."""
    waiting, is_capped = deque(root.children), False
    while waiting:
        folder = waiting.popleft()
        if folder.children and room is not None:
            freed = room + Measure.BYTES.of(folder.summary())
            inside = fit_lines(folder.lines(), size=freed, gap=0)
            if inside.next is not None:
                is_capped = True
                continue
            room = freed - inside.size
        folder.is_open = True
        waiting += folder.children
    return is_capped


LIST_DIR = Tool(
    "list_dir",
    ToolKind.LIST,
    (Param("target_directory", role=Role.PATH, required=True),),
    _run,
    replace(
        LISTING,
        scope=Scope(gitignore=False, ignore_files=(".ignore",)),
        order=Order.PATH,
        output_limit=10_000,
        says_cap=True,
        says_total=False,
    ),
    parse_reply=reply_parser.list_dir,
    cap_notices=(" in subtree: ", "Note: this directory is too"),
)
