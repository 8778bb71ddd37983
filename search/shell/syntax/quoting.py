"""Takes the quotes off one word, and marks the expansions that could run or read anything."""

import re
from collections.abc import Iterator

from grepglass.search.model import Span
from grepglass.search.shell.syntax.nodes import NotReplayed, Word, WordPart

_VARIABLE = r"\$(?P<name>[A-Za-z_]\w*|[?$])|\$\{(?P<braced>[A-Za-z_]\w*)\}"
_SUBSTITUTION = r"(?P<substitution>`|\$[\w({\[@*#!$-])"
_IN_WORD = re.compile(
    r"'(?P<single>[^']*)'|\"(?P<double>(?:\\.|[^\"\\])*)\"|\$'(?P<ansi>(?:\\.|[^'\\])*)'"
    rf"|\\(?P<escaped>.)|{_VARIABLE}|{_SUBSTITUTION}|(?P<stray>[ \t\n'\"|&;<>()]|\$\")|.",
    re.DOTALL | re.ASCII,
)
_IN_DOUBLE_QUOTES = re.compile(
    rf"\\(?P<escaped>[$`\"\\\n])|{_VARIABLE}|{_SUBSTITUTION}|[^\\$`]+|.", re.DOTALL | re.ASCII
)
_IN_HERE_DOCUMENT = re.compile(
    rf"\\(?P<escaped>[$`\\\n])|{_VARIABLE}|{_SUBSTITUTION}|[^\\$`]+|.", re.DOTALL | re.ASCII
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPES = dict(zip("abefnrtv\\", "\a\b\x1b\f\n\r\t\v\\", strict=True))
_NUMERIC_ESCAPES = "01234567xuUcE"


def read_word(line: str, span: Span) -> Word:
    """The word at `span`. Each character that is not quoted becomes a part of its own."""
    source = line[slice(*span)]
    if source.startswith(("<(", ">(")):
        return _refused(source, span, f"{source} holds a substitution")
    return _word(source, span, _IN_WORD, quoted=False)


def read_here_document(text: str, span: Span, *, is_quoted: bool) -> Word:
    """The text of a here-document. The shell expands it unless its delimiter `is_quoted`."""
    if is_quoted:
        return Word((WordPart(text, quoted=True),), span)
    return _word(text, span, _IN_HERE_DOCUMENT, quoted=True)


def unescaped(text: str, also: str = "") -> str:
    """Apply C's backslash escapes, as `$'...'`, `printf` and `echo -e` do.

    A backslash before one of the characters in `also` is dropped.
    """

    def character(escape: re.Match[str]) -> str:
        if escape[1] in _NUMERIC_ESCAPES:
            raise NotReplayed(f"the escape {escape[0]} is not modelled")
        return escape[1] if escape[1] in also else _ESCAPES.get(escape[1], escape[0])

    return _ESCAPE.sub(character, text)


def _word(source: str, span: Span, lexer: re.Pattern[str], *, quoted: bool) -> Word:
    try:
        return Word(tuple(_parts(source, lexer, quoted=quoted)), span)
    except NotReplayed as refusal:
        return _refused(source, span, refusal.reason)


def _refused(source: str, span: Span, reason: str) -> Word:
    return Word((WordPart(source, quoted=True),), span, reason)


def _parts(source: str, lexer: re.Pattern[str], *, quoted: bool) -> Iterator[WordPart]:
    for match in lexer.finditer(source):
        kind = match.lastgroup
        text = match[kind or 0]
        if kind == "substitution":
            raise NotReplayed(f"{source} holds a substitution")
        if kind == "stray":
            raise NotReplayed(f"the quoting of {source} is not understood")
        if kind == "double":
            yield WordPart("", quoted=True)
            yield from _parts(text, _IN_DOUBLE_QUOTES, quoted=True)
        elif kind in ("name", "braced"):
            yield WordPart(text, quoted, is_variable=True)
        elif kind == "ansi":
            yield WordPart(unescaped(text, also="'\"?"), quoted=True)
        elif (kind, text) != ("escaped", "\n"):
            yield WordPart(text, quoted or kind is not None)
