"""The record that describes one program, and the registry of them all.

Each module in `programs/` lists its records in `PROGRAMS`, so a new program needs one new file.
"""

import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import NamedTuple

from grepglass.search.backends.matcher import Pattern
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.file_effects import FileEffect
from grepglass.search.shell.invocation import Execution, Invocation
from grepglass.search.shell.rewriting import CommandRewriter
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import ArgumentSplitter

ProgramRunner = Callable[[Invocation], Execution]

WRITES = "would write"
RUNS_A_PROGRAM = "would run another program"

NAME_MODES = ("--files", "--files-with-matches", "--files-without-match")
COUNT_MODES = ("--count", "--count-matches")
"""With a flag of either kind, a search's results are files and not lines."""


class PrintedText(NamedTuple):
    """What one pipeline printed, according to a log."""

    lines: Sequence[str]
    cwd: str
    on_terminal: bool


@dataclass(frozen=True, slots=True)
class OutputFormat:
    """How to tell, from a logged command and its text alone, what the command showed."""

    rows: Callable[[ParsedCommand, PrintedText], tuple[Row, ...] | None] = lambda *_: None
    """For a search or a listing, its results. None means that the text does not say."""
    keeps_lines: Callable[[ParsedCommand], bool] = lambda _: False
    """For a filter, whether each line that it prints is one of its input's, unchanged."""
    line_ranges: Callable[[ParsedCommand], list[range] | None] = lambda _: None
    """For a reader, which lines of its input it prints, from 1, if its arguments alone decide."""
    numbers_lines: Callable[[ParsedCommand], bool] = lambda _: False
    """For a reader, whether it prints every line after its number and a tab."""
    fixed_text: Callable[[ParsedCommand], str | None] = lambda _: None
    """All that it prints when it succeeds, if its arguments alone decide. `$name` is any text."""
    comparable: Callable[[ParsedCommand, str], str | None] | None = None
    """Gives the part of a printed line that does not depend on the machine, or None for no part."""
    error_names: tuple[str, ...] = ()
    """What its errors may start with, besides its own name."""


SILENT = OutputFormat(fixed_text=lambda _: "")


@dataclass(frozen=True, slots=True)
class Program:
    """All that grepglass knows of one program or built-in. Only `name` is required."""

    name: str
    """A subcommand follows its program, as in `git grep`."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names for it, each with the flag that the name implies, if any."""
    powershell_names: tuple[str, ...] = ()
    """What runs it in PowerShell, in lower case."""
    is_builtin: bool = False

    # Its arguments.
    flags: ArgumentSplitter | None = None
    """The flags that it may be replayed with. With None, every argument is an operand."""
    has_subcommands: bool = False
    takes_pattern: bool = False
    """Its first operand is a pattern or a script, unless `--regexp` or `--expression` gives one."""
    inner: Callable[[ParsedCommand], ParsedCommand | None] = lambda _: None
    """The command that it runs on the files that it finds or is given, as `xargs` does."""
    script: Callable[[ParsedCommand], tuple[str, ShellDialect] | None] = lambda _: None
    """For a shell, the command line that it is given, and the dialect that it reads."""

    # What it is for.
    kind: Callable[[ParsedCommand], ToolKind | None] = lambda _: None
    """None for a use that neither searches nor reads."""
    pattern: Callable[[ParsedCommand], Pattern] | None = None
    """For a program that searches text, its pattern and the flags that affect a match."""
    search_terms: Callable[[ParsedCommand], list[str]] = lambda _: []
    """The patterns or globs that say what the agent was looking for."""
    sets_limit: Callable[[ParsedCommand], bool] = lambda _: False
    """Whether the command limits how much is printed."""
    changes_files: Callable[[ParsedCommand], bool] = lambda _: False
    effects: Callable[[ParsedCommand], Iterable[FileEffect]] | None = None
    """What it does to each file, where its arguments alone tell."""

    # Replaying it.
    run: ProgramRunner | None = None
    """None for a program that we recognise but do not replay."""
    check: Callable[[ParsedCommand], object] = lambda _: None
    """Raises `NotReplayed` for a use that is unsafe or not modelled. Nothing has run yet."""
    unsafe_flags: Mapping[str, str] = field(default_factory=dict)
    """Why each flag is unsafe, for the refusal's message. Every unlisted flag is refused anyway."""
    reports_unknown_flags: bool = False
    """`run` replays a flag that the program itself lacks, as the program's own error."""
    batch_flags: Callable[[ParsedCommand], list[str] | None] = lambda _: None
    """Flags with which one run on many files prints what a run on each would. It saves time."""
    takes_c_locale: bool = False
    """Whether its replay is still exact under `LC_ALL=C`."""
    expands_globs: bool = True
    """Whether the shell expands globs and braces in its arguments."""
    takes_process_id: bool = False
    """Whether it may be given `$$`, unexpanded. For other programs, `$$` is not replayed."""
    depends_on_machine: bool = False
    """Its output is about the machine, so a replay cannot check a log."""

    output: OutputFormat = OutputFormat()
    remedies: type[CommandRewriter] = CommandRewriter


def always(kind: ToolKind) -> Callable[[ParsedCommand], ToolKind]:
    """The `kind` of a program that has one job."""
    return lambda _: kind


def program_named(name: str) -> Program:
    """The record for a name or an alias. An unknown program gets an empty one."""
    return all_programs().get(name) or Program(name)


def program_of(command: ParsedCommand) -> Program:
    return program_named(command.program)


def kind_of(command: ParsedCommand) -> ToolKind | None:
    """None for a command that neither searches nor reads."""
    return program_of(command).kind(command)


def inner_of(command: ParsedCommand) -> ParsedCommand | None:
    """The command that this one runs on files, as `xargs` and `find -exec` do."""
    if not (inner := program_of(command).inner(command)):
        return None
    return replace(inner, span=command.span, is_system=True, is_given_files=True)


def powershell_program(name: str) -> Program | None:
    named = (p for p in all_programs().values() if name.lower() in p.powershell_names)
    return next(named, None)


@cache
def all_programs() -> Mapping[str, Program]:
    """Every record, by its name and its aliases. The first call imports the programs."""
    programs = import_module(f"{__package__}.programs")
    names = [module.name for module in pkgutil.iter_modules(programs.__path__) if not module.ispkg]
    modules = [import_module(f"{programs.__name__}.{name}") for name in names]
    return {
        name: program
        for module in modules
        for program in getattr(module, "PROGRAMS", ())
        for name in (program.name, *program.aliases)
    }
