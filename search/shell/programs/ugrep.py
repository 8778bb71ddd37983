"""The stand-in for ugrep, as Claude Code sets it up: GNU grep's matching with ugrep's scope."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from grepglass.search.backends.grep import SystemGrep
from grepglass.search.backends.matcher import Pattern, UnprintedMatches
from grepglass.search.backends.runner import Runner
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Cause, FlagKind
from grepglass.search.pipeline.source import Hit
from grepglass.search.scope import text
from grepglass.search.scope.area import Scope
from grepglass.search.shell.invocation import ErrorText, Invocation
from grepglass.search.shell.syntax.command import ParsedCommand

_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^]])*\]")
_TOKEN = re.compile(rf"{_ESCAPE_OR_CLASS.pattern}|\$(?=\\?[|)]|\Z)")
_BAD_REPEAT = re.compile(r"\{(?!\d*,?\d*\})")
_EMPTY_CHOICE = re.compile(r"^\\?\||\|$|\|\\?\|")
_PERL_ONLY = re.compile(r"\(\?|[*+?}]\?")
_PERL_ESCAPE = re.compile(r"\\[dDtrnfvxpPhAzQ]")
_IN_POSIX = {"\\d": "[0-9]", "\\D": "[^0-9]", "\\t": "\t"}
_SYNTAX_DIFFERS = "grep stands in for ugrep, whose syntax for this pattern differs"
_WIDEST_POINTER = 40


@dataclass(frozen=True, slots=True)
class _UgrepStandIn(SystemGrep):
    """ugrep decodes UTF-16, and prints a line whatever its bytes."""

    def skip_cause(self, path: str, scope: Scope) -> Cause | None:
        return None if scope.binary or text.first_nul(path) is None else Cause.BINARY

    def withheld_lines(
        self, pattern: Pattern, paths: Iterable[str], scope: Scope, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        return iter(())


STAND_IN = _UgrepStandIn()


def scope_of(command: ParsedCommand, *, as_text: bool) -> Scope:
    """ugrep reads the `.gitignore` of each folder that it enters, and nothing else of git's."""
    ignore_files = () if command.has("--no-ignore-files") else (".gitignore",)
    return replace(
        SystemGrep.scope, ignore_files=ignore_files, parent_ignore_files=False, binary=as_text
    )


def translated(call: Invocation, pattern: Pattern) -> Pattern:
    """ugrep's POSIX syntaxes take much of Perl's as well, and its `$` matches before a CR."""
    if pattern.literal or "-P" in pattern.flags:
        return pattern
    tokens = _ESCAPE_OR_CLASS.findall(pattern.text)
    escapes = [t for t in tokens if _PERL_ESCAPE.match(t) or (t[0] == "[" and "\\" in t)]
    is_perl = not pattern.basic and _PERL_ONLY.search(_ESCAPE_OR_CLASS.sub("x", pattern.text))
    if _EMPTY_CHOICE.search(_ESCAPE_OR_CLASS.sub(lambda m: _masked(m[0], pattern), pattern.text)):
        call.flag(FlagKind.STAND_IN, _SYNTAX_DIFFERS)
    if not is_perl and all(escape in _IN_POSIX for escape in escapes):
        line_end = "\r\\?$" if pattern.basic else "\r?$"
        swaps = {**_IN_POSIX, "$": line_end}
        return replace(pattern, text=_TOKEN.sub(lambda m: swaps.get(m[0], m[0]), pattern.text))
    call.flag(FlagKind.STAND_IN, _SYNTAX_DIFFERS)
    return pattern if pattern.basic else replace(pattern, flags=("-P", *pattern.flags))


def syntax_error(pattern: Pattern) -> ErrorText | None:
    """ugrep's error for a pattern, where its wording is known. GNU grep accepts some of them."""
    if pattern.literal or "-P" in pattern.flags or "-e" in pattern.flags:
        return None
    bare = _ESCAPE_OR_CLASS.sub(lambda m: _masked(m[0], pattern), pattern.text)
    opening, closing = ("\\(", "\\)") if pattern.basic else ("(", ")")
    if pattern.text.startswith("*"):
        offset, problem = 0, "empty (sub)expression"
    elif "[" in bare:
        offset, problem = len(bare), "mismatched [ ]"
    elif not pattern.basic and (brace := _BAD_REPEAT.search(bare)):
        offset, problem = brace.end(), "invalid repeat"
    elif bare.count(opening) > bare.count(closing):
        offset, problem = len(bare), "mismatched ( )"
    elif bare.count(opening) < bare.count(closing):
        raise rejection(pattern)
    else:
        return None
    mode = "(?mi)" if pattern.ignore_case else "(?m)"
    if len(mode) + offset >= _WIDEST_POINTER or not pattern.text.isascii() or "-w" in pattern.flags:
        raise rejection(pattern)
    pointer = " " * (len(mode) + offset) + f"\\___{problem}"
    message = (
        f"ugrep: error: error at position {len(mode) + offset}\n{mode}{pattern.text}\n{pointer}\n\n"
    )
    return ErrorText(message, ErrorKind.BAD_PATTERN)


def rejection(pattern: Pattern) -> GrepglassError:
    """For a pattern that ugrep rejects in words that we do not know."""
    return GrepglassError(ErrorKind.BAD_PATTERN, f"{pattern.text!r} is not a valid pattern")


def _masked(token: str, pattern: Pattern) -> str:
    """Blanks out an escape or a class, unless it is an operator of the basic syntax."""
    return token if pattern.basic and token in ("\\(", "\\)", "\\|") else "x" * len(token)


def without_dot(typed: str) -> str:
    """ugrep prints no `./` before the paths under `.`."""
    return "" if typed in (".", "./") else typed


def without_mark(hit: Hit) -> bytes:
    """ugrep leaves out a file's byte order mark."""
    return hit.raw.removeprefix(text.UTF8_MARK) if hit.line == 1 else hit.raw
