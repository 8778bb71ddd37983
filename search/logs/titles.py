"""Makes a session's title out of its first prompt."""

import re

from grepglass.search.masking import cut, masked_start

_MAX_LENGTH = 100
_READ_LENGTH = 300
# Editors and harnesses put these blocks before what the user typed.
_CONTEXT_BLOCK = re.compile(
    r"\s*<(ide_\w+|system[-_]\w+|command-message|current_datetime|\w+_context)>.*?</\1>", re.DOTALL
)
_WRAPPER_TAG = re.compile(r"</?[a-z]+(?:[-_][a-z]+)+(?: [^<>]{0,200})?>")
_OPENING_TAG = re.compile(r"\s*<([a-z]+)>")
_SKILL = re.compile(r'<skill name="([\w:.-]+)".*?</skill>', re.DOTALL)
_REQUEST_IN_AN_IDE = re.compile(r"^## My request for Codex:\s*", re.MULTILINE)
_BOILERPLATE = re.compile(
    r"(?:\s*(?:"
    r"\[(?:Request interrupted by user[\w ]*|Image #\d+)\]|</?image\b[^<>\n]*>"
    # These match a line that only introduces a pasted document, and a heading that says nothing of
    # its subject.
    r"|[\w ,]{0,60}the following \w+[:.](?=\s*\n#)"
    r"|#+ (?:specification|plan|task|context|goal|instructions):?(?= *\n)"
    r"))+",
    re.IGNORECASE,
)
_HEADING = re.compile(r"\s*#+ +(?:Plan: )?(\S+ .+)")


def without_context(prompt: str) -> str:
    """Drop the blocks of context that a harness put at the start of a prompt."""
    position = 0
    while block := _CONTEXT_BLOCK.match(prompt, position):
        position = block.end()
    return prompt[position:]


def title_from(prompt: str) -> str:
    """Give the start of a prompt on one line, without its secrets or the words that wrap it."""
    text = masked_start(_without_boilerplate(without_context(prompt)), _READ_LENGTH)
    tag = _OPENING_TAG.match(text)
    if tag and (f"\n</{tag[1]}>" in prompt or prompt.rstrip().endswith(f"</{tag[1]}>")):
        text = text[tag.end() :].replace(f"</{tag[1]}>", " ")
    text = _WRAPPER_TAG.sub(" ", text)
    if heading := _HEADING.match(text):
        text = heading[1]
    return cut(" ".join(text.split()), _MAX_LENGTH)


def _without_boilerplate(prompt: str) -> str:
    """Drop the words that open many prompts alike."""
    if skill := _SKILL.match(prompt):
        return f"/{skill[1]} {prompt[skill.end() :]}"
    if prompt.startswith("# ") and (request := _REQUEST_IN_AN_IDE.search(prompt)):
        return prompt[request.end() :]
    opening = _BOILERPLATE.match(prompt)
    return prompt[opening.end() :] if opening else prompt
