"""A stand-in for JavaScript's regular expressions: each is checked as V8 would, and translated."""

import re
import warnings
from dataclasses import dataclass

from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.python import PythonWalker
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Backend

WHITE_SPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
"""What `\\s` matches and `trim` removes."""

_TOKEN = re.compile(
    r"""(?P<repeat>(?:[*+?]|\{(?P<least>[0-9]+)(?:,(?P<most>[0-9]*))?\})\??)
    |(?P<open>\((?:\?(?:<?[=!]|<(?P<name>[^>]*)>?|[ims]*(?:-[ims]+)?:)?)?)
    |\[(?P<members>(?:\\.|[^\]\\])*)\]
    |\\k<(?P<reference>[^>]*)>
    |\\(?P<number>[1-9][0-9]*)
    |\\(?:c[A-Za-z]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|0[0-7]{0,2}|.)|.""",
    re.DOTALL | re.VERBOSE,
)
_MEMBER = re.compile(
    r"\\(?:c\w|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|[0-3][0-7]{0,2}|[4-7][0-7]?|.)|.", re.DOTALL
)
_CLASSES = {
    **{f"\\{letter}": f"(?a:\\{letter})" for letter in "dDwW"},
    r"\s": f"[{WHITE_SPACE}]",
    r"\S": f"[^{WHITE_SPACE}]",
}
# Our lines keep the CR of a CRLF, which JavaScript's have lost.
_ANCHORS = {"^": "^", "$": r"(?=\r?\Z)", r"\b": r"(?a:\b)", r"\B": r"(?a:\B)", "|": "|"}
_SMALL_PATTERN = 40
_ANY = "[^\n\r\u2028\u2029]"
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class JavaScriptSyntaxError(GrepglassError):
    """A pattern that JavaScript would refuse. The message is worded as V8's is."""

    def __init__(self, source: str, reason: str) -> None:
        super().__init__(ErrorKind.BAD_PATTERN, f"Invalid regular expression: /{source}/: {reason}")


@dataclass(frozen=True, slots=True)
class JavaScriptWalker(PythonWalker):
    """Searches with Python's `re`, after translating the pattern from JavaScript's syntax."""

    name = "javascript"

    reads_utf16: bool = False

    def describe(self, pattern: Pattern | None = None) -> Backend:
        ours = PythonWalker.describe(self, pattern)
        return Backend(ours.name, "JavaScript", "a JavaScript regex")

    def regex(self, pattern: Pattern) -> str:
        return to_python(pattern.text)

    def caveat(self, pattern: Pattern) -> str | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                regex = re.compile("(?!)" if pattern.literal else self.regex(pattern))
        except JavaScriptSyntaxError:
            return None
        except (re.error, OverflowError, RecursionError, ValueError) as error:
            return f"JavaScript takes this pattern, but its stand-in, Python, cannot: {error}"
        if re.search(r"\\u[dD][89a-fA-F]|\(\?[ims-]*s[ims-]*:", pattern.text):
            return "the stand-in for JavaScript does not follow surrogate pairs or (?s:)"
        # Only a pattern too small to run away is tried outside the child process.
        if len(pattern.text) < _SMALL_PATTERN and "{" not in pattern.text and regex.match(""):
            return "JavaScript also matches an empty line after each file's final newline"
        return None


JAVASCRIPT = JavaScriptWalker()


def to_python(source: str) -> str:
    """Translate a pattern that has no `u` flag, or raise `JavaScriptSyntaxError`."""
    translator = _Translator(source)
    translated = "".join(map(translator.translate, translator.tokens))
    if translator.unclosed:
        raise JavaScriptSyntaxError(source, "Unterminated group")
    return translated


