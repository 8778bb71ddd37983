"""Masks what looks like a secret. It goes by shape, so it can miss one."""

import re

MASK = "[masked]"

_LABEL = r"(?:passw(?:or)?d|pwd|secret|token|credentials?|(?:api|access|private|secret)[_-]?key)"
_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z)"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|\b(?:sk|rk|pk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi)[_-](?=[\w-]{0,200}\d)[\w-]{12,}"
    r"|\bAIza[\w-]{30,}"
    r"|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    re.DOTALL,
)
_AFTER_A_LABEL = re.compile(
    rf"""({_LABEL}\w{{0,20}}\\?["']?(?: ?[:=] ?\\?["']?|\ is\ (?=\S{{0,80}}\d))"""
    r"""|\b(?:Bearer|Basic)\ (?=\S{12})|://[^\s/:@]{1,80}:(?=[^\s/@]{1,200}@))[^\s"'`@\\,;)]{4,}""",
    re.IGNORECASE,
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+]{32,}={0,2}")


def masked(text: str) -> str:
    text = _AFTER_A_LABEL.sub(rf"\1{MASK}", _SHAPES.sub(MASK, text))
    return _LONG_WORD.sub(lambda word: MASK if _looks_random(word[0]) else word[0], text)


def _looks_random(word: str) -> bool:
    return sum(map(str.isdigit, word)) >= 3 and any(map(str.isalpha, word))
