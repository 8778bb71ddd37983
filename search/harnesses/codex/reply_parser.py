"""Takes Codex's wrapper, of this or an earlier version, off a logged reply."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace

from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply
from grepglass.search.shell.output_parser import parse_output
from grepglass.search.shell.settings import ShellSettings

_HEADER = re.compile(r"(?:Chunk ID|Command|Exit code|Script|Wall time)\b(?:.*\n){1,6}?Output:\n?")
_WARNING = re.compile(
    r"(?:Warning: truncated output .*\n)?"
    r"(?:Total output lines: \d+|\.\.\. \d+ bytes omitted \.\.\.)\n\n"
)
_TOTAL = re.compile(r"^Total output lines: (\d{1,7})$", re.MULTILINE)
_MARKER = re.compile(r"…\d+ (tokens|chars) truncated…|\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]")
_FAILED = ("exec_command failed", "failed to parse", "unsupported call", "Script failed")
_CUT_LINE = "\0cut"


def parse_reply(
    args: Args, text: str, cwd: str, behaviour: Behaviour, *, in_tokens: bool
) -> ParsedReply | None:
    if text.startswith(_FAILED):
        return ParsedReply(failed=True)
    command, body = args.get("cmd"), _body_of(text)
    if text.startswith(("Command: ", "Chunk ID: ")) and not _HEADER.match(text):
        return ParsedReply(None)  # The log was clipped inside the header.
    if not isinstance(command, str):
        return None
    cwd = os.path.join(cwd, str(args.get("workdir") or ""))
    shell = ShellSettings(terminal=args.get("tty") is True)
    if not (marker := _MARKER.search(body)):
        return parse_output(command, body, cwd, shell)
    if marker[1] == "chars" and in_tokens:
        return None
    total = _TOTAL.search(text[:500])
    head, tail = body[: marker.start()].split("\n")[:-1], body[marker.end() :].split("\n")[1:]
    # With the total, lines after the cut keep their numbers. Without it they are left out.
    missing = int(total[1]) - len(head) - len(tail) + (tail[-1:] == [""]) if total else 0
    lines = [*head, *[_CUT_LINE] * missing, *tail] if missing > 0 else head
    reading = parse_output(command, "\n".join(lines), cwd, shell)
    rows = reading.rows and tuple(r for r in reading.rows if _CUT_LINE not in r.path + r.text)
    return replace(reading, rows=rows, says_capped=True)


def _body_of(text: str) -> str:
    if header := _HEADER.match(text):
        # A script's header and what it printed are two parts, joined by a newline.
        text = text[header.end() :].removeprefix("\n" * text.startswith("Script"))
    if text.startswith('{"chunk_id"' if header else '{"output"'):
        with suppress(ValueError, KeyError, RecursionError):
            text = str(json.loads(text)["output"])
    return text[warning.end() :] if (warning := _WARNING.match(text)) else text
