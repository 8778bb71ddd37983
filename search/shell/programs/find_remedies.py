"""Changes to a find command that may bring back what it missed."""

import shlex
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import ClassVar

from grepglass.search.model import Cause
from grepglass.search.pipeline.params import Switch
from grepglass.search.shell.programs.find_expression import (
    NAME_TESTS,
    OTHER_TESTS,
    exec_action_of,
    primaries_of,
)
from grepglass.search.shell.rewriting import TOO_SHALLOW, CommandRewriter, LineMistake
from grepglass.search.shell.syntax.flags import ParsedFlag

_NEGATIONS = ("-not", "!")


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
        """Each test that may have left the target out is dropped in turn."""
        yield from super().mistakes()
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
