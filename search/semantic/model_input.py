"""Rewrites files and passages as plain words, since the model was trained on sentences."""

import posixpath
import re

from grepglass.search.scope.definitions import defined_names
from grepglass.search.scope.file_roles import is_prose
from grepglass.search.semantic.terms import plain_words

_MAX_WORDS = 96
_SUMMARY_WORDS = 40
_OPENING_BYTES = 6000
_SYNTAX = re.compile(
    r"self|cls|def|const|let|var|return|import|export|none|null|true|false|if|else|elif|str|int"
    r"|[a-z]|\d+"
)
_COMMENT = re.compile(r'"""(.*?)"""|/\*[*!](.*?)\*/|((?:^(?://|# )[^\n]*\n)+)', re.DOTALL | re.M)
_BOILERPLATE = re.compile(r"copyright|licen[cs]e|coding[:=]|eslint|pylint|noqa|mypy:", re.I)
_HEADING = re.compile(r"^#+ (.+)$|^(\w.*)\n[=~-]{3,}\r?$", re.MULTILINE)


def card_text(path: str, text: bytes) -> str:
    """Sum up a file as its path, its first comment and its defined names or headings."""
    opening = text[:_OPENING_BYTES].decode(errors="ignore")
    if is_prose(path):
        headings = map("".join, _HEADING.findall(text.decode()))
        body = [*opening.split()[:_SUMMARY_WORDS], *plain_words(" ".join(headings))]
    else:
        names = sorted(dict.fromkeys(defined_names(text)), key=lambda name: name.startswith(b"_"))
        defined = dict.fromkeys(plain_words(b" ".join(names).decode()))
        body = [*_summary(opening), *defined]
    title = " ".join(plain_words(posixpath.splitext(path)[0]))
    return f"{title}: {' '.join(body[:_MAX_WORDS])}"


def passage_text(passage: bytes, *, prose: bool) -> str:
    """Reduce a passage to its words. Code loses its keywords, and its identifiers are split."""
    text = passage.decode()
    if prose:
        return " ".join(word for word in text.split() if any(map(str.isalnum, word)))
    return " ".join([w for w in plain_words(text) if not _SYNTAX.fullmatch(w)][:_MAX_WORDS])


def _summary(opening: str) -> list[str]:
    """The first comment that is about the code."""
    for groups in _COMMENT.findall(opening):
        if not _BOILERPLATE.search(comment := "".join(groups)):
            return plain_words(comment)[:_SUMMARY_WORDS]
    return []
