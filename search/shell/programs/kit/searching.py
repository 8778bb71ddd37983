"""What rg, grep and git grep share: their flags, their modes, and how they refuse to search."""

import re
from enum import Enum

from grepglass.search.backends.choice import GREP
from grepglass.search.backends.grep import grep_command
from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.runner import find_program
from grepglass.search.errors import ErrorKind
from grepglass.search.model import FlagKind, Unit
from grepglass.search.pipeline.grep_output import GrepLayout
from grepglass.search.pipeline.searches import AreaSearch
from grepglass.search.shell.invocation import ErrorText, Invocation
from grepglass.search.shell.programs.kit.line_printer import LinePrinter
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import NotReplayed
from grepglass.search.shell.validation import refusal_of

SEARCH_FLAGS = """
    -e --regexp=, -F --fixed-strings, -i --ignore-case, -w --word-regexp, -v --invert-match,
    -n --line-number, -l --files-with-matches, -c --count, -o --only-matching, -q --quiet,
    -a --text, -m --max-count=, -A --after-context=, -B --before-context=,
"""
POSIX_FLAGS = """
    -E --extended-regexp, -G --basic-regexp, -P --perl-regexp, -I, -L --files-without-match,
    -H --with-filename, -h --no-filename, -NUM -C --context=, --colour --color=?,
"""
"""The flags that grep and git grep share, and that rg lacks or gives another meaning."""
SYNTAX_FLAGS = ("--extended-regexp", "--basic-regexp", "--fixed-strings", "--perl-regexp")

_CHANGE_THE_MATCH = {"--word-regexp": "-w", "--line-regexp": "-x", "--invert-match": "-v"}
_UNKNOWN_FLAG = ("unrecognized ", "invalid option", "wasn't expected")


class OutputMode(Enum):
    """What a search prints. Each value is the flag that chooses the mode."""

    LINES = ""
    COUNT = "--count"
    FILES = "--files-with-matches"
    OTHER_FILES = "--files-without-match"
    QUIET = "--quiet"

    @property
    def unit(self) -> Unit:
        return Unit.LINE if self is OutputMode.LINES else Unit.FILE


def posix_mode(command: ParsedCommand) -> OutputMode:
    """In grep, `-q` overrides the last of `-l` and `-L`, which overrides `-c`."""
    listing = command.chosen(OutputMode.FILES.value, OutputMode.OTHER_FILES.value)
    return OutputMode(command.chosen("--quiet") or listing or command.chosen("--count") or "")


def context_lines(command: ParsedCommand, *, last_flag_wins: bool = False) -> tuple[int, int]:
    """The numbers of lines before and after. Usually `-A` and `-B` override `-C` in any order."""

    def side(name: str) -> int:
        is_overridden = last_flag_wins and command.chosen(name, "--context") != name
        own = None if is_overridden else command.count(name)
        return (command.count("--context") or 0) if own is None else own

    return side("--before-context"), side("--after-context")


def posix_pattern(command: ParsedCommand) -> Pattern:
    """The pattern of grep or git grep."""
    syntaxes = {option.name for option in command.options if option.name in SYNTAX_FLAGS}
    if not command.patterns or len(syntaxes) > 1:
        raise NotReplayed(f"{command.program} is replayed only with a pattern in one syntax")
    first, *others = (pattern.text for pattern in command.patterns)
    flags = [short for name, short in _CHANGE_THE_MATCH.items() if command.has(name)]
    if command.has("--perl-regexp"):
        flags.append("-P")
    flags += [word for other in others for word in ("-e", other)]
    return Pattern(
        first,
        ignore_case=command.has("--ignore-case"),
        literal=command.has("--fixed-strings"),
        basic=not command.has("--extended-regexp"),
        flags=tuple(flags),
    )


def posix_printer(
    call: Invocation, pattern: Pattern, context: tuple[int, int], *, many_files: bool
) -> LinePrinter:
    """The printer for grep or git grep."""
    command = call.command
    colour = command.value("--color", "never")
    if colour != "never" and (colour not in ("", "auto") or call.on_terminal):
        raise NotReplayed("grep's colours are not modelled")
    if command.program == "grep" and (caveat := GREP.caveat(pattern)):
        call.flag(FlagKind.STAND_IN, caveat)
    names = prints_names(command, usually=many_files)
    layout = GrepLayout(names, command.has("--line-number"), *context, null=command.has("--null"))
    only_matches = (*numbering_grep(pattern), "-o")
    return LinePrinter(layout, only_matches if command.has("--only-matching") else ())


def numbering_grep(pattern: Pattern) -> tuple[str, ...]:
    """The real command that prints the matching lines of its input, numbered."""
    return tuple(grep_command(pattern, "-n", "-a"))


def prints_names(command: ParsedCommand, *, usually: bool) -> bool:
    chosen = command.chosen("--with-filename", "--no-filename")
    return usually if chosen is None else chosen == "--with-filename"


def search_terms(command: ParsedCommand) -> list[str]:
    return [] if command.has("--invert-match") else [each.text for each in command.patterns]


def has_max_count(command: ParsedCommand) -> bool:
    return command.has("--max-count")


def check_max_count(command: ParsedCommand) -> None:
    if re.fullmatch("0+", command.value("--max-count")):
        raise NotReplayed("-m 0 is not modelled")


def unknown_flag_error(call: Invocation) -> ErrorText | None:
    """The program's error for a flag that it does not have. Refuses any other unlisted flag.

    The flag's name goes to the program alone, with nothing to search for and nowhere to search.
    """
    if not (option := call.command.unlisted):
        return None
    program = call.command.program
    if find_program(program):
        done = call.run_real([program, option.typed], b"")
        if done.status == 2 and any(words in done.stderr for words in _UNKNOWN_FLAG):
            return ErrorText(done.stderr, ErrorKind.BAD_ARGUMENT)
    raise refusal_of(option, call.command)


def search_error(source: AreaSearch) -> ErrorText | None:
    """What the program says of a bad pattern, glob or file type."""
    failure = source.failure
    if not failure or failure.kind not in (ErrorKind.BAD_PATTERN, ErrorKind.BACKEND):
        return None
    return ErrorText(source.stderr or f"{failure.message}\n", failure.kind)


def search_status(command: ParsedCommand, *, has_results: bool, has_failed: bool) -> int:
    if has_failed and not (has_results and command.has("--quiet")):
        return 2
    return 0 if has_results else 1
