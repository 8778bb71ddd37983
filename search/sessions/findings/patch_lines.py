"""Reads the fix that was really needed, as the old lines that it changes."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from grepglass.search.cancel import CancelToken
from grepglass.search.decoding import open_text
from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.scope.git import repository_of
from grepglass.search.sessions.trees.git.repository import Repository

_NO_FILE = "/dev/null"
_LAST_LINE = 10_000_000


@dataclass(frozen=True, slots=True)
class ChangedFile:
    """One file of a patch, in the numbering of the file before it."""

    path: str
    changed: tuple[int, ...]
    """The lines that it changes or removes, and for a pure insertion the line before it."""
    quoted: Mapping[int, str]
    """The text of each old line that the patch holds, with its context."""

    def fits(self, lines: Sequence[str]) -> bool:
        """Whether `lines` are the file that the patch was made against."""
        return all(
            number <= len(lines) and lines[number - 1].strip() == text.strip()
            for number, text in self.quoted.items()
        )

    def partial_lines(self) -> list[str]:
        """The old file as far as the patch tells. The other lines match no text."""
        last = max(self.quoted, default=0)
        return [self.quoted.get(number, f"\0{number}") for number in range(1, last + 1)]


def read_patch(source: str, root: str, cancel: CancelToken | None = None) -> list[ChangedFile]:
    """`source` is a unified diff's file, or a commit or range of the repository at `root`."""
    root = os.path.realpath(root)
    top = repository_of(root)
    if os.path.lexists(source) and not os.path.isdir(source):
        text = _text_of(Path(source))
    elif top:
        failure = f"--patch: {source} is neither a file nor a commit of {top}"
        text = Repository(top, cancel or CancelToken()).diff(source, failure)
    else:
        message = f"--patch: there is no file {source}, and {root} is not in a git repository"
        raise GrepglassError(ErrorKind.MISSING, message)
    try:
        files = PatchSet(text.replace("\r\n", "\n"))
    except UnidiffParseError as error:
        message = f"{source} is not a valid unified diff: {str(error).strip()}"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message) from None
    if not files:
        message = f"{source} changes no file; give a unified diff, or a commit that changes some"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    folder = f"{os.path.relpath(root, top)}/" if top else ""
    return [_changed_file(file, folder) for file in files]


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return open_text(stream).read()
    except OSError as error:
        raise path_error(str(path), error) from None


def _changed_file(file: PatchedFile, folder: str) -> ChangedFile:
    name = file.target_file if file.source_file == _NO_FILE else file.source_file
    if name.startswith('"'):  # Git quotes an unusual name as C would.
        escaped = name.strip('"').encode().decode("unicode_escape")
        name = os.fsdecode(escaped.encode("latin-1", "replace"))
    if name.startswith(("a/", "b/")) and file.source_file != file.target_file:
        name = name[2:]
    quoted = {
        line.source_line_no: line.value.rstrip("\n")
        for hunk in file
        for line in hunk
        if line.source_line_no
    }
    if max(quoted, default=0) > _LAST_LINE:
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, f"the patch of {name} is past any real file")
    is_new = file.source_file == _NO_FILE
    changed = () if is_new else sorted({number for hunk in file for number in _changed_in(hunk)})
    return ChangedFile(name.removeprefix(folder), tuple(changed), quoted)


def _changed_in(hunk: Hunk) -> Iterator[int]:
    # A hunk with no old lines gives the line that it follows as its start.
    before = hunk.source_start - 1 if hunk.source_length else hunk.source_start
    for is_context, lines in groupby(hunk, key=lambda line: line.is_context):
        own = list(lines)
        old = [line.source_line_no for line in own if line.source_line_no]
        if not is_context and (old or any(line.is_added for line in own)):
            yield from old or [max(before, 1)]
        before = old[-1] if old else before
