"""Finds the sentences in which an agent says that something is absent, unused or unique.

Only English is read. A sentence that we cannot take apart with confidence is no claim.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto


class ClaimKind(Enum):
    UNTESTED = auto()
    """It has no tests."""
    UNDOCUMENTED = auto()
    """No document mentions it."""
    UNUSED = auto()
    """Nothing calls it, or nothing but the places that the agent names."""
    ALL_REPLACED = auto()
    """Every use has been changed or removed."""
    UNMENTIONED = auto()
    """No references to it remain."""
    ONLY_PLACE = auto()
    """What the agent searched for happens in one place only."""
    ABSENT = auto()
    """It does not exist."""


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
    admits_some: bool = False
    """It allows for the cases that the agent has seen, as "no other callers" does."""

    @property
    def is_bare(self) -> bool:
        """Whether only its context tells what it is about, as with "It does not exist"."""
        return not (self.names or self.words)


_NOT = r"(?:(?:is|are|does|do|did|has|have)(?:n't| not)|'s not|not|never|no longer)"
_ADVERBS = r"(?:(?:\w+ly|now|even|ever|yet|being|seem to|appear to|seem to be|appear to be) )*"
_NO = r"(?:no|zero|n't (?:have|find|see) any|not (?:have|find|see) any) "
_OTHER = r"(?:(?:other|more|remaining|existing|further|additional|repo|code|@+) )*"
_USES = r"(?:callers?|call ?sites?|usages?|uses|consumers?|importers?)"
_MENTIONS = r"(?:references?|mentions?|occurrences?|match(?:es)?|hits?|results?|traces?)"
_USED = r"(?:used|called|invoked|referenced|imported)"
_USE = r"(?:calls?|uses?|imports?|references?|depends? on)"
_PLACES = r"(?:places?|files?|code|packages?|modules?)"
_NUMBER = r"(?:\d+|two|three|four|five|six)"
_FORMS = {
    ClaimKind.UNTESTED: rf"\w*{_NO}{_OTHER}(?:tests|test coverage|test(?= for))"
    rf"|untested|{_NOT} {_ADVERBS}(?:tested|covered by (?:any )?tests)",
    ClaimKind.UNDOCUMENTED: rf"\w*{_NO}{_OTHER}(?:docs|documentation)(?: mentions?)?"
    rf"|undocumented|{_NOT} {_ADVERBS}documented",
    ClaimKind.UNUSED: rf"\w*{_NO}{_OTHER}{_USES}|{_NOT} {_ADVERBS}{_USED}"
    rf"|(?:is|are|looks|seems|appears)(?: to be)? {_ADVERBS}(?:unused|dead code)"
    rf"|(?:nothing|nobody|no one|no other {_PLACES}) (?:else )?{_ADVERBS}{_USE}"
    rf"|(?P<only>only {_ADVERBS}{_USED}|{_USED} only|(?:the|its) only {_OTHER}{_USES}"
    rf"|(?:only|exactly) (?:one|{_NUMBER}) {_USES}|the only {_PLACES} (?:that|which) {_USE}"
    rf"|{_USED} in (?:only |just |exactly )?(?:one|a single|{_NUMBER}) {_PLACES})",
    ClaimKind.ALL_REPLACED: rf"all (?:(?:the|old|\d+) )?{_OTHER}(?:{_USES}|{_MENTIONS}) .*"
    r"(?:gone|removed|updated|replaced|renamed|migrated)|all gone",
    ClaimKind.UNMENTIONED: rf"\w*{_NO}{_OTHER}{_MENTIONS}",
    ClaimKind.ONLY_PLACE: r"(?P<only>the only (?:place|spot|location|file|occurrence|reference)s?"
    r"|in (?:only |just |exactly )?(?:one|a single) (?:place|spot|location)"
    rf"|only (?:set|assigned|written|defined|appears)|all {_NUMBER} (?:{_USES}|places))",
    ClaimKind.ABSENT: rf"{_NOT} {_ADVERBS}(?:exists?|defined|declared|implemented|present|there"
    r"|found|appears?(?= anywhere| in\b))|nowhere"
    r"|(?:^|(?:i|we) (?:\w+ )?)(?:(?:ca|could|did|do)(?:n't|n? ?not)|unable to) (?:find|locate|see)"
    r"|(?:is|are|seems(?: to be)?) (?:missing|absent)(?! (?:the|an?|its|@))"
    r"|(?:there(?:'s| is| are)|found) (?:\w+ly )?no"
    r"|^no(?= .*\b(?:exists?|found|defined|used|anywhere|turned up)\b)|no (?:such|existing)"
    r"|no (?:definition|implementation)"
    rf"|(?P<local>(?:has|have|defines|contains) no|{_NOT} {_ADVERBS}"
    r"(?:calls?|uses?|imports?|references?|contains?|defines?|ha(?:s|ve)|mentions?))",
}
_PATTERNS = {kind: re.compile(rf"\b(?:{form})\b") for kind, form in _FORMS.items()}
# Most sentences have none of these, and looking for them is far quicker than trying the forms.
_MAY_CLAIM = re.compile(
    r"\b(?:no|only|never|un[adtu]|exactly|used in|zero|all |one |single|dead|mis|abs|fail)|n.?t\b"
)
_NOT_ASSERTED = re.compile(
    r"\b(?:if|when|unless|whether|until|once|in case|should|would|must|might|may|will|let me|let's"
    r"|need to|make sure|ensures?|verify|confirm|check|asserts?|so that|says?|said|error)\b|'ll\b"
    r"|\b(?:was|were|be|being|can|could|i'm \w+ing) $"
)
_TROUBLE = re.compile(
    r"\b(?:issue|error|problem|bug|failure|reason|regression|warning|defect|need|way|change|effect)s?\b"
)
_CLAUSE_BREAK = re.compile(
    r"[;:—–|(),]| - | (?:but|so|because|since|and|while|which|though|except|outside|beyond"
    r"|besides|other than|apart from) "
)
_PLACE = re.compile(r"\b(?:(?:in|inside|within|under|on|from|at|by|across|among) .*|here|locally)")
_EVERYWHERE = re.compile(
    r"\b(?:anywhere(?! (?:else )?(?:in|under))|nowhere|elsewhere|repo-wide"
    r"|(?:in|across|from) (?:the|this|our|your) (?:whole |entire )?"
    r"(?:code ?base|repo|repository|project|(?:code|tree|source)(?! \w)))\b(?!['’/-])"
)
_ADMITS_SOME = re.compile(
    r"\b(?:only|other|else|elsewhere|more|further|remaining|remains?|left|except|outside|beyond"
    r"|besides|apart)\b"
)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")
_CODE = re.compile(
    r"`[^`\n]{1,80}`|(?<![\w./-])(?:[\w.-]*/[\w./-]*\w|[\w-]+(?:\.[A-Za-z]\w+)+|\w*[A-Za-z\d]_\w+"
    r"|[A-Za-z][a-z\d]+[A-Z]\w*)(?:\(\))?"
)
_CODE_LIST = re.compile(r"@+(?:(?: ?/ ?|,? or |,? and |, )@+)*")
_PROGRAMS = frozenset(("rg", "grep", "git grep", "find"))
_WORD = re.compile(r"[a-z][a-z\d]{2,}")
_FILLER = frozenset(
    """the this that these those there they them its any all are was were been being has have had
    does did not for with now yet still also either currently actually already really just simply
    apparently appears appear seems seem good great okay yes right confirmed interesting looks like
    anywhere elsewhere else left remain remains remaining exist exists existing found find turned
    named called defined definition implementation implemented other such one ones old new returns
    search searched grep shows function functions method methods class classes helper type symbol
    constant variable field struct interface file files code name names repo codebase project used
    our your can could longer anymore and but wide thought mentioning anywhere""".split()  # noqa: SIM905
)
_OPENING = 12
_LONGEST_SENTENCE = 400
_LONGEST_MESSAGE = 20_000


def claims_in(message: str) -> list[SearchClaim]:
    """Each sentence makes at most one claim."""
    prose = _LINK.sub(r"\1", _FENCED.sub("\n", message[:_LONGEST_MESSAGE])).replace("**", "")
    sentences = (sentence.strip(" \t-*#>") for sentence in _SENTENCE_BREAK.split(prose))
    claims = (_claim_in(each) for each in sentences if _may_claim(each))
    return [claim for claim in claims if claim]


def code_names(text: str) -> frozenset[str]:
    """The words that are marked as code, or are spelled as only code is."""
    names = frozenset(name.strip("`").removesuffix("()") for name in _CODE.findall(text))
    return names - _PROGRAMS


def _may_claim(sentence: str) -> bool:
    is_statement = len(sentence) <= _LONGEST_SENTENCE and not sentence.endswith("?")
    return is_statement and bool(_MAY_CLAIM.search(sentence.lower()))


def _claim_in(sentence: str) -> SearchClaim | None:
    # Code is blanked out, and the length kept, so that an offset fits both texts.
    blanked = _CODE.sub(lambda code: "@" * len(code[0]), sentence).replace("’", "'")
    plain = "".join(letter.lower()[0] for letter in blanked)
    for kind, pattern in _PATTERNS.items():
        if (form := pattern.search(plain)) and not _NOT_ASSERTED.search(plain, 0, form.start()):
            return _claim(kind, form, sentence)
    return None


def _claim(kind: ClaimKind, form: re.Match[str], sentence: str) -> SearchClaim | None:
    plain, parts = form.string, form.groupdict()
    start, end = _clause_around(form)
    if _TROUBLE.search(plain, form.start(), end):
        return None
    quote, admits_some = (
        " ".join(sentence.split()),
        bool(parts.get("only") or _ADMITS_SOME.search(plain)),
    )
    place = _PLACE.search(plain, form.end(), end) or _PLACE.search(plain[: form.start()], start)
    place_start, place_end = place.span() if place else (end, end)
    subject = list(_spans_without((start, end), (place_start, place_end)))
    names = frozenset(name for a, b in subject for name in code_names(sentence[a:b]))
    unformed = plain[: form.start()] + " " * len(form[0]) + plain[form.end() :]
    words = frozenset(word for a, b in subject for word in _WORD.findall(unformed, a, b)) - _FILLER
    if len(names) > 1 and not parts.get("local"):
        # Of `a` and `b` in "no `a` for `b`", one only narrows the other, as a word would.
        lists = [each.span() for a, b in subject for each in _CODE_LIST.finditer(plain, a, b)]
        main = max((code_names(sentence[a:b]) for a, b in lists), key=len)
        names, words = main, words | {name.lower() for name in names - main}
    if kind is ClaimKind.ALL_REPLACED:
        names = words = frozenset()  # The name in the sentence may be the new one.
    elif not (names or words):
        # A sentence that opens with code is about that code in its later clauses too.
        opening = _CODE.search(sentence, 0, start)
        if opening and opening.start() <= _OPENING:
            names = code_names(opening[0])
        elif opening or sentence.endswith(":") or (plain[end : end + 1] == ":" and "@" in plain):
            return None
    scope, paths = ClaimScope.UNSTATED, frozenset[str]()
    if _EVERYWHERE.search(plain, start, end) and not parts.get("local"):
        scope = ClaimScope.EVERYWHERE
    elif parts.get("local") or (place and not parts.get("only")):
        scope = ClaimScope.LOCAL
        paths = frozenset(filter(_is_path, code_names(sentence[place_start:place_end])))
    return SearchClaim(kind, quote, scope, names, words, paths, admits_some)


def _clause_around(form: re.Match[str]) -> tuple[int, int]:
    before = [each.end() for each in _CLAUSE_BREAK.finditer(form.string, 0, form.start())]
    after = _CLAUSE_BREAK.search(form.string, form.end())
    return max(before, default=0), after.start() if after else len(form.string)


def _spans_without(whole: tuple[int, int], part: tuple[int, int]) -> Iterator[tuple[int, int]]:
    yield whole[0], part[0]
    yield part[1], whole[1]


def _is_path(name: str) -> bool:
    return bool(re.search(r"/|\.[a-z]{1,5}$", name))
