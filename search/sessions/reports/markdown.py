"""Keeps users' text from being read as Markdown."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#!$@]|:(?=//|\w+:)|(?<=www)\.|^[-+=]")


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.strip())


def code_span(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
