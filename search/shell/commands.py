"""Reads the commands of a line, each by the grammar in its program's record."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell.program import Program, powershell_program, program_named
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Argument, ParsedFlag, SplitArguments
from grepglass.search.shell.syntax.nodes import (
    Script,
    SimpleCommand,
    body_of,
)
from grepglass.search.shell.syntax.parser import parse

_SYSTEM_FOLDER = re.compile(r"^(/usr(/local)?|/opt/homebrew)?/bin/")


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
                yield replace(
                    read_command(arguments, dialect),
                    span=stage.span,
                    piped_from=piped_from,
                    words=stage.words,
                    redirects=stage.redirects,
                )
            yield from commands_of(body_of(stage), dialect)
            piped_from = stage.span[1]


def read_command(
    arguments: Sequence[Argument], dialect: ShellDialect = ShellDialect.BASH
) -> ParsedCommand:
    """The command that these arguments make. The first of them names the program."""
    name, *rest = arguments
    is_system = False
    while name.text == "command" and rest and not rest[0].text.startswith("-"):
        (name, *rest), is_system = rest, True
    bare_name = _SYSTEM_FOLDER.sub("", name.text)
    record = program_named(bare_name)
    if dialect is ShellDialect.POWERSHELL:
        bare_name = bare_name.removesuffix(".exe")
        record = powershell_program(bare_name) or program_named(bare_name)
    is_system = is_system or record.name != name.text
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
    )


def _split(record: Program, arguments: list[Argument]) -> SplitArguments:
    return record.flags.split(arguments) if record.flags else ([], arguments)
