"""Parses and replays command lines, without a shell."""

from grepglass.search.shell.classification import classify, looks_like_command

__all__ = [
    "classify",
    "looks_like_command",
]
