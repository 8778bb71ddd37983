"""rg: the engine's own search, printed as the typed command would print it."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import ClassVar

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.ripgrep_flags import pattern_flags
from grepglass.search.backends.ripgrep_notices import (
    binary_matches,
    is_plainly_binary,
    stopped_searching,
)
from grepglass.search.backends.runner import batches
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, FlagKind, Row, Rule
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Switch
from grepglass.search.pipeline.source import Slice
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Area, Links
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.shell.invocation import ErrorText, Execution, Invocation, exiting, path_error
from grepglass.search.shell.pipes import OutputLine
from grepglass.search.shell.program import RUNS_A_PROGRAM, OutputFormat, PrintedText, Program
from grepglass.search.shell.programs import ripgrep_flags as flags
from grepglass.search.shell.programs.kit import searching
from grepglass.search.shell.programs.kit.listing import followed_links
from grepglass.search.shell.programs.kit.search_filter import SearchFilter
from grepglass.search.shell.programs.kit.search_output import keeps_lines, search_rows
from grepglass.search.shell.programs.kit.search_printer import (
    BinaryNotice,
    SearchedPath,
    SearchPrinter,
)
from grepglass.search.shell.programs.kit.search_remedies import SEARCH_SWITCHES, SearchRewriter
from grepglass.search.shell.programs.kit.searching import OutputMode
from grepglass.search.shell.rewriting import LineMistake
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import NotReplayed

SEARCHED_STDIN = Rule("rg was given no path, so it searched its empty input")

_GREP_FILTERS = {"--include": "", "--exclude": "!", "--exclude-dir": "!"}
"""grep's flags for names, each with what must precede its glob after rg's `-g`."""


def _ripgrep(call: Invocation) -> Execution:
    configured = flags.config_for(call).command.options
    command = replace(call.command, options=(*configured, *call.command.options))
    call = replace(call, command=command)
    if error := searching.unknown_flag_error(call) or _unknown_encoding_error(call):
        return exiting(2, error)
    reads_input = command.paths == ["-"] or (not command.paths and call.stdin is not None)
    if reads_input and not command.has("--files"):
        return _filter(call)
    if "-" in command.paths:
        raise NotReplayed("searching the input beside files is not modelled")
    return _search(call)


def _unknown_encoding_error(call: Invocation) -> ErrorText | None:
    """Agents often give rg the -E of grep, which then takes their pattern for an encoding."""
    if not (option := call.command.last("--encoding")):
        return None
    message = call.run_real(["rg", "--no-config", option.typed, option.text], b"").stderr
    return ErrorText(message, ErrorKind.BAD_ARGUMENT) if "unknown encoding" in message else None


def _filter(call: Invocation) -> Execution:
    command, pattern = call.command, flags.pattern_of(call.command)
    if option := command.last("--multiline", "--encoding"):
        raise NotReplayed(f"rg {option.typed} on a pipe is not modelled")
    printer, argv = flags.printer_of(call, pattern, many_files=False), flags.numbering_rg(pattern)
    if printer.layout.after and command.has("--max-count"):
        raise NotReplayed("rg -m with context on a pipe is not modelled")
    search = SearchFilter(call, argv, printer, flags.mode_of(command), "<stdin>")
    search.prints_zero_count = False
    if flags.counts_matches(command):
        search.counting_argv = (
            "rg",
            "--no-config",
            "-a",
            "--count-matches",
            *pattern_flags(pattern),
        )
    return search.run()


def _search(call: Invocation) -> Execution:
    command = call.command
    pattern = None if command.has("--files") else flags.pattern_of(command)
    area, mode, order = flags.area_of(call), flags.mode_of(command), flags.order_of(command)
    operands = [SearchedPath(typed, call.resolve(typed)) for typed in command.paths]
    operands = operands or [SearchedPath("", call.resolve("."))]
    many_files = len(operands) > 1 or os.path.isdir(operands[0].top)
    printer = flags.printer_of(call, pattern, many_files=many_files)
    _check_followed_links(call, area, operands)
    errors = _path_errors(call, operands, is_threaded=many_files and order is Order.THREADS)
    context = call.search_context(RIPGREP, order)
    found = context.grep(pattern, area, mode.unit) if pattern else context.files(area)
    if error := searching.search_error(found.source):
        return exiting(2, error)
    results = SearchPrinter(
        call,
        found,
        printer,
        mode,
        operands,
        errors,
        order=order,
        backwards=command.chosen("--sort", "--sortr") == "--sortr",
        marks_surplus_matches=True,
    )
    if not pattern:
        return _print(results)
    if not command.paths and call.shell.stdin_is_pipe:
        _record_searched_stdin(results)
        return exiting(1)
    results = _without_binary_files(results)
    if flags.counts_matches(command):
        results = replace(results, counts=_match_counts(results))
    if _is_measurable(results):
        results = replace(results, measure=partial(_printed_sizes, results))
    return _print(results)


def _print(results: SearchPrinter) -> Execution:
    found = results.found
    messages = found.source.stderr.splitlines(keepends=True)
    searched_nothing = any("No files were searched" in line for line in messages)
    if searched_nothing:
        yield ErrorText("".join(messages), ErrorKind.MISSING)
    elif warnings := [line for line in messages if "error parsing glob" in line]:
        yield ErrorText("".join(warnings))
    yield from results.parts()
    if results.mode is OutputMode.OTHER_FILES:
        has_results = len(found) < len(found.source.counts)
    else:
        has_results = bool(found or results.notices)
    has_failed = bool(results.errors) or searched_nothing
    return searching.search_status(
        results.call.command, has_results=has_results, has_failed=has_failed
    )


def _check_followed_links(call: Invocation, area: Area, operands: list[SearchedPath]) -> None:
    if area.scope.links is Links.ALL:
        inventory = FileInventory(call.context.roots, area, call.context.cancel)
        tops = [operand.top for operand in operands]
        links = followed_links(call, tops, lambda path: not inventory.exclusion_of(path))
        if not all(map(os.path.exists, links)):
            raise NotReplayed("following a broken link is not modelled")


def _path_errors(
    call: Invocation, operands: list[SearchedPath], *, is_threaded: bool
) -> dict[str, ErrorText]:
    if RIPGREP.available and RIPGREP.version().startswith("13."):
        start = "{path}: "
    else:
        start = "rg: {path}: " if is_threaded else "rg: {path}: IO error for operation on {path}: "
    is_muted = call.command.has("--no-messages")
    return {
        top: path_error(start + "{why} (os error {errno})", typed, error)._replace(
            is_muted=is_muted
        )
        for typed, top in operands
        if call.command.paths and (error := call.open_error(typed))
    }


def _record_searched_stdin(results: SearchPrinter) -> None:
    """Record that rg read its standard input, and so missed every match in the folder."""
    call, source = results.call, results.found.source
    source.drop(Cause.ERROR, SEARCHED_STDIN, results.found.slices)
    source.order_varies = False
    call.declare_format(source, results.print_hidden)
    call.flag(FlagKind.MISLEADING, f"{SEARCHED_STDIN}, and not the folder")


def _without_binary_files(results: SearchPrinter) -> SearchPrinter:
    """A binary file that is searched at all gets a notice in place of its lines."""
    found, source, command = results.found, results.found.source, results.call.command
    if results.mode is OutputMode.COUNT:  # rg gives up on a file at its first NUL.
        whole = found.hide_unless(lambda path: path not in source.cut_short, Cause.BINARY)
        return replace(results, found=whole)
    if results.mode is not OutputMode.LINES or command.has("--text"):
        return results
    binary = set()
    if not command.value("--encoding").lower().startswith("utf-16"):
        searches_all = source.inventory.area.scope.binary
        searched = (path for path in found.paths if searches_all or source.inventory.is_named(path))
        binary = set(filter(is_plainly_binary, searched))
    messages = {path: binary_matches(path) for path in binary}
    messages |= {path: stopped_searching(path) for path in source.cut_short}

    def notice(message: str) -> BinaryNotice:
        ending = f"{message}\n".encode()
        return lambda name: OutputLine(results.printer.name_prefix(name, ": ") + ending)

    return replace(
        results,
        found=found.hide_unless(lambda path: path not in binary, Cause.BINARY),
        notices={path: notice(message) for path, message in messages.items()},
    )


def _match_counts(results: SearchPrinter) -> dict[str, int]:
    """The real rg counts the matches in the files that have any."""
    call, counts = results.call, {}
    argv = ["rg", "--no-config", "--text", "--with-filename", "--null"]
    argv.append(
        "--count-matches" if call.command.has("--count-matches", "--only-matching") else "--count"
    )
    argv += [f"--max-count={most}" for most in call.command.values("--max-count")]
    argv += [*pattern_flags(results.found.source.pattern), "--"]
    for batch in batches(results.found.paths):
        for path, count in re.findall(
            rb"([^\0]+)\0(\d+)\n", call.run_real([*argv, *batch], b"").stdout
        ):
            counts[os.fsdecode(path)] = int(count)
    if len(counts) < len(results.found.paths):
        raise NotReplayed("rg could not count the matches in every file")
    return counts


def _is_measurable(results: SearchPrinter) -> bool:
    source = results.found.source
    is_plain = results.printer.one_line_each and not results.call.command.has("--max-count")
    return is_plain and source.matcher is RIPGREP and not source.cut_short


def _printed_sizes(
    results: SearchPrinter, names: Mapping[str, str], slices: list[Slice]
) -> list[int]:
    """The bytes printed for each file. rg prints millions of lines far faster than we could."""
    counts, sizes = {path: stop - start for path, start, stop in slices}, []
    argv = ["rg", "--no-config", "--text", "--threads=1", "--no-filename"]
    if results.printer.layout.numbers:
        argv.append("--line-number")
    argv += [*pattern_flags(results.found.source.pattern), "--"]
    for batch in batches(counts):
        with results.call.context.runner.unlogged().streaming([*argv, *batch], "/") as stream:
            lines = iter(stream)
            for path in batch:
                prefixes = len(results.printer.name_prefix(names[path])) * counts[path]
                sizes.append(sum(map(len, islice(lines, counts[path]))) + prefixes)
    return sizes


def _search_terms(command: ParsedCommand) -> list[str]:
    if command.has("--files"):
        return [glob for glob in command.values("--glob") if not glob.startswith("!")]
    return searching.search_terms(command)


def _rows(command: ParsedCommand, logged: PrintedText) -> tuple[Row, ...] | None:
    return search_rows(
        command,
        logged,
        is_numbered=flags.prints_numbers(command, usually=logged.on_terminal),
        has_headings=flags.prints_headings(command, on_terminal=logged.on_terminal),
    )


def _may_name_a_folder(glob: str) -> bool:
    return not re.search(r"^!|\.[\w{},]+$|/\*+$", glob)


class _RipgrepRewriter(SearchRewriter):
    switches: ClassVar[Mapping[Switch, str]] = SEARCH_SWITCHES | {
        Switch.MULTILINE: "-U",
        Switch.CRLF: "--crlf",
        Switch.LINKS: "-L",
        Switch.IGNORED: "--no-ignore",
        Switch.DOTFILES: "--hidden",
        Switch.NO_COLOUR: "--color=never",
    }
    glob_flags = ("--glob", "--iglob", *_GREP_FILTERS)
    new_glob_flag = "-g "
    type_flags = ("--type", "--type-not")

    def with_encoding(self, name: str) -> str:
        return self.changed(self.insertion(f"-E {name}"))

    def mistakes(self) -> Iterator[LineMistake]:
        """Most of these come from giving rg the flags of grep."""
        for option in self.command.options:
            if option.name == "--replace":
                effect = "in ripgrep, -r replaces each match, and does not mean recursive"
                yield LineMistake(self.changed(self.removal(option, keeps_value=True)), effect)
            elif option.typed == "-E":
                corrected = self.changed(self.removal(option, keeps_value=True))
                yield LineMistake(corrected, "in ripgrep, -E names an encoding", Cause.ERROR)
            elif option.name in _GREP_FILTERS and option.value:
                flag = "-g " + shlex.quote(_GREP_FILTERS[option.name] + option.text)
                effect = f"ripgrep has no {option.name}; its filter is -g"
                yield LineMistake(self.changed((option.span, flag)), effect, Cause.ERROR)
            elif option.name == "--glob" and option.value and _may_name_a_folder(option.text):
                inside = shlex.quote(f"**/{option.text.strip('/').removeprefix('**/')}/**")
                corrected = self.changed(self.removal(option), self.insertion(f"-g {inside}"))
                effect = f"{option.text} names a folder, and a glob must match the files in it"
                yield LineMistake(corrected, effect, Cause.GLOB)
        yield from super().mistakes()
        if not self.command.paths:
            effect = "given no path, ripgrep read its empty input instead"
            yield LineMistake(self.with_path("."), effect)


PROGRAMS = (
    Program(
        "rg",
        flags=flags.FLAGS,
        takes_pattern=True,
        takes_c_locale=True,
        kind=lambda command: ToolKind.FIND if command.has("--files") else ToolKind.GREP,
        pattern=flags.pattern_of,
        search_terms=_search_terms,
        sets_limit=searching.has_max_count,
        run=_ripgrep,
        check=searching.check_max_count,
        unsafe_flags=dict.fromkeys(
            ("--pre", "-z", "--search-zip", "--hostname-bin"), RUNS_A_PROGRAM
        ),
        reports_unknown_flags=True,
        output=OutputFormat(rows=_rows, keeps_lines=keeps_lines),
        remedies=_RipgrepRewriter,
    ),
)
