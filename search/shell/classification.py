"""Tells a command line from a pattern, for a box that takes either."""

import re

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.commands import commands_in
from grepglass.search.shell.program import kind_of, program_of
from grepglass.search.shell.steps import classify

_FIRST_WORD = re.compile(r"\s*[\w./-]+ +\S")
_FLAG_OR_PATH = re.compile(r" (?:--?\w|\.\.?(?: |$)|\S*\w[/.]\w|\S+/(?: |$)|\| )")


def looks_like_command(text: str) -> bool:
    """`cat food` is a pattern, but `cat src/a.py` and `rg food` are commands."""
    if not _FIRST_WORD.match(text) or not (commands := commands_in(text)):
        return False
    first = commands[0]
    if first.program == "cd" or program_of(first).script(first):
        return classify(text) is not None
    is_no_english_word = kind_of(first) is ToolKind.GREP or " " in first.program
    if kind_of(first) and program_of(first).run and is_no_english_word:
        return True
    return kind_of(first) is not None and bool(_FLAG_OR_PATH.search(text))
