"""Turns the logged replies of opencode's file tools, old and new, back into rows."""

import os
import re

from grepglass.search.harnesses.kit.logged import (
    EMPTY,
    FAILED,
    UNPARSED,
    exactly,
    fixed_replies,
    located,
)
from grepglass.search.model import Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

NOTHING = "No files found"
DENIED = "The user has specified a rule which prevents you from using this specific tool call."
SEARCH_CAP_NOTICES = ("(Results truncated", "(Results are truncated")

_FAILURE = re.compile(
    r"Error: |The \w+ tool was called with invalid|The arguments provided|Invalid arguments for"
    r"|rg: |ripgrep |Ripgrep JSON|[Ii]nvalid ripgrep|pattern is required|glob path must"
    r"|No such file or directory|File not found|Cannot read binary|Offset \d+ is out|offset must"
    r"|E[A-Z]+: |\w+: FileSystem\.|The user rejected|Tool execution aborted"
)
_COUNT = re.compile(r"Found (\d{1,12}) matches( \(more matches available\))?")
_TRUNCATED = re.compile(r"^\(Results (?:are )?truncated(: showing \d+ of)?", re.MULTILINE)
_MATCH = re.compile(r"  Line (\d{1,12}): (.*?)\r?")
_HEADING = re.compile(r"<path>(.*)</path>\n<type>(file|directory)</type>\n<\w+>\n?|<file>\n")
_LINE = re.compile(r"(\d{1,12})[:|] ?(.*?)(?:\.\.\. \(line truncated to \d+ chars\))?")
READ_CAP_NOTICES = ("(Showing ", "(Output capped", "(Output truncated", "(File has more")

_without_results = fixed_replies({exactly(NOTHING): EMPTY, _FAILURE: FAILED, DENIED: FAILED})


@_without_results
def grep(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    if not (count := _COUNT.match(text)):
        return None
    rows, path = [], cwd
    for line in text.split("\n")[1:]:
        if match := _MATCH.fullmatch(line):
            rows.append(Row(path, behaviour.line_at(int(match[1])), match[2]))
        elif line.endswith(":"):
            path = os.path.join(cwd, line[:-1])
    notice = _TRUNCATED.search(text)
    says_total = int(count[1]) if not notice or notice[1] else None
    return ParsedReply(tuple(rows) or None, bool(notice), says_total)


@_without_results
def glob(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    if not text.startswith("/"):
        return None
    rows = tuple(Row(line) for line in text.split("\n") if line.startswith("/"))
    return ParsedReply(rows, bool(_TRUNCATED.search(text)))


@_without_results
def read(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply | None:
    if not (heading := _HEADING.match(text)):
        return UNPARSED if text.endswith(" read successfully") else None
    typed = heading[1] or args.get("filePath") or args.get("file_path")
    path = located(cwd, typed)
    body, _, footer = f"\n{text[heading.end() :]}".partition("\n\n")
    if heading[2] == "directory":
        names = filter(None, body.split("\n"))
        rows = [Row(os.path.join(path, n.removesuffix("/")), folder=n.endswith("/")) for n in names]
    else:
        matches = filter(None, map(_LINE.fullmatch, body.split("\n")))
        rows = [Row(path, int(match[1]), match[2]) for match in matches]
    if body.strip() and not rows:
        return UNPARSED
    return ParsedReply(tuple(rows), footer.startswith(READ_CAP_NOTICES))
