"""Takes Codex's wrapper, of this or an earlier version, off a logged reply."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.kit.shell_tool import REFUSED, split_at_cut, without_last_fragment
from grepglass.search.pipeline.tool import LoggedOutput

CAP_NOTICES = (" truncated…", "[... omitted ")

_HEADER = re.compile(r"(?:Chunk ID|Command|Exit code|Script|Wall time)\b(?:.*\n){1,6}?Output:\n?")
_STATUS = re.compile(r"^(?:Process exited with code|Exit code:) (\d{1,3})$", re.MULTILINE)
_WARNING = re.compile(
    r"(?:Warning: truncated output .*\n)?"
    r"(?:Total output lines: \d+|\.\.\. \d+ bytes omitted \.\.\.)\n\n"
)
_TOTAL = re.compile(r"^Total output lines: (\d{1,7})$", re.MULTILINE)
_TOTAL_WITHIN = 500
_MARKER = re.compile(r"…\d+ (tokens|chars) truncated…|\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]")
_NEVER_RAN = ("exec_command failed", "failed to parse", "unsupported call", "Script failed")


def unwrap(text: str, *, in_tokens: bool) -> LoggedOutput | None:
    """Take the command's output from a reply, or give None if this variant did not write it.

    `in_tokens` says that this variant reports a cut in tokens, and not in characters.
    """
    if text.startswith(_NEVER_RAN):
        return REFUSED
    header = found[0] if (found := _HEADER.match(text)) else ""
    if not header and text.startswith(("Command: ", "Chunk ID: ")):
        return None  # The log was clipped inside the header.
    body = _body_after(header, text)
    marker = _MARKER.search(body)
    if marker and marker[1] == "chars" and in_tokens:
        return None
    status = number_in(_STATUS.search(header))
    output = split_at_cut(body, _MARKER, status)
    if marker and (total := _TOTAL.search(text[:_TOTAL_WITHIN])):
        shown = (output.head + (output.tail or "")).removesuffix("\n").count("\n") + 1
        return replace(output, lines_cut=max(0, int(total[1]) - shown))
    if "\nProcess running with session ID" in header:
        return replace(output, head=without_last_fragment(output.head), unfinished=True)
    return output


def _body_after(header: str, text: str) -> str:
    body = text.removeprefix(header)
    if header.startswith("Script"):
        # A script's header and what it printed are two parts, joined by a newline.
        body = body.removeprefix("\n")
    if body.startswith('{"chunk_id"' if header else '{"output"'):
        with suppress(ValueError, KeyError, RecursionError):
            body = str(json.loads(body)["output"])
    return body[warning.end() :] if (warning := _WARNING.match(body)) else body
