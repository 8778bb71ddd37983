"""Masks what looks like a secret. It goes by shape and by label, so it can miss one."""

import re
from functools import cache

MASK = "[masked]"

_SHORTEST_TOKEN = 12
_LABEL = (
    r"(?:passw(?:or)?d|passphrase|pwd|secret|token(?!s)|credentials?"
    r"|(?:api|access|private)[_-]?key)"
)
_QUOTED = r"""\\"(?P<escaped>.+?)\\"|"(?P<double>[^"\n]+)"|'(?P<single>[^'\n]+)'"""
_WORD = r"""(?P<word>(?!-)[^\s"'`\\]+)"""
_CODE = r"(?:[\w.]+[(\[]|(?:string|str|bytes|bool|int|None|null|nil|true|false)\b)"
_SAME_COMMAND = r"\b[^\n|;&]{0,300}?\s"

_OWN_RULES = (
    # The rule set lacks the keys of model providers, and finds only a private key's first line.
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z)",
    r"\b(?:sk|rk|pk|gsk|xai|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi)[_-]"
    r"(?=[\w-]{0,200}\d)[\w-]{12,}",
    r"\bAIza[\w-]{30,}",
    # A long word of digits and both cases is random. A commit hash has one case, so it stays.
    r"(?<![\w+])(?=(?:[A-Za-z+]*\d){3})(?=[\w+]*[a-z])(?=[\w+]*[A-Z])[A-Za-z0-9+]{32,}={0,2}",
    # These are values that their labels give away.
    rf"""(?i){_LABEL}\w{{0,20}}\\?["']? ?(?::=|=>|[:=](?!=)) ?"""
    rf"""(?:{_QUOTED}|(?!{_CODE})(?P<word>[^\s"'`\\,;)]{{4,}}))""",
    rf"(?i){_LABEL} is (?=\S{{0,80}}\d){_WORD}",
    rf"\b(?:Bearer|Basic) (?=\S{{12}}){_WORD}",
    r"://[^\s/:@]{0,80}:(?P<word>[^\s/]{1,200})@",
    # These are secrets on command lines.
    rf"(?i)\s--?[\w-]*(?:{_LABEL}|\bpass)[ =](?:{_QUOTED}|{_WORD})",
    rf"\b(?:mysql|mariadb)[\w-]*{_SAME_COMMAND}-p(?:{_QUOTED}|{_WORD})",
    rf"\b(?:sshpass|mongo\w*|login){_SAME_COMMAND}-p ?(?:{_QUOTED}|{_WORD})",
    rf"\bredis-cli{_SAME_COMMAND}-a (?:{_QUOTED}|{_WORD})",
    rf"""\bcurl{_SAME_COMMAND}(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])\\?["']?[^\s:]+:{_WORD}""",
)


def masked(text: str) -> str:
    """The text with each secret replaced. Every form that is meant for sharing goes through it."""
    for rule in _own_rules():
        text = rule.sub(lambda match: _mask_group(match, match.lastindex or 0), text)
    for rule in _maintained_rules():
        text = rule.sub(_mask_token, text)
    return text


@cache
def _own_rules() -> list[re.Pattern[str]]:
    return [re.compile(rule) for rule in _OWN_RULES]


@cache
def _maintained_rules() -> list[re.Pattern[str]]:
    """The token formats that detect-secrets knows. Its checks that call a service are not used."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    detectors = (kind() for kind in get_mapping_from_secret_type_to_class().values())
    return [
        rule
        for detector in detectors
        if isinstance(detector, RegexBasedDetector)
        for rule in detector.denylist
    ]


def _mask_token(match: re.Match[str]) -> str:
    """Some rules capture the secret, and others only its prefix or nothing."""
    if MASK in match[0]:
        return match[0]
    group = match.lastindex or 0
    return _mask_group(match, group if len(match[group]) >= _SHORTEST_TOKEN else 0)


def _mask_group(match: re.Match[str], group: int) -> str:
    start, end = match.span(group)
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
