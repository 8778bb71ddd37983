"""Finds the words of a line that the shell changed before the program saw them.

It needs no replay, so it also explains lines that cannot be replayed or are not valid.
"""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from grepglass.search.model import Cause
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell.expansion import ExpansionError, WordExpander
from grepglass.search.shell.globbing import Globber
from grepglass.search.shell.program import kind_of, program_of
from grepglass.search.shell.rewriting import LineMistake, Replacement, with_replacements
from grepglass.search.shell.splitting_mistakes import nested_quotes, splitting_mistakes
from grepglass.search.shell.steps import LineStep, steps_in
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import Assignment, ForLoop, NotReplayed, Word, stages_in

_MOST_NAMED = 3
_PIECE = re.compile(
    r"""'(?P<single>[^']*)'|"(?P<double>(?:\\.|[^"\\])*)"|\\(?P<escaped>.)|(?P<bare>[^'"\\]+)""",
    re.DOTALL,
)
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r"""\\([$`"\\])""")
_EXPANSION = re.compile(
    r"""\\[$`"\\]|`(?P<command>[^`]*)`|\$\((?P<subshell>[^()]*)\)"""
    r"|\$(?P<brace>\{)?(?P<variable>[A-Za-z_]\w*|\d)(?(brace)\})|(?P<other>\$\{[^}]*\})"
    r"|(?P<unclosed>`)"
)
_FLAG_WITH_VALUE = re.compile(r"--[\w-]+=")
_SPECIAL_IN_A_NAME = re.compile(r"[][()$]")
_BARE_PARENTHESIS = re.compile(r"(?<![$<])\(|^\)$")
_MOST_PATHS_SPELT_OUT = 20
_ALWAYS_SET = ("PWD", "HOME")


class _ChangedWord(NamedTuple):
    mended: Replacement
    effect: str
    is_glob: bool = False
    """The agent may well have wanted the shell to expand it."""
    as_received: Replacement | None = None
    """For a word that we cannot replay, what the program got if each expansion was empty."""


def quoting_mistakes(line: str, dialect: ShellDialect, globber: Globber) -> Iterator[LineMistake]:
    """Each is a guess until its line is tried.

    `line` is not wrapped in `bash -c`, and `globber` is for the folder where it starts.
    """
    if dialect is ShellDialect.POWERSHELL:
        return
    yield from nested_quotes(line, dialect)
    steps = steps_in(line, dialect)
    set_variables = _variables_set_in(steps)
    changed: list[_ChangedWord] = []
    for step in steps:
        folder = os.path.join(globber.cwd, step.folder or "")
        finder = _ChangeFinder(line, dialect, replace(globber, cwd=folder), set_variables)
        for command in step.commands:
            can_stop_the_line = dialect is ShellDialect.ZSH and program_of(command).is_builtin
            if step.kind or command.program == "cd" or can_stop_the_line:
                changed += filter(None, (finder.change_in(w, command) for w in command.words[1:]))
            if kind_of(command):
                yield from program_of(command).remedies(line, command, folder).quoting_mistakes()
                yield from finder.shallow_double_stars(command)
                yield from finder.unmatched_among_paths(command)
                yield from splitting_mistakes(line, dialect, command, folder)
    as_received = [word.as_received for word in changed if word.as_received]
    control = with_replacements(line, *as_received) if as_received else None
    # Each word is mended alone, then all but the globs together, and then all.
    surely_unwanted = [word for word in changed if not word.is_glob]
    groups = [*([word] for word in changed), surely_unwanted, changed]
    for index, group in enumerate(groups):
        if group and group not in groups[:index]:
            corrected = with_replacements(line, *(word.mended for word in group))
            yield LineMistake(corrected, group[0].effect, Cause.QUOTING, control)


def _variables_set_in(steps: tuple[LineStep, ...]) -> set[str]:
    stages = stages_in(tuple(step.pipeline for step in steps))
    return {*_ALWAYS_SET, *(s.variable for s in stages if isinstance(s, Assignment | ForLoop))}


