"""Finds the searches that never ran, or never got their files, because of how a line is joined."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from grepglass.search.model import Cause
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell.rewriting import LineMistake, with_replacements
from grepglass.search.shell.steps import LineStep, steps_in
from grepglass.search.shell.syntax.nodes import Assignment, CommandGroup, IfStatement, Script, Stage

_WHY_SKIPPED = {
    "&&": "the step before its && failed or found nothing",
    "||": "the step before its || succeeded",
    ";": "an earlier step ended the shell, as any that fails or finds nothing does under set -e",
}
_BRANCH_NOT_TAKEN = "the test of its `if` went the other way"
_KEEP_NAMES_WHOLE = ("--null", "--delimiter", "-I")


class _StepInPlace(NamedTuple):
    step: LineStep
    setup: tuple[str, ...]
    """The earlier steps that it needs, in order to run by itself."""
    reason: str
    """The reason to give if the step was skipped."""


def skipped_searches(
    line: str, dialect: ShellDialect, cwd: str, skipped: Collection[str], error: str
) -> Iterator[LineMistake]:
    """For each search among the `skipped` steps, a line that runs it.

    The line starts in `cwd`. `error` is the message of the step that failed, if one did.
    """
    for step, setup, reason in _steps_at_any_depth(line, dialect, cwd):
        if step.kind and step.text in skipped:
            corrected, never_ran = " && ".join([*setup, step.text]), f"{step.text} never ran"
            if error and step.after != "||":
                yield LineMistake(corrected, f"after “{error}”, {never_ran}", Cause.ERROR)
            else:
                yield LineMistake(corrected, f"{never_ran}, because {reason}")


def names_split_by_xargs(line: str, dialect: ShellDialect) -> Iterator[LineMistake]:
    """Unless it is told otherwise, xargs takes a name with a space in it for two names."""
    for step in steps_in(line, dialect):
        for command in step.commands:
            is_piped_xargs = command.program == "xargs" and command.piped_from is not None
            if is_piped_xargs and not command.has(*_KEEP_NAMES_WHOLE):
                corrected = with_replacements(line, (command.name_span, r"tr '\n' '\0' | xargs -0"))
                yield LineMistake(corrected, "xargs splits a file's name at each space")


def names_quoted_by_git(line: str, dialect: ShellDialect) -> Iterator[LineMistake]:
    """A filter, or xargs, does not know `café.md` in git's `"caf\\303\\251.md"`."""
    for step in steps_in(line, dialect):
        for command in step.commands[:-1]:
            if command.program in ("git ls-files", "git grep"):
                end = command.words[0].span[1]
                corrected = with_replacements(line, ((end, end), " -c core.quotePath=false"))
                effect = "git prints a name that is not ASCII in quotes and with octal escapes"
                effect += ", and the rest of the pipeline got it in that form"
                yield LineMistake(corrected, effect, Cause.ENCODING, is_whole_reason=True)


def _steps_at_any_depth(
    line: str, dialect: ShellDialect, cwd: str, is_branch: bool = False
) -> Iterator[_StepInPlace]:
    """The line's steps, with those inside `( )`, `{ }` and the branches of an `if`."""
    setup: list[str] = []
    for step in steps_in(line, dialect):
        is_chosen_by_if = is_branch and step.after == ";"
        reason = _BRANCH_NOT_TAKEN if is_chosen_by_if else _WHY_SKIPPED[step.after]
        yield _StepInPlace(step, tuple(setup), reason)
        stage, folder = step.pipeline.stages[0], os.path.join(cwd, step.folder or "")
        for body in filter(None, _bodies_of(stage)):
            text = line[body[0].span[0] : body[-1].span[1]]
            for inner in _steps_at_any_depth(text, dialect, folder, isinstance(stage, IfStatement)):
                yield inner._replace(setup=(*setup, *inner.setup))
        if _prepares_later_steps(step, cwd):
            setup.append(step.text)


def _bodies_of(stage: Stage) -> tuple[Script, ...]:
    if isinstance(stage, IfStatement):
        return stage.body, stage.otherwise
    return (stage.body,) if isinstance(stage, CommandGroup) else ()


def _prepares_later_steps(step: LineStep, cwd: str) -> bool:
    """Whether the step sets a variable, or enters a folder that exists."""
    if isinstance(step.pipeline.stages[0], Assignment):
        return True
    if not step.is_simple or [command.program for command in step.commands] != ["cd"]:
        return False
    return os.path.isdir(os.path.join(cwd, step.folder or "", *step.commands[0].paths))
