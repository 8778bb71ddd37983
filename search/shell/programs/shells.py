"""bash, sh and zsh with `-c`. The interpreter runs their line, so no real shell starts."""

from collections.abc import Mapping

from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.invocation import Execution, Invocation
from grepglass.search.shell.program import Program
from grepglass.search.shell.steps import classify
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed
from grepglass.search.shell.validation import parse_replayable


def _script(command: ParsedCommand) -> tuple[str, ShellDialect] | None:
    if command.has("-c") and len(command.paths) == 1:
        return command.paths[0], ShellDialect(command.program)
    return None


def _required_script(command: ParsedCommand) -> tuple[str, ShellDialect]:
    if not (script := _script(command)):
        raise NotReplayed("a shell is replayed only with -c and one command line")
    return script


def _kind(command: ParsedCommand) -> ToolKind | None:
    return classify(command.paths[0]) if command.has("-c") and command.paths else None


def _run(call: Invocation) -> Execution:
    return call.run_in_new_shell(call, *_required_script(call.command))


def _shell(dialect: ShellDialect, aliases: Mapping[str, str]) -> Program:
    return Program(
        dialect.value,
        aliases=aliases,
        flags=Grammar("-c, -l --login", flags_first=True),
        script=_script,
        kind=_kind,
        run=_run,
        check=lambda command: parse_replayable(*_required_script(command)),
    )


PROGRAMS = (_shell(ShellDialect.BASH, {"sh": ""}), _shell(ShellDialect.ZSH, {}))
