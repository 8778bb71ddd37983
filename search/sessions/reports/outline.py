"""A report as nested sections, written as plain text or as Markdown.

Both forms come from one outline, so they cannot say different things.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grepglass.search.masking import cut, masked_fields
from grepglass.search.sessions.reports.markdown import code_span, escaped
from grepglass.search.words import one_line, printable

_WIDTH = 400
_MOST_BLOCK_LINES = 20


class Code(NamedTuple):
    """A line to be shown in a fixed font, after an optional label."""

    text: str
    label: str = ""


class CodeBlock(NamedTuple):
    """Several lines in a fixed font, of which only the first are shown."""

    text: str
    label: str


class Indented(NamedTuple):
    """A line that belongs to the one before it."""

    line: "Line"


Line = str | Code | CodeBlock | Indented


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    lines: Sequence[Line] = ()
    parts: Sequence["Section"] = ()


def as_plain_text(section: Section, *, reveal: bool = False) -> str:
    """Secrets are masked unless `reveal` is set."""
    return _plain_text(section if reveal else masked_fields(section), 0)


def as_markdown(section: Section, *, reveal: bool = False, depth: int = 0) -> str:
    """Secrets are masked unless `reveal` is set."""
    return _markdown(section if reveal else masked_fields(section), depth)


def _plain_text(section: Section, depth: int) -> str:
    indent = "  " * max(0, depth - 1)
    body = [row for line in section.lines for row in _plain_rows(line)]
    rows = [indent + _fitted(section.heading), *(f"{indent}  {row}" for row in body)]
    return "\n\n".join(["\n".join(rows), *(_plain_text(part, depth + 1) for part in section.parts)])


def _markdown(section: Section, depth: int) -> str:
    blocks = [f"{'#' * (depth + 1)} {escaped(_fitted(section.heading))}"]
    if section.lines:
        blocks.append("\n".join(map(_markdown_bullet, section.lines)))
    return "\n\n".join([*blocks, *(_markdown(part, depth + 1) for part in section.parts)])


def _plain_rows(line: Line) -> list[str]:
    if isinstance(line, Indented):
        return [f"  {row}" for row in _plain_rows(line.line)]
    if isinstance(line, CodeBlock):
        return [line.label, *(f"  {row}" for row in _block_rows(line))]
    if isinstance(line, Code):
        return [f"{_fitted(line.label)} {_fitted(line.text)}".lstrip()]
    return [_fitted(line)]


def _markdown_bullet(line: Line) -> str:
    if isinstance(line, Indented):
        return f"  {_markdown_bullet(line.line)}"
    return f"- {_markdown_item(line)}"


def _markdown_item(line: str | Code | CodeBlock) -> str:
    if isinstance(line, CodeBlock):
        rows = _block_rows(line)
        fence = "`" * max(3, _longest_backticks("\n".join(rows)) + 1)
        return "\n  ".join([escaped(line.label), fence, *rows, fence])
    if isinstance(line, Code):
        return f"{escaped(_fitted(line.label))} {code_span(_fitted(line.text))}".lstrip()
    return escaped(_fitted(line))


def _block_rows(block: CodeBlock) -> list[str]:
    lines = block.text.replace("\r\n", "\n").rstrip("\n").split("\n")
    rows = [cut(printable(line), _WIDTH) for line in lines[:_MOST_BLOCK_LINES]]
    rest = len(lines) - _MOST_BLOCK_LINES
    return [*rows, f"…and {rest:,} more lines"] if rest > 0 else rows


def _fitted(text: str) -> str:
    return cut(one_line(text), _WIDTH)


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
