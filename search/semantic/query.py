"""Reads a query: a name, a question, or a whole bug report."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Span
from grepglass.search.semantic.terms import WORD_PART, plain_words, raw_words, terms_of, utf8

_MAX_CHARACTERS = 20_000
_MAX_SENTENCE_WORDS = 128
_REPORT_WORDS = 25
_PAIR_WEIGHT = 0.7
_FILLER = re.compile(
    "a|an|and|are|as|at|be|been|but|by|can|could|did|do|does|for|from|had|has|have|how|i|if|in"
    "|into|is|it|its|me|my|of|on|or|our|s|should|so|t|than|that|the|their|them|then|there|these"
    "|they|this|to|via|vs|was|we|were|what|when|where|which|while|who|why|will|with|works?|would"
    "|you|your",
    re.IGNORECASE,
)
_CODE_WORD = re.compile(
    r"""\b\w*(?:_|[a-z][A-Z]|[A-Z]{2}[a-z]{2})\w*  # snake_case, camelCase
      | (?<=[.`])\w+ | \b\w+(?=\()                 # .attribute, `quoted`, called()
      | (?<=[a-z,][ ])[A-Z][a-z]+\b                # a Capital in mid-sentence
    """,
    re.VERBOSE | re.ASCII,
)
_PATH = re.compile(r"(?<![\w-])[\w-]++(?:[./\\][\w-]++)+")


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    """A query, in each of the forms that the ranking signals need."""

    words: tuple[str, ...]
    """The words that carry meaning, as typed."""
    terms: Mapping[str, float]
    """Each term's weight. Neighbouring words are joined too, to match an identifier."""
    spellings: Mapping[str, str]
    """For each term but the joined ones, the word or part of a word that it stems from."""
    symbols: tuple[str, ...]
    """The words that look like names in code."""
    paths: tuple[str, ...]
    """What may be a path or a dotted module name, in order."""
    sentence: str
    """What the embedding model reads."""
    is_symbol: bool
    """Whether the query is one word, which is taken for a name."""
    is_report: bool
    """Whether the query is as long as a bug report."""


def parse_query(text: str) -> ParsedQuery:
    text = text.strip()[:_MAX_CHARACTERS]
    typed = [word.decode() for word in raw_words(utf8(text))]
    if not typed:
        message = "the query has no words; grep finds punctuation" if text else "the query is empty"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    words = [word for word in typed if not _FILLER.fullmatch(word)] or typed
    is_symbol = len(text.split()) == 1
    return ParsedQuery(
        words=tuple(dict.fromkeys(words)),
        terms=_joined_pairs(typed) | _weighted_terms(words, text),
        spellings=_spellings(words),
        symbols=tuple(dict.fromkeys(words if is_symbol else _CODE_WORD.findall(text))),
        paths=tuple(_PATH.findall(text)),
        sentence=" ".join(plain_words(text)[:_MAX_SENTENCE_WORDS]),
        is_symbol=is_symbol,
        is_report=len(typed) >= _REPORT_WORDS,
    )


def matched_spans(query: ParsedQuery, text: str) -> tuple[Span, ...]:
    """Find the query's words in `text`, including those that are parts of identifiers."""
    wanted, parts = query.spellings.keys(), WORD_PART.finditer(text)
    return tuple(part.span() for part in parts if not wanted.isdisjoint(_part_terms(part[0])))


@lru_cache(maxsize=1 << 14)
def _part_terms(part: str) -> list[str]:
    return terms_of(part)


def _weighted_terms(words: list[str], text: str) -> dict[str, float]:
    """Weigh each term by the log of its count. A term in a report's first line counts extra."""
    title, _, body = text.partition("\n")
    in_title = set(terms_of(title)) if body else set()
    counts = Counter(terms_of(" ".join(words)))
    return {term: (2 if term in in_title else 1) + math.log(n) for term, n in counts.items()}


def _joined_pairs(words: list[str]) -> dict[str, float]:
    pairs = (pair for pair in pairwise(words) if not any(map(_FILLER.fullmatch, pair)))
    return {term: _PAIR_WEIGHT for pair in pairs for term in terms_of("_".join(pair))[-1:]}


def _spellings(words: list[str]) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for word in dict.fromkeys(words):
        terms = terms_of(word)
        if not word.isascii():
            spelled = terms if len(terms) > 1 else [word]
        else:
            spelled = [*plain_words(word), word] if len(terms) > 1 else [word]
        spellings |= dict(zip(terms, spelled, strict=False))
    return spellings
