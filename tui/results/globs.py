"""Finds which parts of a path a glob spelt out, so that Find can mark them."""

import re

from grepglass.search.engine import Engine
from grepglass.search.harnesses import values_of
from grepglass.search.model import Reply, Span
from grepglass.search.pipeline import Role

_GLOB_OPTION = re.compile(r"""\s(?:-g|--glob|-i?name)[ =]+['"]?([^\s'"]+)""")
_WILDCARD = re.compile(r"\*\*/|[*?]|\[[^]]*\]")
_LITERAL_OR_CHOICE = re.compile(r"\{([^{}]*)\}|([^{}\0]+)")


def glob_of(engine: Engine, reply: Reply) -> str:
    """Return the glob of a find. In a command line, take the word after `-g` or `-name`."""
    tool = engine.profile.tool_for(reply.call)
    values = values_of(tool, reply.call) if tool else {}
    if option := _GLOB_OPTION.search(values.get(Role.COMMAND, "")):
        return option[1]
    return str(values.get(Role.PATTERN, ""))


def literal_spans(glob: str, path: str) -> list[Span]:
    """Place each literal piece as far to the right as it goes. If one is missing, mark nothing."""
    spans, end = [], len(path)
    for choices, literal in reversed(_LITERAL_OR_CHOICE.findall(_WILDCARD.sub("\0", glob))):
        pieces = [literal] if literal else choices.replace("\0", "").split(",")
        start, length = max((path.lower().rfind(p.lower(), 0, end), len(p)) for p in pieces)
        if start < 0:
            return []
        spans.append((start, start + length))
        end = start
    return spans[::-1]
