"""Reads unified diffs, for the edits in a log and for `--patch` alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.shell.git_names import unquoted
from grepglass.search.words import ESCAPE_CODES

_NO_FILE = "/dev/null"
_BLOBS = re.compile(r"^index (\w+)\.\.(\w+)", re.MULTILINE)
_COLOURED_HUNK = re.compile(r"^\x1b\[[\d;]*m@@ ", re.MULTILINE)
_GIT_HEADER = re.compile(
    r"^diff --git .*\n(?P<facts>(?:[a-z]+ (?!--git).*\n){0,8})"
    r"--- (?P<old>[^\t\n]+)\t?\n\+\+\+ (?P<new>[^\t\n]+)\t?$",
    re.MULTILINE,
)
_SPACE = "\0"
_GIT_PREFIX = re.compile(r"[abciow12]/")


@dataclass(frozen=True, slots=True)
class FileDiff:
    """One file of a diff. Its names are as the diff gives them, less git's `a/` and `b/`."""

    old_path: str | None
    """None if the diff adds the file."""
    new_path: str | None
    """None if the diff deletes the file."""
    hunks: tuple[Hunk, ...]
    is_rename: bool
    """Git says that the file moved. Otherwise two names may be those of a file and its backup."""
    old_blob: str | None = None
    new_blob: str | None = None
    """The first digits of the file's ids before and after, which git's diffs give."""


def read_diff(text: str, name: str) -> list[FileDiff]:
    """Raises if the text, which the message calls `name`, is a broken diff."""
    if _COLOURED_HUNK.search(text):
        text = ESCAPE_CODES.sub("", text)
    # A lone CR is part of a line's text, unless the diff has no other line ends.
    line_end = "\r\n" if "\n" in text else "\r"
    text = _GIT_HEADER.sub(_without_spaces, text.replace(line_end, "\n"))
    try:
        return list(map(_file_diff, PatchSet(text)))
    except UnidiffParseError as error:
        message = f"{name} is not a valid unified diff: {str(error).strip()}"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message) from None


def read_logged_diff(text: str) -> Iterator[FileDiff]:
    """The files that are whole in a diff which a harness may have cut or trimmed."""
    for part in re.split(r"(?m)^(?=diff --git )", text):
        try:
            yield from read_diff(f"{part}\n\n\n\n", "it")  # Blank context is often trimmed.
        except GrepglassError:
            continue


def _without_spaces(header: re.Match[str]) -> str:
    """The library cannot part two names that have spaces, unless they start `a/` and `b/`."""
    old, new = (header[side].rstrip().replace(" ", _SPACE) for side in ("old", "new"))
    if _SPACE not in old + new:
        return header[0]
    return f"diff --git {old} {new}\n{header['facts']}--- {old}\n+++ {new}"


def _file_diff(file: PatchedFile) -> FileDiff:
    sides = (file.source_file, file.target_file)
    old, new = (unquoted(name.strip().replace(_SPACE, " ")) for name in sides)
    names = [name for name in (old, new) if name != _NO_FILE]
    if old[:2] != new[:2] and all(map(_GIT_PREFIX.match, names)):
        old, new = (name if name == _NO_FILE else name[2:] for name in (old, new))
    header = str(file.patch_info or "")
    blobs = _BLOBS.search(header)
    return FileDiff(
        None if old == _NO_FILE else old,
        None if new == _NO_FILE else new,
        tuple(file),
        "\nrename from " in header,
        *(blobs.groups() if blobs else ()),
    )
