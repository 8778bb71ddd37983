"""OpenClaw's exec, through which it does all its searching."""

import os
import re
import unicodedata

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.kit.arguments import COMMAND, coerce_types
from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.kit.shell_tool import REFUSED, shell_tool, without_first_fragment
from grepglass.search.harnesses.openclaw import budget
from grepglass.search.harnesses.openclaw.reply_parser import is_failure
from grepglass.search.model import Failure
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, LoggedOutput
from grepglass.search.pipeline.tracked_text import TrackedText, joined
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.words import ESCAPE_CODES

_SHELL = ShellSettings(name="/bin/bash: line 1", stdin_is_pipe=True, keeps_middle=False)
_RETAINED = 200_000
_DISCARDED = "[earlier output was discarded at the retention cap and cannot be recovered]\n\n"
_NO_OUTPUT = "(no output)"
_NO_WORKDIR = (
    'workdir "{}" is unavailable or not a directory: command was not executed. workdir is treated '
    'as a literal path; shell expansions such as "~" are not applied. Use an existing directory, '
    "omit an explicit workdir to use the default cwd, or update the configured default cwd."
)
_UNUSUAL = re.compile(rf"{ESCAPE_CODES.pattern}|[^\t\n\r -~]")
_STATUS = re.compile(r"\n\n\(Command exited with code (\d{1,3})\)\Z")
_CUT = re.compile(r"\[\.\.\. \d+ more characters truncated[^]]*\]\Z")


def _run(args: Args, context: Context) -> Answer:
    if changed := next((name for name in ("env", "pty", "background") if args[name]), None):
        message = f"not replayed: `{changed}` changes how the command runs"
        raise GrepglassError(ErrorKind.NOT_REPLAYED, message)
    folder, behaviour = context.resolve(args["workdir"]), context.behaviour
    if not os.path.isdir(folder):
        refusal = _NO_WORKDIR.format(args["workdir"])
        return Answer(refusal, error=Failure(ErrorKind.MISSING, refusal))
    output = replay(args["command"], context, _SHELL, folder)
    printed = output.text.map_text(lambda piece: _UNUSUAL.sub(_escaped, piece))
    retained = Measure.UTF16.tail(printed, _RETAINED)
    lost_start = len(retained) < len(printed)
    whole = TrackedText(_DISCARDED if lost_start else "", retained.strip() or _NO_OUTPUT)
    if output.status:
        whole += f"\n\n(Command exited with code {output.status})"
    if behaviour.limit:
        whole = joined(fit_lines(whole.split(), most=behaviour.limit).kept)
    # Under a smaller budget the cut runs twice, and its notice counts the second alone.
    size = behaviour.output_limit or budget.LARGEST_BUDGET
    text = budget.cut(budget.cut(whole, max(size, budget.LARGEST_BUDGET)), size)
    return output.answer(text, says_capped=text is not whole or lost_start)


def _escaped(match: re.Match[str]) -> str:
    """Colours and invisible marks are dropped, and control characters are spelled out."""
    found = match[0]
    if len(found) > 1 or unicodedata.category(found) == "Cf":
        return ""
    return f"\\x{ord(found):02x}" if unicodedata.category(found) == "Cc" else found


def _unwrap(text: str) -> LoggedOutput:
    if is_failure(text):
        return REFUSED
    status = number_in(_STATUS.search(text))
    printed, cuts = _CUT.subn("", _STATUS.sub("", text))
    start = printed.partition(budget.MIDDLE)[0]
    if start.startswith(_DISCARDED):
        return LoggedOutput("", without_first_fragment(start.removeprefix(_DISCARDED)), status)
    return LoggedOutput("" if start == _NO_OUTPUT else start, "" if cuts else None, status)


EXEC = shell_tool(
    "exec",
    (
        COMMAND,
        Param("workdir", role=Role.WORKDIR),
        Param("env", dict),
        Param("pty", bool),
        Param("background", bool),
    ),
    _run,
    Behaviour(output_limit=budget.LARGEST_BUDGET, says_cap=True, says_total=False),
    prepare=coerce_types,
    shell=_SHELL,
    unwrap=_unwrap,
    cap_notices=(_DISCARDED, " more characters truncated"),
)
