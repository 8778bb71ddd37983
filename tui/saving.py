"""Writes the files that the user asks for, but never in a searched tree or over another file."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.model import Reply, Row
from grepglass.search.scope import Roots, checked_name
from grepglass.search.settings import data_folder, make_private_folder
from grepglass.search.words import counted, one_line, printable


def suggested_path(roots: Sequence[Roots], suffix: str) -> str:
    """Suggest an unused file name, in the first usual folder that is not being searched."""
    folders = (os.path.expanduser("~"), str(data_folder()), os.environ.get("TMPDIR", "/tmp"))
    folder = next((f for f in folders if not _is_searched(f, roots)), folders[0])
    stem = os.path.join(folder, time.strftime("grepglass-%Y%m%d-%H%M%S"))
    names = chain([stem + suffix], (f"{stem}-{number}{suffix}" for number in count(2)))
    return next(name for name in names if not os.path.lexists(name))


def write_new(typed: str, lines: Iterable[str], roots: Sequence[Roots]) -> str:
    """Write a new file and return its full path. A failed or cancelled write leaves no file."""
    path = os.path.abspath(os.path.expanduser(checked_name(typed)))
    if _is_searched(path, roots):
        message = f"{typed} is inside a searched tree, and grepglass never writes there"
        raise GrepglassError(ErrorKind.REFUSED, message)
    if os.path.lexists(path):
        raise GrepglassError(ErrorKind.REFUSED, f"{typed} already exists; choose another name")
    try:
        if Path(path).parent == data_folder():
            make_private_folder(data_folder())
        with open(path, "x", encoding="utf-8", errors="replace") as file:
            try:
                file.writelines(line + "\n" for line in lines)
                file.flush()
            except BaseException:
                os.unlink(path)
                raise
    except OSError as error:
        raise path_error(typed, error) from None
    return path


def complete_result(reply: Reply, cancel: CancelToken) -> Iterator[str]:
    """Yield every row, shown and hidden, as `path:line:text`, with a `#` line for each group."""
    yield f"# {one_line(reply.profile)}: {one_line(str(reply.call))}"
    yield f"# {counted(reply.shown, reply.unit.value)} shown"
    yield from map(_row_line, reply.results)
    if reply.groups is None:
        yield "# what was hidden is unknown"
    for group in reply.groups or ():
        yield f"# {group.count:,} {one_line(group.label)}"
        written = 0
        for row in group.rows(cancel=cancel):
            cancel.check()
            written += 1
            yield _row_line(row)
        if written != group.count:
            yield f"# the files have changed since they were counted: {written:,} were found"
    for cause, files in reply.skipped.items():
        yield f"# {counted(files, 'file')} not searched: {cause}"


def _row_line(row: Row) -> str:
    text = printable(row.text).partition("\n")[0]
    return f"{one_line(row.path)}:{row.line}:{text}" if row.line else one_line(row.path)


def _is_searched(path: str, roots: Sequence[Roots]) -> bool:
    return any(root_set.contains(path) for root_set in roots)
