"""Other things that the author of a pattern or a glob may have meant by it."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Cause
from grepglass.search.scope.globs import either_case, expand_braces

_OPERATOR = re.compile(r"\\?[|(){}+?]|\\.|\[\^?\]?[^]]*\]")
_END = re.compile(r"\\n|\\.|\[\^?\]?[^]]*\]|\$")
_LOOKAROUND = re.compile(r"\(\?<?[=!](?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*\)")
WHOLE_LINE = ".*"
"""The pattern that makes a search a read."""
_PORTABLE = {
    r"\d": "[0-9]",
    r"\D": "[^0-9]",
    "(?:": "(",
    "(?i)": "",
    "*?": "*",
    "+?": "+",
    r"\t": "\t",
    "[[:digit:]]": "[0-9]",
    "[[:alpha:]]": "[A-Za-z]",
    "[[:alnum:]]": "[A-Za-z0-9]",
    "[[:upper:]]": "[A-Z]",
    "[[:lower:]]": "[a-z]",
    "[[:space:]]": r"\s",
    r"\<": r"\b",
    r"\>": r"\b",
}


class Interpretation(NamedTuple):
    cause: Cause
    pattern: Pattern
    condition: str
    """Completes "it matches…"."""


def pattern_interpretations(pattern: Pattern) -> Iterator[Interpretation]:
    """One thing relaxed at a time, the likeliest first."""
    seen = {pattern}
    for reading in _pattern_readings(pattern):
        if reading.pattern not in seen:
            seen.add(reading.pattern)
            yield reading


def _pattern_readings(pattern: Pattern) -> Iterator[Interpretation]:
    text = pattern.text
    yield Interpretation(Cause.CASE, replace(pattern, ignore_case=True), "if case is ignored")
    for form in ("NFC", "NFD"):
        respelled = replace(pattern, text=unicodedata.normalize(form, text))
        yield Interpretation(Cause.ENCODING, respelled, f"in Unicode form {form}")
    if pattern.literal:
        yield Interpretation(Cause.ARGUMENTS, replace(pattern, literal=False), "as a regex")
        return
    with_cr = _END.sub(lambda end: _allowing_cr(end[0], pattern), text)
    yield Interpretation(
        Cause.LINE_ENDING, replace(pattern, text=with_cr), "if a line may end in CR"
    )
    if pattern.basic:
        yield Interpretation(Cause.DIALECT, replace(pattern, basic=False), "in extended syntax")
    elif "\\" in text:
        bars = re.sub(r"\\.", lambda escape: "|" if escape[0] == r"\|" else escape[0], text)
        yield Interpretation(Cause.DIALECT, replace(pattern, text=bars), r"if \| means or")
        yield Interpretation(
            Cause.DIALECT, replace(pattern, text=swap_syntax(text)), "in basic syntax"
        )
    halved = replace(pattern, text=text.replace("\\\\", "\\"))
    yield Interpretation(Cause.DIALECT, halved, "if its backslashes were not doubled")
    portable = replace(pattern, text=_portable(text))
    yield Interpretation(Cause.DIALECT, portable, "in syntax that this backend knows")
    if re.search(r"[][\\.^$*+?(){}|]", text):
        yield Interpretation(Cause.DIALECT, replace(pattern, literal=True), "as plain text")
    if re.fullmatch(r"[\w.*-]*\w[\w.*-]*", text) and re.search(r"(^|\w)\*[\w.]", text):
        as_glob = replace(pattern, text=re.sub(r"(?<!\.)\*", ".*", text))
        yield Interpretation(Cause.DIALECT, as_glob, "if * means any text, as in a glob")
    if re.search(r"\\n|\n|\\s|\[\^", text):
        yield Interpretation(
            Cause.DIALECT, replace(pattern, multiline=True), "if it may span lines"
        )


def swap_syntax(text: str) -> str:
    """POSIX basic to extended, or back: the same operators, with the backslashes reversed."""

    def swapped(token: re.Match[str]) -> str:
        if token[0][-1] not in "|(){}+?" or token[0][0] == "[":
            return token[0]
        return token[0][1:] or "\\" + token[0]

    return _OPERATOR.sub(swapped, text)


def as_regex(text: str, *, basic: bool = False) -> str:
    """A regex that matches `text` itself, in any dialect."""
    escaped = re.sub(r"[\\.^$*[]" if basic else r"[][\\.^$*+?(){}|]", r"\\\g<0>", text)
    return re.sub("^-", "[-]", escaped)


def without_lookaround(text: str) -> str:
    """A wider pattern, for a backend that has no lookaround."""
    return _LOOKAROUND.sub("", text)


def glob_interpretations(glob: str) -> Iterator[tuple[Cause, str]]:
    """Globs that say what this one may have been meant to."""
    bare = glob.removeprefix("./").lstrip("/")
    name = bare.rstrip("/").rpartition("/")[2]
    loosened = [
        bare,
        f"**/{bare}",
        re.sub(r"[][()]", r"\\\g<0>", bare),
        re.sub(r"\[", "[[]", bare),
        *_alternatives(bare),
        re.sub(r"(?<!\*)\*\*(?=[^/*])", "**/*", bare),
        f"{bare.rpartition('/')[0]}/**/{name}".lstrip("/"),
        bare.rstrip("/") + "/**",
        *([name] if bare.startswith("**/") and bare.count("/") == 1 else []),
        re.sub(r"\.\*", "*", bare.strip("^$")).replace("\\.", "."),
        *(f"*{text.strip('*')}*" for text in (bare, *_alternatives(bare)) if "/" not in text),
    ]
    readings = [
        *((Cause.GLOB, text) for text in loosened),
        (Cause.CASE, either_case(bare)),
        *((Cause.ENCODING, unicodedata.normalize(form, bare)) for form in ("NFC", "NFD")),
    ]
    seen = {glob, ""}
    for cause, text in readings:
        if text not in seen:
            seen.add(text)
            yield cause, text


def _alternatives(glob: str) -> list[str]:
    with suppress(GrepglassError):
        choices = expand_braces(glob)
        return choices[:8] if len(choices) > 1 else re.split(r"[,| ]+", glob)[:8]
    return []


def _allowing_cr(token: str, pattern: Pattern) -> str:
    optional_space = r"\s*" if pattern.basic else r"\s?"
    return {"$": optional_space + "$", r"\n": r"\r?\n"}.get(token, token)


def _portable(text: str) -> str:
    tokens = re.compile("|".join(map(re.escape, _PORTABLE)) + r"|\\.")
    return tokens.sub(lambda token: _PORTABLE.get(token[0], token[0]), text)
