"""What git's subcommands share: finding the repository, and running git safely in it."""

import os
from dataclasses import replace

from grepglass.search.backends.git_grep import SAFE_GIT, refuses_owner
from grepglass.search.backends.runner import ProcessResult
from grepglass.search.errors import ErrorKind
from grepglass.search.scope.git import repository_of
from grepglass.search.shell.commands import ParsedCommand
from grepglass.search.shell.invocation import ErrorText, Invocation
from grepglass.search.shell.program import PrintedText
from grepglass.search.shell.syntax.nodes import NotReplayed

FATAL = 128
ERROR_NAMES = ("fatal",)
NO_REPOSITORY = ErrorText(
    "fatal: not a git repository (or any of the parent directories): .git\n", ErrorKind.MISSING
)


def in_its_folder(call: Invocation) -> Invocation:
    """The invocation in the folder that `git -C` names, if it names one."""
    for typed in call.command.values("-C"):
        if call.open_error(typed) or not os.path.isdir(folder := call.locate(typed)):
            raise NotReplayed(f"git -C {typed} names no folder")
        call = replace(call, cwd=os.path.realpath(folder))
    call.locate(".")
    return call


def logged_in_its_folder(command: ParsedCommand, logged: PrintedText) -> PrintedText:
    return logged._replace(cwd=os.path.join(logged.cwd, *command.values("-C")))


def run_git(call: Invocation, *arguments: str) -> ProcessResult:
    """The repository's own settings can neither move the work tree nor reach the network."""
    confinement = (f"--work-tree={repository_of(call.cwd)}", "-c", "protocol.allow=never")
    done = call.run_real([*SAFE_GIT, *confinement, *arguments])
    if refuses_owner(done):
        raise NotReplayed("git refuses this repository, because another user owns it")
    return done
