"""Finds the places where an agent says that something does not exist."""

import re
from dataclasses import dataclass

_THINGS = (
    r"(?:definition|implementation|reference|usage|use|caller|call site|match|occurrence|mention"
    r"|function|method|class|file|handler|module|result|hit|trace|sign|code)(?:e?s)?"
)
_DENIAL = re.compile(
    r"(?:n't|n’t| not| never| no longer) (?:\w+ ){0,3}?"
    r"(?:exists?|find|found|locate|see an?y?|defined?|implement(?:ed)?|present|declared?|contains?"
    r"|used anywhere|called|referenced|anywhere|in (?:the|this) (?:code\w*|repo\w*|project|file))\b"
    r"(?! (?:\w+ )?(?:issues?|errors?|problems?|bugs?|failures?|reasons?)\b)"
    r"| (?:unable|failed) to (?:find|locate)| nowhere"
    r"| (?:is|are|seems?(?: to be)?) (?:missing|unused|absent)"
    r"| (?:there(?:'s|’s| is| are)|found|has|have|defines|contains) no"
    r" (?!need|way|reason|issue|error|problem|change|more|longer|other|bug|fail|effect)"
    rf"| no (?:such|(?:\S+ ){{0,3}}?{_THINGS}\b)"
    r"| nothing (?:\w+ )?(?:calls|uses|defines|references|match)"
)
# Most messages have none of these, and looking for them is far quicker than the pattern.
_NEGATIONS = ("n't", "’t", " no", " never", "able to", "failed to", "missing", "unused", "absent")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|\n")
_CODE_NAME = re.compile(r"`([^`\n]{3,60})`|\b(\w+_\w+|[A-Za-z][a-z\d]+[A-Z]\w*)\b")
_WORD = re.compile(r"\w{3,}")
_LONGEST_QUOTE = 200
_LONGEST_MESSAGE = 20_000


@dataclass(frozen=True, slots=True)
class Denial:
    quote: str
    names: frozenset[str]
    """The code that it is about, in lower case: from its own words, or else from the prompt's."""
    words: frozenset[str]

    def is_about(self, terms: frozenset[str]) -> bool:
        """Whether it names what a pattern looked for, or a part of that name."""
        return any(t in self.words or any(t in name for name in self.names) for t in terms)


def denials_in(message: str, prompt: str) -> list[Denial]:
    text = " " + message[:_LONGEST_MESSAGE]
    lowered = text.lower().replace("\n", " ")
    if len(lowered) != len(text):
        text = lowered
    if not any(map(lowered.__contains__, _NEGATIONS)):
        return []
    quotes = dict.fromkeys(_sentence_at(text, found.end()) for found in _DENIAL.finditer(lowered))
    return [_denial(quote, prompt) for quote in quotes]


def _denial(quote: str, prompt: str) -> Denial:
    words = frozenset(_WORD.findall(quote.lower()))
    names = _names_in(quote) or _names_in(prompt[: _LONGEST_QUOTE * 2])
    return Denial(quote, names, words)


def _names_in(text: str) -> frozenset[str]:
    names = (quoted or bare for quoted, bare in _CODE_NAME.findall(text))
    return frozenset(name.lower().removesuffix("()") for name in names)


def _sentence_at(text: str, place: int) -> str:
    floor = max(0, place - _LONGEST_QUOTE // 2)
    start = max(
        (end.end() for end in _SENTENCE_END.finditer(text, floor, place - 1)), default=floor
    )
    end = _SENTENCE_END.search(text, place - 1, start + _LONGEST_QUOTE)
    return " ".join(text[start : end.end() if end else start + _LONGEST_QUOTE].split())
