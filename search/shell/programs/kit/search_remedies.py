"""The remedies that rg, grep and git grep share."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import ClassVar

from grepglass.search.model import Cause, Span
from grepglass.search.pipeline.params import Switch
from grepglass.search.shell.rewriting import TOO_SHALLOW, CommandRewriter, LineMistake
from grepglass.search.shell.syntax.flags import Argument

SEARCH_SWITCHES = {
    Switch.IGNORE_CASE: "-i",
    Switch.LITERAL: "-F",
    Switch.PERL: "-P",
    Switch.BINARY: "-a",
}

_SYNTAX_SWITCHES = (Switch.LITERAL, Switch.PERL, Switch.EXTENDED)
_LIKE_A_PATH = re.compile(r"[\w.@-]*(?:/[\w./@-]*|\.\w{1,4})")
_PATH_WITH_A_STAR = re.compile(r"[\w./@-]*\*[\w./@*-]*")
_RIVAL_SYNTAXES = ("--extended-regexp", "--basic-regexp", "--fixed-strings")


class SearchRewriter(CommandRewriter):
    limit_flags = ("--max-count", "--max-columns")
    suspect_flags: ClassVar[Mapping[str, str]] = {
        "--word-regexp": "-w matches whole words only",
        "--line-regexp": "-x matches whole lines only",
        "--invert-match": "-v prints the lines that do not match",
        "--fixed-strings": "-F turns the regex into plain text",
        "--quiet": "-q prints nothing",
        "--files-without-match": "-L lists the files that do not match",
        "--max-depth": TOO_SHALLOW,
    }
    searches_paths = True
    new_glob_flag: ClassVar[str] = ""
    """What is written before a glob to make it the search's file filter."""
    type_flags: ClassVar[tuple[str, ...]] = ()
    quoted_glob_effect: ClassVar[str] = "{glob} is in quotes, so it was taken for one file's name"
    """Why a path with a wildcard that the shell did not expand misses files."""

    @property
    def glob(self) -> str | None:
        return option.text if (option := self.command.last(*self.glob_flags)) else None

    def with_glob(self, glob: str | None) -> str | None:
        filters = (*self.glob_flags, *self.type_flags)
        removals = [
            self.removal(option) for option in self.command.options if option.name in filters
        ]
        added = [self.insertion(self.new_glob_flag + shlex.quote(glob))] if glob else []
        return self.changed(*added, *removals)

    def searching_below(self, operand: Span, folder: str, glob: str) -> str | None:
        flags = self.insertion(self.flags_for_any_depth(glob))
        return self.changed(flags, (operand, folder))

    def flags_for_any_depth(self, glob: str) -> str:
        return self.new_glob_flag + shlex.quote(f"**/{glob}" if "/" in glob else glob)

    def with_pattern(self, text: str) -> str | None:
        if len(patterns := self.command.patterns) != 1:
            return None
        is_attached = any(option.span == patterns[0].span for option in self.command.options)
        return None if is_attached else self.changed((patterns[0].span, shlex.quote(text)))

    def with_switch(self, switch: Switch) -> str | None:
        flag = self.switches.get(switch)
        rival = next((o for o in self.command.options if o.name in _RIVAL_SYNTAXES), None)
        if flag and rival and switch in _SYNTAX_SWITCHES:
            return self.changed(self.insertion(flag), self.removal(rival))
        if flag and switch is Switch.BINARY and (skipping := self.command.last("-I")):
            return self.changed(self.insertion(flag), self.removal(skipping))  # The last would win.
        return super().with_switch(switch)

    def mistakes(self) -> Iterator[LineMistake]:
        yield from super().mistakes()
        for option in self.command.options:
            if not option.is_listed and not option.value:
                corrected = self.changed((option.span, f"-e {self.typed(option.span)}"))
                effect = "a pattern that starts with a dash is read as flags"
                yield LineMistake(corrected, effect, Cause.ERROR)
        yield from self._swapped_operands()
        yield from self._globs_given_as_paths()
        yield from self._patterns_read_as_paths()

    def _swapped_operands(self) -> Iterator[LineMistake]:
        command = self.command
        if len(command.operands) != 2 or len(command.path_operands) != 1:
            return
        pattern, path = command.operands
        if self._names_nothing(path) and os.path.lexists(os.path.join(self.cwd, pattern.text)):
            swapped = self.changed(
                (pattern.span, self.typed(path.span)), (path.span, self.typed(pattern.span))
            )
            yield LineMistake(swapped, f"{command.program} takes the pattern first, then the path")

    def _globs_given_as_paths(self) -> Iterator[LineMistake]:
        """The shell does not expand a glob in quotes, so the program gets it as it was typed."""
        for operand in self.command.path_operands:
            if _PATH_WITH_A_STAR.fullmatch(operand.text) and self._names_nothing(operand):
                effect = self.quoted_glob_effect.format(glob=operand.text)
                folder, stars, glob = operand.text.partition("**/")
                if stars:
                    corrected = self.searching_below(operand.span, folder.rstrip("/") or ".", glob)
                else:
                    corrected = self.changed((operand.span, operand.text))
                yield LineMistake(corrected, effect, Cause.GLOB)

    def _patterns_read_as_paths(self) -> Iterator[LineMistake]:
        """Only the first operand is a pattern, and none is once `-e` has given one."""
        command = self.command
        missing = [operand for operand in command.path_operands if self._names_nothing(operand)]
        strays = [each for each in missing if not _LIKE_A_PATH.fullmatch(each.text)]
        if not strays or not command.patterns or command.is_given_files or command.has("--"):
            return
        unflagged = [each for each in (*command.patterns, *strays) if each in command.operands]
        corrected = self.changed(
            *((each.span, f"-e {self.typed(each.span)}") for each in unflagged)
        )
        effect = (
            f"{command.program} took {self.typed(strays[0].span)} for a path, which is not there; "
            "a search for several patterns needs -e before each"
        )
        without_strays = self.changed(*((each.span, "") for each in strays))
        yield LineMistake(corrected, effect, control=without_strays)

    def _names_nothing(self, operand: Argument) -> bool:
        is_literal = any(
            word.span == operand.span and word.is_literal for word in self.command.words
        )
        return is_literal and not os.path.lexists(os.path.join(self.cwd, operand.text))
