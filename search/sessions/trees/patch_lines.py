"""Reads the fix that was really needed, as the old lines that it changes."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from unidiff.patch import Hunk

from grepglass.search.cancel import CancelToken
from grepglass.search.decoding import open_text
from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.scope.git import repository_of
from grepglass.search.sessions.trees.git.repository import Repository
from grepglass.search.sessions.trees.unified_diffs import FileDiff, read_diff

_LAST_LINE = 10_000_000


@dataclass(frozen=True, slots=True)
class ChangedFile:
    """One file of a patch, in the numbering of the file before it."""

    path: str
    changed: tuple[int, ...]
    """The lines that it changes or removes, and for a pure insertion the line before it."""
    quoted: Mapping[int, str]
    """The text of each old line that the patch holds, with its context."""
    is_missing: bool = False
    """The patch changes lines of a file that the tree does not have."""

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


def read_patch(
    source: str,
    root: str,
    cancel: CancelToken | None = None,
    has_file: Callable[[str], bool] | None = None,
) -> list[ChangedFile]:
    """`source` is a unified diff's file, or a commit or range of the repository at `root`.

    `has_file` tells whether the session's tree had a path. Without it, no file counts as missing.
    """
    root = os.path.realpath(root)
    top = repository_of(root)
    if not (diffs := read_diff(_text_of(source, root, top, cancel or CancelToken()), source)):
        message = f"{source} changes no file; give a unified diff, or a commit that changes some"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    folder = f"{os.path.relpath(root, top)}/" if top else ""
    exists = has_file or (lambda path: os.path.isfile(os.path.join(root, path)))
    files = []
    for series in _by_file(_oldest_first(diffs)):
        names = [name.removeprefix(folder) for name in _possible_names(series[0])]
        found = next((name for name in names if not name.startswith("/") and exists(name)), None)
        path = found or _usual_name(series[0]).removeprefix(folder)
        changed, quoted = _old_lines(series, path)
        files.append(ChangedFile(path, changed, quoted, bool(changed and has_file and not found)))
    return files


def _text_of(source: str, root: str, top: str | None, cancel: CancelToken) -> str:
    if os.path.lexists(source) and not os.path.isdir(source):
        try:
            with Path(source).open("rb") as stream:
                return open_text(stream).read()
        except OSError as error:
            raise path_error(source, error) from None
    if not top:
        message = f"--patch: there is no file {source}, and {root} is not in a git repository"
        raise GrepglassError(ErrorKind.MISSING, message)
    failure = f"--patch: {source} is neither a file nor a commit of {top}"
    return Repository(top, cancel).diff(source, failure)


def _oldest_first(diffs: Sequence[FileDiff]) -> Sequence[FileDiff]:
    """`git log -p` puts the newest commit first, as the ids of the files' versions show."""

    def links(order: Iterable[FileDiff]) -> int:
        made: dict[str | None, str | None] = {}
        count = 0
        for diff in order:
            count += (
                bool(diff.old_path and diff.old_blob) and made.get(diff.old_path) == diff.old_blob
            )
            made[diff.new_path] = diff.new_blob
        return count

    return diffs[::-1] if links(reversed(diffs)) > links(diffs) else diffs


def _by_file(diffs: Sequence[FileDiff]) -> list[list[FileDiff]]:
    """Several commits may change one file in turn, and may rename it on the way."""
    everything: list[list[FileDiff]] = []
    by_latest_name: dict[str | None, list[FileDiff]] = {}
    for diff in diffs:
        if not (series := by_latest_name.pop(diff.old_path, []) if diff.old_path else []):
            everything.append(series)
        series.append(diff)
        by_latest_name[diff.new_path] = series
    return everything


def _usual_name(diff: FileDiff) -> str:
    """The file's name, going by the diff alone."""
    old, new = diff.old_path, diff.new_path
    if not (old and new) or diff.is_rename:
        return old or new or ""
    shared = os.path.commonpath([old[::-1].strip("/"), new[::-1].strip("/")])[::-1]
    return shared or min(new, old, key=len)  # A backup's name is the longer one.


def _possible_names(diff: FileDiff) -> Iterator[str]:
    """The paths that the diff may mean, likeliest first. It may have been made from any folder."""
    usual = _usual_name(diff)
    names = [diff.old_path] if diff.is_rename else [diff.old_path, diff.new_path]
    for name in sorted(filter(None, names), key=lambda name: len(os.path.basename(name))):
        parts = os.path.normpath(name).split("/")
        is_from_outside = parts[0] in ("", "..")
        spare = len(parts) - 1 if is_from_outside else len(parts) - len(usual.split("/"))
        if not (diff.old_blob or spare):  # Git's own names are from the top, as they stand.
            spare = min(1, len(parts) - 1)
        tails = (parts[start:] for start in range(spare + 1))
        yield from ("/".join(tail) for tail in tails if tail[0] != "..")


def _old_lines(series: Sequence[FileDiff], path: str) -> tuple[tuple[int, ...], dict[int, str]]:
    """The lines that one file's diffs change, and those that they quote, before the first."""
    first = series[0]
    if first.old_path is None or [(h.source_start, h.source_length) for h in first.hunks] == [
        (0, 0)
    ]:
        return (), {}
    changed: set[int] = set()
    quoted: dict[int, str] = {}
    for place, diff in enumerate(series):
        for hunk in diff.hunks:
            if hunk.source_start > _LAST_LINE:
                message = f"the patch of {path} is past any real file"
                raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
            changed.update(_before(series[:place], number) for number in _changed_in(hunk))
            for line in (line for line in hunk if line.source_line_no):
                number = _before(series[:place], line.source_line_no or 0)
                quoted[number] = line.value.rstrip("\n")
    changed.discard(0)
    quoted.pop(0, None)
    return tuple(sorted(changed)), quoted


def _before(diffs: Sequence[FileDiff], number: int) -> int:
    """The number that a line had before these diffs. It is 0 if one of them added the line."""
    for diff in reversed(diffs):
        growth = 0
        for hunk in diff.hunks:
            if line := next((line for line in hunk if line.target_line_no == number), None):
                growth = number - (line.source_line_no or 0)
                break
            if hunk.target_start < number:
                growth += hunk.target_length - hunk.source_length
        number -= growth
    return number


def _changed_in(hunk: Hunk) -> Iterator[int]:
    # A hunk with no old lines gives the line that it follows as its start.
    before = hunk.source_start - 1 if hunk.source_length else hunk.source_start
    for is_context, lines in groupby(hunk, key=lambda line: line.is_context):
        own = list(lines)
        old = [line.source_line_no for line in own if line.source_line_no]
        if not is_context and (old or any(line.is_added for line in own)):
            yield from old or [max(before, 1)]
        before = old[-1] if old else before
