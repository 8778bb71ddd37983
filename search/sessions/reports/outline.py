"""A report as nested sections, written as plain text or as Markdown.

Both forms come from one outline, so they cannot say different things.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grepglass.search.sessions.reports.markdown import code_span, escaped
from grepglass.search.sessions.reports.masking import masked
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


def as_plain_text(section: Section, *, reveal: bool = False, depth: int = 0) -> str:
    """Secrets are masked unless `reveal` is set."""
    indent = "  " * max(0, depth - 1)
    body = [row for line in section.lines for row in _plain_rows(line, reveal)]
    rows = [indent + _safe(section.heading, reveal), *(f"{indent}  {row}" for row in body)]
    parts = (as_plain_text(part, reveal=reveal, depth=depth + 1) for part in section.parts)
    return "\n\n".join(["\n".join(rows), *parts])


def as_markdown(section: Section, *, reveal: bool = False, depth: int = 0) -> str:
    """Secrets are masked unless `reveal` is set."""
    blocks = [f"{'#' * (depth + 1)} {escaped(_safe(section.heading, reveal))}"]
    if section.lines:
        blocks.append("\n".join(_markdown_bullet(line, reveal) for line in section.lines))
    parts = (as_markdown(part, reveal=reveal, depth=depth + 1) for part in section.parts)
    return "\n\n".join([*blocks, *parts])


def _plain_rows(line: Line, reveal: bool) -> list[str]:
    if isinstance(line, Indented):
        return [f"  {row}" for row in _plain_rows(line.line, reveal)]
    if isinstance(line, CodeBlock):
        return [line.label, *(f"  {row}" for row in _block_rows(line, reveal))]
    if isinstance(line, Code):
        return [f"{_safe(line.label, reveal)} {_safe(line.text, reveal)}".lstrip()]
    return [_safe(line, reveal)]


def _markdown_bullet(line: Line, reveal: bool) -> str:
    if isinstance(line, Indented):
        return f"  {_markdown_bullet(line.line, reveal)}"
    return f"- {_markdown_item(line, reveal)}"


def _markdown_item(line: str | Code | CodeBlock, reveal: bool) -> str:
    if isinstance(line, CodeBlock):
        rows = _block_rows(line, reveal)
        fence = "`" * max(3, _longest_backticks("\n".join(rows)) + 1)
        return "\n  ".join([escaped(line.label), fence, *rows, fence])
    if isinstance(line, Code):
        label = escaped(_safe(line.label, reveal))
        return f"{label} {code_span(_safe(line.text, reveal))}".lstrip()
    return escaped(_safe(line, reveal))


def _block_rows(block: CodeBlock, reveal: bool) -> list[str]:
    lines = block.text.replace("\r\n", "\n").rstrip("\n").split("\n")
    # A private key spans lines, so the block is masked as a whole.
    kept = "\n".join(line[: _WIDTH * 10] for line in lines[:_MOST_BLOCK_LINES])
    rows = [_shortened(printable(row)) for row in (kept if reveal else masked(kept)).split("\n")]
    rest = len(lines) - _MOST_BLOCK_LINES
    return [*rows, f"…and {rest:,} more lines"] if rest > 0 else rows


def _safe(text: str, reveal: bool) -> str:
    """The text is masked before it is shortened, so that no cut leaves the start of a secret."""
    text = text[: _WIDTH * 10]
    return _shortened(one_line(text if reveal else masked(text)))


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
