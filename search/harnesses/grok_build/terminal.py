"""Grok Build's run_terminal_command: the status, then both ends of the output, wrapped."""

import re
import secrets
from collections.abc import Iterator

from grepglass.search.harnesses.grok_build.wording import UNPARSED
from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.shell_tool import REFUSED, shell_tool, split_at_cut
from grepglass.search.harnesses.kit.truncation import keep_ends
from grepglass.search.harnesses.kit.wording import kilobytes_or_megabytes
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Answer, LoggedOutput
from grepglass.search.pipeline.tracked_text import TrackedText, joined
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.words import ESCAPE_CODES

_SHELL = ShellSettings(name="--: line 1")
_MARK = "\n\n... (output truncated) ...\n\n"
_CONTROLS = re.compile(rf"{ESCAPE_CODES.pattern}|\r")
_WIDTH = 2000
_WRAPPED_PART = re.compile(rf"^(.{{{_WIDTH}}})\n(?=.)", re.MULTILINE)
_OPENING = re.compile(r"exit: (\d{1,3}).*\n?")


def _run(args: Args, context: Context) -> Answer:
    output, behaviour = replay(args["command"], context, _SHELL), context.behaviour
    text, opening, limit = output.text, f"exit: {output.status}", behaviour.output_limit
    is_cut = limit is not None and len(text) > limit
    if limit and is_cut:
        path = context.spill(text, f"terminal/{secrets.token_hex(6)}.log")
        text = keep_ends(text, limit // 2, limit // 2, Measure.CHARACTERS).around(_MARK)
        sizes = " of ".join(map(kilobytes_or_megabytes, (Measure.BYTES.of(text), output.size)))
        opening += f" [truncated: showing first/last {sizes} - full output at: {path}]"
    lines = text.map_text(lambda piece: _CONTROLS.sub("", piece)).split()
    wrapped = (part for line in lines for part in _wrapped(line, behaviour.line_limit))
    return output.answer(joined([opening, *wrapped]), says_capped=is_cut)


def _wrapped(line: TrackedText, width: int | None) -> Iterator[TrackedText]:
    if not width or len(line) <= width:
        yield line
    else:
        yield from (line[start : start + width] for start in range(0, len(line), width))


def _unwrap(text: str) -> LoggedOutput | None:
    if opening := _OPENING.match(text):
        printed = _WRAPPED_PART.sub(r"\1", text[opening.end() :])
        return split_at_cut(printed, _MARK, int(opening[1]))
    return REFUSED if text.startswith(UNPARSED) else None


TERMINAL = shell_tool(
    "run_terminal_command",
    (COMMAND, Param("description", required=True)),
    _run,
    Behaviour(line_limit=_WIDTH, output_limit=20_000, says_cap=True, says_total=False),
    shell=_SHELL,
    unwrap=_unwrap,
    cap_notices=(_MARK,),
)
