"""Finds out what an installed program can do, by running it as a search would."""

import re
from functools import cache
from typing import NamedTuple

from grepglass.search.backends.runner import ProcessResult, Runner
from grepglass.search.backends.sandbox import SCRIPTS_FOLDER
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.scope.roots import Roots


class ProgramState(NamedTuple):
    version: str | None
    failure: str = ""
    """Why it does not start, as when it is a script that runs something outside the sandbox."""


def probe(program: str) -> ProgramState:
    """Ask the program at this path for its version."""
    try:
        done = _run_once(program, "--version")
    except GrepglassError as error:
        return ProgramState(None, error.message)
    # A program that merely lacks the flag, as BusyBox's grep does, complains of the option.
    if done.status and "option" not in done.stderr:
        last_line = done.stderr.strip().rpartition("\n")[2]
        return ProgramState(None, last_line or f"it ended with status {done.status}")
    version = re.search(r"\d+(\.\d+)+", done.stdout.decode(errors="replace"))
    return ProgramState(version[0] if version else None)


def has_perl_syntax(grep: str) -> bool:
    """Whether the grep at this path takes `-P`. Apple's does not."""
    return _run_once(grep, "-P", "-e", "x").status == 1


@cache
def _run_once(*argv: str) -> ProcessResult:
    return Runner(Roots([SCRIPTS_FOLDER], trusted=True), CancelToken()).run(argv, "/")
