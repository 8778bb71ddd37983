"""Copilot CLI's bash: the trimmed output and a line with its status, or a preview if it is long."""

import re
from dataclasses import dataclass
from functools import partial

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.copilot_cli import wording
from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.kit.shell_tool import (
    REFUSED,
    shell_tool,
    without_escape_codes,
    without_last_fragment,
)
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Answer, LoggedOutput, Refusal, Tool
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.nodes import NotReplayed

_SHELL = ShellSettings(name="/bin/bash: line 1")
_NO_COMMAND = "No command provided. Please supply a valid command to execute."
# Earlier versions close with "<exited with exit code 0>".
_CLOSING = re.compile(r"\n?<(?:shellId: [^\n]* completed|exited) with exit code (\d{1,3})>\Z")


@dataclass
class _ShellCounter:
    """Commands are numbered from 0, apart from those that name their shell."""

    used: int = 0


def _run(args: Args, context: Context, *, grep_name: str) -> Answer:
    shell_id = args["shellId"] or _next_shell_id(context)
    if not args["command"].strip():
        raise Refusal(ErrorKind.BAD_ARGUMENT, _NO_COMMAND)
    if args["detach"] or args["mode"] == "async":
        raise NotReplayed("it runs in the background")
    output = replay(args["command"], context, _SHELL)
    printed = without_escape_codes(output.text)
    closing = f"\n<shellId: {shell_id} completed with exit code {output.status}>"
    if wording.is_too_large(printed, context):
        preview = wording.save_and_preview(printed, grep_name, context)
        return output.answer(preview + closing, says_capped=True)
    text = printed.strip() + closing
    if wording.is_too_large(text, context):
        # Where only the closing line takes the reply over the limit, that line is lost.
        preview = wording.save_and_preview(text, grep_name, context)
        return output.answer(preview, says_capped=True, shows_status=False)
    return output.answer(text)


def _next_shell_id(context: Context) -> str:
    counter = context.conversation.memory(_ShellCounter)
    counter.used += 1
    return str(counter.used - 1)


def _unwrap(text: str) -> LoggedOutput | None:
    if text.startswith(("Invalid input: ", _NO_COMMAND)):
        return REFUSED
    closing = _CLOSING.search(text)
    status = number_in(closing)
    printed = text[: closing.start()] if closing else text
    if printed.startswith(wording.TOO_LARGE):
        preview = printed.partition(wording.PREVIEW)[2]
        return LoggedOutput(without_last_fragment(preview), "", status)
    return LoggedOutput(printed, status=status) if closing else None


def bash_tool(grep_name: str) -> Tool:
    """`grep_name` is the search tool that the notice of a long output recommends."""
    return shell_tool(
        "bash",
        (
            COMMAND,
            Param("description"),
            Param("shellId"),
            Param("mode"),
            Param("detach", bool, False),
        ),
        partial(_run, grep_name=grep_name),
        Behaviour(output_limit=wording.OUTPUT_LIMIT, says_cap=True, says_total=False),
        shell=_SHELL,
        unwrap=_unwrap,
        cap_notices=(wording.TOO_LARGE,),
    )
