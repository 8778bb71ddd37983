"""sleep and kill, which can end a line early. Nothing really waits, and no signal is sent."""

import re
from signal import Signals

from grepglass.search.shell.invocation import Execution, Invocation, ShellStopped, exiting
from grepglass.search.shell.program import SILENT, Program
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import NotReplayed

_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+)([smh]?)")
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}
_SIGNALS = {
    **dict.fromkeys(("", "-TERM", "-SIGTERM", "-15"), Signals.SIGTERM),
    **dict.fromkeys(("-KILL", "-SIGKILL", "-9"), Signals.SIGKILL),
}


def _seconds(command: ParsedCommand) -> float:
    if not (duration := _DURATION.fullmatch(" ".join(command.paths))):
        raise NotReplayed("sleep is replayed only with one length of time")
    return float(duration[1]) * _SECONDS[duration[2]]


def _sleep(call: Invocation) -> Execution:
    call.state.sleeps.append(_seconds(call.command))
    if call.shell.timeout is not None and sum(call.state.sleeps) >= call.shell.timeout:
        raise ShellStopped
    return exiting(0)


def _signal(command: ParsedCommand) -> Signals:
    *flags, process = command.paths or [""]
    if process != "$$" or " ".join(flags) not in _SIGNALS:
        raise NotReplayed("kill is replayed only when it ends the shell itself")
    return _SIGNALS[" ".join(flags)]


def _kill(call: Invocation) -> Execution:
    if not call.shell.reports_signals:
        raise NotReplayed("what this harness says of a killed shell is not known")
    raise ShellStopped(_signal(call.command))


PROGRAMS = (
    Program("sleep", run=_sleep, check=_seconds, output=SILENT),
    Program("kill", is_builtin=True, run=_kill, check=_signal, takes_process_id=True),
)
