"""The built-ins that only give a status: true, false, test, `[ ]` and `[[ ]]`."""

import operator
import os
import re
from collections.abc import Callable

from more_itertools import split_at

from grepglass.search.shell.globbing import WILDCARD
from grepglass.search.shell.invocation import Execution, Invocation, exiting
from grepglass.search.shell.program import SILENT, Program, ProgramRunner
from grepglass.search.shell.syntax.nodes import NotReplayed

_PATH_TESTS: dict[str, Callable[[str], bool]] = {
    "-e": os.path.exists,
    "-f": os.path.isfile,
    "-d": os.path.isdir,
    "-L": os.path.islink,
    "-r": lambda path: os.access(path, os.R_OK),
    "-x": lambda path: os.access(path, os.X_OK),
    "-s": lambda path: os.path.exists(path) and os.path.getsize(path) > 0,
}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NOT_MODELLED = f"a test is replayed only on text, on numbers, or with {', '.join(_PATH_TESTS)}"


def _test(call: Invocation) -> Execution:
    return _status_for(_is_true(call, call.command.paths))


def _single_brackets(call: Invocation) -> Execution:
    return _status_for(_is_true(call, _before(call, "]")))


def _double_brackets(call: Invocation) -> Execution:
    """`&&` binds more tightly than `||`. A comparison with a glob is not modelled."""
    alternatives = [
        list(split_at(words, lambda word: word == "&&"))
        for words in split_at(_before(call, "]]"), lambda word: word == "||")
    ]
    for words in (words for tests in alternatives for words in tests):
        if words[-2:-1] in (["="], ["=="], ["!="]) and WILDCARD.search(words[-1]):
            raise NotReplayed("a glob in [[ ]] is not modelled")
    return _status_for(any(all(_is_true(call, each) for each in tests) for tests in alternatives))


def _is_true(call: Invocation, words: list[str]) -> bool:
    match words:
        case [left, "=" | "==" | "!=" as comparison, right]:
            return (left == right) != (comparison == "!=")
        case [left, flag, right] if flag in _COMPARISONS:
            if _WHOLE_NUMBER.fullmatch(left) and _WHOLE_NUMBER.fullmatch(right):
                return _COMPARISONS[flag](int(left), int(right))
        case ["!", *rest] if len(rest) in (2, 3):
            return not _is_true(call, rest)
        case ["-n" | "-z" as flag, text]:
            return bool(text) == (flag == "-n")
        case [flag, typed] if flag in _PATH_TESTS:
            call.locate(typed)
            return _PATH_TESTS[flag](os.path.join(call.cwd, typed))
    raise NotReplayed(_NOT_MODELLED)


def _before(call: Invocation, closing: str) -> list[str]:
    if call.command.paths[-1:] != [closing]:
        raise NotReplayed(_NOT_MODELLED)
    return call.command.paths[:-1]


def _status_for(is_true: bool) -> Execution:
    return exiting(0 if is_true else 1)


def _condition(name: str, run: ProgramRunner, *, expands_globs: bool = True) -> Program:
    return Program(name, is_builtin=True, run=run, expands_globs=expands_globs, output=SILENT)


PROGRAMS = (
    _condition("true", lambda _: exiting(0)),
    _condition(":", lambda _: exiting(0)),
    _condition("false", lambda _: exiting(1)),
    _condition("test", _test),
    _condition("[", _single_brackets),
    _condition("[[", _double_brackets, expands_globs=False),
)
