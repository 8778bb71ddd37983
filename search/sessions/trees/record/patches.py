"""Parses patches: the `*** Begin Patch` format, and unified diffs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from unidiff.patch import Hunk as DiffHunk

from grepglass.search.sessions.trees.record.text_edits import Hunk, Hunks, split_lines
from grepglass.search.sessions.trees.unified_diffs import read_logged_diff

_SECTION = re.compile(r"^[ \t]*\*\*\* (Add|Update|Delete) File: (.+?)\s*$", re.MULTILINE)
_MOVE = "*** Move to: "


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
    for diff in read_logged_diff(text):
        lines = [line for hunk in diff.hunks[-1:] for line in hunk]
        # "\ No newline at end of file" is about the line before it.
        unended = [line for line, mark in pairwise(lines) if mark.line_type == "\\"]
        ends_with_newline = unended[-1].is_removed if unended else None
        hunks = Hunks(tuple(map(_diff_hunk, diff.hunks)), ends_with_newline)
        yield FilePatch(diff.old_path, diff.new_path, hunks, diff.old_blob, diff.new_blob)


def _diff_hunk(hunk: DiffHunk) -> Hunk:
    old = tuple(line.value.removesuffix("\n") for line in hunk if line.source_line_no)
    new = tuple(line.value.removesuffix("\n") for line in hunk if line.target_line_no)
    return Hunk(old, new, start=max(hunk.target_start - bool(new), 0))


def _sides(body: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A hunk's lines before and after. An empty line is context that lost its space."""
    old = tuple(line[1:] for line in body if line[:1] in ("", " ", "-"))
    new = tuple(line[1:] for line in body if line[:1] in ("", " ", "+"))
    return old, new
