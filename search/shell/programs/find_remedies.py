"""Changes to a find command that may bring back what it missed."""

import re
import shlex
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import ClassVar

from grepglass.search.model import Cause
from grepglass.search.pipeline.params import Switch
from grepglass.search.shell.programs.find_expression import (
    NAME_TESTS,
    OTHER_TESTS,
    PRINT_ACTIONS,
    exec_action_of,
    primaries_of,
)
from grepglass.search.shell.rewriting import TOO_SHALLOW, CommandRewriter, LineMistake
from grepglass.search.shell.syntax.flags import ParsedFlag

_NEGATIONS = ("-not", "!")
_SEMICOLON = re.compile(" *;")
_BRACES = re.compile(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)")


class FindRewriter(CommandRewriter):
    switches: ClassVar[Mapping[Switch, str]] = {Switch.LINKS: "-L"}
    suspect_flags: ClassVar[Mapping[str, str]] = {"-maxdepth": TOO_SHALLOW}
    glob_flags = NAME_TESTS
    searches_paths = True

    @property
    def glob(self) -> str | None:
        return tests[-1].text if (tests := self._picking_tests()) else None

    def with_glob(self, glob: str | None) -> str | None:
        if not glob or not (tests := self._picking_tests()):
            return None
        glob = glob.removeprefix("**/")
        test = f"-path {shlex.quote('*/' + glob)}" if "/" in glob else f"-name {shlex.quote(glob)}"
        return self.changed((tests[-1].full_span, test))

    def with_switch(self, switch: Switch) -> str | None:
        if switch is Switch.IGNORE_CASE and (test := self.command.last("-name", "-path")):
            return self.changed((test.span, f"-i{test.name[1:]}"))
        return super().with_switch(switch)

    def end_of_operands(self) -> int:
        return self.command.name_span[1]

    def file_listing(self) -> str | None:
        if not (action := exec_action_of(self.command)):
            return None
        return self.line[: action.option.span[0]] + "-print"

    def mistakes(self) -> Iterator[LineMistake]:
        yield from super().mistakes()
        yield from self._action_on_last_alternative()
        yield from self._misread_globs()
        yield from self._regex_in_other_syntax()
        yield from self._without_each_test()

    def quoting_mistakes(self) -> Iterator[LineMistake]:
        is_unended = any(each.name == "-exec" and not each.value for each in self.command.options)
        if is_unended and (semicolon := _SEMICOLON.match(self.line, self.command.span[1])):
            effect = "the shell kept the unescaped ; for itself, so -exec has no end"
            yield LineMistake(self.changed((semicolon.span(), r" \;")), effect, Cause.QUOTING)

    def _action_on_last_alternative(self) -> Iterator[LineMistake]:
        """In `-name a -o -name b -exec ...`, the action belongs to the second test alone."""
        primaries = primaries_of(self.command)
        names = [option.name for option in primaries]
        if "-o" not in names or "(" in names or names[-1] not in ("-exec", *PRINT_ACTIONS):
            return
        span = primaries[0].span[0], primaries[-2].full_span[1]
        effect = f"without parentheses, {names[-1]} applies only to what follows the last -o"
        yield LineMistake(self.changed((span, rf"\( {self.typed(span)} \)")), effect)

    def _misread_globs(self) -> Iterator[LineMistake]:
        for test in self._picking_tests():
            if braces := _BRACES.fullmatch(test.text):
                globs = (braces[1] + choice + braces[3] for choice in braces[2].split(","))
                either = " -o ".join(f"{test.name} {shlex.quote(glob)}" for glob in globs)
                corrected = self.changed((test.full_span, rf"\( {either} \)"))
                yield LineMistake(corrected, "find reads braces as plain text", Cause.GLOB)
            elif "name" not in test.name and not test.text.startswith("*"):
                anywhere = shlex.quote("*/" + test.text.removeprefix("./"))
                effect = f"{test.name} must match the whole path, with find's starting point"
                corrected = self.changed((test.full_span, f"{test.name} {anywhere}"))
                yield LineMistake(corrected, effect, Cause.GLOB)

    def _regex_in_other_syntax(self) -> Iterator[LineMistake]:
        if self.command.has("-regex", "-iregex") and not self.command.has("-regextype"):
            start = primaries_of(self.command)[0].span[0]
            corrected = self.changed(((start, start), "-regextype posix-extended "))
            effect = "find's -regex is in Emacs's syntax, where ( and | need a backslash"
            yield LineMistake(corrected, effect, Cause.DIALECT)

    def _without_each_test(self) -> Iterator[LineMistake]:
        """Each test that may have left the target out is dropped in turn."""
        for negation, test in self._tests(primaries_of(self.command)):
            if test.name in OTHER_TESTS:
                cause = Cause.ARGUMENTS
            elif test.name == "-prune" or (negation and test.name in NAME_TESTS):
                cause = Cause.GLOB
            else:
                continue
            span = (negation or test).span[0], test.full_span[1]
            yield LineMistake(self.changed((span, "")), f"{self.typed(span)} leaves it out", cause)

    def _picking_tests(self) -> list[ParsedFlag]:
        """The tests of names that pick files, and not those that leave some out."""
        primaries = primaries_of(self.command)
        prunes = [index for index, option in enumerate(primaries) if option.name == "-prune"]
        tests = self._tests(primaries[prunes[-1] :] if prunes else primaries)
        return [test for negation, test in tests if test.name in NAME_TESTS and not negation]

    @staticmethod
    def _tests(primaries: list[ParsedFlag]) -> Iterator[tuple[ParsedFlag | None, ParsedFlag]]:
        """Each primary, after the one that negates it, if any."""
        for before, primary in pairwise([*primaries[:1], *primaries]):
            yield before if before.name in _NEGATIONS else None, primary
