"""Some harnesses pass a pattern with no `--` before it, so that a leading dash starts a flag."""

import re

from grepglass.search.backends.choice import GREP, RIPGREP
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.pipeline.context import Context

_GREP_USAGE = "Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information."


def flag_error(pattern: str, context: Context) -> str | None:
    """The program's error for a pattern that it takes for a flag, or None for any other pattern.

    We never run a pattern as a flag, so a call whose pattern is a real flag is not replayed.
    """
    backend = context.behaviour.backend
    if backend not in (RIPGREP, GREP) or not backend or not re.match("-.", pattern):
        return None
    is_long = pattern.startswith("--")
    flag = pattern.partition("=")[0] if is_long else pattern[:2]
    if not backend.available or _is_known_flag(flag, backend.program, context):
        message = f"not replayed: {backend.program} would take the pattern for its flag {flag}"
        raise GrepglassError(ErrorKind.NOT_REPLAYED, message)
    if backend is RIPGREP:
        return f"rg: unrecognized flag {flag}"
    problem = f"unrecognized option '{pattern}'" if is_long else f"invalid option -- '{flag[1]}'"
    return f"grep: {problem}\n{_GREP_USAGE}"


def _is_known_flag(flag: str, program: str, context: Context) -> bool:
    done = context.runner.unlogged().run([program, "--help"], "/")
    listed = re.findall(r"(?<![\w-])--?[\w.][\w-]*", done.stdout.decode() + done.stderr)
    if program == GREP.program and flag != "--":  # It takes -3, and the start of any long flag.
        return flag[1:].isdigit() or any(known.startswith(flag) for known in listed)
    return flag == "--" or flag in listed
