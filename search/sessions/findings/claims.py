"""Finds the places where an agent says that something does not exist."""

import re
from dataclasses import dataclass

_THINGS = (
    r"(?:definition|implementation|reference|usage|use|caller|call site|match|occurrence|mention"
    r"|function|method|class|file|handler|module|result|hit|trace|sign|code)(?:e?s)?"
)
_TROUBLES = r"(?:issue|error|problem|bug|failure|reason|regression|warning)s?"
_DENIAL = re.compile(
    r" (?:(?:nt|not|never|no longer) +(?:\w+ ){0,3}?"
    r"(?:exists?|find|found|locate|see an?y?|defined?|implement(?:ed)?|present|declared?|contains?"
    r"|used anywhere|called|referenced|anywhere|in (?:the|this) (?:code\w*|repo\w*|project|file))\b"
    rf"(?! (?:\w+ )?{_TROUBLES}\b)"
    r"|(?:unable|failed) to (?:find|locate)|nowhere"
    r"|(?:is|are|seems?(?: to be)?) (?:missing|unused|absent)"
    r"|(?:there(?:'s| is| are)|found|has|have|defines|contains) no"
    rf" (?!need|way|change|more|longer|other|effect|{_TROUBLES})"
    rf"|no (?:such|(?:\S+ ){{0,3}}?{_THINGS}\b)"
    r"|nothing (?:\w+ )?(?:calls|uses|defines|references|match))"
)
# Most messages have none of these, and looking for them is far quicker than the pattern.
_NEGATIONS = re.compile(r" (?:n(?:t|ot?|ever|owhere|othing)\b|un[au]|failed to|missing|absent)")
_SUPPOSING = re.compile(
    r"\W*(?:if|when|unless)\b|.*\b(?:whether|(?:check|see) if)\b", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|\n")
_CODE_NAME = re.compile(r"`([^`\n]{3,60})`|\b(\w+_\w+|[A-Za-z][a-z\d]+[A-Z]\w*)\b")
_WORD = re.compile(r"\w{3,}")
_FILE_NAME = re.compile(r"\b[\w-]{1,80}\.\w{1,8}")
_REFERS_BACK = re.compile(
    r"\b(?:it|that|this|such|one|them|any\w*|results?|matches)\b", re.IGNORECASE
)
_CONTEXT = 400
_LONGEST_QUOTE = 200
_LONGEST_MESSAGE = 20_000


@dataclass(frozen=True, slots=True)
class Denial:
    quote: str
    names: frozenset[str]
    """The code that it is about, in lower case: from its own words, or what they refer to."""
    words: frozenset[str]

    def is_about(self, terms: frozenset[str]) -> bool:
        """Whether it names what a pattern looked for, or a part of that name."""
        return any(t in self.words or any(t in name for name in self.names) for t in terms)


def denials_in(message: str, prompt: str) -> list[Denial]:
    text = " " + message[:_LONGEST_MESSAGE]
    # Each change keeps the length, so that a place in one text is the same in the other.
    lowered = (
        text.lower().replace("’", "'").replace("n't", " nt").replace("\n", " ").replace("*", " ")
    )
    if len(lowered) != len(text):
        text = lowered
    if not _NEGATIONS.search(lowered):
        return []
    found = {_sentence_at(text, each.end()): each.start() for each in _DENIAL.finditer(lowered)}
    return [
        _denial(quote, text[max(0, place - _CONTEXT) : place], prompt[:_CONTEXT])
        for quote, place in found.items()
        if not _SUPPOSING.match(quote)
    ]


def _denial(quote: str, before: str, prompt: str) -> Denial:
    subject = quote
    if not _names_in(quote) and _REFERS_BACK.search(quote):
        subject += " " + (before if _names_in(before) else f"{before} {prompt}")
    words = _WORD.findall(subject.lower()) + _FILE_NAME.findall(subject.lower())
    return Denial(quote, _names_in(subject), frozenset(words))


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
