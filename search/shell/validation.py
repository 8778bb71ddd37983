"""Refuses a line before any of it runs. Only paths are left, to be checked as they are met."""

import re

from grepglass.search.backends.runner import find_program
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell.commands import commands_of
from grepglass.search.shell.program import ProgramRunner, inner_of, program_named, program_of
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import ParsedFlag
from grepglass.search.shell.syntax.loose import NOT_BASH
from grepglass.search.shell.syntax.nodes import (
    Assignment,
    ForLoop,
    NotReplayed,
    Script,
    Stage,
    stages_in,
    words_of,
)
from grepglass.search.shell.syntax.parser import parse

MAX_LINE_LENGTH = 30_000
MAX_COMMANDS = 200
MAX_PIPES = 40

_HARMLESS_VARIABLE = re.compile(r"[a-z]\w*|[A-Z]|FILES?|DIR|ROOT|BASE|SRC|PATTERN", re.ASCII)
"""Names that mean nothing to bash or to a program, unlike PATH, IFS and LC_ALL."""
_HARMLESS_SETTINGS = (
    *("LC_ALL=C.UTF-8", "LANG=C.UTF-8", "LC_COLLATE=C"),
    *("PAGER=cat", "GIT_PAGER=cat", "GIT_OPTIONAL_LOCKS=0"),
)
"""Settings that ask a program to do what it does in a replay anyway."""
_SPECIAL_IN_ZSH = ("path", "status", "argv", "cdpath", "fpath", "options", "commands", "pipestatus")


def parse_replayable(line: str, dialect: ShellDialect) -> Script:
    """The line's script. Raises `NotReplayed` unless all of it can be replayed."""
    if dialect is ShellDialect.POWERSHELL:
        raise NotReplayed(NOT_BASH)
    if len(line) > MAX_LINE_LENGTH:
        raise NotReplayed(f"the line is over the limit of {MAX_LINE_LENGTH:,} characters")
    script = parse(line, dialect)
    validate_script(script, dialect)
    return script


def validate_script(script: Script, dialect: ShellDialect) -> None:
    for stage in stages_in(script):
        _validate_syntax(stage, dialect)
    commands = list(commands_of(script))
    pipes = [command for command in commands if command.piped_from is not None]
    if len(commands) > MAX_COMMANDS or len(pipes) > MAX_PIPES:
        raise NotReplayed(f"the line has over {MAX_COMMANDS} commands or {MAX_PIPES} pipes")
    for command in commands:
        validate_command(command)


def validate_command(command: ParsedCommand) -> ProgramRunner:
    """The function that replays the command. Raises `NotReplayed` if it must not run."""
    record = program_of(command)
    if not record.run:
        record.check(command)
        if (option := command.unlisted) and not record.flags:  # The flag precedes a subcommand.
            raise NotReplayed(f"{command.program.split()[0]} {option.typed} is not modelled")
        raise NotReplayed(f"{command.program} is not one of the programs that we replay")
    for option in command.options:
        is_left_to_program = record.reports_unknown_flags
        if option.typed in record.unsafe_flags or not (option.is_listed or is_left_to_program):
            raise refusal_of(option, command)
    _validate_prefix(command)
    record.check(command)
    if inner := inner_of(command):
        if inner.wrappers:
            raise NotReplayed(f"{inner.wrappers[0]} under {command.program} is not modelled")
        validate_command(inner)
    return record.run


def _validate_prefix(command: ParsedCommand) -> None:
    """Check the wrappers and the variables that come before a program's name."""
    record = program_of(command)
    for wrapper in command.wrappers:
        if not (program_named(wrapper).is_builtin or find_program(wrapper)):
            raise NotReplayed(f"{wrapper} is not installed")
    if "timeout" in command.wrappers and (command.program == "sleep" or record.script(command)):
        raise NotReplayed(f"{command.program} under timeout may be stopped, which is not modelled")
    for name, value in command.environment.items():
        if name == "LC_ALL" and command.is_in_c_locale:
            # Our messages about a path quote it as programs do in a UTF-8 locale.
            if not (record.takes_c_locale and "".join(command.paths).isascii()):
                raise NotReplayed(f"this use of {command.program} under LC_ALL=C is not modelled")
        elif record.is_builtin or record.script(command):
            raise NotReplayed(f"setting {name} for {command.program} is not modelled")
        elif f"{name}={value}" not in _HARMLESS_SETTINGS:
            _validate_variable(name, ShellDialect.ZSH)  # Only zsh gives more names a meaning.


def _validate_variable(name: str, dialect: ShellDialect) -> None:
    is_special = dialect is ShellDialect.ZSH and name in _SPECIAL_IN_ZSH
    if is_special or not _HARMLESS_VARIABLE.fullmatch(name):
        raise NotReplayed(f"it sets a variable, {name}, that could change what programs do")


def refusal_of(option: ParsedFlag, command: ParsedCommand) -> NotReplayed:
    problem = program_of(command).unsafe_flags.get(option.typed, "is not modelled")
    return NotReplayed(f"{command.program} {option.typed} {problem}")


def _validate_syntax(stage: Stage, dialect: ShellDialect) -> None:
    if isinstance(stage, Assignment | ForLoop):
        _validate_variable(stage.variable, dialect)
    refusals = [stage.refusal, *(word.refusal for word in words_of(stage))]
    refusals += [redirect.refusal or redirect.target.refusal for redirect in stage.redirects]
    if reason := next(filter(None, refusals), None):
        raise NotReplayed(reason)
