"""Takes the quotes off one word, and refuses the expansions that could run or read anything."""

import re
from collections.abc import Iterator

from grepglass.search.shell.syntax.nodes import NotReplayed, Part

_VARIABLE = r"\$(?P<name>[A-Za-z_]\w*|\?)|\$\{(?P<braced>[A-Za-z_]\w*)\}"
_ACTIVE = r"(?P<active>`|\$[\w({\[@*#!$-])"
_IN_WORD = re.compile(
    r"'(?P<single>[^']*)'|\"(?P<double>(?:\\.|[^\"\\])*)\"|\$'(?P<ansi>(?:\\.|[^'\\])*)'"
    rf"|\\(?P<escaped>.)|{_VARIABLE}|{_ACTIVE}|(?P<stray>[ \t\n'\"|&;<>()]|\$\")|.",
    re.DOTALL | re.ASCII,
)
_IN_DOUBLE_QUOTES = re.compile(
    rf"\\(?P<escaped>[$`\"\\\n])|{_VARIABLE}|{_ACTIVE}|.", re.DOTALL | re.ASCII
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPES = dict(zip("abefnrtv\\", "\a\b\x1b\f\n\r\t\v\\", strict=True))
_NUMERIC_ESCAPES = "01234567xuUcE"


def parts_of(source: str) -> tuple[Part, ...]:
    """The parts of a word as it was typed: one for each character that is not quoted."""
    return tuple(_parts(source, _IN_WORD, quoted=False))


def unescaped(text: str, also: str = "") -> str:
    """Apply C's backslash escapes, as `$'...'`, `printf` and `echo -e` do."""

    def character(escape: re.Match[str]) -> str:
        if escape[1] in _NUMERIC_ESCAPES:
            raise NotReplayed(f"the escape {escape[0]} is not modelled")
        return escape[1] if escape[1] in also else _ESCAPES.get(escape[1], escape[0])

    return _ESCAPE.sub(character, text)


def _parts(source: str, lexer: re.Pattern[str], *, quoted: bool) -> Iterator[Part]:
    for match in lexer.finditer(source):
        kind = match.lastgroup
        text = match[kind or 0]
        if kind == "active":
            raise NotReplayed(f"{source} holds a substitution")
        if kind == "stray":
            raise NotReplayed(f"the quoting of {source} is not understood")
        if kind == "double":
            yield Part("", quoted=True)
            yield from _parts(text, _IN_DOUBLE_QUOTES, quoted=True)
        elif kind in ("name", "braced"):
            yield Part(text, quoted, is_variable=True)
        elif kind == "ansi":
            yield Part(unescaped(text, also="'\"?"), quoted=True)
        elif (kind, text) != ("escaped", "\n"):
            yield Part(text, quoted or kind is not None)
