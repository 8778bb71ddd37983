"""Finds the sentences in which an agent says that what it searched for is not there.

Only English is read, and only a denial that is about a name and nothing narrower. In the patterns,
`@` stands for a name that the agent had searched for.
"""

import re
from collections.abc import Collection, Iterator
from enum import Enum
from typing import NamedTuple

from grepglass.search.masking import masked

_IT = r"@(?: (?:function|method|class|type|helper|constant))?"
_NOT = r"(?:is|are|does|do|did)(?:n't| not)"
_NO = r"no(?: other| more| remaining| existing| further| repo)*"
_USES = r"(?:callers?|call sites?|usages?|uses)"
_MENTIONS = r"(?:references?|mentions?|occurrences?|(?<!no )matches)"
_HEDGE = re.compile(
    r"\b(?:if|when|unless|whether|until|should|would|might|may|will|let me|ensures?|verify"
    r"|confirm|check|says?|error)\b|'ll\b"
)
_WITH_NO_LIMIT = (
    r"(?: (?:anywhere|else|yet|now|currently|left|remains?|exists?|(?:were |was )?found|turned up"
    r"|(?:in|across) (?:the|this) (?:repo\w*|code ?base|project)))*"
    r"(?:$|[.,;:!]| [-—–]| (?:so|and|but|outside|beyond|except|besides)\b)"
)
_LONGEST_SENTENCE = 400


class Denied(Enum):
    """What the agent says that there is none of, with the ways in which it says so."""

    TESTS = (rf"{_IT} (?:has {_NO} tests|is untested)", rf"{_NO} tests? (?:for|of|covers?) {_IT}")
    USES = (
        rf"{_IT} (?:has {_NO} {_USES}|is (?:now )?(?:unused|dead code))",
        rf"{_IT} (?:{_NOT}|is never|is no longer) (?:used|called)",
        rf"{_NO} {_USES}(?: (?:of|for) {_IT})?",
        rf"{_IT} is only (?:used|called) (?:in|by|from) \S+",
    )
    OTHER_PLACES = (rf"{_IT} is (?:only )?\w+ in (?:only |just )?(?:one|a single) place.*",)
    MENTIONS = (rf"{_NO} {_MENTIONS}(?: (?:of|for|to) {_IT})?",)
    DEFINITION = (
        rf"{_IT} (?:{_NOT}|is never|is called but never) (?:exist|defined|implemented)",
        rf"(?:there is no|there's no|(?:could|can)(?:n't|n? ?not|'t) find) {_IT}",
    )
    FILE = (r"(?:there is|there's|there are) no (?P<words>[\w.-]+?(?: [\w.-]+?)?)(?: files?)?",)


class Denial(NamedTuple):
    denied: Denied
    name: str
    """It is empty if the sentence names nothing, and so is about the search just before it.

    For a file, it has the words that the file's path would hold.
    """
    quote: str

    @property
    def words(self) -> str:
        """The denial in our own words, which can follow "said that"."""
        return _WORDS[self.denied].format(self.name or "what it had searched for")


_WORDS = {
    Denied.TESTS: "{} has no tests",
    Denied.USES: "nothing else uses {}",
    Denied.OTHER_PLACES: "{} stands in one place only",
    Denied.MENTIONS: "nothing else mentions {}",
    Denied.DEFINITION: "{} does not exist",
    Denied.FILE: "there is no {}",
}
_PATTERNS = {
    each: re.compile(rf"(?<![\w@])(?:{'|'.join(each.value)}){_WITH_NO_LIMIT}") for each in Denied
}
_HINT = re.compile(r"(?i)\b(?:no|not|cannot|never|unused|untested|dead|only|place)\b|n['’]?t\b")


def denials_in(message: str, sought: Collection[str]) -> Iterator[Denial]:
    """`sought` holds the names that the agent had searched for."""
    prose = re.sub(r"(?s)```.*?(?:```|\Z)", "\n", message)
    for sentence in re.split(r"(?<=[.!?])\s+|\n", prose):
        if len(sentence) > _LONGEST_SENTENCE or "?" in sentence or not _HINT.search(sentence):
            continue
        plain = re.sub(r"[`*]|\(\)|@", "", sentence).replace("’", "'")
        names = [word for word in re.findall(r"[\w-]+", plain) if word in sought]
        plain = re.sub(r"[\w-]+", lambda word: "@" if word[0] in sought else word[0].lower(), plain)
        for denied, pattern in _PATTERNS.items():
            if (found := pattern.search(plain)) and not _HEDGE.search(plain, 0, found.start()):
                name = names[plain.count("@", 0, found.start())] if "@" in found[0] else ""
                name = found["words"] if denied is Denied.FILE else name
                yield Denial(denied, name, _masked_within(sentence, message))
                break


def _masked_within(sentence: str, message: str) -> str:
    """The sentence, unless it holds a secret. Only the whole message can show that it does."""
    is_clean = sentence in masked(message)
    return sentence.strip(" -*") if is_clean else "(a sentence that holds a secret)"
