"""Reads back a command's logged output, whose start the harness may have cut off."""

from dataclasses import replace

from grepglass.search.pipeline.tool import ParsedReply
from grepglass.search.shell.output_parser import parse_output
from grepglass.search.shell.settings import ShellSettings


def parse_tail(
    command: object, output: str, cwd: str, shell: ShellSettings, *, cut: bool
) -> ParsedReply:
    """After a `cut`, only lines that say where they are from can be placed: not those of `cat`."""
    reading = parse_output(str(command), output, cwd, shell)
    if not cut:
        return reading
    later = parse_output(str(command), output.partition("\n")[2], cwd, shell)
    is_placed = later.rows and reading.rows and later.rows[-1] == reading.rows[-1]
    return replace(reading, rows=reading.rows if is_placed else None, says_capped=True)


def parse_ends(
    command: object, ends: tuple[str, str | None], cwd: str, shell: ShellSettings, status: int
) -> ParsedReply:
    """`ends` are the texts before and after a cut; with no cut, the second is None."""
    head, tail = ends
    whole_lines = head if tail is None else head[: head.rfind("\n") + 1]
    reading = parse_output(str(command), whole_lines, cwd, shell)
    if tail is not None:
        later = parse_tail(command, tail.partition("\n")[2], cwd, shell, cut=True).rows
        rows = (*(reading.rows or ()), *(later or ())) or None
        reading = replace(reading, rows=rows, says_capped=True, fills_cap=False)
    return replace(reading, failed=reading.failed or (status > 1 and not reading.rows))
