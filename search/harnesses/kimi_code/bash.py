"""Kimi Code's Bash. Its stdin is a closed pipe, so `rg` with no path searches nothing."""

import re
import secrets
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kimi_code import reply_parser
from grepglass.search.harnesses.kimi_code.cut import OUTPUT_LIMIT, POINTER, save_and_shorten
from grepglass.search.harnesses.kimi_code.wording import FAILED, REMINDER
from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.kit.shell_tool import (
    REFUSED,
    shell_tool,
    without_first_fragment,
    without_last_fragment,
)
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, LoggedOutput, Refusal
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings

_SHELL = ShellSettings(name="/bin/bash: line 1", stdin_is_pipe=True)
_SUCCEEDED = "Command executed successfully."
_CLOSING = re.compile(
    r"(?:Process exited with code \d+\n)?"
    r"(?:Command failed with exit code: (\d{1,3})\.|\n*Command executed successfully\.)"
    r"(?:\n+task_id: .*\n.*\n.*)?\Z"
)
_NOT_A_FAILURE = Flag(FlagKind.MISLEADING, "nothing matched, but the call is reported as failed")


def _run(args: Args, context: Context) -> Answer:
    if not args["command"]:
        message = 'Invalid args for tool "Bash": /command must NOT have fewer than 1 characters'
        raise Refusal(ErrorKind.BAD_ARGUMENT, message)
    folder = context.resolve(args["cwd"])
    no_folder = f"{_SHELL.name}: cd: {folder}: No such file or directory\n{_failed(1)}"
    require_path(folder, missing=no_folder)
    output = replay(args["command"], context, _SHELL, folder)
    # The streams are read apart, and the errors tend to arrive last.
    text = printed = output.stdout + output.stderr
    if status := output.status:
        text = TrackedText(text or f"Process exited with code {status}").removesuffix("\n")
        text += f"\n{_failed(status)}"
    task = f"bash-{secrets.token_hex(4)}"
    if shortened := save_and_shorten(text, context, (printed, f"tasks/{task}/output.log")):
        text = shortened + ("\n\n" if status else f"\n\n{_SUCCEEDED}\n")
        text += (
            f"task_id: {task}\noutput_size_bytes: {output.size}\n"
            f'next_step: Use TaskOutput(task_id="{task}") to query the task output.'
        )
    answer = output.answer(text or _SUCCEEDED, says_capped=bool(shortened))
    if not status:
        return answer
    flags = (_NOT_A_FAILURE,) if status == 1 and not output.failures else ()
    return replace(answer, text=FAILED + answer.text, flags=flags)


def _failed(status: int) -> str:
    return f"Command failed with exit code: {status}."


def _unwrap(text: str) -> LoggedOutput:
    body, tail, failed, _ = reply_parser.unwrapped(text)
    closing = _CLOSING.search(text.partition(REMINDER)[0])
    status = number_in(closing) or 0
    if failed and not status:
        return REFUSED
    if tail is not None:
        ends = without_last_fragment(body), without_first_fragment(_CLOSING.sub("", tail))
        return LoggedOutput(*ends, status)
    # Where only long lines were shortened, the reply says that it was cut, but has every line.
    return LoggedOutput(_CLOSING.sub("", body), "" if POINTER in text else None, status)


BASH = shell_tool(
    "Bash",
    (COMMAND, Param("cwd", role=Role.WORKDIR), Param("description"), Param("timeout", int)),
    _run,
    Behaviour(output_limit=OUTPUT_LIMIT, says_cap=True, says_total=False),
    shell=_SHELL,
    unwrap=_unwrap,
    cap_notices=reply_parser.CUT_NOTICES,
)
