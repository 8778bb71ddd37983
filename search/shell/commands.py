"""Reads the commands of a line, each by the grammar in its program's record."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell.program import Program, powershell_program, program_named
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Argument, ParsedFlag, SplitArguments
from grepglass.search.shell.syntax.nodes import Script, SimpleCommand, Word, body_of
from grepglass.search.shell.syntax.parser import parse

_SYSTEM_FOLDER = re.compile(r"^(/usr(/local)?|/opt/homebrew)?/bin/")
_ASSIGNMENT = re.compile(r"\w+=", re.ASCII)
_A_SECOND_OR_MORE = re.compile(r"[1-9]\d{0,8}(?:\.\d+)?[smhd]?", re.ASCII)


def commands_in(text: str, dialect: ShellDialect = ShellDialect.BASH) -> list[ParsedCommand]:
    """The commands of any line, in order and as typed: nothing is expanded or checked."""
    return list(commands_of(parse(text, dialect), dialect))


def commands_of(
    script: Script, dialect: ShellDialect = ShellDialect.BASH
) -> Iterator[ParsedCommand]:
    for pipeline in script:
        piped_from = None
        for stage in pipeline.stages:
            if isinstance(stage, SimpleCommand) and stage.words:
                arguments = [Argument(word.text, word.span) for word in stage.words]
                *_, from_the_name = _unwrapped(arguments)
                yield replace(
                    read_command(arguments, dialect, stage.assignments),
                    span=stage.span,
                    piped_from=piped_from,
                    words=stage.words[-len(from_the_name) :],
                    redirects=stage.redirects,
                )
            yield from commands_of(body_of(stage), dialect)
            piped_from = stage.span[1]


def read_command(
    arguments: Sequence[Argument],
    dialect: ShellDialect = ShellDialect.BASH,
    assignments: Sequence[Word] = (),
) -> ParsedCommand:
    """The command that these arguments make. The first of them names the program, or a wrapper."""
    wrappers, given_to_env, (name, *rest) = _unwrapped(arguments)
    settings = [word.text for word in assignments] + [each.text for each in given_to_env]
    bare_name = _SYSTEM_FOLDER.sub("", name.text)
    record = program_named(bare_name)
    if dialect is ShellDialect.POWERSHELL:
        bare_name = bare_name.removesuffix(".exe")
        record = powershell_program(bare_name) or program_named(bare_name)
    is_system = bool(wrappers) or record.name != name.text
    options, operands = _split(record, rest)
    if implied := record.aliases.get(bare_name):
        options.insert(0, ParsedFlag(implied, implied, name.span))
    if record.has_subcommands and operands:
        name, *rest = operands
        record = program_named(f"{record.name} {name.text}")
        own_options, operands = _split(record, rest)
        options += own_options
    return ParsedCommand(
        record.name,
        tuple(options),
        tuple(operands),
        name.span,
        takes_pattern=record.takes_pattern,
        is_system=is_system,
        wrappers=wrappers,
        environment=dict(setting.partition("=")[::2] for setting in settings),
    )


def _unwrapped(
    arguments: Sequence[Argument],
) -> tuple[tuple[str, ...], list[Argument], Sequence[Argument]]:
    """The wrappers that change nothing, the variables that `env` sets, and the command itself.

    A `timeout` of a second or more is taken to be long enough. Any other use of a wrapper is left
    whole, and so is refused.
    """
    wrappers: list[str] = []
    variables: list[Argument] = []
    rest = arguments
    while rest[0].text == "command" and rest[1:] and not rest[1].text.startswith("-"):
        wrappers, rest = ["command"], rest[1:]
    unchanged = tuple(wrappers), list(variables), rest
    while rest[1:]:
        name = _SYSTEM_FOLDER.sub("", rest[0].text)
        if name == "env":
            own = list(takewhile(lambda each: _ASSIGNMENT.match(each.text), rest[1:]))
            variables, rest = variables + own, rest[1 + len(own) :]
        elif name == "timeout" and _A_SECOND_OR_MORE.fullmatch(rest[1].text):
            rest = rest[2:]
        else:
            break
        wrappers.append(name)
    record = program_named(_SYSTEM_FOLDER.sub("", rest[0].text) if rest else "")
    is_known = (record.run or record.has_subcommands) and not record.is_builtin
    return (tuple(wrappers), variables, rest) if is_known else unchanged


def _split(record: Program, arguments: list[Argument]) -> SplitArguments:
    return record.flags.split(arguments) if record.flags else ([], arguments)
