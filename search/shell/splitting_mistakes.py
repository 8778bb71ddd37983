"""Finds the patterns and paths that the shell cut apart, because they were not quoted."""

import os
import re
import shlex
from collections.abc import Iterator

from grepglass.search.model import Cause
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell.program import all_programs
from grepglass.search.shell.rewriting import LineMistake, with_replacements
from grepglass.search.shell.syntax.command import ParsedCommand

_BARE_WORD = re.compile(r"""(?<!\S)[^\s'"]+(?!\S)""")
_OPERATOR_IN_A_WORD = re.compile(
    r"(?P<before>[^|&;<>]*[^|&;<>\d\\])(?P<operator>[|&;<>])(?P<after>.+)"
)
_QUOTED_WORD = re.compile(r"""(?<!\S)(?P<quote>['"])(?P<text>.+?)(?<!\\)(?P=quote)(?![^\s;|])""")
_MEANINGS = {"|": "a pipe", "<": "a redirection", ">": "a redirection"}
_MOST_WORDS_IN_A_PATH = 5


def splitting_mistakes(
    line: str, dialect: ShellDialect, command: ParsedCommand, cwd: str
) -> Iterator[LineMistake]:
    """The mistakes in one command of the line. Each is a guess until its line is tried."""
    yield from _paths_with_spaces(line, dialect, command, cwd)
    starts = {word.span[0] for word in command.words[1:]}
    for word in _BARE_WORD.finditer(line):
        is_next_word = (
            word.start() >= command.span[1] and line[command.span[1] : word.start()] == " "
        )
        if word[0].startswith("#") and len(word[0]) > 1 and is_next_word:
            effect = f"read {word[0]} as the start of a comment, so {command.program} never got it"
        elif word.start() in starts and (cut := _stray_operator(word[0])):
            meaning = _MEANINGS.get(cut["operator"], "the end of the command")
            effect = (
                f"read the {cut['operator']} in {word[0]} as {meaning}, "
                f"so {command.program} got no more of it than {cut['before']}"
            )
        else:
            continue
        corrected = with_replacements(line, (word.span(), shlex.quote(word[0])))
        yield LineMistake(corrected, f"{dialect} {effect}", Cause.QUOTING)


def nested_quotes(line: str, dialect: ShellDialect) -> Iterator[LineMistake]:
    """A quote inside the same kind of quotes, as in `'can't'` or `"name="email""`, ends them."""
    for word in _QUOTED_WORD.finditer(line):
        quote, text = word["quote"], word["text"]
        if re.search(rf"(?<!\\){quote}", text):
            effect = f"{dialect} took the inner {quote} in {word[0]} for the end of the quotes"
            corrected = with_replacements(line, (word.span(), _in_other_quotes(text)))
            yield LineMistake(corrected, effect, Cause.QUOTING)


def _in_other_quotes(text: str) -> str:
    is_safe_in_double_quotes = "'" in text and not re.search(r"""["$`\\!]""", text)
    return f'"{text}"' if is_safe_in_double_quotes else shlex.quote(text)


def _stray_operator(word: str) -> re.Match[str] | None:
    """Finds the operator in `a|b`, but not in `src|head` or `src>/dev/null`, which were meant."""
    cut = _OPERATOR_IN_A_WORD.fullmatch(word)
    is_meant = cut and cut["after"].lstrip("|&") in (*all_programs(), os.devnull)
    return None if is_meant else cut


def _paths_with_spaces(
    line: str, dialect: ShellDialect, command: ParsedCommand, cwd: str
) -> Iterator[LineMistake]:
    operands = command.path_operands
    for first, operand in enumerate(operands):
        for last in range(first + 1, min(first + _MOST_WORDS_IN_A_PATH, len(operands))):
            span = operand.span[0], operands[last].span[1]
            if os.path.lexists(os.path.join(cwd, path := line[slice(*span)])):
                count = last - first + 1
                effect = f"{dialect} split {path}, so {command.program} received {count} paths"
                corrected = with_replacements(line, (span, shlex.quote(path)))
                yield LineMistake(corrected, effect, Cause.QUOTING)
