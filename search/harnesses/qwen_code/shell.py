"""Qwen Code's run_shell_command, whose reply is seven labelled fields."""

import os
import re

from grepglass.search.backends.javascript import WHITE_SPACE
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.shell_tool import shell_tool, split_at_cut
from grepglass.search.harnesses.qwen_code.cut import SEPARATOR, cut_to_ends
from grepglass.search.harnesses.qwen_code.reply_parser import without_preamble
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, LoggedOutput, Refusal
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings

_SHELL = ShellSettings("bash: line 1")
_ROOM = 4000
_EMPTY = "(empty)"
_OUTPUT = re.compile(r"(?s)\nDirectory: [^\n]*\nOutput: (.*)\nError: .*\nExit Code: (\d{0,3})")


def _run(args: Args, context: Context) -> Answer:
    command, directory = args["command"], args["directory"]
    if not command.strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "Command cannot be empty.")
    if directory and not os.path.isabs(directory):
        raise Refusal(ErrorKind.BAD_ARGUMENT, "Directory must be an absolute path.")
    output = replay(command, context, _SHELL, context.resolve(directory))
    text = (
        f"Command: {command}\nDirectory: {directory or '(root)'}\nOutput: "
        + (output.text.strip(WHITE_SPACE) or _EMPTY)
        + f"\nError: (none)\nExit Code: {output.status}\nSignal: (none)\nProcess Group PGID: (none)"
    )
    over = context.behaviour.output_limit
    return cut_to_ends(output.answer(text), context, over=over, room=min(over or _ROOM, _ROOM))


def _unwrap(text: str) -> LoggedOutput | None:
    if not (fields := _OUTPUT.search(without_preamble(text))):
        return None
    printed = "" if fields[1] == _EMPTY else fields[1]
    return split_at_cut(printed, SEPARATOR, int(fields[2]) if fields[2] else None)


RUN_SHELL_COMMAND = shell_tool(
    "run_shell_command",
    (COMMAND, Param("directory", role=Role.WORKDIR, absolute=True)),
    _run,
    Behaviour(output_limit=30_000, says_cap=True, says_total=False),
    shell=_SHELL,
    unwrap=_unwrap,
    cap_notices=(SEPARATOR,),
)
