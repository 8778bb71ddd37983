"""seq, which counts in whole numbers."""

import re

from grepglass.search.shell.invocation import Execution, Invocation, exiting
from grepglass.search.shell.pipes import text_pipe
from grepglass.search.shell.program import Program
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import NotReplayed

_WHOLE_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,11})")
_MOST_NUMBERS = 100_000


def _numbers(command: ParsedCommand) -> range:
    """seq takes `LAST`, `FIRST LAST` or `FIRST STEP LAST`."""
    words = command.paths
    if not 1 <= len(words) <= 3 or not all(map(_WHOLE_NUMBER.fullmatch, words)):
        raise NotReplayed("seq is replayed only with one to three whole numbers")
    *leading, last = map(int, words)
    first, step = [*leading, 1, 1][:2]
    if not step:
        raise NotReplayed("seq is not replayed with a step of 0")
    numbers = range(first, last + 1 if step > 0 else last - 1, step)
    if len(numbers) > _MOST_NUMBERS:
        raise NotReplayed(f"seq would print over {_MOST_NUMBERS:,} numbers")
    return numbers


def _run(call: Invocation) -> Execution:
    return exiting(0, text_pipe("".join(f"{number}\n" for number in _numbers(call.command))))


PROGRAMS = (Program("seq", run=_run, check=_numbers),)
