"""Helps to turn a logged reply into rows. A log's arguments can be of any type.

The lines that a grep prints are parsed in `pipeline.grep_output_parser`.
"""

import os
import re
from collections.abc import Iterable

from grepglass.search.model import Row
from grepglass.search.pipeline.params import Args

NUMBER = r"\d{1,12}"


def located(cwd: str, name: object) -> str:
    """The absolute path that an argument or a printed name stands for. By default it is `cwd`."""
    if not isinstance(name, str):
        return os.path.normpath(cwd)
    # This is quicker than `os.path.join`, which matters over a long log.
    return os.path.normpath(
        name if name.startswith("/") or not cwd else f"{cwd.rstrip('/')}/{name}"
    )


def whole_number(args: Args, name: str) -> int | None:
    digits = re.fullmatch(rf"-?{NUMBER}", str(args.get(name)))
    return int(digits[0]) if digits else None


def file_rows(names: Iterable[str], folder: str) -> tuple[Row, ...]:
    return tuple(Row(located(folder, name)) for name in names if name)


def numbered_rows(text: str, path: str, separator: str) -> tuple[Row, ...]:
    """Parse the lines that start with their number and `separator`, which is a regex."""
    found = re.findall(rf"^ *({NUMBER})(?:{separator})(.*)", text, re.MULTILINE)
    return tuple(Row(path, int(number), line) for number, line in found)


def without_empty_last(rows: tuple[Row, ...]) -> tuple[Row, ...]:
    """Drop the line that a tool makes of a file's final newline."""
    return rows[:-1] if rows and not rows[-1].text else rows
