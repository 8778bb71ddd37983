"""Gemini CLI's run_shell_command: the trimmed output inside a tag, cut in the middle if long."""

import re

from grepglass.search.backends.javascript import WHITE_SPACE
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.gemini_cli import additions, paths
from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.harnesses.kit.shell_tool import (
    REFUSED,
    shell_tool,
    split_at_cut,
    without_escape_codes,
)
from grepglass.search.harnesses.kit.truncation import keep_ends
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, record_dropped
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, LoggedOutput, Refusal
from grepglass.search.pipeline.tracked_text import TrackedText, joined
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.nodes import NotReplayed

_SHELL = ShellSettings(name="/usr/bin/bash: line 4")
_EMPTY = "(empty)"
_OPENING_TAG, _CLOSING_TAG = "<untrusted_context>", "</untrusted_context>"
_PROCESS_GROUP = 10_000
"""This stands in for a number that differs in each real run."""
_SNIFFED_CHARACTERS = 512
_HEAD_SHARE = 0.2
_TOO_LARGE = "Output too large. Showing first "
_MIDDLE = re.compile(r"\n\n\.\.\. \[[\d,]+ characters omitted\] \.\.\.\n\n")
# Earlier versions have no tag, and the earliest name every field, with "(none)" for its value.
_FIELDS = re.compile(
    r"(?:\A|\n)Output: (?P<output>.*?)(?:\nError: \(none\))?"
    r"(?:\nExit Code: (?:(?P<status>\d{1,3})|\(none\)))?"
    r"(?:\n(?:Signal|Background PIDs|Process Group PGID): [^\n]*)*(?:\n</untrusted_context>)?\Z",
    re.DOTALL,
)
_NEVER_RAN = ("params", "spawn ", "Command cannot be", "Path not in workspace", "[Operation Cancel")
_BINARY_OUTPUT = Flag(FlagKind.MISLEADING, "output that starts with binary data reads as empty")


def _run(args: Args, context: Context) -> Answer:
    if not args["command"].strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "Command cannot be empty.")
    if args["is_background"]:
        raise NotReplayed("it runs in the background")
    folder = paths.allowed_path(args["dir_path"], context)
    require_folder(folder, missing="spawn /usr/bin/bash ENOENT", is_file="spawn ENOTDIR")
    output = replay(args["command"], context, _SHELL, folder)
    printed = without_escape_codes(output.text).strip(WHITE_SPACE).map_text(_escape_tag)
    if "\0" in output.text.plain[:_SNIFFED_CHARACTERS]:
        record_dropped([output.text], Cause.BINARY)
        context.flags.append(_BINARY_OUTPUT)
        printed = TrackedText()
    status = [f"Exit Code: {output.status}"] if output.status else []
    fields = ["Output: " + (printed or _EMPTY), *status, f"Process Group PGID: {_PROCESS_GROUP}"]
    text = joined([_OPENING_TAG, *fields, _CLOSING_TAG])
    limit = context.behaviour.output_limit
    if limit is None or Measure.UTF16.of(text) <= limit:
        return output.answer(text)
    return output.answer(_save_and_cut(text, limit, context), says_capped=True)


def _escape_tag(text: str) -> str:
    return text.replace(_CLOSING_TAG, "&lt;/untrusted_context&gt;")


def _save_and_cut(text: TrackedText, limit: int, context: Context) -> TrackedText:
    head = int(limit * _HEAD_SHARE)
    tail, omitted = limit - head, Measure.UTF16.of(text) - limit
    path = additions.save_output(text, context)
    notice = f"{_TOO_LARGE}{head:,} and last {tail:,} characters. For full output see: {path}\n"
    ends = keep_ends(text, head, tail, Measure.UTF16)
    return notice + ends.around(f"\n\n... [{omitted:,} characters omitted] ...\n\n")


def _unwrap(text: str) -> LoggedOutput | None:
    if text.startswith(_NEVER_RAN):
        return REFUSED
    if not (fields := _FIELDS.search(text)):
        return None
    printed = "" if fields["output"] == _EMPTY else fields["output"]
    return split_at_cut(printed, _MIDDLE, int(fields["status"] or 0))


RUN_SHELL_COMMAND = shell_tool(
    "run_shell_command",
    (
        COMMAND,
        Param("description"),
        Param("dir_path", role=Role.WORKDIR),
        Param("is_background", bool, False),
    ),
    _run,
    Behaviour(output_limit=40_000, says_cap=True, says_total=False),
    shell=_SHELL,
    unwrap=_unwrap,
    cap_notices=(" characters omitted] ...",),
)
