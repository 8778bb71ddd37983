"""Other things that the author of a pattern or a glob may have meant by it."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import GrepglassError
from grepglass.search.explain.lookalikes import family_of
from grepglass.search.model import Cause
from grepglass.search.scope.globs import either_case, expand_braces

WHOLE_LINE = ".*"
"""A search for this pattern is really a read."""
ACROSS_LINES = "if it may span lines"

_BRACKETS = r"\[\^?\]?(?:\[:\w+:\]|[^]])*\]"
_OPERATOR = re.compile(rf"\\?[|(){{}}+?]|\\.|{_BRACKETS}")
_TOKEN = re.compile(rf"\\.|{_BRACKETS}|\(\?[\w-]+[:)]|\{{[\d,]+\}}|\.[*+]\??|.", re.DOTALL)
_LOOKAROUND = re.compile(r"\(\?<?[=!](?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*\)")
_CALL_OR_INDEX = re.compile(r"""(?<=\w)(?:\([\w'", ]*\)|\[[\w'"]*\])""")
_QUOTES = "\"'"
_MOST_ALTERNATIVES = 8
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
    """A pattern with one thing relaxed, and the cause of a miss that it would mend."""

    cause: Cause
    pattern: Pattern
    condition: str
    """Words that complete the sentence "It matches…"."""


def pattern_interpretations(pattern: Pattern) -> Iterator[Interpretation]:
    """The distinct ways to relax one thing in the pattern, the likeliest first."""
    seen = {pattern}
    for interpretation in _all_interpretations(pattern):
        if interpretation.pattern not in seen:
            seen.add(interpretation.pattern)
            yield interpretation


def _all_interpretations(pattern: Pattern) -> Iterator[Interpretation]:
    def reworded(cause: Cause, text: str, condition: str) -> Interpretation:
        return Interpretation(cause, replace(pattern, text=text), condition)

    text = pattern.text
    yield reworded(Cause.ARGUMENTS, without_stray_quote(text), "without its stray quote")
    yield Interpretation(Cause.CASE, replace(pattern, ignore_case=True), "if case is ignored")
    if quoted := re.fullmatch("“(.+)”|‘(.+)’", text):
        yield reworded(Cause.ARGUMENTS, quoted[1] or quoted[2], "without the quotes around it")
    for form in ("NFC", "NFD"):
        yield reworded(Cause.ENCODING, unicodedata.normalize(form, text), f"in Unicode form {form}")
    if pattern.literal:
        yield Interpretation(Cause.ARGUMENTS, replace(pattern, literal=False), "as a regex")
        return
    yield reworded(Cause.LINE_ENDING, _allowing_cr(pattern), "if a line may end in CR")
    yield from _in_other_syntax(pattern)
    yield reworded(
        Cause.ENCODING,
        _replace_tokens(text, _any_lookalike),
        "if typographic quotes, dashes and spaces count as plain ones",
    )
    if re.search(r"\\n|\n", text):
        yield Interpretation(Cause.MULTI_LINE, replace(pattern, multiline=True), ACROSS_LINES)


def _in_other_syntax(pattern: Pattern) -> Iterator[Interpretation]:
    def reworded(text: str, condition: str) -> Interpretation:
        return Interpretation(Cause.DIALECT, replace(pattern, text=text), condition)

    text = pattern.text
    if pattern.basic:
        yield Interpretation(Cause.DIALECT, replace(pattern, basic=False), "in extended syntax")
    elif "\\" in text:
        bars = _replace_tokens(text, lambda token: "|" if token == r"\|" else token)
        yield reworded(bars, r"if \| means or")
        yield reworded(swap_syntax(text), "in basic syntax")
    yield reworded(text.replace("\\\\", "\\"), "if its backslashes were not doubled")
    yield reworded(_portable(text), "in syntax that this backend knows")
    if re.search(r"[][\\.^$*+?(){}|]", text):
        yield Interpretation(Cause.DIALECT, replace(pattern, literal=True), "as plain text")
    if re.fullmatch(r"[\w.*-]*\w[\w.*-]*", text) and re.search(r"(^|\w)\*[\w.]", text):
        yield reworded(re.sub(r"(?<!\.)\*", ".*", text), "if * means any text, as in a glob")


def looser_interpretations(pattern: Pattern) -> Iterator[Interpretation]:
    """More ways to relax the pattern, which are fair only when someone asks about one target.

    Over a whole tree they would find lines that nobody meant.
    """
    regex = _as_extended_regex(pattern)
    extended = replace(pattern, text=regex, literal=False, basic=False)
    for cause, text, condition in (
        (Cause.DIALECT, _with_dollars_escaped(regex), "if $ is a dollar sign, not the line's end"),
        (Cause.DIALECT, _with_brackets_escaped(regex), "if its brackets are plain text"),
        (Cause.DIALECT, _as_plain_alternatives(regex), "if each side of | is plain text"),
        (Cause.DIALECT, _without_slashes(regex), "without the slashes and flags of JavaScript"),
        (Cause.ENCODING, _with_any_spacing(regex), "if a space stands for a tab or several spaces"),
    ):
        if text != regex:
            yield Interpretation(cause, replace(extended, text=text), condition)


def without_stray_quote(text: str) -> str:
    """Drop a quote at either end that has no partner, as a model's broken JSON leaves behind."""
    for quote in _QUOTES:
        is_unpaired = text.count(quote) % 2 == 1
        if is_unpaired and len(text) > 1 and not text.endswith("\\" + quote):
            text = text.removesuffix(quote).removeprefix(quote)
    return text


def spanning_lines(pattern: Pattern) -> Pattern:
    """The pattern, allowed to match a phrase that wraps and a `.*` that crosses lines."""

    def widened(token: str) -> str:
        return rf"[\s\S]{token[1]}?" if token[:2] in (".*", ".+") else token

    text = _replace_tokens(_with_any_spacing(_as_extended_regex(pattern)), widened)
    return replace(pattern, text=text, literal=False, basic=False, multiline=True)


def longest_words(pattern: Pattern) -> list[str]:
    """The pattern's plain words, longest first. One may match where the whole pattern does not."""
    plain = _replace_tokens(
        _as_extended_regex(pattern), lambda token: token if len(token) == 1 else " "
    )
    return sorted(dict.fromkeys(re.findall(r"\w{3,}", plain)), key=len, reverse=True)


def word_fragments(pattern: Pattern) -> list[str]:
    """Parts of the pattern's longest word, for a word that is itself stored in another way."""
    words = longest_words(pattern) or re.findall(r"\w+", pattern.text)
    word = max(words, key=len, default="")
    middle = len(word) // 2
    parts = (*re.findall(r"\w+", word, re.ASCII), word[middle:], word[:middle], word)
    return [part for part in dict.fromkeys(parts) if len(part) > 1]


def swap_syntax(text: str) -> str:
    """Turn POSIX basic syntax into extended, or back. Their operators differ by a backslash."""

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
    """The distinct globs that this one may have been meant as, each with its cause."""
    if glob.startswith(("!", ":!", ":^")):  # It leaves files out, so a looser one is no help.
        return
    bare = glob.removeprefix("./").lstrip("/")
    interpretations = [
        (Cause.ARGUMENTS, without_stray_quote(glob)),
        *((Cause.GLOB, text) for text in _looser_globs(bare)),
        (Cause.CASE, either_case(bare)),
        *((Cause.ENCODING, unicodedata.normalize(form, bare)) for form in ("NFC", "NFD")),
        (Cause.ENCODING, _replace_tokens(bare, _any_lookalike_in_glob)),
    ]
    seen = {glob, ""}
    for cause, text in interpretations:
        if text not in seen:
            seen.add(text)
            yield cause, text


def _looser_globs(glob: str) -> Iterator[str]:
    folder, name = glob.rpartition("/")[0], glob.rstrip("/").rpartition("/")[2]
    alternatives = _alternatives(glob)
    yield glob
    yield f"**/{glob}"
    # Brackets and parentheses may have been meant as part of a name.
    yield re.sub(r"[][()]", r"\\\g<0>", glob)
    yield re.sub(r"\[", "[[]", glob)
    yield from alternatives
    # `*.(a|b)` and bash's `*.@(a|b)` mean what `*.{a,b}` does.
    yield re.sub(r"[@+]?\(([^()]*\|[^()]*)\)", lambda m: f"{{{m[1].replace('|', ',')}}}", glob)
    # `**.py` and `src/*.py` may have been meant to reach any depth.
    yield re.sub(r"(?<!\*)\*\*(?=[^/*])", "**/*", glob)
    yield f"{folder}/**/{name}".lstrip("/")
    # A glob that names a folder may have been meant for the files in it.
    yield f"{glob.rstrip('/')}/**"
    if not folder:
        yield f"**/{glob}/**"
    if folder == "**":
        yield name
    # It may have been written as a regex, or as a part of a name.
    yield re.sub(r"\.\*", "*", glob.strip("^$")).replace("\\.", ".")
    names = (text for text in (glob, *alternatives) if "/" not in text)
    yield from (f"*{name.strip('*')}*" for name in names)


def _alternatives(glob: str) -> list[str]:
    """The choices in `{a,b}`, or in a list written as `a,b`, `a|b` or `a b`."""
    with suppress(GrepglassError):
        choices = expand_braces(glob)
        return (choices if len(choices) > 1 else re.split(r"[,| ]+", glob))[:_MOST_ALTERNATIVES]
    return []


def _as_extended_regex(pattern: Pattern) -> str:
    if pattern.literal:
        return as_regex(pattern.text)
    return swap_syntax(pattern.text) if pattern.basic else pattern.text


def _replace_tokens(regex: str, change: Callable[[str], str]) -> str:
    """Change each token. An escape, a bracket expression and `.*` are one token each."""
    return _TOKEN.sub(lambda token: change(token[0]), regex)


def _with_any_spacing(regex: str) -> str:
    widened = _replace_tokens(re.sub(" +", " ", regex), lambda t: r"\s+" if t == " " else t)
    return re.sub(r"\\s\+([*+?])", r"\\s\1", widened)  # The space had a quantifier of its own.


def _with_dollars_escaped(regex: str) -> str:
    """A `$` before a name, as in PHP or a template, can never match as an anchor."""
    return re.sub(r"(?<!\\)\$(?=[\w{(]|\\[{(])", r"\\$", regex)


def _with_brackets_escaped(regex: str) -> str:
    """Escape what looks like a call or an index, as in `pay(user)|fees[0]`, and keep the rest."""
    return _CALL_OR_INDEX.sub(lambda found: as_regex(found[0]), regex)


def _as_plain_alternatives(regex: str) -> str:
    alternatives = regex.split("|")
    is_flat = all(each and each.count("(") == each.count(")") for each in alternatives)
    return "|".join(map(as_regex, alternatives)) if is_flat and len(alternatives) > 1 else regex


def _without_slashes(regex: str) -> str:
    literal = re.fullmatch(r"/(.+)/(?:gi?m?|ig?m?)", regex)
    return literal[1] if literal else regex


def _any_lookalike(token: str) -> str:
    family = family_of(token.removeprefix("\\"))
    return f"[{family}]" if family else token


def _any_lookalike_in_glob(token: str) -> str:
    # ripgrep's globs match bytes, so a bracket expression cannot hold a curly quote.
    return "*" if token != "-" and family_of(token) else token


def _allowing_cr(pattern: Pattern) -> str:
    optional_space = r"\s*" if pattern.basic else r"\s?"
    endings = {"$": optional_space + "$", r"\n": r"\r?\n"}
    return _replace_tokens(pattern.text, lambda token: endings.get(token, token))


def _portable(text: str) -> str:
    tokens = re.compile("|".join(map(re.escape, _PORTABLE)) + r"|\\.")
    return tokens.sub(lambda token: _PORTABLE.get(token[0], token[0]), text)