@dataclass(frozen=True, slots=True)
class _ChangeFinder:
    """Looks at the words of the commands that run in one folder."""

    line: str
    dialect: ShellDialect
    globber: Globber
    set_variables: set[str]

    def change_in(self, word: Word, command: ParsedCommand) -> _ChangedWord | None:
        source, program = self.line[slice(*word.span)], command.program
        pieces = list(_PIECE.finditer(source))
        is_path = any(operand.span == word.span for operand in command.path_operands)
        if is_path and "*" in source and _SPECIAL_IN_A_NAME.search(source):
            mended = word.span, _with_names_escaped(pieces)
        else:
            mended = word.span, _quoted(_without_quotes(pieces))
        if any(_BARE_PARENTHESIS.search(piece["bare"] or "") for piece in pieces):
            return _ChangedWord(mended, self._parenthesis_effect(source, program))
        received, expansions = self._without_expansions(pieces)
        if failure := self._failed_expansion(expansions, program):
            return _ChangedWord(mended, failure)
        if expansions:
            as_received = word.span, _quoted(received) if received or '"' in source else ""
            expansion = self._expansion_effect(expansions[0], program, received)
            return _ChangedWord(mended, expansion, as_received=as_received)
        if any((piece["escaped"] or "").isalnum() or piece["escaped"] == "." for piece in pieces):
            effect = f"{self.dialect} removed the backslashes, so {program} received {word.text}"
            kept = _without_quotes(pieces, keeps_backslashes=True)
            meant = kept.replace("\\", "/") if is_path else kept  # It is a Windows path.
            return _ChangedWord((word.span, _quoted(meant)), effect)
        globbing = self._glob_effect(word, program)
        return _ChangedWord(mended, globbing, is_glob=True) if globbing else None

    def shallow_double_stars(self, command: ParsedCommand) -> Iterator[LineMistake]:
        """Unless `globstar` is set, which no harness does, bash reads `**` as `*`."""
        spans = {operand.span for operand in command.path_operands}
        for word in command.words if self.dialect is ShellDialect.BASH else ():
            folder, stars, glob = word.text.partition("**/")
            if not stars or word.is_literal or word.span not in spans:
                continue
            got = f"{command.program} received {_named(self._received(word))}"
            effect = f"bash reads ** as *, which is one folder deep, so {got}"
            rewriter = program_of(command).remedies(self.line, command, self.globber.cwd)
            corrected = rewriter.searching_below(word.span, folder.rstrip("/") or ".", glob)
            yield LineMistake(corrected or self._with_deep_paths(word), effect, Cause.GLOB)

    def unmatched_among_paths(self, command: ParsedCommand) -> Iterator[LineMistake]:
        """One glob that matches nothing stops a command in zsh, whatever its other paths are."""
        spans = {operand.span for operand in command.path_operands}
        unmatched = [w for w in command.words if w.span in spans and self._stops_zsh(w)]
        if 0 < len(unmatched) < len(spans):
            corrected = with_replacements(self.line, *((word.span, "") for word in unmatched))
            effect = f"zsh found no matches for {unmatched[0].text}, so {command.program} never ran"
            yield LineMistake(corrected, effect, Cause.QUOTING)

    def _stops_zsh(self, word: Word) -> bool:
        try:
            self._received(word)
        except ExpansionError:
            return True
        return False

    def _with_deep_paths(self, word: Word) -> str | None:
        """The line with the paths that a recursive `**` matches, if they are few."""
        with suppress(NotReplayed):
            paths = replace(self.globber, is_recursive=True).matches(word.parts)
            if 0 < len(paths) <= _MOST_PATHS_SPELT_OUT:
                return with_replacements(self.line, (word.span, shlex.join(paths)))
        return None

    def _without_expansions(self, pieces: list[re.Match[str]]) -> tuple[str, list[re.Match[str]]]:
        """Split a word into the text that the program gets, and the expansions that it loses.

        An expansion is a `$name`, a `$(...)` or a backtick outside single quotes.
        """
        expansions: list[re.Match[str]] = []

        def expanded(found: re.Match[str]) -> str:
            if not found.lastgroup or found["variable"] in self.set_variables:
                return found[0].removeprefix("\\")
            expansions.append(found)
            return ""

        received = "".join(
            _EXPANSION.sub(expanded, _content(piece))
            if piece.lastgroup in ("bare", "double")
            else _content(piece)
            for piece in pieces
        )
        return received, expansions

    def _failed_expansion(self, expansions: list[re.Match[str]], program: str) -> str | None:
        if any(found["unclosed"] for found in expansions):
            return f"{self.dialect} found a backtick that nothing closes, so {program} never ran"
        other = next((found[0] for found in expansions if found["other"]), None)
        return other and f"{self.dialect} took {other} for an expansion, so {program} never got it"

    def _expansion_effect(self, expansion: re.Match[str], program: str, received: str) -> str:
        if expansion["variable"]:
            change = f"read {expansion[0]} as a variable, so unless that was set"
        else:
            change = f"ran {expansion[0]} as a command, so unless that printed something"
        return f"{self.dialect} {change}, {program} received {shlex.quote(received)}"

    def _parenthesis_effect(self, source: str, program: str) -> str:
        if self.dialect is ShellDialect.ZSH:
            return f"zsh read the parentheses in {source} as a glob's, so {program} never got them"
        return f"the unquoted {source} is a syntax error to bash, so {program} never ran"

    def _glob_effect(self, word: Word, program: str) -> str | None:
        names_a_command = self.dialect is ShellDialect.ZSH and word.text.startswith("=")
        if word.refusal or (word.is_literal and not names_a_command):
            return None
        try:
            received = self._received(word)
        except ExpansionError as error:
            return f"zsh stopped at an unquoted word with “{error.message}”, so {program} never ran"
        if received == [word.text]:
            return None
        got = f"{program} received {_named(received)}"
        return f"{self.dialect} expanded {word.text}, as it is not quoted, so {got}"

    def _received(self, word: Word) -> list[str]:
        """The arguments that the word becomes. It is taken as typed where that is not known."""
        expander = WordExpander({}, self.globber, is_zsh=self.dialect is ShellDialect.ZSH)
        try:
            return [argument.text for argument in expander.arguments(word)]
        except NotReplayed:
            return [word.text]


