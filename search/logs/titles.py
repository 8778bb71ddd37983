"""Makes a session's title out of its first prompt."""

import re

from grepglass.search.masking import cut, masked_start

_MAX_LENGTH = 100
# Editors and harnesses put these blocks before what the user typed.
_CONTEXT_BLOCK = re.compile(
    r"\s*<(ide_\w+|system[-_]\w+|command-message|current_datetime|\w+_context)>.*?</\1>", re.DOTALL
)
_WRAPPER_TAG = re.compile(r"</?[a-z]+(?:[-_][a-z]+)+(?: [^<>]{0,200})?>")
_OPENING_TAG = re.compile(r"\s*<([a-z]+)>")


def without_context(prompt: str) -> str:
    """Drop the blocks of context that a harness put at the start of a prompt."""
    position = 0
    while block := _CONTEXT_BLOCK.match(prompt, position):
        position = block.end()
    return prompt[position:]


def title_from(prompt: str) -> str:
    """Give the start of a prompt on one line, without its secrets or the tags that wrap it."""
    text = masked_start(without_context(prompt), _MAX_LENGTH * 10)
    tag = _OPENING_TAG.match(text)
    if tag and (f"\n</{tag[1]}>" in prompt or prompt.rstrip().endswith(f"</{tag[1]}>")):
        text = text[tag.end() :].replace(f"</{tag[1]}>", " ")
    return cut(" ".join(_WRAPPER_TAG.sub(" ", text).split()), _MAX_LENGTH)
