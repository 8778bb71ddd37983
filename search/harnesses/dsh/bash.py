"""dsh's bash: the end of each stream, with the errors and the status after the output."""

import re
import secrets
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.dsh import reply_parser
from grepglass.search.harnesses.dsh.spills import OUTPUT_LIMIT
from grepglass.search.harnesses.dsh.wording import ERROR
from grepglass.search.harnesses.kit.logged import located
from grepglass.search.harnesses.kit.logged_tails import parse_ends
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, ParsedReply, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings

_SHELL = ShellSettings(name="bash: line 1")
_STREAM_BYTES = 64_000
_NO_OUTPUT = "(no output)"
_TRUNCATED = re.compile(r"\n\[output truncated; full output: .*\]")
_STATUS = re.compile(r"\[exit code: (\d{1,3})\]\Z")
_START_LOST = Flag(FlagKind.MISLEADING, 'the start is gone too, and "Omitted" does not count it')


def _run(args: Args, context: Context) -> Answer:
    if not args["command"].strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "invalid command: expected a non-empty string")
    output = replay(args["command"], context, _SHELL, context.resolve(args["workdir"]))
    most = max(_STREAM_BYTES, context.behaviour.output_limit or 0)
    text = _end_of(output.stdout, "stdout", most, context)
    if output.stderr:
        text = _then(text, "[stderr]\n" + _end_of(output.stderr, "stderr", most, context))
    text = text or TrackedText(_NO_OUTPUT)
    if output.status:
        text = _then(text, f"[exit code: {output.status}]")
    is_cut = Measure.BYTES.of(output.stdout) > most
    return replace(output.answer(text, says_capped=is_cut), flags=(_START_LOST,) * is_cut)


def _end_of(stream: TrackedText, name: str, most: int, context: Context) -> TrackedText:
    if Measure.BYTES.of(stream) <= most:
        return stream
    path = context.spill(stream, f"dsh-subprocess-{secrets.token_hex(11)}-{name}.log")
    return Measure.BYTES.tail(stream, most) + f"\n[output truncated; full output: {path}]"


def _then(text: TrackedText, section: Text) -> TrackedText:
    return (text and text.removesuffix("\n") + "\n") + section


def _parse_reply(args: Args, text: str, cwd: str, _: Behaviour) -> ParsedReply:
    if text.startswith(f"{ERROR}invalid "):
        return ParsedReply(failed=True)
    head, tail = reply_parser.halves(text)
    status = int(found[1]) if (found := _STATUS.search(tail or head)) else 0
    ends = _printed(head), tail and _printed(tail)
    if _TRUNCATED.search(text):
        # The start is gone, so all that is left follows a cut. The spliced line is left out.
        whole_lines = ends[0][: ends[0].rfind("\n") + 1]
        ends = "", whole_lines + (ends[1] or "").partition("\n")[2]
    folder = located(cwd, args.get("workdir"))
    return parse_ends(args.get("command"), ends, folder, _SHELL, status)


def _printed(text: str) -> str:
    """What the command itself wrote."""
    body = _TRUNCATED.sub("", _STATUS.sub("", text)).replace("[stderr]\n", "", 1)
    return "" if body.rstrip("\n") == _NO_OUTPUT else body


BASH = Tool(
    "bash",
    ToolKind.SHELL,
    (
        Param("command", role=Role.COMMAND, required=True),
        Param("description", required=True),
        Param("workdir", role=Role.WORKDIR),
    ),
    _run,
    Behaviour(output_limit=OUTPUT_LIMIT, says_cap=True, says_total=False),
    parse_reply=_parse_reply,
)
