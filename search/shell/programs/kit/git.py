"""What git's subcommands share: finding the repository, and running git safely in it."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from grepglass.search.backends.git_grep import SAFE_GIT, refuses_owner
from grepglass.search.backends.runner import ProcessResult
from grepglass.search.errors import ErrorKind
from grepglass.search.scope.git import repository_of
from grepglass.search.shell import git_names
from grepglass.search.shell.invocation import ErrorText, Invocation
from grepglass.search.shell.program import PrintedText
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import NotReplayed

FATAL = 128
SETTING = "(setting)"
"""Our name for the `-c` before a subcommand, which may have a `-c` of its own."""
ERROR_NAMES = ("fatal",)
NO_REPOSITORY = ErrorText(
    "fatal: not a git repository (or any of the parent directories): .git\n", ErrorKind.MISSING
)

_QUOTE_PATH = re.compile(r"core\.quotepath=(?:true|false|on|off|yes|no|0|1)", re.IGNORECASE)


def in_its_folder(call: Invocation) -> Invocation:
    """The invocation in the folder that `git -C` names, if it names one."""
    for setting in call.command.values(SETTING):
        if not _QUOTE_PATH.fullmatch(setting):
            raise NotReplayed(f"git -c {setting} is not modelled")
    for typed in call.command.values("-C"):
        if call.open_error(typed) or not os.path.isdir(folder := call.locate(typed)):
            raise NotReplayed(f"git -C {typed} names no folder")
        call = replace(call, cwd=os.path.realpath(folder))
    call.locate(".")
    return call


def logged_in_its_folder(command: ParsedCommand, logged: PrintedText) -> PrintedText:
    """The logged text, with its folder, and with the quotes taken off each line's path."""
    cwd = os.path.join(logged.cwd, *command.values("-C"))
    return logged._replace(lines=list(map(git_names.unquoted, logged.lines)), cwd=cwd)


def run_git(call: Invocation, *arguments: str) -> ProcessResult:
    """The repository's own settings can neither move the work tree nor reach the network."""
    confinement = (f"--work-tree={repository_of(call.cwd)}", "-c", "protocol.allow=never")
    done = call.run_real([*SAFE_GIT, *confinement, *arguments])
    if refuses_owner(done):
        raise NotReplayed("git refuses this repository, because another user owns it")
    return done


def require_commit(call: Invocation, revision: str) -> None:
    """A commit that is missing here may well have been there for the agent, so that is refused."""
    if revision.startswith("-") or run_git(call, "cat-file", "-e", f"{revision}^{{tree}}").status:
        raise NotReplayed(f"this repository has no commit {revision}")


def quotes_non_ascii(call: Invocation) -> bool:
    """The value of `core.quotePath`, as the command or else the repository sets it."""
    settings = [word for each in call.command.values(SETTING) for word in ("-c", each)]
    done = run_git(call, *settings, "config", "--type=bool", "core.quotePath")
    return done.stdout.strip() != b"false"


def path_printer(call: Invocation) -> Callable[[str], str]:
    """Prints an absolute path as git would. The setting is looked up only if a name needs it."""
    ascii_only = cache(lambda: quotes_non_ascii(call))

    def printed(path: str) -> str:
        name = os.path.relpath(path, call.cwd)
        return git_names.quoted(name, ascii_only=name.isascii() or ascii_only())

    return printed


def as_for_typed_pattern(error: ErrorText, command: ParsedCommand) -> ErrorText:
    """Reword git's error for the pattern as the agent gave it. We always give it with `-e`."""
    origin = "-e option" if command.has("--regexp") else "command line"
    return error._replace(text=error.text.replace("-e option", origin, 1))
