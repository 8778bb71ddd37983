"""The Python backend's child process: one JSON request in, JSON lines out.

It is run as a script, confined, so it imports nothing but the standard library.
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


def by_line(path: str, regex: re.Pattern[str], request: dict[str, Any]) -> Iterator[Found]:
    number, search, needed = 1, regex.search, needed_text(regex)
    for block in blocks(path, BLOCK_CHARACTERS, request["seconds"]):
        if needed and not needed.search(block):
            number += block.count("\n")
            continue
        lines = block.split("\n")
        unended = lines.pop()
        for place in [place for place, line in enumerate(lines) if search(line)]:
            yield number + place, lines[place] + "\n", spans_in(lines[place], regex, request)
        number += len(lines)
        if unended and search(unended):
            yield number, unended, spans_in(unended, regex, request)


@functools.cache
def needed_text(regex: re.Pattern[str]) -> re.Pattern[str] | None:
    """The plain word that starts every match, if there is one. Most files can be passed over."""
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
    """Whole lines, about `size` characters at a time."""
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
    flags = re.I * request["ignore_case"] | (re.M | re.S) * request["multiline"]
    source = re.escape(request["regex"]) if request["literal"] else str(request["regex"])
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(source, flags)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        sys.exit(f"regex error: {error}")


def send(record: list[Any]) -> None:
    """The clock stops while we wait for the reader, who may be paging."""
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
                if (skip := skip - 1) < 0:
                    if len(line) > request["max_line"]:
                        sys.exit(LINE_TOO_LONG)
                    send([index, number, line, [[in_bytes(line, n) for n in s] for s in spans]])
        except OSError:
            continue
        except MemoryError:
            sys.exit(OUT_OF_MEMORY)
    signal.alarm(0)


if __name__ == "__main__":
    main()
