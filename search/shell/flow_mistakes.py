"""Finds the searches that never ran, or never got their files, because of how a line is joined."""

import os
from collections.abc import Collection, Iterator

from grepglass.search.model import Cause
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell.rewriting import LineMistake, with_replacements
from grepglass.search.shell.steps import LineStep, steps_in
from grepglass.search.shell.syntax.nodes import Assignment

_WHY_SKIPPED = {
    "&&": "the step before its && failed or found nothing",
    "||": "the step before its || succeeded",
    ";": "an earlier step ended the shell, as any that fails or finds nothing does under set -e",
}
_KEEP_NAMES_WHOLE = ("--null", "--delimiter", "-I")


def skipped_searches(
    line: str, dialect: ShellDialect, cwd: str, skipped: Collection[str], error: str
) -> Iterator[LineMistake]:
    """For each search among the `skipped` steps, a line that runs it.

    The line starts in `cwd`. `error` is the message of the step that failed, if one did.
    """
    steps = steps_in(line, dialect)
    for index, step in enumerate(steps):
        if step.kind and step.text in skipped:
            kept = [each.text for each in steps[:index] if _prepares_later_steps(each, cwd)]
            corrected, never_ran = " && ".join([*kept, step.text]), f"{step.text} never ran"
            if error and step.after != "||":
                yield LineMistake(corrected, f"after “{error}”, {never_ran}", Cause.ERROR)
            else:
                yield LineMistake(corrected, f"{never_ran}, because {_WHY_SKIPPED[step.after]}")


def names_split_by_xargs(line: str, dialect: ShellDialect) -> Iterator[LineMistake]:
    """Unless it is told otherwise, xargs takes a name with a space in it for two names."""
    for step in steps_in(line, dialect):
        for command in step.commands:
            is_piped_xargs = command.program == "xargs" and command.piped_from is not None
            if is_piped_xargs and not command.has(*_KEEP_NAMES_WHOLE):
                corrected = with_replacements(line, (command.name_span, r"tr '\n' '\0' | xargs -0"))
                yield LineMistake(corrected, "xargs splits a file's name at each space")


def _prepares_later_steps(step: LineStep, cwd: str) -> bool:
    """Whether the step sets a variable, or enters a folder that exists."""
    if isinstance(step.pipeline.stages[0], Assignment):
        return True
    if not step.is_simple or [command.program for command in step.commands] != ["cd"]:
        return False
    return os.path.isdir(os.path.join(cwd, step.folder or "", *step.commands[0].paths))
