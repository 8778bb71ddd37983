"""How commands print. Text from files and logs never reaches the terminal as control codes."""

import json
import signal
import sys

from grepglass.search.model import Reply
from grepglass.search.words import printable


def say(text: str = "") -> None:
    """Print a line, replacing what the terminal would obey or cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    _write(printable(text).encode(encoding, "replace").decode(encoding))


def say_json(value: object) -> None:
    """Print one line of JSON. It is ASCII, so it can hold even a name that is not UTF-8."""
    _write(json.dumps(value))


def exit_status(reply: Reply) -> int:
    """The status is grep's: 0 for a result, 1 for none, and 2 for an error."""
    if reply.error:
        return 2
    return 0 if reply.shown else 1


def _write(line: str) -> None:
    try:
        print(line, flush=True)
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Click would exit 1, which means "no match".
        sys.stdout = None
        sys.exit(128 + signal.SIGPIPE)
