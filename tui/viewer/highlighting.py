"""Syntax highlighting in theme colours. Pygments is slow to load, so a worker imports this."""

import os
from collections.abc import Sequence
from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class, get_all_lexers
from textual.content import Span

from grepglass.search.cancel import CancelToken

_STYLES = {
    "Token.Comment": "italic $text-muted",
    "Token.Comment.Preproc": "$secondary",
    "Token.Comment.PreprocFile": "$success",
    "Token.Generic.Deleted": "$error",
    "Token.Generic.Heading": "bold $primary",
    "Token.Generic.Inserted": "$success",
    "Token.Generic.Subheading": "bold $primary",
    "Token.Keyword": "$secondary",
    "Token.Keyword.Constant": "$warning",
    "Token.Literal.Number": "$warning",
    "Token.Literal.String": "$success",
    "Token.Name.Attribute": "$warning",
    "Token.Name.Builtin": "$primary",
    "Token.Name.Class": "bold $primary",
    "Token.Name.Decorator": "$warning",
    "Token.Name.Function": "$primary",
    "Token.Name.Tag": "$primary",
    "Token.Operator.Word": "$secondary",
}
_LONGEST_LINE = 500
"""A lexer's regex can take very long on minified text, and cannot be interrupted."""


def colour(path: str, lines: Sequence[str], cancel: CancelToken) -> list[list[Span]]:
    """Return the styled spans of each line."""
    spans: list[list[Span]] = [[] for _ in lines]
    if not (lexer := _lexer(os.path.basename(path))):
        return spans
    text = "".join(line + "\n" if len(line) <= _LONGEST_LINE else "\n" for line in lines)
    row = column = 0
    for _, kind, token in lexer.get_tokens_unprocessed(text):
        style = _style(str(kind))
        for part_number, part in enumerate(token.split("\n")):
            if part_number:
                cancel.check()
                row, column = row + 1, 0
            if style and part and row < len(spans):
                spans[row].append(Span(column, column + len(part), style))
            column += len(part)
    return spans


@lru_cache(maxsize=256)
def _style(kind: str) -> str:
    return _STYLES.get(kind) or (_style(kind.rpartition(".")[0]) if kind else "")


def _lexer(name: str) -> Lexer | None:
    languages = _languages()
    language = languages.get(name) or languages.get("*" + os.path.splitext(name)[1].lower())
    kind = find_lexer_class(language) if language else None
    return kind() if kind else None


@lru_cache(maxsize=1)
def _languages() -> dict[str, str]:
    """Map file patterns to languages. Pygments' own look-up first compiles a thousand globs."""
    # Where languages share a suffix, the shortest name is the plain one: HTML, not HTML+Django.
    lexers = sorted(get_all_lexers(plugins=False), key=lambda lexer: -len(lexer[0]))
    return {pattern: name for name, _, patterns, _ in lexers for pattern in patterns}
