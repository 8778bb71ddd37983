"""Turns dsh's logged replies into rows."""

import re

from grepglass.search.harnesses.dsh.wording import ERROR
from grepglass.search.harnesses.kit import logged
from grepglass.search.harnesses.kit.logged import (
    EMPTY,
    FAILED,
    NUMBER,
    UNPARSED,
    exactly,
    fixed_replies,
    located,
    number_in,
    split_footer,
)
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

CLIPPED = "<response clipped>"
OMITTED = "\n\n(Omitted "

_OMISSION = re.compile(r"\n\n\(Omitted \d+ bytes\. .*\Z")
_FOUND = re.compile(rf"Found (\d+ of )?({NUMBER}) match")
_MATCH = re.compile(rf"\nLine ({NUMBER}): (.*)")
_GLOB_FOOTER = re.compile(rf"\n\n\(Showing \d+ of ({NUMBER}) paths(, sampled)?.*\Z")
_READ_FOOTER = re.compile(
    rf"\((?:End of file - total|Showing lines \S+ of) ({NUMBER}).*\n</content>\Z"
)
_ENTRY = re.compile(r"^([df])\t(/.*)", re.MULTILINE)


def split_at_omission(text: str) -> tuple[str, str | None]:
    """Return the texts before and after the omitted middle, or the whole text and None."""
    body, notice = split_footer(text, _OMISSION)
    if not notice:
        return text, None
    head = Measure.BYTES.head(body, (Measure.BYTES.of(body) + 1) // 2).plain
    return head, body[len(head) :]


@fixed_replies({ERROR: FAILED, "No matches found": EMPTY})
def grep(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    if not (header := _FOUND.match(text)):
        return UNPARSED
    head, tail = split_at_omission(text)
    # After the cut, the rows before the next heading may be another file's, so they are left out.
    blocks = [*head.split("\n\n")[1:], *(tail or "").split("\n\n")[1:]]
    rows = (
        Row(located(cwd, block.partition("\n")[0]), int(line), shown)
        for block in blocks
        for line, shown in _MATCH.findall(block)
    )
    return ParsedReply(tuple(rows), tail is not None or bool(header[1]), int(header[2]))


@fixed_replies({ERROR: FAILED, exactly("No files found"): EMPTY})
def glob(args: Args, text: str, cwd: str, _: Behaviour, *, samples: bool) -> ParsedReply | None:
    body, footer = split_footer(text, _GLOB_FOOTER)
    names = body.split("\n")
    if not footer:
        return ParsedReply(logged.file_rows(names, cwd))
    # With one path to each top-level entry, a sample has the plain footer too.
    could_be_sample = footer[2] or all("/" not in name for name in names)
    if (footer[2] and not samples) or (samples and not could_be_sample):
        return None
    return ParsedReply(logged.file_rows(names, cwd), True, int(footer[1]))


@fixed_replies({ERROR: FAILED})
def read(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    rows = logged.numbered_rows(text, located(cwd, args.get("file_path")), ": ")
    footer = _READ_FOOTER.search(text)
    if not (rows or footer):
        return UNPARSED
    is_capped = text.endswith("to continue.)\n</content>")
    return ParsedReply(rows, is_capped, number_in(footer))


@fixed_replies({ERROR: FAILED})
def view(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    if args.get("command") != "view":
        return UNPARSED
    body, clip, _note = text.partition(CLIPPED)
    if text.startswith("Here're the files"):
        entries = _ENTRY.findall(body)[1 : -1 if clip else None]
        return ParsedReply(
            tuple(Row(path, folder=kind == "d") for kind, path in entries), bool(clip)
        )
    rows = logged.numbered_rows(body, located(cwd, args.get("path")), "  ")
    if not rows:
        return UNPARSED
    is_at_end = f"total of {rows[-1].line} lines" in text.partition("\n")[0]
    return ParsedReply(logged.without_empty_last(rows) if is_at_end else rows, bool(clip))
