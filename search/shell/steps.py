"""Splits a command line into its steps, and tells its searches and reads from its other work."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.commands import commands_in, commands_of
from grepglass.search.shell.program import inner_of, kind_of, program_of
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import (
    Assignment,
    CommandGroup,
    NotReplayed,
    Pipeline,
    RedirectKind,
    Script,
    SimpleCommand,
    Stage,
    body_of,
    stages_in,
)
from grepglass.search.shell.syntax.parser import parse
from grepglass.search.shell.validation import validate_script

_MOST_TELLING_FIRST = (ToolKind.GREP, ToolKind.FIND, ToolKind.READ, ToolKind.LIST)
_CHANGE_FOLDER = ("cd", "pushd", "popd")


class InnerLine(NamedTuple):
    """A command line without the `bash -c` that may have wrapped it."""

    text: str
    dialect: ShellDialect
    wrapper: str = ""

    def wrap(self, text: str) -> str:
        """Another line, wrapped as this one was."""
        return self.wrapper + shlex.quote(text) if self.wrapper else text


@dataclass(frozen=True, slots=True)
class LineStep:
    """One pipeline at the top level of a line."""

    text: str
    """As typed, without the text of any here-document."""
    pipeline: Pipeline
    commands: tuple[ParsedCommand, ...]
    """Those inside groups and loops are included."""
    kind: ToolKind | None
    """None unless the step prints what it searches for or reads."""
    folder: str | None
    """Where earlier `cd`s lead. It is empty before any, and None after one that is not literal."""
    refusal: str
    """Why the step cannot be replayed. It is empty if the step can be."""

    @property
    def after(self) -> str:
        """What joins it to the step before: `;`, `&&` or `||`."""
        return self.pipeline.after

    @property
    def is_simple(self) -> bool:
        """Whether the step is a pipeline of plain commands, with no loop, branch or group."""
        return all(isinstance(stage, SimpleCommand) for stage in self.pipeline.stages)

    @property
    def is_other_work(self) -> bool:
        """Whether the step is left out when the line's searches are replayed."""
        return bool(self.refusal) or any(program_of(c).depends_on_machine for c in self.commands)


@lru_cache(maxsize=1024)
def steps_in(line: str, dialect: ShellDialect = ShellDialect.BASH) -> tuple[LineStep, ...]:
    """The steps of any line. For a line that is only `bash -c '...'`, they are those inside."""
    inner = unwrapped(line, dialect)
    return tuple(_steps(inner.text, parse(inner.text, inner.dialect), inner.dialect))


def unwrapped(line: str, dialect: ShellDialect = ShellDialect.BASH) -> InnerLine:
    """The line that `bash -c '...'` runs, if that is all that `line` does. Otherwise, `line`."""
    stages = [stage for pipeline in parse(line, dialect) for stage in pipeline.stages]
    if len(stages) == 1 and isinstance(stages[0], SimpleCommand) and not stages[0].redirects:
        for command in commands_in(line, dialect):
            if command.is_literal and (script := program_of(command).script(command)):
                return InnerLine(*script, line[: command.operands[0].span[0]])
    return InnerLine(line, dialect)


def classify(line: str, dialect: ShellDialect = ShellDialect.BASH) -> ToolKind | None:
    """GREP, FIND, READ or LIST, if the line does any of those, even among other work."""
    return _most_telling(step.kind for step in steps_in(line, dialect))


def final_folder(line: str, dialect: ShellDialect) -> str | None:
    """Where the line leaves its own shell, in the form of `LineStep.folder`."""
    steps = () if unwrapped(line, dialect).wrapper else steps_in(line, dialect)
    return _folder_after(steps[-1]) if steps else ""


def without_other_work(line: str, dialect: ShellDialect = ShellDialect.BASH) -> str | None:
    """The steps of a line that can be replayed, or None if no search or read is among them.

    A step that is left out is taken to have succeeded. A line that loses none comes back as it is.
    """
    steps = steps_in(line, dialect)
    kept = replayable_steps(steps)
    if not any(step.kind for step in kept):
        return None
    if len(kept) == len(steps):
        return line
    joiners = {";": "; ", "&&": " && ", "||": " || "}
    shorter = kept[0].text + "".join(joiners[step.after] + step.text for step in kept[1:])
    return unwrapped(line, dialect).wrap(shorter)


