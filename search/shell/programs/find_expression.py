"""Reads the arguments of find: its starting points, and then an expression."""

import re
from collections import deque
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Argument, ParsedFlag, SplitArguments
from grepglass.search.shell.syntax.nodes import NotReplayed

LINK_MODES = ("-H", "-L", "-P")
NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
OTHER_TESTS = ("-type", "-size", "-mtime", "-mmin", "-newer", "-newermt", "-perm", "-mindepth")
PRINT_ACTIONS = ("-print", "-print0", "-printf")
PLACEHOLDER = "{}"

_WITH_A_VALUE = (
    *NAME_TESTS,
    *OTHER_TESTS,
    "-regex",
    "-iregex",
    "-regextype",
    "-maxdepth",
    "-printf",
)
_WITHOUT_A_VALUE = (
    *("(", ")", "!", "-not", "-a", "-and", "-o", "-or", "-true", "-false"),
    *("-print", "-print0", "-prune", "-quit", "-empty", "-depth", "-xdev"),
    *("-readable", "-executable"),
)
_UNMODELLED_FORMAT = re.compile(r"\\[0-7c]|%[-\d.]*Y|[\\%]$")
_EXEC_WORD = "a word of -exec"


class ExecAction(NamedTuple):
    """`-exec`, with its command."""

    option: ParsedFlag
    """Its value is the word that ends the command: `;` or `+`."""
    words: list[Argument]

    @property
    def takes_many(self) -> bool:
        return self.option.text == "+"


class FindExpression:
    """Makes each primary an option. The words of an `-exec` become the options that follow it."""

    def split(self, arguments: Iterable[Argument]) -> SplitArguments:
        rest = deque(arguments)
        options: list[ParsedFlag] = []
        operands: list[Argument] = []
        while rest and rest[0].text in LINK_MODES:
            text, span = rest.popleft()
            options.append(ParsedFlag(text, text, span))
        while rest and not rest[0].text.startswith(("-", "(", "!")):
            operands.append(rest.popleft())
        while rest:
            text, span = word = rest.popleft()
            if text == "-exec":
                options += _exec_options(word, rest)
            elif text in _WITH_A_VALUE and rest:
                options.append(ParsedFlag(text, text, span, rest.popleft()))
            else:
                options.append(ParsedFlag(text, text, span, None, text in _WITHOUT_A_VALUE))
        return options, operands


def primaries_of(command: ParsedCommand) -> list[ParsedFlag]:
    """The expression, without the words of any `-exec`."""
    return [option for option in command.options if option.name not in (*LINK_MODES, _EXEC_WORD)]


def words_of(primaries: Iterable[ParsedFlag]) -> list[str]:
    """The words for the real find. A format gets the file's path put before it, and NULs around."""
    words = []
    for option in primaries:
        if option.name != "-printf":
            words += [option.name, option.text] if option.value else [option.name]
        elif _UNMODELLED_FORMAT.search(option.text):
            raise NotReplayed(f"find -printf {option.text} is not modelled")
        else:
            words += [option.name, f"%p\\0{option.text}\\0"]
    return words


def exec_action_of(command: ParsedCommand) -> ExecAction | None:
    """The first `-exec`, if it has a command."""
    options = list(command.options)
    if not (option := next((each for each in options if each.name == "-exec"), None)):
        return None
    following = options[options.index(option) + 1 :]
    words = takewhile(lambda each: each.name == _EXEC_WORD, following)
    arguments = [word.value for word in words if word.value]
    return ExecAction(option, arguments) if arguments else None


def _exec_options(name: Argument, rest: deque[Argument]) -> list[ParsedFlag]:
    words: list[ParsedFlag] = []
    while rest:
        word = rest.popleft()
        if word.text == ";" or (word.text == "+" and words and words[-1].text == PLACEHOLDER):
            return [ParsedFlag(name.text, name.text, name.span, word), *words]
        words.append(ParsedFlag(_EXEC_WORD, "", word.span, word))
    return [ParsedFlag(name.text, name.text, name.span, is_listed=False), *words]
