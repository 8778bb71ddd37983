"""How commands print. Text from files and logs never reaches the terminal as control codes."""

import json
import sys

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Reply
from grepglass.search.words import printable


def say(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    _write(printable(text).encode(encoding, "replace").decode(encoding))


def say_json(value: object) -> None:
    """One line, in ASCII: that holds any name, even one that is not UTF-8."""
    _write(json.dumps(value))


def exit_status(reply: Reply) -> int:
    return 2 if reply.error else 0 if reply.shown else 1


def _write(line: str) -> None:
    try:
        print(line, flush=True)
    except BrokenPipeError:
        # Raised as our own, since Click would exit 1 on it, which means "nothing found".
        sys.stdout = None
        raise GrepglassError(ErrorKind.UNREADABLE, "the output was closed before its end") from None