def _content(piece: re.Match[str]) -> str:
    return piece[piece.lastgroup or 0]


def _without_quotes(pieces: list[re.Match[str]], *, keeps_backslashes: bool = False) -> str:
    """The word as the agent meant it: with its quotes removed, and nothing expanded."""

    def text_of(piece: re.Match[str]) -> str:
        if piece.lastgroup == "double":
            return _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", _content(piece))
        return piece[0] if piece["escaped"] and keeps_backslashes else _content(piece)

    return "".join(map(text_of, pieces))


def _with_names_escaped(pieces: list[re.Match[str]]) -> str:
    """For `app/[slug]/*.tsx`, where the star was meant as a wildcard and the brackets were not."""
    return "".join(
        _SPECIAL_IN_A_NAME.sub(r"\\\g<0>", piece[0]) if piece["bare"] else piece[0]
        for piece in pieces
    )


def _quoted(text: str) -> str:
    flag = found[0] if (found := _FLAG_WITH_VALUE.match(text)) else ""
    quoted = shlex.quote(text.removeprefix(flag))
    return flag + (f"'{quoted}'" if quoted.startswith("=") else quoted)  # zsh expands `=word`.


def _named(arguments: list[str]) -> str:
    named = " ".join(arguments[:_MOST_NAMED])
    more = len(arguments) - _MOST_NAMED
    return f"{named} and {more:,} more" if more > 0 else named
