"""Turns text into the terms that keyword search compares."""

import re
import threading
import unicodedata
from itertools import pairwise

import Stemmer

_MAX_WORD_BYTES = 200  # A longer run of ASCII letters is data, such as base64.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0970-\u0dff"
_ACCENTS = re.compile("[\u0300-\u036f]")
_ASCII_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]|[{_MARKS}])+)")
_SPACES = bytes(b if b > 127 or b == ord("_") or chr(b).isalnum() else 32 for b in range(256))
WORD_PART = re.compile(rf"[a-zA-Z]*+[^\W\x00-\x7f][^\W_]*|{_ASCII_PART.pattern}")


class _English(threading.local):
    """A stemmer has state, so each thread needs its own."""

    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english", maxCacheSize=0)


_english = _English()


def raw_words(text: bytes) -> list[bytes]:
    """Split UTF-8 at ASCII punctuation. This is the only step that runs on every byte."""
    return text.translate(_SPACES).split()


def word_terms(word: bytes) -> list[str]:
    """`parseHeaders` gives `pars`, `header` and `parsheader`; so does `parse_header`."""
    if word.isascii():
        return _identifier_terms(word.decode()) if len(word) <= _MAX_WORD_BYTES else []
    terms: list[str] = []
    for unspaced, spaced in _RUN.findall(unicodedata.normalize("NFKC", word.decode())):
        if unspaced:
            terms += [a + b for a, b in pairwise(unspaced)] or [unspaced]
        elif (plain := _unaccented(spaced)).isascii():
            terms += _identifier_terms(plain)
        else:
            terms += plain.casefold().replace("_", " ").split()
    return terms


def terms_of(text: str) -> list[str]:
    return [term for word in raw_words(utf8(text)) for term in word_terms(word)]


def plain_words(text: str) -> list[str]:
    """Identifiers spelled out as lower-case words, which is how a language model knows them."""
    return [
        part.lower()
        for word in raw_words(utf8(text))
        for part in (_ASCII_PART.findall(word.decode()) if word.isascii() else [word.decode()])
    ]


def utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def _identifier_terms(identifier: str) -> list[str]:
    if identifier.isalpha() and identifier[1:].islower():
        return [_english.stemmer.stemWord(identifier.lower())]
    parts = " ".join(_ASCII_PART.findall(identifier)).lower().split()
    stems: list[str] = _english.stemmer.stemWords(parts)
    return [*stems, "".join(stems)] if len(stems) > 1 else stems


def _unaccented(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text))
