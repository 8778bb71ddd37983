"""What Hermes keeps from the model: files of secrets, and text that looks like one."""

import os
import re
from collections.abc import Callable

from grepglass.search.model import Cause, Flag, FlagKind, Rule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import record_dropped
from grepglass.search.pipeline.tracked_text import Text, TrackedText, without_match

SECRET_FILES = Rule("the rule on secret files")

_STAGES = ("local", "development", "production", "test", "staging")
_SECRET_NAMES = (".env", ".envrc", *(f".env.{stage}" for stage in _STAGES))
_MASKING = Rule("the masking of secrets")
_MASKED = Flag(FlagKind.MISLEADING, "text that looks like a secret is masked")
_KEY = re.compile(
    r"(?<![\w-])(sk-(?=[\w-]{10})|AKIA(?=[A-Z0-9]{16}\b)|AIza(?=[\w-]{30})"
    r"|(?:gh[pousr]_|github_pat_|[sr]k_live_|sk_test_|xox[baprs]-|hf_|npm_|gsk_)(?=[^\W_]{10}))"
    r"[\w-]+",
    re.ASCII,
)
_SHORTEST_HINTED = 18

Mask = tuple[re.Pattern[str], Callable[[str], str]]


def _keep_both_ends(secret: str) -> str:
    return f"{secret[:6]}...{secret[-4:]}" if len(secret) >= _SHORTEST_HINTED else "***"


def _mask_phone_number(number: str) -> str:
    kept = 4 if len(number) > len("+1234567") else 2
    return f"{number[:kept]}****{number[-kept:]}"


def _keep_key_prefix(key: str) -> str:
    return _KEY.sub("«redacted:\\1…»", key)


_MASKS: tuple[Mask, ...] = (
    (
        re.compile(r"(?i)Authorization:\s*(?:[a-z][\w.+-]*\s+)?(?P<secret>[^\s\"']+)"),
        _keep_both_ends,
    ),
    (
        re.compile(r"(?s)-----BEGIN[A-Z ]*PRIVATE KEY-----.*?-----END[A-Z ]*PRIVATE KEY-----"),
        lambda key: "[REDACTED PRIVATE KEY]",
    ),
    (
        re.compile(
            r"(?i)(?:postgres(?:ql)?|mysql|mongodb(?:\+srv)?|redis|amqp)://[^:\s]+:"
            r"(?P<secret>[^@\s]+)@"
        ),
        lambda _: "***",
    ),
    (re.compile(r"eyJ[\w-]{10,}(?:\.[\w=-]{4,}){0,2}", re.ASCII), _keep_both_ends),
    (re.compile(r"\+[1-9][0-9]{6,14}(?![A-Za-z0-9])"), _mask_phone_number),
)


def is_secret_file(path: str) -> bool:
    return os.path.basename(os.path.realpath(path)).lower() in _SECRET_NAMES


def access_denied(path: str) -> str:
    return (
        f"Access denied: {path} is a secret-bearing environment file and cannot be read to prevent"
        " credential leakage. If you need to check the file structure, read .env.example instead."
        " (Defense-in-depth — not a security boundary; the terminal tool can still bypass.)"
    )


def mask_secrets(text: TrackedText, context: Context, *, in_terminal: bool = False) -> TrackedText:
    """Mask what looks like a secret, and record the matches that are lost with it."""
    for pattern, mask in ((_KEY, _keep_both_ends if in_terminal else _keep_key_prefix), *_MASKS):
        parts: list[Text] = []
        place = 0
        for match in pattern.finditer(text.plain):
            start, stop = match.span(pattern.groupindex.get("secret", 0))
            secret = text[start:stop]
            record_dropped([secret], Cause.EXCLUDED, _MASKING)
            stand_in = mask(secret.plain)
            first = next(iter(secret.hits()), None)
            parts += [text[place:start], without_match(first, stand_in) if first else stand_in]
            place = stop
        if parts:
            context.flags.append(_MASKED)
            text = TrackedText(*parts, text[place:])
    return text
