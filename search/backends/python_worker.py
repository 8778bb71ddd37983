"""The Python backend's child process. It reads one JSON request and prints JSON lines.

It runs as a script inside the sandbox, so it imports nothing but the standard library.
"""

import codecs
import functools
import json
import re
import signal
import sys
import warnings
from collections.abc import Iterator
from typing import Any

BLOCK_CHARACTERS = 1024 * 1024
LINE_TOO_LONG, OUT_OF_MEMORY = 3, 4
"""Exit statuses. Any other failure is explained on standard error."""

Found = tuple[int, str, list[tuple[int, int]]]
"""A line's number, its text, and where the pattern matched in it."""


def by_line(path: str, regex: re.Pattern[str], request: dict[str, Any]) -> Iterator[Found]:
    number, search, needed = 1, regex.search, needed_text(regex)
    for block in blocks(path, BLOCK_CHARACTERS, request["seconds"]):
        if needed and not needed.search(block):
            number += block.count("\n")
            continue
        lines = block.split("\n")
        unended = lines.pop()
        for offset, line in enumerate(lines):
            if search(line):
                yield number + offset, line + "\n", spans_in(line, regex, request)
        number += len(lines)
        if unended and search(unended):
            yield number, unended, spans_in(unended, regex, request)


@functools.cache
def needed_text(regex: re.Pattern[str]) -> re.Pattern[str] | None:
    """The plain word that starts every match, if any. Blocks that lack it need no search."""
    word = re.match(r"(?:\^|\\b)?(\w{2,})(?![?*{])", regex.pattern)
    return re.compile(word[1], regex.flags) if word and "|" not in regex.pattern else None


def across_lines(path: str, regex: re.Pattern[str], request: dict[str, Any]) -> Iterator[Found]:
    text = "".join(blocks(path, -1, request["seconds"]))
    number, start = 1, 0
    for match in regex.finditer(text):
        while start < min(max(match.end(), match.start() + 1), len(text)):
            stop = text.find("\n", start) + 1 or len(text)
            if stop > match.start():
                span = (max(match.start() - start, 0), min(match.end(), stop) - start)
                yield number, text[start:stop], [span]
            number, start = number + 1, stop


def blocks(path: str, size: int, seconds: int) -> Iterator[str]:
    """Read whole lines, about `size` characters at a time, restarting the alarm for each block."""
    with open(path, "rb") as raw:
        is_wide = raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    encoding, errors = ("utf-16", "replace") if is_wide else ("utf-8-sig", "surrogateescape")
    with open(path, encoding=encoding, errors=errors, newline="\n") as file:
        while block := file.read(size) + file.readline():
            signal.alarm(seconds)
            yield block


def spans_in(line: str, regex: re.Pattern[str], request: dict[str, Any]) -> list[tuple[int, int]]:
    if request["count"]:
        return []
    matches = zip(regex.finditer(line), range(request["max_spans"]), strict=False)
    return [match.span() for match, _ in matches]


def in_bytes(line: str, offset: int) -> int:
    return offset if line.isascii() else len(line[:offset].encode("utf-8", "surrogateescape"))


def compiled(request: dict[str, Any]) -> re.Pattern[str]:
    flags = re.IGNORECASE if request["ignore_case"] else re.NOFLAG
    if request["multiline"]:
        flags |= re.MULTILINE | re.DOTALL
    source = re.escape(request["regex"]) if request["literal"] else str(request["regex"])
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(source, flags)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        sys.exit(f"regex error: {error}")


def send(record: list[Any]) -> None:
    """Print a record. The alarm is paused meanwhile, since the reader may be slow to take it."""
    left = signal.alarm(0)
    print(json.dumps(record))
    signal.alarm(left)


def main() -> None:
    request = json.load(sys.stdin)
    regex, skip = compiled(request), request.get("skip", 0)
    search = across_lines if request["whole_file"] else by_line
    runaway = f"the pattern ran away: over {request['seconds']} seconds on one file"
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(runaway))
    for index, path in enumerate(request["files"]):
        try:
            if request["count"]:
                send([index, sum(1 for _ in search(path, regex, request))])
                continue
            for number, line, spans in search(path, regex, request):
                if skip:
                    skip -= 1
                    continue
                if len(line) > request["max_line"]:
                    sys.exit(LINE_TOO_LONG)
                byte_spans = [(in_bytes(line, start), in_bytes(line, end)) for start, end in spans]
                send([index, number, line, byte_spans])
        except OSError:
            continue
        except MemoryError:
            sys.exit(OUT_OF_MEMORY)
    signal.alarm(0)


if __name__ == "__main__":
    main()
