"""Finds secrets that give themselves away: by a vendor's format, or by being long and random."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from detect_secrets.plugins.base import BasePlugin

MASK = "[masked]"

Span = tuple[int, int]

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z)", re.DOTALL
)
_PREFIXED = re.compile(
    r"\b(?:(?:[spr]k|gsk|xai|gh[pousr]|github_pat|gl[a-z]{2,3}|xox[a-z]|xapp|hf|npm|pypi|whsec)[_-]"
    r"|AIza|GOCSPX-|hv[sb]\.|ya29\.)(?=[\w-]{0,200}?[\dA-Z])(?=[\w-]{0,200}?[^\W_]{10})[\w-]{12,}"
)
"""detect-secrets lacks these. Most are random enough anyway, but a short one may not be."""
_LONG_WORD = re.compile(r"[\w+/.:-]{19,}=*", re.ASCII)
_URL = re.compile(r".*://|(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?/")
_TOKEN = re.compile(r"[\w+-]{19,}=*", re.ASCII)
_JUMBLE = re.compile(r"(?<![^\W_])(?=(?:[A-Za-z]{0,9}\d+[A-Za-z]){2})[A-Za-z0-9]{12,18}(?![^\W_])")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{32,}=*")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SYLLABLES = re.compile(r"(?:[^aeiouy\d]{0,3}[aeiouy]{1,3}(?![aeiouy]))+[^aeiouy\d]{0,4}", re.I)
_HEX = re.compile(r"(?=[a-f]*\d)[0-9a-f]{7,}", re.IGNORECASE)
_HEX_KEY = re.compile(r"(?=\d*[a-f])[0-9a-f]{32}", re.IGNORECASE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# These words say that what follows is a checksum or an identifier, however random it looks.
_PUBLIC = re.compile(
    r"(?:^|[\W_])(?:sha\d*|md5|h1|hash|checksum|digest|integrity|commit|id|session"
    r"|ses|toolu|call|msg|req)[\W_]{1,4}(?:$|[^\W_]{12})",
    re.IGNORECASE,
)
_GIT_HASH_LENGTHS = (40, 64)
_SHORTEST_TOKEN = 16
_FEWEST_CHARACTERS = 6
_LONGEST_WORD = 4000


def shaped_secrets(text: str) -> Iterator[Span]:
    for pattern in (_PRIVATE_KEY, _PREFIXED):
        yield from (match.span() for match in pattern.finditer(text))
    yield from (match.span() for match in _JUMBLE.finditer(text) if _is_jumbled(match))
    for word in _LONG_WORD.finditer(text):
        if word[0].islower() and not re.search(r"\d", word[0]):
            continue
        yield from _in_vendors_formats(word)
        is_url = bool(_URL.match(word[0]))
        for pattern in (_TOKEN, _BASE64):
            tokens = pattern.finditer(text, *word.span())
            yield from (token.span() for token in tokens if _is_key(token, is_url))


def is_hash(word: str) -> bool:
    return bool(_HEX.fullmatch(word) or _UUID.fullmatch(word))


def looks_random(word: str) -> bool:
    """Whether a word is not made of words. A name splits into long pieces that can be spoken."""
    pieces = _PIECE.findall(word)
    letters = [piece for piece in pieces if not piece.isdigit()]
    spoken = sum(len(piece) for piece in letters if len(piece) > 2 and _SYLLABLES.fullmatch(piece))
    size = sum(map(len, pieces))
    if len(letters) < 3 or len(pieces) < 2 + len(re.findall("[_+/-]+", word)) * 2:
        return False
    return spoken / size + size / len(pieces) / 10 < 0.8


def looks_chosen(word: str) -> bool:
    """Whether a word looks like a password: random, or letters mixed with digits or signs."""
    is_mixed = re.search("[A-Za-z]", word) and re.search(r"\d|\w[!@#$%^&*+~]+\w", word)
    return bool(is_mixed) or looks_random(word)


def _is_jumbled(match: re.Match[str]) -> bool:
    """A shorter word is a secret only if it keeps switching between both cases and digits."""
    word, before = match[0], match.string[max(0, match.start() - 16) : match.start()]
    has_both_cases = len(re.findall("[a-z]+", word)) > 2 and len(re.findall("[A-Z]+", word)) > 2
    is_in_pieces = len(_PIECE.findall(word)) * 2 > len(word)
    return has_both_cases and is_in_pieces and looks_random(word) and not _PUBLIC.search(before)


def _is_key(token: re.Match[str], is_in_url: bool) -> bool:
    text, (start, end) = token.string, token.span()
    word, before = token[0].strip("+-"), text[max(0, start - 16) : start]
    if _PUBLIC.search(before) or _PUBLIC.match(word) or len(set(word)) < _FEWEST_CHARACTERS:
        return False
    parts = re.split("[_+/-]", _UUID.sub("", word))
    if word.islower() or is_hash(word):
        is_in_path = (
            "/" in word
            or (before.endswith("/") and not is_in_url)
            or re.match(r"/|\.\w", text[end : end + 2])
        )
        if is_in_path or (is_hash(parts[0]) and len(parts[0]) in _GIT_HASH_LENGTHS):
            return False
    if _HEX_KEY.search(word) and "/" not in word:
        return True
    parts = [part for part in parts if not (is_hash(part) or part.isdigit())]
    candidates = ["-".join(parts), *(() if "/" in word else parts)]
    return any(len(each) >= _SHORTEST_TOKEN and looks_random(each) for each in candidates)


def _in_vendors_formats(word: re.Match[str]) -> Iterator[Span]:
    """Some detectors give only a token's prefix, so the mask runs to the end of the word."""
    text = word[0][:_LONGEST_WORD]
    for detector in _detectors():
        for found in detector.analyze_string(text):
            yield word.start() + text.find(found), word.start() + len(word[0].rstrip(".:"))


@cache
def _detectors() -> "list[BasePlugin]":
    """`analyze_string` only matches text. It never asks a vendor whether a token is live."""
    from detect_secrets.plugins import (
        artifactory,
        aws,
        azure_storage_key,
        discord,
        github_token,
        jwt,
        mailchimp,
        sendgrid,
        slack,
        square_oauth,
        stripe,
        twilio,
    )

    return [
        artifactory.ArtifactoryDetector(),
        aws.AWSKeyDetector(),
        azure_storage_key.AzureStorageKeyDetector(),
        discord.DiscordBotTokenDetector(),
        github_token.GitHubTokenDetector(),
        jwt.JwtTokenDetector(),
        mailchimp.MailchimpDetector(),
        sendgrid.SendGridDetector(),
        slack.SlackDetector(),
        square_oauth.SquareOAuthDetector(),
        stripe.StripeDetector(),
        twilio.TwilioKeyDetector(),
    ]
