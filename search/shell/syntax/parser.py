"""Parses a command line in any of the shells that agents use."""

from functools import lru_cache

from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell.syntax.loose import split_bash, split_powershell
from grepglass.search.shell.syntax.nodes import CommandGroup, NotReplayed, Pipeline, Script

MAX_PARSED_LENGTH = 2_000_000
"""A line that writes a file through a here-document can be far longer than any that we replay."""


@lru_cache(maxsize=64)
def parse(text: str, dialect: ShellDialect = ShellDialect.BASH) -> Script:
    """Never raises. A line that is not valid is split roughly, and its commands are refused."""
    if len(text) > MAX_PARSED_LENGTH:
        return _refused(text, f"the line is over the limit of {MAX_PARSED_LENGTH:,} characters")
    if dialect is ShellDialect.POWERSHELL:
        return split_powershell(text)
    from grepglass.search.shell.syntax.bash import parse_bash  # It loads tree-sitter.

    try:
        return parse_bash(text)
    except NotReplayed as refusal:
        return split_bash(text, refusal.reason) or _refused(text, refusal.reason)


def _refused(text: str, reason: str) -> Script:
    return (Pipeline((CommandGroup((), False, (0, len(text)), refusal=reason),)),)
