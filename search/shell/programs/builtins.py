"""The shell's own commands that agents put between their searches."""

import os
import re
from collections.abc import Callable

from grepglass.search.shell.pipes import plain
from grepglass.search.shell.run import Run, Running
from grepglass.search.shell.syntax.nodes import NotReplayed
from grepglass.search.shell.syntax.quoting import unescaped

_ECHO_FLAGS = re.compile(r"-[neE]+")
_TESTS: dict[str, Callable[[str], bool]] = {
    "-e": os.path.exists,
    "-f": os.path.isfile,
    "-d": os.path.isdir,
    "-r": lambda path: os.access(path, os.R_OK),
    "-s": lambda path: os.path.exists(path) and os.path.getsize(path) > 0,
}


def echo(run: Run) -> Running:
    words, flags = run.command.paths, ""
    while words and _ECHO_FLAGS.fullmatch(words[0]):
        flags += words.pop(0)
    text = " ".join(words)
    text = unescaped(text) if flags.rfind("e") > flags.rfind("E") else text
    yield plain(os.fsencode(text + "\n" * ("n" not in flags)))
    return 0


def printf(run: Run) -> Running:
    words = run.command.paths
    template, *values = (words[1:] if words[:1] == ["--"] else words) or ["%"]
    if "%" in re.sub("%[%s]", "", template) or (re.match("-.", words[0]) and words[0] != "--"):
        raise NotReplayed("printf is replayed only with plain text and %s")
    template = unescaped(template, also="'\"?")
    slots = re.findall("%[%s]", template).count("%s")
    for start in range(0, len(values), slots) if slots and values else [0]:
        yield plain(os.fsencode(template % tuple([*values[start:], *[""] * slots][:slots])))
    return 0


def pwd(run: Run) -> Running:
    yield plain(os.fsencode(run.cwd + "\n"))
    return 0


def condition(run: Run) -> Running:
    """`true`, `false`, and `test` of one path."""
    yield from ()
    program, words = run.command.program, run.command.paths
    if program not in ("test", "["):
        return int(program == "false")
    match words[:-1] if program == "[" and words[-1:] == ["]"] else words * (program == "test"):
        case [*negation, flag, typed] if flag in _TESTS and negation in ([], ["!"]):
            run.locate(typed)
            return int(_TESTS[flag](os.path.join(run.cwd, typed)) == bool(negation))
    raise NotReplayed(f"a test is replayed only with {', '.join(_TESTS)} and one path")
