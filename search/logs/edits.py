"""The changes to files that a log records. Paths are absolute, or start at the call's folder."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_PATCHED_FILE = re.compile(
    r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)"
    r"|^--- (?:a/)?([^\t\r\n]+).*\n\+\+\+ (?:b/)?([^\t\r\n]+)",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class WriteFile:
    """The file was created or overwritten with `text`."""

    path: str
    text: str


@dataclass(frozen=True, slots=True)
class ReplaceText:
    """The first `old` in the file, or every one, became `new`."""

    path: str
    old: str
    new: str
    replace_all: bool = False


@dataclass(frozen=True, slots=True)
class InsertLines:
    """The lines of `text` were put after line `after_line`, which is 0 for the top of the file."""

    path: str
    after_line: int
    text: str


@dataclass(frozen=True, slots=True)
class ApplyPatch:
    """A patch was applied. Its text is in the `*** Begin Patch` format, or is a unified diff."""

    text: str


@dataclass(frozen=True, slots=True)
class UnknownEdit:
    """The file changed, or may have, and the log does not say how."""

    path: str


FileEdit = WriteFile | ReplaceText | InsertLines | ApplyPatch | UnknownEdit


def edited_paths(edits: Iterable[FileEdit]) -> tuple[str, ...]:
    """Each file that the edits add, change, move or delete, once and in order."""
    paths: list[str] = []
    for edit in edits:
        if isinstance(edit, ApplyPatch):
            for header in _PATCHED_FILE.finditer(edit.text):
                paths += [path.strip() for path in header.groups() if path and path != "/dev/null"]
        else:
            paths.append(edit.path)
    return tuple(dict.fromkeys(paths))
