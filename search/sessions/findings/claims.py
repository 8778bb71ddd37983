"""Finds the sentences in which an agent says that something is absent, unused or unique.

Only English is read. A sentence that we cannot take apart with confidence is no claim.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from grepglass.search.model import Span
from grepglass.search.sessions.findings import claim_phrases
from grepglass.search.sessions.findings.claim_phrases import ClaimKind

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")
_BULLET = re.compile(r"^[^\w`.]+")
_CODE = re.compile(
    r"""`[^`\n]{1,80}` | (?<![\w./-]) (?:
        [\w.-]*/[\w./-]*\w              # a/path
      | [\w-]+(?:\.[A-Za-z]\w+)+        # dotted.name
      | \w*[A-Za-z\d]_\w+               # snake_case
      | [A-Za-z][a-z\d]+[A-Z]\w*        # camelCase
    ) (?:\(\))?""",
    re.VERBOSE,
)
_PATH = re.compile(r"/|\.[a-z]{1,5}$")
_WORD = re.compile(r"[a-z][a-z\d]{2,}")
_PROGRAMS = frozenset(("rg", "grep", "git grep", "find"))
_OPENING_LENGTH = 12
_LONGEST_SENTENCE = 400
_LONGEST_MESSAGE = 20_000


class ClaimScope(Enum):
    LOCAL = auto()
    """The sentence limits itself to a file, a package or a function."""
    UNSTATED = auto()
    EVERYWHERE = auto()


@dataclass(frozen=True, slots=True)
class SearchClaim:
    """A statement that a search of the files could refute."""

    kind: ClaimKind
    quote: str
    scope: ClaimScope
    names: frozenset[str]
    """The code that it is about, as the agent spelled it."""
    words: frozenset[str]
    """Its other telling words, in lower case."""
    paths: frozenset[str]
    """The files and folders that it limits itself to."""
    admits_some: bool
    """It allows for the cases that the agent has seen, as "no other callers" does."""

    @property
    def is_bare(self) -> bool:
        """Whether only its context tells what it is about, as with "It does not exist"."""
        return not (self.names or self.words)


def claims_in(message: str) -> list[SearchClaim]:
    """Each sentence makes at most one claim."""
    prose = _LINK.sub(r"\1", _FENCED.sub("\n", message[:_LONGEST_MESSAGE])).replace("**", "")
    sentences = (_BULLET.sub("", each).strip() for each in _SENTENCE_BREAK.split(prose))
    claims = (_claim_in(sentence) for sentence in sentences if _may_claim(sentence))
    return [claim for claim in claims if claim]


def code_names(text: str) -> frozenset[str]:
    """The words that are marked as code, or are spelled as only code is."""
    names = frozenset(name.strip("`").removesuffix("()") for name in _CODE.findall(text))
    return names - _PROGRAMS


def _may_claim(sentence: str) -> bool:
    is_statement = len(sentence) <= _LONGEST_SENTENCE and not sentence.endswith("?")
    return is_statement and bool(claim_phrases.HINT.search(sentence.lower()))


def _claim_in(sentence: str) -> SearchClaim | None:
    # Each character stays one character, so that an offset fits both texts.
    blanked = _CODE.sub(lambda code: "@" * len(code[0]), sentence).replace("’", "'")
    plain = "".join(letter.lower()[0] for letter in blanked)
    for kind, pattern in claim_phrases.PHRASES.items():
        phrase = pattern.search(plain)
        if phrase and not claim_phrases.NOT_ASSERTED.search(plain, 0, phrase.start()):
            return _ClaimClause(kind, phrase, sentence).claim()
    return None


@dataclass(frozen=True)
class _ClaimClause:
    """The clause around a claim's phrase, which was matched in the blanked `sentence`."""

    kind: ClaimKind
    phrase: re.Match[str]
    sentence: str

    def claim(self) -> SearchClaim | None:
        if claim_phrases.NOT_ABOUT_CODE.search(self._plain, self.phrase.start(), self._span[1]):
            return None
        if not (subject := self._subject()):
            return None
        scope, place = self._scope(), self.sentence[slice(*self._place)]
        paths = filter(_PATH.search, code_names(place) if scope is ClaimScope.LOCAL else ())
        admits_some = self._is("only") or bool(claim_phrases.ADMITS_SOME.search(self._plain))
        quote = " ".join(self.sentence.split())
        return SearchClaim(self.kind, quote, scope, *subject, frozenset(paths), admits_some)

    @property
    def _plain(self) -> str:
        return self.phrase.string

    def _is(self, group: str) -> bool:
        return bool(self.phrase.groupdict().get(group))

    @cached_property
    def _span(self) -> Span:
        breaks = claim_phrases.CLAUSE_BREAK
        before = [each.end() for each in breaks.finditer(self._plain, 0, self.phrase.start())]
        after = breaks.search(self._plain, self.phrase.end())
        return max(before, default=0), after.start() if after else len(self._plain)

    @cached_property
    def _place(self) -> Span:
        """Where the clause says "in …". The span is empty if it does not."""
        start, end = self._span
        after = claim_phrases.PLACE.search(self._plain, self.phrase.end(), end)
        place = after or claim_phrases.PLACE.search(self._plain, start, self.phrase.start())
        return place.span() if place else (end, end)

    def _scope(self) -> ClaimScope:
        if self._is("local"):
            return ClaimScope.LOCAL
        if claim_phrases.EVERYWHERE.search(self._plain, *self._span):
            return ClaimScope.EVERYWHERE
        # In "only used in a.py", the place is the exception, and not a limit.
        has_place = self._place[0] < self._place[1]
        return ClaimScope.LOCAL if has_place and not self._is("only") else ClaimScope.UNSTATED

    def _subject(self) -> tuple[frozenset[str], frozenset[str]] | None:
        """The names and the other words. None if the subject is in another clause."""
        nothing = frozenset[str]()
        if self.kind is ClaimKind.ALL_REPLACED:
            return nothing, nothing  # A name in the sentence may be the new one.
        spans = [(self._span[0], self._place[0]), (self._place[1], self._span[1])]
        lists = [
            code_names(self.sentence[slice(*found.span())])
            for span in spans
            for found in claim_phrases.CODE_LIST.finditer(self._plain, *span)
        ]
        names, words = nothing.union(*lists), self._words_in(spans)
        if names and not self._is("local"):
            # In "no `a` for `b`", one name only narrows the other, as a word would.
            main = max(lists, key=len)
            return main, words | {name.lower() for name in names - main}
        if names or words:
            return names, words
        # A sentence that opens with code is about that code in its later clauses too.
        if earlier := _CODE.search(self.sentence, 0, self._span[0]):
            return (code_names(earlier[0]), nothing) if earlier.start() <= _OPENING_LENGTH else None
        rest = self._plain[self._span[1] :]
        is_named_next = rest.endswith(":") or (rest.startswith(":") and "@" in rest)
        return None if is_named_next else (nothing, nothing)

    def _words_in(self, spans: list[Span]) -> frozenset[str]:
        start, end = self.phrase.span()
        words = (word for span in spans for word in _WORD.finditer(self._plain, *span))
        outside = (word[0] for word in words if not start <= word.start() < end)
        return frozenset(outside) - claim_phrases.FILLER
