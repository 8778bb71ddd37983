"""xargs, with a program that searches or reads the files which another has listed."""

import os
import re

from grepglass.search.shell.commands import read_command
from grepglass.search.shell.invocation import Execution, Invocation
from grepglass.search.shell.pipes import data_of, read_all
from grepglass.search.shell.program import Program, inner_of, kind_of
from grepglass.search.shell.programs.kit.given_files import (
    check_number_of_runs,
    in_batches,
    remove_listing_from_ledger,
    run_inner,
    searches_or_reads,
    take_over_filters,
)
from grepglass.search.shell.rewriting import CommandRewriter
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_SOME_RUN_FAILED = 123
_QUOTED = re.compile(r""""([^"\n\0]*)"|'([^'\n\0]*)'|\\([^\n\0])""")
_WORD = rf"(?:{_QUOTED.pattern}|[^ \t\n])+"
_NEWLINES = ("\n", "\\n")


def _xargs(call: Invocation) -> Execution:
    command, inner_call = call.command, take_over_filters(call)
    first_source = len(call.context.sources)
    lines = read_all(call.input(), "xargs")
    remove_listing_from_ledger(call, first_source, lines, "xargs")
    names = _names_in(os.fsdecode(data_of(lines)), command)
    if not names and command.has("--no-run-if-empty"):
        return 0
    command_lines, status = _command_lines(command, names), 0
    check_number_of_runs(call, len(command_lines))
    for words in command_lines:
        if (yield from run_inner(inner_call, words)):
            status = _SOME_RUN_FAILED
    return status


def _names_in(text: str, command: ParsedCommand) -> list[str]:
    if option := command.last("--null", "--delimiter"):
        is_null = option.name == "--null"
        if not is_null and (option.text not in _NEWLINES or "\0" in text):
            raise NotReplayed(f"xargs -d {option.text} is not modelled here")
        delimiter = "\0" if is_null else "\n"
        return text.removesuffix(delimiter).split(delimiter) if text else []
    if re.search("['\"\\\\\0]", _QUOTED.sub("", text)):
        raise NotReplayed("the input of xargs holds an open quote, which is not modelled")
    names = re.finditer(r"[^ \t\n].*" if command.has("-I") else _WORD, text)
    return [_QUOTED.sub(lambda part: part[part.lastindex or 0], name[0]) for name in names]


def _command_lines(command: ParsedCommand, names: list[str]) -> list[list[str]]:
    (program, *arguments), most = command.paths, command.count("--max-args")
    placeholder = command.value("-I")
    if most == 0 or (command.has("-I") and (most or not placeholder)):
        raise NotReplayed("these flags of xargs are not modelled")
    if not placeholder:
        return list(in_batches(command.paths, names, most))
    return [[program, *(word.replace(placeholder, name) for word in arguments)] for name in names]


def _inner(command: ParsedCommand) -> ParsedCommand | None:
    return read_command(command.operands) if command.operands else None


def _check(command: ParsedCommand) -> None:
    if not searches_or_reads(inner_of(command)):
        raise NotReplayed("xargs is replayed only with a search or a read")


class _XargsRewriter(CommandRewriter):
    def file_listing(self) -> str | None:
        return self.line[: self.command.piped_from] if self.command.piped_from else None


PROGRAMS = (
    Program(
        "xargs",
        flags=Grammar(
            "-0 --null, -d --delimiter=, -r --no-run-if-empty, -n --max-args=, -I=",
            flags_first=True,
        ),
        inner=_inner,
        kind=lambda command: kind_of(inner) if (inner := inner_of(command)) else None,
        run=_xargs,
        check=_check,
        remedies=_XargsRewriter,
    ),
)
