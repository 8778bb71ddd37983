"""Refuses a line before any of it runs. Only paths are left to be checked as they are met."""

import re

from grepglass.search.shell import allowed
from grepglass.search.shell.commands import ParsedCommand, commands_of
from grepglass.search.shell.flags import ParsedFlag
from grepglass.search.shell.sed_script import read_script
from grepglass.search.shell.syntax.nodes import NotReplayed, Script
from grepglass.search.shell.syntax.parser import parse

MAX_COMMANDS = 200
MAX_PIPES = 40

_ASKS_THE_PROGRAM = ("rg", "grep")
"""A flag that these do not have either is replayed, as their own complaint."""


def vet_script(script: Script) -> None:
    commands = list(commands_of(script))
    pipes = sum(command.piped_from is not None for command in commands)
    if len(commands) > MAX_COMMANDS or pipes > MAX_PIPES:
        raise NotReplayed(f"the line has over {MAX_COMMANDS} commands or {MAX_PIPES} pipes")
    for command in commands:
        vet(command)


def vet(command: ParsedCommand) -> None:
    program = command.program
    if program not in (*allowed.GRAMMARS, *allowed.WITHOUT_FLAGS, "find"):
        if option := command.unlisted:  # Only git has flags before its name is known.
            raise NotReplayed(f"git {option.typed} is not modelled")
        raise NotReplayed(f"{program} is not one of the programs that we replay")
    for option in command.options:
        is_dangerous = option.typed in allowed.DANGERS.get(program, ())
        if not option.is_listed and (is_dangerous or program not in _ASKS_THE_PROGRAM):
            raise refusal_of(option, command)
    if fault := _fault_in(command):
        raise NotReplayed(fault)
    if program == "sed":
        read_script(command)
    elif program == "bash":
        vet_script(parse(command.paths[0]))
    elif inner := command.inner:
        vet(inner)


def refusal_of(option: ParsedFlag, command: ParsedCommand) -> NotReplayed:
    danger = allowed.DANGERS.get(command.program, {}).get(option.typed, "is not modelled")
    return NotReplayed(f"{command.program} {option.typed} {danger}")


def _fault_in(command: ParsedCommand) -> str | None:
    program, paths = command.program, command.paths
    if program == "bash" and not (command.has("-c") and len(paths) == 1):
        return "a shell is replayed only with -c and one command line"
    if program == "cd" and (len(paths) != 1 or paths == ["-"]):
        return "cd is replayed only with one folder"
    if program == "exit" and not re.fullmatch(r"[0-9]{0,3}", " ".join(paths)):
        return "exit is replayed only with a number"
    if re.fullmatch("0+", command.value("--max-count")):
        return "-m 0 is not modelled"
    if program == "git grep" and command.has("--only-matching") and command.has("--invert-match"):
        return "git grep -o with -v is not modelled"
    if program == "uniq" and len(paths) > 1:
        return f"uniq would write {paths[1]}"
    if program == "xargs" and not (command.inner and command.inner.program in allowed.UNDER_XARGS):
        return f"xargs is replayed only with {', '.join(allowed.UNDER_XARGS)}"
    if program == "xargs" and paths[0] == "command":
        return "xargs cannot run one of the shell's own commands"
    return None
