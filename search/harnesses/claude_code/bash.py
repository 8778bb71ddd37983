"""Claude Code's Bash: a success is saved to a file when large, and a failure is cut twice."""

import re
from dataclasses import replace
from functools import partial

from grepglass.search.harnesses.claude_code import paths, reply_parser, wording
from grepglass.search.harnesses.kit.coercion import unquoted
from grepglass.search.harnesses.kit.logged_tails import parse_ends
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, ParsedReply, Tool, ToolKind
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.output import Output
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.nodes import SimpleCommand
from grepglass.search.shell.syntax.parser import parse

_NO_OUTPUT = "(Bash completed with no output)"
_FAILURE_KEPT = 10_000
_SEARCHES = re.compile(r"(?:rg|[ef]?grep|find|git grep)(?: |\Z)")
_BLANK_LINES = re.compile(r"(?:\s*\n)?")
_EXIT_LINE = re.compile(r"\AExit code (\d{1,3})\n?")
_MIDDLE = re.compile(r"\n\n\.\.\. \[\d+ characters truncated\] \.\.\.\n\n")
_END_LOST = Flag(FlagKind.MISLEADING, "the end shown is not the real end, and the count is too low")


def bash_tool(shell: ShellSettings) -> Tool:
    return Tool(
        "Bash",
        ToolKind.SHELL,
        (
            Param("command", role=Role.COMMAND, required=True),
            Param("description"),
            Param("timeout", int),
        ),
        partial(_run, shell),
        Behaviour(output_limit=30_000, says_cap=True, says_total=False),
        prepare=unquoted,
        parse_reply=partial(_parse_reply, shell),
    )


def _run(shell: ShellSettings, args: Args, context: Context) -> Answer:
    output = replay(args["command"], context, shell, paths.working_folder(context))
    if not output.status:
        paths.move_to(output.cwd, context)
    limit = context.behaviour.output_limit or output.size
    if output.status > 1 or (output.status and not _ends_in_a_search(args["command"])):
        return _failure(output, limit)
    if output.size > limit:
        text = wording.saved(output.text, output.size, context)
        return output.answer(text, says_capped=True, shows_status=False)
    blank = _BLANK_LINES.match(output.text.plain)
    text = output.text[blank.end() if blank else 0 :].rstrip()
    return output.answer(text or _NO_OUTPUT, shows_status=False)


def _ends_in_a_search(command: str) -> bool:
    """Status 1 is excused by the last command written, whether or not that one ran."""
    last = parse(command)[-1].stages[-1]
    return isinstance(last, SimpleCommand) and bool(
        _SEARCHES.match(" ".join(w.text for w in last.words))
    )


def _failure(output: Output, limit: int) -> Answer:
    kept = Measure.UTF16.head(output.text, limit)
    text, is_cut = (f"Exit code {output.status}\n" + kept).rstrip(), len(kept) < len(output.text)
    if (lost := Measure.UTF16.of(text) - _FAILURE_KEPT) > 0:
        head, tail = (
            end(text, _FAILURE_KEPT // 2) for end in (Measure.UTF16.head, Measure.UTF16.tail)
        )
        text = head + f"\n\n... [{lost} characters truncated] ...\n\n" + tail
    return replace(output.answer(text, says_capped=lost > 0), flags=(_END_LOST,) * is_cut)


def _parse_reply(
    shell: ShellSettings, args: Args, text: str, cwd: str, _: Behaviour
) -> ParsedReply:
    if text.startswith("<tool_use_error>"):
        return ParsedReply(failed=True)
    body, is_saved = reply_parser.unwrapped(text)
    status = int(found[1]) if (found := _EXIT_LINE.match(body)) else 0
    head, *tail = _MIDDLE.split(_EXIT_LINE.sub("", body.removeprefix(_NO_OUTPUT)), 1)
    ends = (head + "\n", "") if is_saved else (head, tail[0] if tail else None)
    return parse_ends(args.get("command"), ends, cwd, shell, status)
