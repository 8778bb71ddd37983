"""Claude Code's Bash: a success is saved to a file when large, and a failure is cut twice."""

import re
from dataclasses import replace
from functools import partial

from grepglass.search.harnesses.claude_code import paths, reply_parser, wording
from grepglass.search.harnesses.kit.arguments import COMMAND, coerce_strings
from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.kit.shell_tool import REFUSED, shell_tool, split_at_cut
from grepglass.search.harnesses.kit.truncation import keep_halves
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Answer, LoggedOutput, Tool
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.output import Output
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.nodes import SimpleCommand
from grepglass.search.shell.syntax.parser import parse

USUAL_OUTPUT_LIMIT = 30_000

_NO_OUTPUT = "(Bash completed with no output)"
_FAILURE_KEPT = 10_000
_SEARCHES = re.compile(r"(?:rg|[ef]?grep|find|git grep)(?: |\Z)")
_BLANK_LINES = re.compile(r"(?:\s*\n)?")
_EXIT_LINE = re.compile(r"\AExit code (\d{1,3})\n?")
_MIDDLE = re.compile(r"\n\n\.\.\. \[\d+ characters truncated\] \.\.\.\n\n")
_PRINTED_TWICE = re.compile(r"(.+)\n\n\1", re.DOTALL)
"""Some versions give a failed command's output two times."""
_FOLDER_RESET = re.compile(r"(?:\A|\n)Shell cwd was reset to .*\Z")
_BLOCKED = re.compile(r"[\w ]+ from '.*' was blocked by a deny rule\.")
_IN_BACKGROUND = "Command running in background with ID"
_END_LOST = Flag(FlagKind.MISLEADING, "the end shown is not the real end, and the count is too low")


def bash_tool(shell: ShellSettings) -> Tool:
    return shell_tool(
        "Bash",
        (COMMAND, Param("description"), Param("timeout", int)),
        partial(_run, shell),
        Behaviour(output_limit=USUAL_OUTPUT_LIMIT, says_cap=True, says_total=False),
        prepare=coerce_strings,
        shell=shell,
        unwrap=_unwrap,
        cap_notices=(*reply_parser.CUT_NOTICES, " characters truncated] ..."),
    )


def _run(shell: ShellSettings, args: Args, context: Context) -> Answer:
    output = replay(args["command"], context, shell, paths.working_folder(context))
    if not output.status:
        paths.move_to(output.cwd, context)
    limit = context.behaviour.output_limit or output.size
    if output.status > 1 or (output.status and not _ends_in_a_search(args["command"])):
        return _failure(output, max(context.behaviour.kept_ends or (limit,)))
    if output.size > limit:
        text = wording.save_and_preview(output.text, output.size, context, limit)
        return output.answer(text, says_capped=True, shows_status=False)
    blank = _BLANK_LINES.match(output.text.plain)
    text = output.text[blank.end() if blank else 0 :].rstrip()
    return output.answer(text or _NO_OUTPUT, shows_status=False)


def _ends_in_a_search(command: str) -> bool:
    """Whether the line's last command is a search, in which case status 1 is not a failure.

    Claude Code goes by the last command that was written, whether or not that one ran.
    """
    last = parse(command)[-1].stages[-1]
    return isinstance(last, SimpleCommand) and bool(
        _SEARCHES.match(" ".join(w.text for w in last.words))
    )


def _failure(output: Output, limit: int) -> Answer:
    """A failed command's output is cut to its start, and that start is then cut to its two ends."""
    start = Measure.UTF16.head(output.text, limit)
    text = (f"Exit code {output.status}\n" + start).rstrip()
    lost = Measure.UTF16.of(text) - _FAILURE_KEPT
    if lost > 0:
        ends = keep_halves(text, _FAILURE_KEPT, Measure.UTF16)
        text = ends.around(f"\n\n... [{lost} characters truncated] ...\n\n")
    flags = (_END_LOST,) if len(start) < len(output.text) else ()
    return replace(output.answer(text, says_capped=lost > 0), flags=flags)


def _unwrap(text: str) -> LoggedOutput | None:
    if text.startswith(reply_parser.NEVER_RAN) or _BLOCKED.fullmatch(text):
        return REFUSED
    if text.startswith(_IN_BACKGROUND):
        return LoggedOutput(unfinished=True)
    body, is_cut = reply_parser.tool_output(text)
    exit_line = _EXIT_LINE.match(body)
    status = number_in(exit_line)
    printed = _FOLDER_RESET.sub("", _EXIT_LINE.sub("", body.removeprefix(_NO_OUTPUT)))
    if status and (twice := _PRINTED_TWICE.fullmatch(printed)):
        printed = twice[1]
    if is_cut:
        return LoggedOutput(printed and printed + "\n", "", status)
    return split_at_cut(printed, _MIDDLE, status)
