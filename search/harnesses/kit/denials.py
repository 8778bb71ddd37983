"""Deny rules: settings by which a user keeps a file, a command or a whole tool from the agent."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Cause, DenyRule, Failure
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.source import Drop
from grepglass.search.pipeline.tool import Answer, Tool

FILE_PROGRAMS = frozenset(
    {
        *("awk", "cat", "cd", "cut", "egrep", "find", "git grep", "grep", "head", "ls", "nl"),
        *("rg", "sed", "sort", "tail", "uniq", "wc"),
    }
)
"""The programs that agents search and read with. A rule on any other changes no search."""


class DeniedCall(NamedTuple):
    """The rule that stops a call, and the harness's words for it."""

    rule: DenyRule
    message: str


def guarded(tool: Tool, denial_of: Callable[[Args, Context], DeniedCall | None]) -> Tool:
    """Wrap a tool so that it refuses denied calls, and counts their results as hidden."""

    def run(args: Args, context: Context) -> Answer:
        if not (denial := denial_of(args, context)):
            return tool.run(args, context)
        trial = replace(context, conversation=context.conversation.fork(), flags=[], spills=[])
        with suppress(GrepglassError):
            tool.run(args, trial)
        for source in context.sources:
            everything = [(path, 0, count) for path, count in source.reached.items()]
            source.drops = [Drop(Cause.EXCLUDED, denial.rule, everything)]
            source.order_varies = False
        failure = Failure(ErrorKind.REFUSED, denial.message, denial.rule)
        return Answer(denial.message, error=failure)

    return replace(tool, run=run)


def matches_wildcards(pattern: str, text: str) -> bool:
    """A `*` is any text. A final ` *` is optional, so `grep *` matches a bare `grep` too."""
    first, *rest = map(re.escape, pattern.split("*"))
    # Each inner part is matched at its first place. Trying every place takes exponential time.
    regex = (
        first
        + "".join(f"(?>.*?{part})" for part in rest[:-1])
        + "".join(f".*{part}" for part in rest[-1:])
    )
    if re.fullmatch(regex, text, re.DOTALL):
        return True
    return pattern.endswith(" *") and matches_wildcards(pattern[:-2], text)


def may_stop_a_search(pattern: str) -> bool:
    """Whether a rule on commands could match one of the `FILE_PROGRAMS`, or a wrapper of one."""
    start = pattern.partition("*")[0]
    names = (*FILE_PROGRAMS, "env", "timeout")
    return any(start.startswith(f"{name} ") or f"{name} ".startswith(start) for name in names)
