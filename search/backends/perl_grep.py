"""A stand-in for `grep -P`, for systems whose grep has no Perl syntax, such as macOS.

It matches with Python's `re`, and takes only the flags that grepglass itself passes. It runs as
a script inside the sandbox, so it imports nothing but the standard library.
"""

import getopt
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence

_POSIX_CLASSES = {
    "alnum": "A-Za-z0-9",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "word": r"\w",
    "xdigit": "0-9A-Fa-f",
}
_SPELLED_DIFFERENTLY = re.compile(r"\[:(?P<posix_class>\w+):\]|\(\?<(?=\w)|\\.", re.DOTALL)
_PYTHON_SPELLINGS = {"(?<": "(?P<", r"\h": r"[ \t]", r"\z": r"\Z", r"\K": "(?P<match_start>)"}
_GLOBAL_FLAGS = re.compile(r"\(\?([imsx]+)\)(.*)", re.DOTALL)

Flags = Mapping[str, str]


def in_python_syntax(pattern: str) -> str:
    def respell(token: re.Match[str]) -> str:
        if token["posix_class"]:
            return _POSIX_CLASSES.get(token["posix_class"], token[0])
        return _PYTHON_SPELLINGS.get(token[0], token[0])

    return _SPELLED_DIFFERENTLY.sub(respell, pattern)


def as_group(pattern: str) -> str:
    """Put a pattern in brackets. Flags such as `(?i)` must then belong to the group."""
    re.compile(pattern)  # Our brackets could pair up with stray ones, so it is checked first.
    flagged = _GLOBAL_FLAGS.fullmatch(pattern)
    return f"(?{flagged[1]}:{flagged[2]})" if flagged else f"(?:{pattern})"


def compiled(patterns: Sequence[str], flags: Flags) -> re.Pattern[str]:
    source = "|".join(as_group(in_python_syntax(pattern)) for pattern in patterns)
    if "-x" in flags:
        source = f"^(?:{source})$"
    elif "-w" in flags:
        source = rf"(?<!\w)(?:{source})(?!\w)"
    return re.compile(source, re.IGNORECASE if "-i" in flags else re.NOFLAG)


def spans_in(line: str, regex: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    for match in regex.finditer(line):
        has_marker = match.groupdict().get("match_start") is not None
        start = match.start("match_start") if has_marker else match.start()
        if start < match.end():
            yield start, match.end()


def coloured(line: str, regex: re.Pattern[str]) -> str:
    colour, parts, done = os.environ["GREP_COLOR"], [], 0
    for start, stop in spans_in(line, regex):
        parts += [line[done:start], f"\x1b[{colour}m", line[start:stop], "\x1b[m"]
        done = stop
    return "".join([*parts, line[done:]])


def search(lines: Iterable[str], name: str, regex: re.Pattern[str], flags: Flags) -> int:
    """Print what grep would for one file, and give the number of lines selected."""
    prefix, count = f"{name}\0" if "-H" in flags else "", 0
    for number, ended_line in enumerate(lines, 1):
        line = ended_line.removesuffix("\n")
        if "-a" not in flags and "\0" in line:
            break
        if bool(regex.search(line)) == ("-v" in flags):
            continue
        count += 1
        if "-c" in flags:
            continue
        if "-o" in flags:
            texts = [line[start:stop] for start, stop in spans_in(line, regex)]
        else:
            texts = [coloured(line, regex) if "--color" in flags else line]
        for text in texts:
            print(f"{prefix}{number}:{text}" if "-n" in flags else prefix + text)
    if "-c" in flags:
        print(f"{prefix}{count}")
    return count


def main() -> int:
    options, paths = getopt.getopt(sys.argv[1:], "aHPce:inosvwx", ["null", "color="])
    flags, selected, has_failed = dict(options), 0, False
    warnings.simplefilter("ignore")
    try:
        regex = compiled([value for name, value in options if name == "-e"], flags)
    except (re.error, OverflowError, RecursionError) as error:
        print(f"grep: {error}", file=sys.stderr)
        return 2
    for path in paths or [""]:
        try:
            with open(path or 0, encoding="utf-8", errors="surrogateescape", newline="\n") as file:
                selected += search(file, path, regex, flags)
        except OSError:
            has_failed = True
    if has_failed:
        return 2
    return 0 if selected else 1


if __name__ == "__main__":
    sys.exit(main())