class _Translator:
    """Translates one pattern a token at a time, keeping track of its open groups."""

    def __init__(self, source: str) -> None:
        self.tokens = list(_TOKEN.finditer(source))
        self.unclosed: list[re.Match[str]] = []
        self._source, self._repeatable = source, False
        self._captures = [t for t in self.tokens if t[0] == "(" or t["name"] is not None]
        self._names = [token["name"] for token in self._captures]

    def translate(self, token: re.Match[str]) -> str:
        text, repeatable = token[0], self._repeatable
        self._repeatable = not (token["repeat"] or token["open"] or text in _ANCHORS)
        if token["repeat"]:
            if token["most"] and float(token["most"]) < float(token["least"]):
                raise self._error("numbers out of order in {} quantifier")
            if not repeatable:
                raise self._error("Nothing to repeat")
            return text
        if token["open"]:
            return self._open(token)
        if text == ")":
            if not self.unclosed:
                raise self._error("Unmatched ')'")
            self._repeatable = self.unclosed.pop()[0] not in ("(?<=", "(?<!")
            return text
        if token["members"] is not None:
            return self._class(token["members"])
        if token["number"] or token["reference"] is not None:
            return self._reference(token)
        return self._atom(text)

    def _open(self, token: re.Match[str]) -> str:
        self.unclosed.append(token)
        if token[0] == "(?":
            raise self._error("Invalid group")
        if token["name"] is None:
            return token[0]
        if not token[0].endswith(">") or not token["name"].replace("$", "_").isidentifier():
            raise self._error("Invalid capture group name")
        if self._names.count(token["name"]) > 1 and "|" not in self._source:
            raise self._error("Duplicate capture group name")
        return "("

    def _reference(self, token: re.Match[str]) -> str:
        if token["number"]:
            if float(token["number"]) > len(self._captures):
                return _as_characters(token[0])
            number = int(token["number"])
        elif token["reference"] in self._names:
            number = self._names.index(token["reference"]) + 1
        elif any(self._names):
            raise self._error("Invalid named capture referenced")
        else:
            return _as_characters(token[0])
        # A group that has not matched, or not yet, stands for nothing.
        group = self._captures[number - 1]
        is_done = group.start() < token.start() and group not in self.unclosed
        return f"(?({number})\\{number})" if is_done else "(?:)"

    def _atom(self, text: str) -> str:
        if text == "[":
            raise self._error("Unterminated character class")
        if text == "\\":
            raise self._error("\\ at end of pattern")
        if text == ".":
            return _ANY
        return _ANCHORS.get(text) or _CLASSES.get(text) or re.escape(_character(text))

    def _class(self, body: str) -> str:
        """Translate a character class. Its members are reversed, so that `pop` takes the next."""
        members = _MEMBER.findall(body.removeprefix("^"))[::-1]
        plain, choices = "", []
        while members:
            first = members.pop()
            starts_a_range = len(members) > 1 and members[-1] == "-"
            trio = [first, members.pop(), members.pop()] if starts_a_range else [first]
            if len(trio) > 1 and _CLASSES.keys().isdisjoint(trio):
                low, high = _character(first), _character(trio[2])
                if low > high:
                    raise self._error("Range out of order in character class")
                plain += f"{re.escape(low)}-{re.escape(high)}"
            else:
                choices += [_CLASSES[member] for member in trio if member in _CLASSES]
                plain += "".join(re.escape(_character(m)) for m in trio if m not in _CLASSES)
        if plain:
            choices.append(f"[{plain}]")
        either = "|".join(choices) or "(?!)"
        lookahead = "!" if body.startswith("^") else "="
        # As a lookahead, members that overlap cannot make a search try each in turn.
        return f"(?:(?{lookahead}{either})(?s:.))"

    def _error(self, reason: str) -> JavaScriptSyntaxError:
        return JavaScriptSyntaxError(self._source, reason)


def _as_characters(text: str) -> str:
    return "".join(re.escape(_character(member)) for member in _MEMBER.findall(text))


def _character(text: str) -> str:
    """What a character or an escape stands for. An unknown escape is its letter."""
    if len(text) == 1:
        return text
    letter, rest = text[1], text[2:]
    if letter in "01234567":
        return chr(int(text[1:], 8))
    if rest:
        return chr(ord(rest) % 32 if letter == "c" else int(rest, 16))
    return _CONTROLS.get(letter, letter)
