"""grep: GNU's, or ugrep where the harness puts that in its place."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from grepglass.search.backends.grep import SystemGrep
from grepglass.search.backends.matcher import Pattern, UnprintedMatches
from grepglass.search.backends.posix import pattern_flags
from grepglass.search.backends.runner import Runner
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.source import Hit
from grepglass.search.scope import text
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.shell.commands import ParsedCommand
from grepglass.search.shell.programs import ugrep
from grepglass.search.shell.programs.grep_targets import RECURSIVE, targets_of
from grepglass.search.shell.programs.listing import NO_RULES
from grepglass.search.shell.programs.piped import filter_input
from grepglass.search.shell.programs.printer import Layout
from grepglass.search.shell.programs.report import Notice, Report
from grepglass.search.shell.programs.searching import (
    OutputMode,
    context_of,
    refusal_to_search,
    status_of,
    unknown_flag,
)
from grepglass.search.shell.run import Complaint, Run, Running
from grepglass.search.shell.syntax.nodes import NotReplayed

_SYNTAXES = ("--extended-regexp", "--basic-regexp", "--fixed-strings", "--perl-regexp")
_CHANGE_THE_MATCH = {"--word-regexp": "-w", "--line-regexp": "-x", "--invert-match": "-v"}
_SMALLEST_BUFFER = 32 * 1024
_NO_SUCH_FLAG = (
    "grep: unrecognized option '--no-ignore-files'\n"
    "Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.\n"
)


@dataclass(frozen=True, slots=True)
class _AsTyped(SystemGrep):
    """grep prints a binary file's matches up to the buffer that holds its first NUL."""

    def withheld_files(
        self, pattern: Pattern, counts: Mapping[str, int], inventory: FileInventory, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        for path, held in SystemGrep.withheld_files(self, pattern, counts, inventory, runner):
            printed = 0
            if held.cause is Cause.BINARY and b"\0" not in text.head_of(path, _SMALLEST_BUFFER):
                done = runner.unlogged().run(["grep", *pattern_flags(pattern), "--", path], "/")
                printed = done.stdout.count(b"\n")
            if printed < held.stop:
                yield path, held._replace(start=printed)


_AS_TYPED = _AsTyped()


def grep(run: Run) -> Running:
    command = run.command
    if run.shell.grep_is_ugrep and not (command.is_system or command.has("--null")):
        return (yield from _ugrep(run))
    if command.has("--no-ignore-files"):
        yield Complaint(_NO_SUCH_FLAG, ErrorKind.BAD_ARGUMENT)
        return 2
    if complaint := unknown_flag(run):
        yield complaint
        return 2
    pattern = pattern_of(command)
    if _reads_input(command):
        return (yield from _filter(run, pattern))
    mode, binary_files = OutputMode.of(command), _binary_files(command)
    as_text = binary_files == "text" or (mode is not OutputMode.LINES and binary_files == "binary")
    area, operands, faults = targets_of(run, replace(NO_RULES, binary=as_text))
    found = run.searching(_AS_TYPED, Order.WALK).grep(pattern, area, mode.unit)
    if complaint := refusal_to_search(found.source):
        yield complaint
        return 2
    notices = {}
    if binary_files == "binary" and not as_text:
        notices = _binary_notices(found.source, command.count("--max-count"))
    has_folder = command.has(*RECURSIVE) and any(os.path.isdir(top) for _, top in operands)
    layout = layout_of(run, pattern, many_files=has_folder or len(command.paths) > 1)
    report = Report(run, found, layout, mode, operands, faults, notices)
    report = report if as_text else replace(report, clean=_printable)
    yield from (replace(report, gets_a_zero=bool) if mode is OutputMode.COUNT else report).parts()
    return status_of(command, bool(found or notices), bool(faults))


def _ugrep(run: Run) -> Running:
    command = run.command
    if option := command.unlisted:
        raise NotReplayed(f"ugrep {option.typed} is not modelled")
    if complaint := ugrep.syntax_error(typed := pattern_of(command)):
        yield complaint
        return 2
    pattern = ugrep.translated(run, typed)
    if run.real(_filter_argv(pattern), b"").status > 1:
        raise ugrep.rejection(typed)
    if _reads_input(command):
        return (yield from _filter(run, pattern))
    scope = ugrep.scope_of(command, as_text=_binary_files(command) == "text")
    area, operands, faults = targets_of(run, scope, is_ugrep=True)
    mode = OutputMode.of(command)
    found = run.searching(ugrep.STAND_IN, Order.THREADS, "ugrep").grep(pattern, area, mode.unit)
    many_files = len(operands) != 1 or command.has(*RECURSIVE) or os.path.isdir(operands[0][1])
    layout = replace(layout_of(run, pattern, many_files=many_files), parts_files=False)
    operands = [(ugrep.without_dot(name), top) for name, top in operands]
    report = Report(run, found, layout, mode, operands, faults, order=Order.THREADS)
    if mode is OutputMode.COUNT:
        report = replace(
            report, gets_a_zero=lambda path: not ugrep.STAND_IN.skip_cause(path, scope)
        )
    yield from replace(report, clean=ugrep.without_mark).parts()
    return status_of(command, bool(found), bool(faults))


def pattern_of(command: ParsedCommand) -> Pattern:
    """For grep and git grep."""
    syntaxes = {option.name for option in command.options if option.name in _SYNTAXES}
    if not command.patterns or len(syntaxes) > 1:
        raise NotReplayed(f"{command.program} is replayed only with a pattern in one syntax")
    first, *others = (pattern.text for pattern in command.patterns)
    flags = [short for name, short in _CHANGE_THE_MATCH.items() if command.has(name)]
    flags += ["-P"] * command.has("--perl-regexp")
    flags += [word for other in others for word in ("-e", other)]
    return Pattern(
        first,
        ignore_case=command.has("--ignore-case"),
        literal=command.has("--fixed-strings"),
        basic=not command.has("--extended-regexp"),
        flags=tuple(flags),
    )


def layout_of(run: Run, pattern: Pattern, *, many_files: bool) -> Layout:
    """For grep and git grep."""
    command = run.command
    colour = command.value("--color", "never")
    if colour != "never" and (colour not in ("", "auto") or run.on_terminal):
        raise NotReplayed("grep's colours are not modelled")
    names = command.chosen("--with-filename", "--no-filename")
    return Layout(
        many_files if names is None else names == "--with-filename",
        command.has("--line-number"),
        *context_of(command),
        null=command.has("--null"),
        rewriter=(*_filter_argv(pattern), "-o") if command.has("--only-matching") else (),
    )


def _filter_argv(pattern: Pattern) -> tuple[str, ...]:
    return ("grep", "-n", "-a", *pattern_flags(pattern))


def _filter(run: Run, pattern: Pattern) -> Running:
    layout = layout_of(run, pattern, many_files=False)
    return filter_input(run, _filter_argv(pattern), layout, "(standard input)")


def _reads_input(command: ParsedCommand) -> bool:
    if "-" in command.paths and len(command.paths) > 1:
        raise NotReplayed("searching the input beside files is not modelled")
    return command.paths == ["-"] or not (command.paths or command.has(*RECURSIVE))


def _binary_files(command: ParsedCommand) -> str:
    option = command.last("--text", "-I", "--binary-files")
    handling = (
        {"--text": "text", "-I": "without-match"}.get(option.name, option.text)
        if option
        else "binary"
    )
    if handling not in ("binary", "text", "without-match"):
        raise NotReplayed(f"--binary-files={handling} is not modelled")
    return handling


def _printable(hit: Hit) -> bytes:
    if hit.context and not text.is_utf8(hit.raw):
        raise NotReplayed("what grep does with a context line that is not UTF-8 is not modelled")
    return hit.raw


def _binary_notices(source: LineSearch, most: int | None) -> dict[str, Notice]:
    """UTF-16 gets none: as bytes, it does not match. Nor does a line after the `most` wanted."""
    paths = {
        path
        for drop in source.drops
        if drop.cause in (Cause.BINARY, Cause.ENCODING)
        for path, start, _ in drop.slices
        if (most is None or start < most) and not text.is_utf16(path)
    }
    return dict.fromkeys(paths, lambda name: Complaint(f"grep: {name}: binary file matches\n"))
