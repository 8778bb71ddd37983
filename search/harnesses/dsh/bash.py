"""dsh's bash: the end of each stream, with the errors and the status after the output."""

import re
import secrets
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.dsh import reply_parser
from grepglass.search.harnesses.dsh.spills import OUTPUT_LIMIT
from grepglass.search.harnesses.dsh.wording import ERROR, EXIT_CODE
from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.kit.shell_tool import (
    REFUSED,
    shell_tool,
    without_first_fragment,
    without_last_fragment,
)
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, LoggedOutput, Refusal
from grepglass.search.pipeline.tracked_text import Text, TrackedText
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings

_SHELL = ShellSettings(name="bash: line 1")
_STREAM_BYTES = 64_000
_NO_OUTPUT = "(no output)"
_TRUNCATED = re.compile(r"\n\[output truncated; full output: .*\]")
_START_LOST = Flag(FlagKind.MISLEADING, 'the start is gone too, and "Omitted" does not count it')


def _run(args: Args, context: Context) -> Answer:
    if not args["command"].strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "invalid command: expected a non-empty string")
    output = replay(args["command"], context, _SHELL, context.resolve(args["workdir"]))
    most = max(_STREAM_BYTES, context.behaviour.output_limit or 0)
    text = _end_of(output.stdout, "stdout", most, context)
    if output.stderr:
        text = _append_section(text, "[stderr]\n" + _end_of(output.stderr, "stderr", most, context))
    text = text or TrackedText(_NO_OUTPUT)
    if output.status:
        text = _append_section(text, f"[exit code: {output.status}]")
    is_cut = Measure.BYTES.of(output.stdout) > most
    return replace(output.answer(text, says_capped=is_cut), flags=(_START_LOST,) if is_cut else ())


def _end_of(stream: TrackedText, name: str, most: int, context: Context) -> TrackedText:
    if Measure.BYTES.of(stream) <= most:
        return stream
    path = context.spill(stream, f"dsh-subprocess-{secrets.token_hex(11)}-{name}.log")
    return Measure.BYTES.tail(stream, most) + f"\n[output truncated; full output: {path}]"


def _append_section(text: TrackedText, section: Text) -> TrackedText:
    return text.removesuffix("\n") + "\n" + section if text else text + section


def _unwrap(text: str) -> LoggedOutput:
    if text.startswith(f"{ERROR}invalid "):
        return REFUSED
    head, tail = reply_parser.split_at_omission(text)
    status = number_in(EXIT_CODE.search(tail or head)) or 0
    output = LoggedOutput(_printed(head), status=status)
    if tail is not None:
        ends = without_last_fragment(output.head), without_first_fragment(_printed(tail))
        output = LoggedOutput(*ends, status)
    if _TRUNCATED.search(text):
        # The start is gone too, so all that is left follows a cut.
        return LoggedOutput("", without_first_fragment(output.head) + (output.tail or ""), status)
    return output


def _printed(text: str) -> str:
    """Take dsh's labels and notices off, leaving what the command itself wrote."""
    body = _TRUNCATED.sub("", EXIT_CODE.sub("", text)).replace("[stderr]\n", "", 1)
    return "" if body.rstrip("\n") == _NO_OUTPUT else body


BASH = shell_tool(
    "bash",
    (COMMAND, Param("description", required=True), Param("workdir", role=Role.WORKDIR)),
    _run,
    Behaviour(output_limit=OUTPUT_LIMIT, says_cap=True, says_total=False),
    shell=_SHELL,
    unwrap=_unwrap,
    cap_notices=(reply_parser.OMITTED, "[output truncated; "),
)
