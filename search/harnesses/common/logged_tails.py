"""Reads back a command's logged output, whose start the harness may have cut off."""

from dataclasses import replace

from grepglass.search.shell.read_back import read_back_output
from grepglass.search.shell.setting import Shell
from grepglass.search.tools.tool import Reading


def read_back_tail(command: object, output: str, cwd: str, shell: Shell, *, cut: bool) -> Reading:
    """After a `cut`, only lines that say where they are from can be placed: not those of `cat`."""
    reading = read_back_output(str(command), output, cwd, shell)
    if not cut:
        return reading
    later = read_back_output(str(command), output.partition("\n")[2], cwd, shell)
    is_placed = later.rows and reading.rows and later.rows[-1] == reading.rows[-1]
    return replace(reading, rows=reading.rows if is_placed else None, says_capped=True)


def read_back_ends(
    command: object, ends: tuple[str, str | None], cwd: str, shell: Shell, status: int
) -> Reading:
    """`ends` are the texts before and after a cut; with no cut, the second is None."""
    head, tail = ends
    whole_lines = head if tail is None else head[: head.rfind("\n") + 1]
    reading = read_back_output(str(command), whole_lines, cwd, shell)
    if tail is not None:
        later = read_back_tail(command, tail.partition("\n")[2], cwd, shell, cut=True).rows
        rows = (*(reading.rows or ()), *(later or ())) or None
        reading = replace(reading, rows=rows, says_capped=True, fills_cap=False)
    return replace(reading, failed=reading.failed or (status > 1 and not reading.rows))
