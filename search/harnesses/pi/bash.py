"""pi's bash: the end of the output, with the whole of it saved to a file."""

import re
import secrets

from grepglass.search.harnesses.kit.arguments import COMMAND, coerce_types
from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.kit.shell_tool import shell_tool
from grepglass.search.harnesses.kit.truncation import last_lines, without_bom
from grepglass.search.harnesses.pi.notices import MAX_BYTES, MAX_LINES, size_name
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Answer, LoggedOutput
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings

_SHELL = ShellSettings(name="/bin/bash: line 1")
_NO_OUTPUT = "(no output)"
_STATUS = re.compile(r"\n\nCommand (?:exited with code (\d{1,3})|timed out .*|aborted)\Z")
_CUT = re.compile(r"\n\n\[Showing (?:lines|last) .*\]\Z")


def _run(args: Args, context: Context) -> Answer:
    output = replay(args["command"], context, _SHELL)
    whole = without_bom(output.text)
    cut = _cut(whole, context)
    text = cut or whole or _NO_OUTPUT
    if output.status:
        text += f"\n\nCommand exited with code {output.status}"
    return output.answer(text, says_capped=cut is not None)


def _cut(whole: TrackedText, context: Context) -> Text | None:
    """Save a long output, and return its end with a notice. Return None if all of it fits."""
    body, size = whole.removesuffix("\n"), context.behaviour.output_limit or MAX_BYTES
    fitted = last_lines(body, most=context.behaviour.limit, size=size)
    if fitted.next is None and Measure.BYTES.of(whole) <= size:
        return None
    text, total = joined(fitted.kept), body.plain.count("\n") + 1
    first = total - len(fitted.kept) + 1
    if fitted.by_size and not text.plain.strip():
        text = Measure.BYTES.tail(body, size)
        # pi measures what follows the last newline, so a line that has ended is called 0B.
        line = size_name(Measure.BYTES.of(whole.plain.rpartition("\n")[2]))
        notice = f"last {size_name(Measure.BYTES.of(text))} of line {first - 1} (line is {line})"
    else:
        notice = f"lines {first}-{total} of {total}"
        if len(fitted.kept) != context.behaviour.limit:
            notice += f" ({size_name(size)} limit)"
    spill = context.spill(whole, f"pi-bash-{secrets.token_hex(8)}.log")
    return text + f"\n\n[Showing {notice}. Full output: {spill}]"


def _unwrap(text: str) -> LoggedOutput:
    ending = _STATUS.search(text)
    status = number_in(ending)
    printed, cuts = _CUT.subn("", _STATUS.sub("", text))
    if cuts:
        return LoggedOutput("", printed, status)
    return LoggedOutput("" if printed == _NO_OUTPUT else printed, status=status)


BASH = shell_tool(
    "bash",
    (COMMAND, Param("timeout", int)),
    _run,
    Behaviour(limit=MAX_LINES, output_limit=MAX_BYTES, says_cap=True, says_total=True),
    prepare=coerce_types,
    shell=_SHELL,
    unwrap=_unwrap,
    cap_notices=("\n\n[Showing ",),
)
