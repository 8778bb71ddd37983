"""grep: GNU's, or ugrep where the harness puts that in its place."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import ClassVar

from grepglass.search.backends.grep import SystemGrep, grep_command
from grepglass.search.backends.matcher import Pattern, UnprintedMatches
from grepglass.search.backends.runner import Runner
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Row
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Switch
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope import text
from grepglass.search.scope.area import Scope
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.shell.invocation import ErrorText, Execution, Invocation, exiting
from grepglass.search.shell.program import OutputFormat, PrintedText, Program, always
from grepglass.search.shell.programs import ugrep
from grepglass.search.shell.programs.grep_targets import RECURSIVE, targets_of
from grepglass.search.shell.programs.kit import searching
from grepglass.search.shell.programs.kit.line_printer import LinePrinter
from grepglass.search.shell.programs.kit.listing import NO_RULES
from grepglass.search.shell.programs.kit.search_filter import SearchFilter
from grepglass.search.shell.programs.kit.search_output import keeps_lines, search_rows
from grepglass.search.shell.programs.kit.search_printer import BinaryNotice, SearchPrinter
from grepglass.search.shell.programs.kit.search_remedies import SEARCH_SWITCHES, SearchRewriter
from grepglass.search.shell.programs.kit.searching import OutputMode
from grepglass.search.shell.rewriting import LineMistake
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_OWN_FLAGS = """
    -x --line-regexp, -r --recursive, -R --dereference-recursive, -s --no-messages, -Z --null,
    --include=, --exclude=, --exclude-dir=, --binary-files=, --line-buffered, --no-ignore-files
