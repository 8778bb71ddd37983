"""Parses and replays command lines, without a shell.

`syntax/` parses a line, `interpreter` runs it, and `programs/` holds one record for each program.
The programs and tree-sitter are imported only when a line is first looked at.
"""

from grepglass.search.shell.classification import looks_like_command
from grepglass.search.shell.steps import classify

__all__ = [
    "classify",
    "looks_like_command",
]
