"""The built-ins that show or change the shell's own state: cd, pwd, set and exit."""

import errno
import os
import re

from grepglass.search.errors import ErrorKind
from grepglass.search.shell.invocation import Execution, Invocation, exiting, path_error
from grepglass.search.shell.pipes import text_pipe
from grepglass.search.shell.program import SILENT, OutputFormat, Program
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_OPTION_LETTERS = {"e": "errexit", "u": "nounset"}
_OPTIONS = (*_OPTION_LETTERS.values(), "pipefail")
"""`nounset` changes nothing here, because a variable that is not set is refused anyway."""
_STATUSES = 256


def _cd(call: Invocation) -> Execution:
    typed, state = call.command.paths[0], call.state
    # The shell takes `..` off the path as it was typed, and not off the place that a link led to.
    folder = call.resolve(os.path.normpath(os.path.join(call.cwd, typed)))
    open_error = call.open_error(typed)
    if not open_error and os.path.isdir(folder):
        state.cwd = folder
        return exiting(0)
    error = open_error or OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR))
    prefix = state.error_prefix(call.command.name_span[0], "cd")
    text = path_error(prefix + state.path_error_template(error), typed, error)
    return exiting(1, text if open_error else text._replace(kind=ErrorKind.MISSING))


def _check_cd(command: ParsedCommand) -> None:
    if len(command.paths) != 1 or command.paths == ["-"]:
        raise NotReplayed("cd is replayed only with one folder")


def _pwd(call: Invocation) -> Execution:
    return exiting(0, text_pipe(f"{call.cwd}\n"))


def _set(call: Invocation) -> Execution:
    for name, is_on in _option_changes(call.command):
        options = call.state.options
        call.state.options = options | {name} if is_on else options - {name}
    return exiting(0)


def _option_changes(command: ParsedCommand) -> list[tuple[str, bool]]:
    """Each option that a command such as `set -euo pipefail` names, and whether it goes on."""
    words, changes = iter(command.paths), []
    for word in words:
        for letter in word[1:] if re.fullmatch(r"[-+]\w+", word) else "?":
            name = next(words, "") if letter == "o" else _OPTION_LETTERS.get(letter, "")
            changes.append((name, word.startswith("-")))
    if not changes or any(name not in _OPTIONS for name, _ in changes):
        raise NotReplayed("set is replayed only with -e, -u and -o pipefail")
    return changes


def _exit(call: Invocation) -> Execution:
    call.state.has_exited = True
    words = call.command.paths
    return exiting(int(words[0]) % _STATUSES if words else call.state.status)


def _check_exit(command: ParsedCommand) -> None:
    if not re.fullmatch(r"(?:[0-9]{1,3})?", " ".join(command.paths)) or "" in command.paths:
        raise NotReplayed("exit is replayed only with a number")


PROGRAMS = (
    Program(
        "cd",
        powershell_names=("set-location", "sl", "chdir"),
        is_builtin=True,
        flags=Grammar(),
        run=_cd,
        check=_check_cd,
        output=SILENT,
    ),
    Program(
        "pwd",
        is_builtin=True,
        flags=Grammar(),
        run=_pwd,
        output=OutputFormat(fixed_text=lambda _: "$PWD\n"),
    ),
    Program("set", is_builtin=True, run=_set, check=_option_changes, output=SILENT),
    Program("exit", is_builtin=True, run=_exit, check=_check_exit, output=SILENT),
)
