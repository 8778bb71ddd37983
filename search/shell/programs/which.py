"""which and `command -v`. They can only answer for this machine, and the reply says so."""

import re

from grepglass.search.backends.runner import find_program
from grepglass.search.model import FlagKind
from grepglass.search.shell.invocation import Execution, Invocation
from grepglass.search.shell.pipes import text_pipe
from grepglass.search.shell.program import Program, program_named
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_PROGRAM_NAME = re.compile(r"\w[\w.+-]*")


def _look_up(call: Invocation) -> Execution:
    """In zsh `which` is a built-in, which knows the other built-ins and says what it lacks."""
    call.flag(FlagKind.STAND_IN, "the programs are this machine's; the agent's may be others")
    is_which = call.command.program == "which"
    is_zsh_which = is_which and call.state.is_zsh
    found = []
    for name in call.command.paths:
        if program_named(name).is_builtin and (is_zsh_which or not is_which):
            answer: str | None = f"{name}: shell built-in command" if is_which else name
        else:
            answer = find_program(name)
        found.append(answer is not None)
        if answer or is_zsh_which:
            yield text_pipe(f"{answer}\n" if answer else f"{name} not found\n")
    is_one_enough = not (is_which or call.state.is_zsh)
    return 0 if all(found) or (is_one_enough and any(found)) else 1


def _check(command: ParsedCommand) -> None:
    if command.program == "command" and not command.has("-v"):
        raise NotReplayed("command is replayed only with -v, or before another command")
    if not command.paths or not all(map(_PROGRAM_NAME.fullmatch, command.paths)):
        raise NotReplayed(f"{command.program} is replayed only with the names of programs")


PROGRAMS = (
    Program("which", flags=Grammar(), run=_look_up, check=_check, depends_on_machine=True),
    Program(
        "command",
        is_builtin=True,
        flags=Grammar("-v", flags_first=True),
        run=_look_up,
        check=_check,
        depends_on_machine=True,
    ),
)
