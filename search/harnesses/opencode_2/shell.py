"""opencode 2's shell: the end of the output, and then how the command failed, if it did."""

import os
import re
import secrets
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.logged import NUMBER, number_in
from grepglass.search.harnesses.kit.shell_tool import REFUSED, shell_tool, without_first_fragment
from grepglass.search.harnesses.kit.truncation import last_lines
from grepglass.search.harnesses.opencode.bash import NO_OUTPUT, SHELL as SETTINGS
from grepglass.search.harnesses.opencode_2 import paths
from grepglass.search.harnesses.opencode_2.wording import FAILURE_START, UntypedRefusal, mend
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, LoggedOutput
from grepglass.search.pipeline.tracked_text import TrackedText, joined
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.output import Output
from grepglass.search.shell.syntax.nodes import NotReplayed

_OLD_NAME = "bash"
_RENAMED = '\nThere is no "bash" tool, so this ran as "shell". Call "shell" directly.'
_CUT = "\n\n[showing lines "
_CUT_NOTICE = re.compile(rf"{re.escape(_CUT)}({NUMBER})-.*\]\Z")
_ENDING = re.compile(r"\n(?:Exited with code (\d{1,3})|Killed by SIG\w+)\Z")
_TIMED_OUT = re.compile(r"\n\nCommand exceeded timeout .*\nTimed out before completion\Z")


def _run(args: Args, context: Context) -> Answer:
    if args["background"]:
        raise NotReplayed("it runs in the background")
    folder = paths.resolve(args["workdir"], context)
    if not os.path.isdir(folder):
        fault = "is not a directory" if os.path.exists(folder) else "does not exist"
        raise UntypedRefusal(ErrorKind.MISSING, f"Working directory {fault}: {folder}")
    seconds = args["timeout"] / 1000 if args["timeout"] else None
    settings = replace(SETTINGS, timeout=seconds, reports_signals=True)
    output = replay(args["command"], context, settings, folder)
    shortened = _shortened(output.text, context)
    text = (shortened or output.text or NO_OUTPUT) + _ending(output, args["timeout"])
    if context.call.tool == _OLD_NAME:
        text += _RENAMED
    return output.answer(text, says_capped=shortened is not None)


def _shortened(whole: TrackedText, context: Context) -> TrackedText | None:
    """Save a long output, and return its end with a notice. Return None if all of it fits."""
    most, size = context.behaviour.limit, context.behaviour.output_limit
    end = whole if size is None else Measure.BYTES.tail(whole, size)
    if most and _line_count(end) > most:
        end = joined(last_lines(end.removesuffix("\n"), most=most, size=None).kept)
    if len(end) == len(whole):
        return None
    total = _line_count(whole)
    path = context.spill(whole, f"shell/sh_{secrets.token_hex(13)}.out")
    shown = f"{total - _line_count(end) + 1}-{total} of {total}"
    return end + f"{_CUT}{shown}; full output saved to {path}]"


def _line_count(text: TrackedText) -> int:
    return text.plain.removesuffix("\n").count("\n") + 1


def _ending(output: Output, timeout: int) -> str:
    if not output.stopped:
        return f"\nExited with code {output.status}" if output.status else ""
    if output.stopped.signal:
        return f"\nKilled by {output.stopped.signal.name}"
    return (
        f"\n\nCommand exceeded timeout of {timeout} ms. Retry with a larger timeout if the command "
        "is expected to take longer.\nTimed out before completion"
    )


def _unwrap(text: str) -> LoggedOutput:
    if text.startswith(FAILURE_START):
        return REFUSED
    printed, timeouts = _TIMED_OUT.subn("", text.removesuffix(_RENAMED))
    ending = _ENDING.search(printed)
    status = number_in(ending)
    printed = _ENDING.sub("", printed)
    if cut := _CUT_NOTICE.search(printed):
        # The first line shown may have lost its start, so it is counted among those that were cut.
        tail = without_first_fragment(printed[: cut.start()])
        return LoggedOutput("", tail, status, lines_cut=int(cut[1]))
    printed = "" if printed == NO_OUTPUT else printed
    return LoggedOutput(printed, status=status, unfinished=bool(timeouts))


SHELL = shell_tool(
    "shell",
    (
        COMMAND,
        Param("workdir", role=Role.WORKDIR),
        Param("timeout", int, 120_000, minimum=0),
        Param("background", bool, False),
    ),
    _run,
    Behaviour(limit=2000, output_limit=50 * 1024, says_cap=True, says_total=True),
    shell=SETTINGS,
    unwrap=_unwrap,
    cap_notices=(_CUT,),
    aliases=(_OLD_NAME,),
    prepare=mend,
)