def replayable_steps(steps: Sequence[LineStep]) -> list[LineStep]:
    """The steps that `without_other_work` keeps, each joined to the kept one before it."""
    kept: list[LineStep] = []
    follows_dropped = starts_new_list = False
    sets_unknown_variable = any(step.refusal and _assigns(step) for step in steps)
    for step in steps:
        starts_new_list = starts_new_list or step.after == ";"
        if step.refusal and step.folder is not None and _folder_after(step) != step.folder:
            break  # The later steps would run in the wrong folder.
        follows_dropped = (
            step.is_other_work
            or (follows_dropped and step.after == "||")
            or (sets_unknown_variable and _assigns(step))
        )
        if not follows_dropped:
            after = ";" if starts_new_list else step.after
            kept.append(replace(step, pipeline=step.pipeline._replace(after=after)))
            starts_new_list = False
    return kept


def _steps(line: str, script: Script, dialect: ShellDialect) -> Iterator[LineStep]:
    folder: str | None = ""
    for pipeline in script:
        step = LineStep(
            line[slice(*pipeline.span)],
            pipeline,
            tuple(commands_of((pipeline,), dialect)),
            _kind_of(pipeline, dialect),
            folder,
            _refusal_of(pipeline, dialect),
        )
        folder = _folder_after(step)
        yield step


def _refusal_of(pipeline: Pipeline, dialect: ShellDialect) -> str:
    try:
        validate_script((pipeline,), dialect)
    except NotReplayed as refusal:
        return refusal.reason
    return ""


def _kind_of(pipeline: Pipeline, dialect: ShellDialect) -> ToolKind | None:
    """A command that only filters another's output does not count: `make | grep x` is a build."""
    if any(redirect.kind.saves_output for redirect in pipeline.stages[-1].redirects):
        return None
    kinds: list[ToolKind | None] = []
    for index, stage in enumerate(pipeline.stages):
        if not isinstance(stage, SimpleCommand):
            kinds += [_kind_of(inner, dialect) for inner in body_of(stage)]
        elif command := next(commands_of((Pipeline((stage,)),), dialect), None):
            inner = inner_of(command)
            if inner and program_of(inner).changes_files(inner):
                return None
            has_own_input = command.paths or _has_redirect(stage, RedirectKind.FROM_FILE)
            if has_own_input or (index == 0 and _needs_no_path(command)):
                kinds.append(kind_of(command))
    return _most_telling(kinds)


def _needs_no_path(command: ParsedCommand) -> bool:
    """Whether the command looks at the folder when given no path. A reader reads its input."""
    has_document = any(r.kind is RedirectKind.HERE_DOCUMENT for r in command.redirects)
    return kind_of(command) is not ToolKind.READ and not has_document


def _has_redirect(stage: Stage, kind: RedirectKind) -> bool:
    return any(redirect.kind is kind for redirect in stage.redirects)


def _most_telling(kinds: Iterable[ToolKind | None]) -> ToolKind | None:
    present = set(kinds)
    return next((kind for kind in _MOST_TELLING_FIRST if kind in present), None)


def _assigns(step: LineStep) -> bool:
    return any(isinstance(stage, Assignment) for stage in stages_in((step.pipeline,)))


def _folder_after(step: LineStep) -> str | None:
    first, *later = step.pipeline.stages
    is_subshell = later or (isinstance(first, CommandGroup) and first.is_subshell)
    if is_subshell or not any(command.program in _CHANGE_FOLDER for command in step.commands):
        return step.folder
    command = step.commands[0]
    is_plain = step.is_simple and command.is_literal and len(command.paths) == 1
    if not is_plain or command.paths == ["-"] or command.program == "popd":
        return None
    target = command.paths[0]
    if step.folder is None:
        return os.path.normpath(target) if os.path.isabs(target) else None
    return os.path.normpath(os.path.join(step.folder, target))
