"""Turns Qwen's logged replies into rows."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from grepglass.search.harnesses.kit.logged import (
    EMPTY,
    FAILED,
    NONE_FOUND,
    STUB,
    UNPARSED,
    fixed_replies,
    located,
)
from grepglass.search.harnesses.qwen_code.cut import LEAD_IN, OPENING, SEPARATOR
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

CAP_NOTICES = (OPENING, " truncated] ...", "[Results truncated after", "[Search did not")

_HEADER = re.compile(r"(?:Found|Listed) (at least )?(\d{1,12}) .*?:\n(?:---\n)?", re.DOTALL)
_NOTICE = re.compile(r"\[(?:\d+ \w+ truncated\] \.\.\.|Results truncated after|Search did not)")
_NOTHING = ("No matches found", "No files found", "Directory ")
_FLAT_ROW = re.compile(r"^(/.*?):(\d{1,12}):(.*)", re.MULTILINE)
_GROUPED_ROW = re.compile(r"^(?:File: (.*)|L(\d{1,12}): ?(.*))", re.MULTILINE)
_RANGE = re.compile(r"Showing lines (\d{1,12})-(\d{1,12}) of (\d{1,12}) total lines\.\n\n---\n\n")
_READ_FAILURE = re.compile(
    r"File not found|File path |Path is a directory|Cannot display content|Error reading file"
    r"|Offset must be|Limit must be|params[/ ]|The 'file_path' parameter"
)


def without_preamble(text: str) -> str:
    """The reply without the preamble of the harness's cut."""
    return text.partition(LEAD_IN)[2] if text.startswith(OPENING) else text


def parse_ripgrep(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply | None:
    body, parsed = _split_header(text)
    if body.startswith("File: "):
        return None
    rows = (Row(path, int(line), shown) for path, line, shown in _FLAT_ROW.findall(body))
    return replace(parsed, rows=tuple(rows))


def parse_grouped(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply | None:
    body, parsed = _split_header(text)
    if body and not body.startswith("File: "):
        return None
    head, _separator, tail = body.partition(SEPARATOR)
    # In the tail, rows before the first heading belong to a file whose name may have been cut.
    named = re.findall(r"^File: .*", head, re.MULTILINE)[-1:] if "File: " not in tail else []
    folder = located(cwd, args.get("path"))
    rows = (*_grouped(head, folder), *_grouped("\n".join([*named, tail]), folder))
    return replace(parsed, rows=rows)


def parse_glob(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    body, parsed = _split_header(text)
    return replace(parsed, rows=tuple(Row(p) for p in body.split("\n") if p.startswith("/")))


def parse_listing(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    body, parsed = _split_header(text)
    folder, entries = located(cwd, args.get("path")), re.split(r"\n\n|\n---\n", body)[0].split("\n")
    rows = (
        Row(os.path.join(folder, entry.removeprefix("[DIR] ")), folder=entry.startswith("[DIR] "))
        for entry in filter(None, entries)
    )
    return replace(parsed, rows=tuple(rows))


@fixed_replies(
    {
        _READ_FAILURE: FAILED,
        "(read_file completed": EMPTY,
        re.compile(r"\[File .* unchanged since"): STUB,
        ("[Unsupported ", "Jupyter Notebook ("): UNPARSED,
    }
)
def parse_file(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    path, first, is_capped = located(cwd, args.get("file_path")), 1, False
    if header := _RANGE.match(text):
        first, text = int(header[1]), text[header.end() :]
        is_capped = int(header[2]) < int(header[3])
    lines = text.split("\n")
    if not is_capped and not lines[-1]:
        lines.pop()
    rows = (Row(path, number, line) for number, line in enumerate(lines, first))
    return ParsedReply(tuple(rows), says_capped=is_capped)


def _split_header(text: str) -> tuple[str, ParsedReply]:
    """What follows a reply's header, and what the reply claims."""
    whole = without_preamble(text)
    if not (header := _HEADER.match(whole)):
        is_empty = text.startswith(_NOTHING)
        return "", NONE_FOUND if is_empty else FAILED
    is_capped = whole != text or bool(_NOTICE.search(whole[-200:]))
    total = None if header[1] else int(header[2])
    return whole[header.end() :], ParsedReply(says_capped=is_capped, says_total=total)


def _grouped(body: str, folder: str) -> Iterator[Row]:
    path = None
    for name, line, text in _GROUPED_ROW.findall(body):
        if name:
            path = os.path.join(folder, name)
        elif path and line:
            yield Row(path, int(line), text)