"""
_SMALLEST_BUFFER = 32 * 1024
_LACKS_UGREPS_FLAG = ErrorText(
    "grep: unrecognized option '--no-ignore-files'\n"
    "Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.\n",
    ErrorKind.BAD_ARGUMENT,
)


@dataclass(frozen=True, slots=True)
class _TypedGrep(SystemGrep):
    """grep prints a binary file's matches up to the buffer that holds its first NUL."""

    def withheld_files(
        self, pattern: Pattern, counts: Mapping[str, int], inventory: FileInventory, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        for path, held in SystemGrep.withheld_files(self, pattern, counts, inventory, runner):
            printed = 0
            if held.cause is Cause.BINARY and b"\0" not in text.head_of(path, _SMALLEST_BUFFER):
                done = runner.unlogged().run(
                    [*grep_command(pattern), "--", path], "/", env=self.env
                )
                printed = done.stdout.count(b"\n")
            if printed < held.stop:
                yield path, held._replace(start=printed)


@dataclass(frozen=True, slots=True)
class _ByteGrep(_TypedGrep):
    """Under `LC_ALL=C` each byte is a character, so no line is withheld for its encoding."""

    env = MappingProxyType({**SystemGrep.env, "LC_ALL": "C"})

    def withheld_lines(
        self, pattern: Pattern, paths: Iterable[str], scope: Scope, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        return iter(())


def _grep(call: Invocation) -> Execution:
    command = call.command
    if call.shell.grep_is_ugrep and not (command.is_system or command.has("--null")):
        # ugrep takes no notice of the locale, so neither may its stand-in.
        return _ugrep(replace(call, command=replace(command, environment={})))
    if command.has("--no-ignore-files"):
        return exiting(2, _LACKS_UGREPS_FLAG)
    if (option := command.unlisted) and (error := searching.unknown_flag_error(call)):
        quoted = f"{option.typed}={option.text}" if option.value else option.typed
        return exiting(2, error._replace(text=error.text.replace(option.typed, quoted, 1)))
    pattern = searching.posix_pattern(command)
    return _filter(call, pattern) if _reads_input(command) else _search(call, pattern)


def _search(call: Invocation, pattern: Pattern) -> Execution:
    command = call.command
    mode, binary_files = searching.posix_mode(command), _binary_files(command)
    as_text = binary_files == "text" or (mode is not OutputMode.LINES and binary_files == "binary")
    area, operands, errors = targets_of(call, replace(NO_RULES, binary=as_text))
    matcher = _ByteGrep() if command.is_in_c_locale else _TypedGrep()
    found = call.search_context(matcher, Order.WALK).grep(pattern, area, mode.unit)
    if error := searching.search_error(found.source):
        yield error
        return 2
    notices = {}
    if binary_files == "binary" and not as_text:
        notices = _binary_notices(found.source, command.count("--max-count"))
    # Under -r, Apple's grep names even a single file. GNU's does so only in a folder.
    names_any = call.context.behaviour.ran_on_a_mac or any(
        os.path.isdir(top) for _, top in operands
    )
    many_files = len(command.paths) > 1 or (command.has(*RECURSIVE) and names_any)
    printer = _printer(call, pattern, many_files=many_files)
    results = SearchPrinter(call, found, printer, mode, operands, errors, notices)
    if not as_text:
        results = replace(results, text_of=_printable)
    if mode is OutputMode.COUNT:
        results = replace(results, prints_zero_for=lambda _: True)
    yield from results.parts()
    has_results = bool(found or notices)
    return searching.search_status(command, has_results=has_results, has_failed=bool(errors))


def _ugrep(call: Invocation) -> Execution:
    command = call.command
    if option := command.unlisted:
        raise NotReplayed(f"ugrep {option.typed} is not modelled")
    if error := ugrep.syntax_error(typed := searching.posix_pattern(command)):
        yield error
        return 2
    pattern = ugrep.translated(call, typed)
    if call.run_real(searching.numbering_grep(pattern), b"").status > 1:
        raise ugrep.rejection(typed)
    if _reads_input(command):
        return (yield from _filter(call, pattern))
    scope = ugrep.scope_of(command, as_text=_binary_files(command) == "text")
    area, operands, errors = targets_of(call, scope, is_ugrep=True)
    mode = searching.posix_mode(command)
    found = call.search_context(ugrep.STAND_IN, Order.THREADS, "ugrep").grep(
        pattern, area, mode.unit
    )
    yield from errors.values()  # ugrep drops the bad paths first, and then counts the rest.
    operands = [each for each in operands if each.top not in errors]
    many_files = len(operands) != 1 or command.has(*RECURSIVE) or os.path.isdir(operands[0].top)
    printer = _printer(call, pattern, many_files=many_files)
    printer = replace(printer, layout=replace(printer.layout, gap_between_files=False))
    operands = [each._replace(typed=ugrep.without_dot(each.typed)) for each in operands]
    results = SearchPrinter(
        call,
        found,
        printer,
        mode,
        operands,
        order=Order.THREADS,
        text_of=ugrep.without_mark,
    )
    if mode is OutputMode.COUNT:
        results = replace(
            results, prints_zero_for=lambda p: not ugrep.STAND_IN.skip_cause(p, scope)
        )
    yield from results.parts()
    has_failed = any(error.kind is not ErrorKind.NOT_A_FILE for error in errors.values())
    return searching.search_status(command, has_results=bool(found), has_failed=has_failed)


def _printer(call: Invocation, pattern: Pattern, *, many_files: bool) -> LinePrinter:
    context = searching.context_lines(call.command)
    return searching.posix_printer(call, pattern, context, many_files=many_files)


def _filter(call: Invocation, pattern: Pattern) -> Execution:
    argv, mode = searching.numbering_grep(pattern), searching.posix_mode(call.command)
    printer = _printer(call, pattern, many_files=False)
    return SearchFilter(call, argv, printer, mode, "(standard input)", needs_utf8=True).run()


def _reads_input(command: ParsedCommand) -> bool:
    if "-" in command.paths and len(command.paths) > 1:
        raise NotReplayed("searching the input beside files is not modelled")
    return command.paths == ["-"] or not (command.paths or command.has(*RECURSIVE))


def _binary_files(command: ParsedCommand) -> str:
    """The value of `--binary-files`, which `-a` and `-I` also set."""
    if not (option := command.last("--text", "-I", "--binary-files")):
        return "binary"
    handling = {"--text": "text", "-I": "without-match"}.get(option.name, option.text)
    if handling not in ("binary", "text", "without-match"):
        raise NotReplayed(f"--binary-files={handling} is not modelled")
    return handling


def _printable(hit: Hit) -> bytes:
    if hit.context and not text.is_utf8(hit.raw):
        raise NotReplayed("what grep does with a context line that is not UTF-8 is not modelled")
    return hit.raw


def _binary_notices(source: LineSearch, most: int | None) -> dict[str, BinaryNotice]:
    """grep's "binary file matches" notice for each file that gets one.

    A UTF-16 file gets none, since its bytes do not match. Nor does a file in which `-m` stops the
    search before the binary part.
    """
    paths = {
        path
        for drop in source.drops
        if drop.cause in (Cause.BINARY, Cause.ENCODING)
        for path, start, _ in drop.slices
        if (most is None or start < most) and not text.is_utf16(path)
    }
    return dict.fromkeys(paths, lambda name: ErrorText(f"grep: {name}: binary file matches\n"))


def _batch_flags(command: ParsedCommand) -> list[str] | None:
    """The flags that make one grep of many files print what one grep for each file would.

    There are none for context, which separates the files, or for `-q`, which stops at the first
    match.
    """
    differs = command.has("--quiet", *RECURSIVE) or any(searching.context_lines(command))
    return None if differs or command.unlisted else ["--no-filename"]


def _rows(command: ParsedCommand, logged: PrintedText) -> tuple[Row, ...] | None:
    return search_rows(command, logged, is_numbered=command.has("--line-number"))


class _GrepRewriter(SearchRewriter):
    switches: ClassVar[Mapping[Switch, str]] = SEARCH_SWITCHES | {
        Switch.EXTENDED: "-E",
        Switch.LINKS: "-R",
        Switch.IGNORED: "--no-ignore-files",
    }
    glob_flags = ("--include", "--exclude", "--exclude-dir")
    new_glob_flag = "--include="

    def flags_for_any_depth(self, glob: str) -> str:
        include = super().flags_for_any_depth(os.path.basename(glob))
        return include if self.command.has(*RECURSIVE) else f"-r {include}"

    def mistakes(self) -> Iterator[LineMistake]:
        yield from super().mistakes()
        if not self.command.has(*RECURSIVE):
            recursive = self.changed(self.insertion("-r"))
            yield LineMistake(recursive, "without -r, grep enters no folder")


PROGRAMS = (
    Program(
        "grep",
        aliases={"egrep": "--extended-regexp", "fgrep": "--fixed-strings"},
        flags=Grammar(searching.SEARCH_FLAGS + searching.POSIX_FLAGS + _OWN_FLAGS),
        takes_pattern=True,
        kind=always(ToolKind.GREP),
        pattern=searching.posix_pattern,
        search_terms=searching.search_terms,
        sets_limit=searching.has_max_count,
        run=_grep,
        check=searching.check_max_count,
        reports_unknown_flags=True,
        takes_c_locale=True,
        batch_flags=_batch_flags,
        output=OutputFormat(
            rows=_rows, keeps_lines=keeps_lines, error_names=("ugrep", "egrep", "fgrep")
        ),
        remedies=_GrepRewriter,
    ),
)
