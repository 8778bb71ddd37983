"""OpenHands' terminal: one lasting shell on a plain pty, whose escapes reach the model."""

import re
from dataclasses import dataclass, replace

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.kit.shell_tool import REFUSED, shell_tool, split_at_cut
from grepglass.search.harnesses.openhands import wrapper
from grepglass.search.harnesses.openhands.cut import CLIP_MARK, CLIPPED_RESPONSE, cut_middle
from grepglass.search.harnesses.openhands.reply_parser import FAILURES
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Answer, LoggedOutput, Refusal
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings

_SHELL = ShellSettings(terminal=True, keeps_middle=False)
_PASTE_OFF, _PASTE_ON = "\x1b[?2004l", "\x1b[?2004h"
_COMPLETED = "\n[The command completed with exit code {}.]"
_FOOTER = re.compile(r"\n?\[(?:The command completed|Current working directory: )")
_FOLDER = re.compile(r"^\[Current working directory: (.*)\]$", re.MULTILINE)
_STATUS = re.compile(r"\[Command finished with exit code (\d{1,3})\]$")
_SAVED_CUT = Flag(FlagKind.MISLEADING, "the saved output is called complete, but is cut as well")


@dataclass
class _TerminalState:
    folder: str | None = None


def _run(args: Args, context: Context) -> Answer:
    terminal = context.conversation.memory(_TerminalState)
    if args["reset"] or args["is_input"]:
        terminal.folder = None if args["reset"] else terminal.folder
        raise GrepglassError(ErrorKind.NOT_REPLAYED, "not replayed: it steers the terminal itself")
    if not args["command"].strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, "No previous running command to retrieve logs from.")
    output = replay(args["command"], context, _SHELL, terminal.folder)
    terminal.folder = output.cwd
    whole = _PASTE_OFF + output.text.map_text(lambda text: text.replace("\r", "")) + _PASTE_ON
    body = cut_middle(whole, context.behaviour.output_limit, CLIPPED_RESPONSE)
    text = body + _COMPLETED.format(output.status)
    text += wrapper.terminal_footer(output.cwd, "python", output.status)
    if (
        len(text) <= wrapper.TERMINAL_LIMIT
        or context.behaviour.output_limit != wrapper.TERMINAL_LIMIT
    ):
        return output.answer(text, says_capped=body is not whole)
    answer = output.answer(_saved_and_cut(text, context), says_capped=True)
    return answer if body is whole else replace(answer, flags=(_SAVED_CUT,))


def _saved_and_cut(text: TrackedText, context: Context) -> TrackedText:
    path = context.spill(text, f"observations/{wrapper.spill_name(text.plain)}")
    return wrapper.cut_terminal_text(text, path)


def _unwrap(text: str) -> LoggedOutput:
    if text.startswith(FAILURES):
        return REFUSED
    printed = _FOOTER.split(text)[0].replace(_PASTE_OFF, "").replace(_PASTE_ON, "")
    status = number_in(_STATUS.search(text))
    folder = found[1] if (found := _FOLDER.search(text)) else None
    return replace(split_at_cut(printed, CLIP_MARK, status), folder=folder)


TERMINAL = shell_tool(
    "terminal",
    (COMMAND, Param("is_input", bool, False), Param("reset", bool, False)),
    _run,
    Behaviour(output_limit=wrapper.TERMINAL_LIMIT, says_cap=True, says_total=False),
    shell=_SHELL,
    unwrap=_unwrap,
    cap_notices=(CLIP_MARK,),
)
