"""Claude Code's Bash: a success is saved to a file when large, and a failure is cut twice."""

import re
from dataclasses import replace
from functools import partial

from grepglass.search.harnesses.claude_code import paths, read_back, wording
from grepglass.search.harnesses.common.coercion import unquoted
from grepglass.search.harnesses.common.logged_tails import read_back_ends
from grepglass.search.model import Flag, FlagKind
from grepglass.search.shell.output import Output
from grepglass.search.shell.parser import parse
from grepglass.search.shell.replay import replay
from grepglass.search.shell.setting import Shell
from grepglass.search.shell.syntax import Simple
from grepglass.search.tools.behaviour import Behaviour
from grepglass.search.tools.context import Context
from grepglass.search.tools.cuts import Measure
from grepglass.search.tools.params import Args, Param, Role
from grepglass.search.tools.tool import Answer, Kind, Reading, Tool

_NO_OUTPUT = "(Bash completed with no output)"
_FAILURE_KEPT = 10_000
_SEARCHES = re.compile(r"(?:rg|[ef]?grep|find|git grep)(?: |\Z)")
_BLANK_LINES = re.compile(r"(?:\s*\n)?")
_EXIT_LINE = re.compile(r"\AExit code (\d{1,3})\n?")
_MIDDLE = re.compile(r"\n\n\.\.\. \[\d+ characters truncated\] \.\.\.\n\n")
_END_LOST = Flag(FlagKind.MISLEADING, "the end shown is not the real end, and the count is too low")


def bash_tool(shell: Shell) -> Tool:
    return Tool(
        "Bash",
        Kind.SHELL,
        (
            Param("command", role=Role.COMMAND, required=True),
            Param("description"),
            Param("timeout", int),
        ),
        partial(_run, shell),
        Behaviour(output_limit=30_000, says_cap=True, says_total=False),
        prepare=unquoted,
        read_back=partial(_read_back, shell),
    )


def _run(shell: Shell, args: Args, context: Context) -> Answer:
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
    return isinstance(last, Simple) and bool(_SEARCHES.match(" ".join(w.text for w in last.words)))


def _failure(output: Output, limit: int) -> Answer:
    kept = Measure.UTF16.head(output.text, limit)
    text, is_cut = (f"Exit code {output.status}\n" + kept).rstrip(), len(kept) < len(output.text)
    if (lost := Measure.UTF16.of(text) - _FAILURE_KEPT) > 0:
        head, tail = (
            end(text, _FAILURE_KEPT // 2) for end in (Measure.UTF16.head, Measure.UTF16.tail)
        )
        text = head + f"\n\n... [{lost} characters truncated] ...\n\n" + tail
    return replace(output.answer(text, says_capped=lost > 0), flags=(_END_LOST,) * is_cut)


def _read_back(shell: Shell, args: Args, text: str, cwd: str, _: Behaviour) -> Reading:
    if text.startswith("<tool_use_error>"):
        return Reading(failed=True)
    body, is_saved = read_back.unwrapped(text)
    status = int(found[1]) if (found := _EXIT_LINE.match(body)) else 0
    head, *tail = _MIDDLE.split(_EXIT_LINE.sub("", body.removeprefix(_NO_OUTPUT)), 1)
    ends = (head + "\n", "") if is_saved else (head, tail[0] if tail else None)
    return read_back_ends(args.get("command"), ends, cwd, shell, status)
