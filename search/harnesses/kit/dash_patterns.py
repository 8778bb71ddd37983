"""For harnesses that pass a pattern with no `--` before it, so that a dash starts a flag."""

import re

from grepglass.search.backends.choice import GREP, RIPGREP
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.pipeline.context import Context

_GREP_USAGE = "Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information."


def flag_complaint(pattern: str, context: Context) -> str | None:
    """What the program says of a pattern that it takes for a flag; None if it takes it as meant.

    The pattern is never run as a flag. One that the program knows is not replayed.
    """
    backend = context.behaviour.backend
    if backend not in (RIPGREP, GREP) or not backend or not re.match("-.", pattern):
        return None
    is_long = pattern.startswith("--")
    flag = pattern.partition("=")[0] if is_long else pattern[:2]
    if not backend.available or _is_known(flag, backend.program, context):
        message = f"not replayed: {backend.program} would take the pattern for its flag {flag}"
        raise GrepglassError(ErrorKind.NOT_REPLAYED, message)
    if backend is RIPGREP:
        return f"rg: unrecognized flag {flag}"
    problem = f"unrecognized option '{pattern}'" if is_long else f"invalid option -- '{flag[1]}'"
    return f"grep: {problem}\n{_GREP_USAGE}"


def _is_known(flag: str, program: str, context: Context) -> bool:
    done = context.runner.unlogged().run([program, "--help"], "/")
    listed = re.findall(r"(?<![\w-])--?[\w.][\w-]*", done.stdout.decode() + done.stderr)
    if program == GREP.program and flag != "--":  # It takes -3, and the start of any long flag.
        return flag[1:].isdigit() or any(known.startswith(flag) for known in listed)
    return flag == "--" or flag in listed
