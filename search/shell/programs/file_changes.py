"""Programs that change files. They never run, but an audit reads their arguments as edits."""

import os
from collections.abc import Callable, Iterable

from grepglass.search.shell.file_effects import CopiesTo, FileEffect, Removes, SavesInput, Touches
from grepglass.search.shell.program import OutputFormat, Program
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar

_SILENT_UNLESS_ASKED = OutputFormat(fixed_text=lambda command: None if command.unlisted else "")


def _removals(command: ParsedCommand) -> Iterable[FileEffect]:
    return map(Removes, command.paths)


def _copies(command: ParsedCommand) -> Iterable[FileEffect]:
    folder = command.value("--target-directory")
    *sources, target = [*command.paths, f"{folder}/"] if folder else command.paths or [""]
    for source in sources:
        is_into_folder = target.endswith("/") and "*" not in source
        path = target + os.path.basename(source.rstrip("/")) if is_into_folder else target
        yield CopiesTo(path, source, is_move=command.program == "mv")


def _saved_inputs(command: ParsedCommand) -> Iterable[FileEffect]:
    return (SavesInput(path, command.has("--append")) for path in command.paths)


def _changer(
    name: str,
    flags: str,
    effects: Callable[[ParsedCommand], Iterable[FileEffect]] = lambda _: (),
    output: OutputFormat = _SILENT_UNLESS_ASKED,
) -> Program:
    return Program(
        name, flags=Grammar(flags), changes_files=lambda _: True, effects=effects, output=output
    )


PROGRAMS = (
    _changer("rm", "-r -R --recursive, -f --force, -d --dir", _removals),
    _changer("unlink", "", _removals),
    _changer("rmdir", ""),
    _changer("mv", "-f --force, -t --target-directory=", _copies),
    _changer(
        "cp", "-r -R --recursive, -a --archive, -f --force, -p, -t --target-directory=", _copies
    ),
    _changer("mkdir", "-p --parents"),
    _changer("touch", "", lambda command: map(Touches, command.paths)),
    _changer("tee", "-a --append", _saved_inputs, OutputFormat(keeps_lines=lambda _: True)),
)
