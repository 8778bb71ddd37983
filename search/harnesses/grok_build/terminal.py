"""Grok Build's run_terminal_command: the status, then both ends of the output, wrapped."""

import re
import secrets
from collections.abc import Iterator

from grepglass.search.harnesses.common.logged_tails import read_back_ends
from grepglass.search.harnesses.grok_build.wording import UNPARSED
from grepglass.search.shell.replay import replay
from grepglass.search.shell.setting import Shell
from grepglass.search.tools.behaviour import Behaviour
from grepglass.search.tools.context import Context
from grepglass.search.tools.cuts import Measure
from grepglass.search.tools.params import Args, Param, Role
from grepglass.search.tools.tool import Answer, Kind, Reading, Tool
from grepglass.search.tools.worded import Worded, joined

_SHELL = Shell(name="--: line 1")
_MARK = "\n\n... (output truncated) ...\n\n"
_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\r")
_OPENING = re.compile(r"exit: (\d{1,3}).*\n?")


def _run(args: Args, context: Context) -> Answer:
    output, behaviour = replay(args["command"], context, _SHELL), context.behaviour
    text, opening, limit = output.text, f"exit: {output.status}", behaviour.output_limit
    is_cut = limit is not None and len(text) > limit
    if limit and is_cut:
        path = context.spill(text, f"terminal/{secrets.token_hex(6)}.log")
        text = text[: limit // 2] + _MARK + text[len(text) - limit // 2 :]
        sizes = f"{_size_name(Measure.BYTES.of(text))} of {_size_name(output.size)}"
        opening += f" [truncated: showing first/last {sizes} - full output at: {path}]"
    lines = text.respelled(lambda piece: _CONTROLS.sub("", piece)).split()
    wrapped = (part for line in lines for part in _wrapped(line, behaviour.line_limit))
    return output.answer(joined([opening, *wrapped]), says_capped=is_cut)


def _wrapped(line: Worded, width: int | None) -> Iterator[Worded]:
    if not width or len(line) <= width:
        yield line
    else:
        yield from (line[start : start + width] for start in range(0, len(line), width))


def _size_name(size: int) -> str:
    return f"{size / 1024:.1f} KB" if size < 1024**2 else f"{size / 1024**2:.1f} MB"


def _read_back(args: Args, text: str, cwd: str, _: Behaviour) -> Reading:
    if not (opening := _OPENING.match(text)):
        return Reading(failed=True) if text.startswith(UNPARSED) else Reading(None)
    head, mark, tail = text[opening.end() :].partition(_MARK)
    ends = head, tail if mark else None
    return read_back_ends(args.get("command"), ends, cwd, _SHELL, int(opening[1]))


TERMINAL = Tool(
    "run_terminal_command",
    Kind.SHELL,
    (Param("command", role=Role.COMMAND, required=True), Param("description", required=True)),
    _run,
    Behaviour(line_limit=2000, output_limit=20_000, says_cap=True, says_total=False),
    read_back=_read_back,
)
