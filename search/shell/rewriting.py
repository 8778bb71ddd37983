"""Makes small changes to one command of a line. All that is not changed stays as it was typed."""

import shlex
from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple

from grepglass.search.model import Cause, Span
from grepglass.search.pipeline.params import Switch
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import ParsedFlag

TOO_SHALLOW = "the depth limit stops above the file"

Replacement = tuple[Span, str]
"""A span of a line, and the text to put in its place."""


class LineMistake(NamedTuple):
    """A likely mistake in a command line."""

    corrected: str | None
    """The whole line without the mistake."""
    effect: str
    cause: Cause = Cause.ARGUMENTS
    control: str | None = None
    """A line that keeps the mistake. If it shows the target too, the mistake explains nothing."""
    is_whole_reason: bool = False
    """Whether `effect` is the whole explanation. The cause's usual sentence is then left out."""


def with_replacements(line: str, *replacements: Replacement) -> str:
    """The line with each replacement made. A word that is removed takes its space with it."""
    for (start, stop), text in sorted(replacements, reverse=True):
        if not text and line[:start].endswith(" "):
            start -= 1
        line = line[:start] + text + line[stop:]
    return line


class CommandRewriter:
    """A program's remedies. Its record names a subclass that knows the program's flags.

    Each method gives the whole changed line, or None if the program cannot express the change.
    """

    switches: ClassVar[Mapping[Switch, str]] = {}
    """The flag for each switch that the program has."""
    glob_flags: ClassVar[tuple[str, ...]] = ()
    limit_flags: ClassVar[tuple[str, ...]] = ()
    suspect_flags: ClassVar[Mapping[str, str]] = {}
    """Flags that agents give by mistake, each with what it really does."""
    searches_paths: ClassVar[bool] = False
    """Whether its operands say where to search or list."""
    sums_up: ClassVar[bool] = False
    """Whether, as a filter, it prints counts in place of lines."""

    def __init__(self, line: str, command: ParsedCommand, cwd: str) -> None:
        self.line, self.command, self.cwd = line, command, cwd

    @property
    def glob(self) -> str | None:
        """The glob that picks the command's files."""
        return None

    def with_glob(self, glob: str | None) -> str | None:
        return None

    def with_pattern(self, text: str) -> str | None:
        return None

    def with_encoding(self, name: str) -> str | None:
        return None

    def with_switch(self, switch: Switch) -> str | None:
        flag = self.switches.get(switch)
        return self.changed(self.insertion(flag)) if flag else None

    def with_path(self, path: str) -> str | None:
        """The command on `path` alone, which is relative to its folder."""
        command = self.command
        if not self.searches_paths or command.piped_from is not None or command.is_given_files:
            return None
        word = shlex.quote(f"./{path}" if path.startswith("-") else path)
        if old := command.path_operands:
            return self.changed((old[0].span, word), *((other.span, "") for other in old[1:]))
        end = self.end_of_operands()
        return self.changed(((end, end), f" {word}"))

    def searching_below(self, operand: Span, folder: str, glob: str) -> str | None:
        """The command on the files at any depth in `folder`, in place of a glob with `**`."""
        return None

    def reading_from(self, line_number: int) -> str | None:
        """For a reader of a range of lines, the same number of lines from `line_number` on."""
        return None

    def file_listing(self) -> str | None:
        """For a command that runs another on files, the part of the line that lists the files."""
        return None

    def without_each_limit(self) -> Iterator[str]:
        for option in self.command.options:
            if option.name in self.limit_flags:
                yield self.changed(self.removal(option))

    def without_this_stage(self) -> str:
        """The line without this command and the pipe that leads to it."""
        return self.changed(((self.command.piped_from or 0, self.command.span[1]), ""))

    def mistakes(self) -> Iterator[LineMistake]:
        for option in self.command.options:
            if effect := self.suspect_flags.get(option.name):
                yield LineMistake(self.changed(self.removal(option)), effect)

    def quoting_mistakes(self) -> Iterator[LineMistake]:
        """The parts of the program's own syntax that the shell took for itself."""
        return iter(())

    def end_of_operands(self) -> int:
        """Where a first path is to be added."""
        command = self.command
        spans = [operand.span for operand in command.operands]
        spans += [option.full_span for option in command.options]
        return max([command.name_span, *spans])[1]

    def typed(self, span: Span) -> str:
        return self.line[slice(*span)]

    def changed(self, *replacements: Replacement) -> str:
        return with_replacements(self.line, *replacements)

    def insertion(self, flag: str) -> Replacement:
        end = self.command.name_span[1]
        return (end, end), f" {flag}"

    def removal(self, option: ParsedFlag, *, keeps_value: bool = False) -> Replacement:
        """Remove a flag, even from a word that holds several, such as `-rn`.

        `keeps_value` is for a flag that was not meant to take the value that it took.
        """
        word, is_short = self.typed(option.span), len(option.typed) == 2
        span = option.span if keeps_value and is_short else option.full_span
        if not is_short or word == option.typed or word.startswith("--"):
            return span, ""
        before, _, after = word.partition(option.typed[1])
        rest = before + after if keeps_value or not option.value else before
        return span, rest.removesuffix("-")


class SummaryRewriter(CommandRewriter):
    """For a filter that prints counts in place of lines."""

    sums_up = True
