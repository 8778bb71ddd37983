"""Parses patches: the `*** Begin Patch` format, and unified diffs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grepglass.search.sessions.trees.record.text_edits import Hunk, Hunks, split_lines

_SECTION = re.compile(r"^[ \t]*\*\*\* (Add|Update|Delete) File: (.+?)\s*$", re.MULTILINE)
_MOVE = "*** Move to: "
_FILE_HEADER = re.compile(
    r"(?:^index (\w+)\.\.(\w+).*\n)?^--- (?:a/)?([^\t\n]+).*\n\+\+\+ (?:b/)?([^\t\n]+).*\n",
    re.MULTILINE,
)
_HUNK_HEADER = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_NO_FILE = "/dev/null"


@dataclass(frozen=True, slots=True)
class FilePatch:
    """What a patch does to one file."""

    old_path: str | None
    """None if the patch adds the file."""
    new_path: str | None
    """None if the patch deletes the file."""
    hunks: Hunks
    old_blob: str | None = None
    new_blob: str | None = None
    """The first digits of the file's ids before and after, which git's diffs give."""


def parse_patch(text: str) -> list[FilePatch]:
    return list(_sections(text) if _SECTION.search(text) else _unified_diffs(text))


def _sections(text: str) -> Iterator[FilePatch]:
    parts = _SECTION.split(text.partition("\n*** End Patch")[0])
    for action, path, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = split_lines(body.removeprefix("\n"))
        if action == "Delete":
            yield FilePatch(path, None, Hunks(()))
        elif action == "Add":
            added = tuple(line[1:] for line in lines if line.startswith("+"))
            yield FilePatch(None, path, Hunks((Hunk((), added),)))
        else:
            is_moved = bool(lines) and lines[0].startswith(_MOVE)
            new_path = lines.pop(0).removeprefix(_MOVE).strip() if is_moved else path
            yield FilePatch(path, new_path, Hunks(tuple(_section_hunks(lines)), True))


def _section_hunks(lines: Sequence[str]) -> Iterator[Hunk]:
    """Each `@@` starts a hunk, and may quote a line above it."""
    headings: list[str] = []
    body: list[str] = []
    for line in [*lines, "@@"]:
        is_at_end = line.startswith("*** End of File")
        if not (line.startswith("@@") or is_at_end):
            body.append(line)
            continue
        while body and not body[-1]:
            body.pop()
        if body:
            yield Hunk(*_sides(body), tuple(headings), is_at_end=is_at_end)
            headings, body = [], []
        if line.startswith("@@") and line[3:].strip():
            headings.append(line[3:])


def _unified_diffs(text: str) -> Iterator[FilePatch]:
    headers = list(_FILE_HEADER.finditer(text))
    ends = [header.start() for header in headers[1:]] + [len(text)]
    for header, end in zip(headers, ends, strict=False):
        old_blob, new_blob, *paths = header.groups()
        old_path, new_path = (None if path == _NO_FILE else path.strip() for path in paths)
        hunks = _diff_hunks(split_lines(text[header.end() : end]))
        yield FilePatch(old_path, new_path, hunks, old_blob, new_blob)


def _diff_hunks(lines: Sequence[str]) -> Hunks:
    hunks, ends_with_newline = [], None
    for number, line in enumerate(lines):
        if line.startswith("\\"):  # "\ No newline at end of file" is about the line before it.
            ends_with_newline = lines[number - 1].startswith("-")
        if not (header := _HUNK_HEADER.match(line)):
            continue
        old_count, new_count = int(header[1] or 1), int(header[3] or 1)
        old, new = _sides(lines[number + 1 : number + 2 + old_count + new_count])
        start = int(header[2]) - 1 if new_count else int(header[2])
        hunks.append(Hunk(old[:old_count], new[:new_count], start=max(start, 0)))
    return Hunks(tuple(hunks), ends_with_newline)


def _sides(body: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A hunk's lines before and after. An empty line is context that lost its space."""
    old = tuple(line[1:] for line in body if line[:1] in ("", " ", "-"))
    new = tuple(line[1:] for line in body if line[:1] in ("", " ", "+"))
    return old, new
