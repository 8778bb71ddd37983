"""Splits a line into commands and words without a grammar.

It serves lines that are never replayed: those in PowerShell, and those that are not valid bash.
They still have a kind, an output to parse, and mistakes to explain.
"""

import re
from collections.abc import Callable, Iterator

from grepglass.search.model import Span
from grepglass.search.shell.syntax.assembly import SyntaxToken, assemble
from grepglass.search.shell.syntax.nodes import (
    Redirect,
    RedirectKind,
    Script,
    SimpleCommand,
    Word,
    WordPart,
)
from grepglass.search.shell.syntax.quoting import read_word

NOT_BASH = "PowerShell is not modelled"

_OPERATOR = r"(?P<comment>#[^\n]*)|(?P<operator>&&|\|\||[|;\n])"
_BASH_WORD = r"""(?:'[^']*'?|"(?:\\.|[^"\\])*"?|\\.|[^\s|;&<>])+"""
_BASH_TOKEN = re.compile(
    rf"\\\n|{_OPERATOR}|(?P<here_document><<.*)|(?P<redirect>[\d&]?[<>]+&?)[ \t]*{_BASH_WORD}"
    rf"|(?P<word>{_BASH_WORD})",
    re.DOTALL,
)
_POWERSHELL_STRING = r"""'[^']*'?|"(?:`.|[^"`])*"?"""
_POWERSHELL_BLOCK = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_POWERSHELL_WORD = rf"(?:{_POWERSHELL_STRING}|{_POWERSHELL_BLOCK}|`.|[^\s|;&<>])+"
_POWERSHELL_TOKEN = re.compile(
    rf"`\n|{_OPERATOR}|(?P<here_document>@['\"]\r?\n.*)"
    rf"|(?P<redirect>[\d*]?>+&?)[ \t]*{_POWERSHELL_WORD}|(?P<word>{_POWERSHELL_WORD})",
    re.DOTALL,
)
_POWERSHELL_PART = re.compile(
    r"""'(?P<single>(?:''|[^'])*)'|"(?P<double>[^"`$]*)"|(?P<computed>["`$(){}])|."""
)


def split_bash(text: str, refusal: str) -> Script:
    """`refusal` says why the line could not be parsed, and is given to each command."""
    return assemble(_tokens(text, _BASH_TOKEN, read_word, refusal))


def split_powershell(text: str) -> Script:
    return assemble(_tokens(text, _POWERSHELL_TOKEN, _read_powershell_word, NOT_BASH))


def _tokens(
    text: str, lexer: re.Pattern[str], read: Callable[[str, Span], Word], refusal: str
) -> Iterator[SyntaxToken]:
    is_in_command = False
    for token in lexer.finditer(text):
        if token["operator"]:
            is_in_command = False
            yield token[0]
        elif token["word"]:
            word = read(text, token.span())
            yield word if is_in_command else SimpleCommand((word,), word.span, refusal=refusal)
            is_in_command = True
        elif is_in_command and token["redirect"]:
            target = read(text, (token.end() - len(_target_of(token)), token.end()))
            yield Redirect(_redirect_kind(token), target, token.span(), refusal)
        elif is_in_command and token["here_document"]:  # Its end is not known: it takes the rest.
            yield Redirect(RedirectKind.OTHER, Word((), token.span()), token.span(), refusal)


def _target_of(redirect: re.Match[str]) -> str:
    return redirect[0].removeprefix(redirect["redirect"]).lstrip()


def _redirect_kind(redirect: re.Match[str]) -> RedirectKind:
    operator = redirect["redirect"]
    is_discarded = _target_of(redirect) in ("/dev/null", "$null")
    if operator == "<":
        return RedirectKind.FROM_FILE
    if operator.endswith("&"):
        return RedirectKind.ERRORS_TO_OUT if operator.startswith("2") else RedirectKind.OTHER
    if operator.startswith("2"):
        return RedirectKind.ERRORS_TO_NULL if is_discarded else RedirectKind.ERRORS_TO_FILE
    return RedirectKind.OUT_TO_NULL if is_discarded else RedirectKind.OUT_TO_FILE


def _read_powershell_word(line: str, span: Span) -> Word:
    """In PowerShell a backslash is an ordinary character, and `''` is a quote inside quotes."""
    source = line[slice(*span)]
    parts = []
    for part in _POWERSHELL_PART.finditer(source):
        if part["computed"]:
            return Word((WordPart(source, quoted=True),), span, NOT_BASH)
        text = part[part.lastgroup or 0]
        if part.lastgroup == "single":
            text = text.replace("''", "'")
        parts.append(WordPart(text, quoted=part.lastgroup is not None))
    return Word(tuple(parts), span)
