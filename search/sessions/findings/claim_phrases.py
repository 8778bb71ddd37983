"""The English in which agents say that something is absent, unused or unique.

The patterns are for a sentence in lower case, in which each character of code has become `@`.
"""

import re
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


_ADVERBS = r"(?:(?:\w+ly|now|even|ever|yet|being|(?:seem|appear) to(?: be)?) )*"
_NOT = rf"(?:(?:is|are|does|do|did|has|have)(?:n't| not)|not|never|no longer) {_ADVERBS}"
_OTHER = r"(?:(?:other|more|remaining|existing|further|additional|repo|code|@+) )*"
_NO = rf"(?:no|zero|\w*(?:n't|not) (?:have|find|see) any) {_OTHER}"
_USES = r"(?:callers?|call ?sites?|usages?|uses|consumers?|importers?)"
_MENTIONS = r"(?:references?|mentions?|occurrences?|match(?:es)?|hits?|results?|traces?)"
_USED = r"(?:used|called|invoked|referenced|imported)"
_USE = r"(?:calls?|uses?|imports?|references?|depends? on)"
_PLACES = r"(?:places?|files?|code|packages?|modules?)"
_FEW = r"(?:\d+|two|three|four|five|six)"
_JUST = r"(?:only |just |exactly )?"
_OPENING_NO = r"(?:^|(?<=[:,—] ))no"

_ONLY_THESE_USES = (
    rf"only {_ADVERBS}{_USED}",
    rf"{_USED} only",
    rf"(?:the|its) only {_OTHER}{_USES}",
    rf"(?:only|exactly) (?:one|{_FEW}) {_USES}",
    rf"the only {_PLACES} (?:that|which) {_USE}",
    rf"{_USED} in {_JUST}(?:one|a single|{_FEW}) {_PLACES}",
)
_ONLY_THESE_PLACES = (
    r"the only (?:place|spot|location|file|occurrence|reference)s?",
    rf"in {_JUST}(?:one|a single) (?:place|spot|location)",
    r"only (?:set|assigned|written|defined|appears)",
    rf"all {_FEW} (?:{_USES}|places)",
)
_ONE_THING_LACKS = (
    r"(?:has|have|defines|contains) no",
    rf"{_NOT}(?:calls?|uses?|imports?|references?|contains?|defines?|has|have|mentions?)",
)
_PHRASES = {
    ClaimKind.UNTESTED: (
        rf"{_NO}(?:tests|test coverage|test(?= for))",
        rf"{_NOT}(?:tested|covered by (?:any )?tests)",
        r"untested",
    ),
    ClaimKind.UNDOCUMENTED: (
        rf"{_NO}(?:docs|documentation)(?: mentions?)?",
        rf"{_NOT}documented",
        r"undocumented",
    ),
    ClaimKind.UNUSED: (
        rf"{_NO}{_USES}",
        rf"{_NOT}{_USED}",
        rf"(?:is|are|looks|seems|appears)(?: to be)? {_ADVERBS}(?:unused|dead code)",
        rf"(?:nothing|nobody|no one|no other {_PLACES}) (?:else )?{_ADVERBS}{_USE}",
        rf"(?P<only>{'|'.join(_ONLY_THESE_USES)})",
    ),
    ClaimKind.ALL_REPLACED: (
        rf"all (?:(?:the|old|\d+) )?{_OTHER}(?:{_USES}|{_MENTIONS}) .*"
        r"(?:gone|removed|updated|replaced|renamed|migrated)",
        r"all gone",
    ),
    ClaimKind.UNMENTIONED: (rf"{_NO}{_MENTIONS}",),
    ClaimKind.ONLY_PLACE: (rf"(?P<only>{'|'.join(_ONLY_THESE_PLACES)})",),
    ClaimKind.ABSENT: (
        rf"{_NOT}(?:exists?|defined|declared|implemented|present|there|found)",
        rf"{_NOT}appears?(?= anywhere| in\b)",
        r"(?:^|(?:i|we) (?:\w+ )?)(?:(?:ca|could|did|do)(?:n't|n? ?not)|unable to)"
        r" (?:find|locate|see)",
        r"(?:is|are|seems(?: to be)?) (?:missing|absent)(?! (?:the|an?|its|@))",
        r"(?:there(?:'s| is| are)|found) (?:\w+ly )?no",
        rf"{_OPENING_NO}(?= .*\b(?:exists?|found|defined|used|anywhere|turned up)\b)",
        r"no (?:such|existing|definition|implementation)",
        r"nowhere",
        rf"(?P<local>{'|'.join(_ONE_THING_LACKS)})",
    ),
}

PHRASES = {kind: re.compile(rf"\b(?:{'|'.join(own)})\b") for kind, own in _PHRASES.items()}
"""In the order in which they are tried. The group `only` marks a claim that names its
exceptions, and `local` one about a single file, function or type."""

HINT = re.compile(
    r"\b(?:no|only|never|un[adtu]|exactly|used in|zero|all |one |single|dead|mis|abs)|n.?t\b"
)
"""Most sentences lack this, and looking for it is far quicker than trying the phrases."""

NOT_ASSERTED = re.compile(
    r"\b(?:if|when|unless|whether|until|once|in case|should|would|must|might|may|will|let me|let's"
    r"|need to|make sure|ensures?|verify|confirm|check|asserts?|so that|says?|said|error)\b|'ll\b"
    r"|\b(?:was|were|be|being|can|could|i'm \w+ing) $"
)
"""Before a phrase, this makes it a condition, a plan, a quotation, or an account of one run."""

NOT_ABOUT_CODE = re.compile(
    r"\b(?:issue|error|problem|bug|failure|reason|regression|warning|defect|need|way|change"
    r"|effect)s?\b"
)
CLAUSE_BREAK = re.compile(
    r"[;:—–|(),]| - | (?:but|so|because|since|and|while|which|though|except|outside|beyond"
    r"|besides|other than|apart from) "
)
PLACE = re.compile(r"\b(?:(?:in|inside|within|under|on|from|at|by|across|among) .*|here|locally)")
EVERYWHERE = re.compile(
    r"\b(?:anywhere(?! (?:else )?(?:in|under))|nowhere|elsewhere|repo-wide"
    r"|(?:in|across|from) (?:the|this|our|your) (?:whole |entire )?"
    r"(?:code ?base|repo|repository|project|(?:code|tree|source)(?! \w)))\b(?!['’/-])"
)
ADMITS_SOME = re.compile(
    r"\b(?:only|other|else|elsewhere|more|further|remaining|remains?|left|except|outside|beyond"
    r"|besides|apart)\b"
)
CODE_LIST = re.compile(r"@+(?:(?: ?/ ?|,? or |,? and |, )@+)*")

_FILLER = """
    the this that these those there they them its our your any all one ones other such old new
    are was were been being has have had does did can could not for with and but
    now yet still also either currently actually already really just simply apparently
    longer anymore
    appears appear seems seem looks like good great okay yes right confirmed interesting thought
    anywhere elsewhere else wide left remain remains remaining exist exists existing
    found find turned returns search searched grep shows named called defined implemented used
    mentioning definition implementation function functions method methods class classes helper type
    symbol constant variable field struct interface file files code name names repo codebase project
"""
FILLER = frozenset(_FILLER.split())
"""These words do not narrow a claim."""
