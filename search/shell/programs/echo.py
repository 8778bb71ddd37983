"""echo and printf, with which agents put headings between their searches."""

import re

from grepglass.search.shell.invocation import Execution, Invocation, exiting
from grepglass.search.shell.pipes import text_pipe
from grepglass.search.shell.program import OutputFormat, Program
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import NotReplayed
from grepglass.search.shell.syntax.quoting import unescaped

_ECHO_FLAGS = re.compile(r"-[neE]+")
_DIRECTIVE = re.compile("%[%s]")


def _echo_text(command: ParsedCommand, *, is_zsh: bool = False) -> str:
    """zsh's echo applies backslash escapes unless told not to, and ends its flags at a dash."""
    words, flags = command.paths, "e" if is_zsh else ""
    while words and _ECHO_FLAGS.fullmatch(words[0]):
        flags += words.pop(0)
    if is_zsh and words[:1] == ["-"]:
        words.pop(0)
    text = " ".join(words)
    if flags.rfind("e") > flags.rfind("E"):
        text = unescaped(text)
    return text if "n" in flags else f"{text}\n"


def _printf_text(command: ParsedCommand) -> str:
    """printf uses its template again for as long as there are values left."""
    words = command.paths
    ends_flags = words[:1] == ["--"]
    if ends_flags:
        words.pop(0)
    has_flag = bool(words) and not ends_flags and re.match("-.", words[0])
    if not words or has_flag or "%" in _DIRECTIVE.sub("", words[0]):
        raise NotReplayed("printf is replayed only with plain text and %s")
    template, values = unescaped(words[0], also="'\"?"), words[1:]
    slots = _DIRECTIVE.findall(template).count("%s")
    starts = range(0, len(values), slots) if slots and values else [0]
    padded = values + [""] * slots
    return "".join(template % tuple(padded[start : start + slots]) for start in starts)


def _echo(call: Invocation) -> Execution:
    return exiting(0, text_pipe(_echo_text(call.command, is_zsh=call.state.is_zsh)))


def _printf(call: Invocation) -> Execution:
    return exiting(0, text_pipe(_printf_text(call.command)))


PROGRAMS = (
    Program(
        "echo",
        powershell_names=("write-output", "write-host"),
        is_builtin=True,
        run=_echo,
        output=OutputFormat(fixed_text=_echo_text),
    ),
    Program("printf", is_builtin=True, run=_printf, output=OutputFormat(fixed_text=_printf_text)),
)
