"""opencode's bash: the end of the output, and no exit status."""

import re
import secrets

from grepglass.search.backends.runner import find_program
from grepglass.search.harnesses.kit.arguments import COMMAND, reject_nulls
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.harnesses.kit.shell_tool import REFUSED, shell_tool
from grepglass.search.harnesses.kit.truncation import last_lines, without_bom
from grepglass.search.harnesses.opencode.arguments import located
from grepglass.search.harnesses.opencode.reply_parser import DENIED
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, LoggedOutput
from grepglass.search.pipeline.tracked_text import TrackedText, joined
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.output import Output
from grepglass.search.shell.settings import ShellSettings

NO_OUTPUT = "(no output)"

_BASH = find_program("bash") or "/bin/bash"
SHELL = ShellSettings(name=f"{_BASH}: line 1")
_HEADER = re.compile(r"\.\.\.output truncated\.\.\.\n\nFull output saved to: .*\n\n")
_EARLIER_CUT = re.compile(
    r"\n\n\.\.\.\d+ (?:lines|bytes) truncated\.\.\.\n\nThe tool call succeeded"
)
_NO_FOLDER = re.compile(r"NotFound: FileSystem\.access|ENOTDIR: not a directory, posix_spawn")
_METADATA = re.compile(r"\n\n<(?:shell|bash)_metadata>\n.*", re.DOTALL)


def output_of(args: Args, context: Context) -> Output:
    folder = located(args["workdir"], context)
    require_folder(
        folder,
        missing=f"NotFound: FileSystem.access ({folder})",
        is_file=f"ENOTDIR: not a directory, posix_spawn '{_BASH}'",
    )
    return replay(args["command"], context, SHELL, folder)


def end_of(whole: TrackedText, most: int | None, size: int | None) -> TrackedText:
    """Keep the last whole lines or, if the very last is over `size`, the end of that one."""
    kept = last_lines(whole, most=most, size=size).kept
    return joined(kept) if kept else Measure.BYTES.tail(whole, size or 0)


def save_and_point(whole: TrackedText, context: Context) -> str:
    path = context.spill(whole, f"tool-output/tool_{secrets.token_hex(13)}")
    return f"Full output saved to: {path}"


def _run(args: Args, context: Context) -> Answer:
    output, behaviour = output_of(args, context), context.behaviour
    whole = without_bom(output.text)
    end = end_of(whole, behaviour.limit, behaviour.output_limit)
    is_cut = len(end) < len(whole)
    header = f"...output truncated...\n\n{save_and_point(whole, context)}\n\n" if is_cut else ""
    return output.answer(header + (end or NO_OUTPUT), says_capped=is_cut, shows_status=False)


def unwrap(text: str) -> LoggedOutput:
    if _NO_FOLDER.match(text) or text.startswith(DENIED):
        return REFUSED
    printed = _METADATA.sub("", text)
    if header := _HEADER.match(printed):
        return LoggedOutput(tail=printed[header.end() :])
    if cut := _EARLIER_CUT.search(printed):
        return LoggedOutput(printed[: cut.start()] + "\n", "")
    return LoggedOutput("" if printed == NO_OUTPUT else printed)


BASH = shell_tool(
    "bash",
    (COMMAND, Param("timeout", int), Param("workdir", role=Role.WORKDIR)),
    _run,
    Behaviour(limit=2000, output_limit=50 * 1024, says_cap=True, says_total=False),
    prepare=reject_nulls,
    shell=SHELL,
    unwrap=unwrap,
    cap_notices=(" truncated...\n",),
)
